"""What the policy's check commands have said of a tree."""

from itertools import dropwhile

from msgspec.structs import replace

from rdd.config.policy import Check
from rdd.model.facts import Change, CheckRun
from rdd.model.finding import Finding
from rdd.model.receipt import Receipt
from rdd.review.lines import short_hash
from rdd.review.subject import Subject

NOT_RUN_AGAIN = "It could not run again"
OTHER_WORK = "the working tree is not the reviewed change"
_MOST_SEARCHED = 50  # the newest runs


def checks_of(subject: Subject) -> list[CheckRun]:
    """The last word on each. A failure stays with its review and its code, until the check has run again."""
    change, facts, policy = subject.change, subject.facts, subject.cache.policy
    if not policy.check:
        return []
    reviews = [change.review or same.review for same in facts.find(Change, 1, key=change.key) or [change]]
    earlier = sorted(
        [*facts.find(CheckRun, review=reviews), *_on_its_code(subject)], key=lambda run: run.serial
    )
    on_tree = facts.find(CheckRun, tree=change.tree)
    runs = [_last_word(check, on_tree, earlier) for check in policy.check]
    return [run for run in runs if run]


def _on_its_code(subject: Subject) -> list[CheckRun]:
    """The runs up to the last one on work that this change holds, in whatever review or branch."""
    recent = subject.facts.find(CheckRun, _MOST_SEARCHED)
    runs = list(dropwhile(lambda run: run.result.status != "failed", recent))
    changes = {one.key: one for one in subject.facts.find(Change, key={run.key for run in runs})}
    held = {key for key, then in changes.items() if _holds_all_of(then, subject)}
    last = {run.review: run.serial for run in runs if run.key in held}
    return [run for run in runs if run.serial <= last.get(run.review, 0)]


def _holds_all_of(then: Change, subject: Subject) -> bool:
    """Apart from low-risk edits. A part of the work that failed a check may be innocent."""
    from rdd.review.earlier_work import since  # a gate with no failed check is spared this import

    paths = {edit.path for edit in then.edits}
    if not any(map(subject.code.changed_file, paths)):
        return False
    left_out = [edit for edit in since(then, subject).edits if edit.path in paths]
    return subject.cache.assess(left_out).level == "low"


def _last_word(check: Check, on_tree: list[CheckRun], earlier: list[CheckRun]) -> CheckRun | None:
    tries = [run for run in on_tree if (run.result.name, run.command) == (check.name, check.run)]
    ran = [run for run in tries if run.result.status != "not run"]
    before = [run for run in earlier if run.result.name == check.name and _has_run(run)]
    failed_before = [run for run in before[-1:] if run.result.status == "failed"]
    if failed_before and tries and not ran:
        failure = failed_before[0]
        detail = f"{failure.result.detail}\n{NOT_RUN_AGAIN}: {tries[-1].result.detail}"
        return replace(failure, result=replace(failure.result, detail=detail))
    return next(reversed(ran or failed_before or tries), None)


def _has_run(run: CheckRun) -> bool:
    return run.has_ended_well or run.result.status != "not run"


def failure_id(tree: str, check: str) -> str:
    """So a failure that was dismissed on one tree stands again on the next."""
    return short_hash(tree, check)[:8]


def is_vouched_for(check: str, receipt: Receipt) -> bool:
    """It passed, or a person dismissed that failure. A teammate's 0.1.0 names no tree, and has other ids."""
    if receipt.checks[check] != "failed":
        return receipt.checks[check] == "passed"
    ids = [dismissal.id for dismissal in receipt.dismissals if not dismissal.digest]
    return failure_id(receipt.tree, check) in ids if receipt.tree else bool(ids)


def failures(runs: list[CheckRun]) -> list[Finding]:
    return [run.result.as_finding(run.finding_id) for run in runs if run.result.status == "failed"]
