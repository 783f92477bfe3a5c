"""What the policy's check commands have said of a tree."""

from msgspec.structs import replace

from rdd.config.policy import Check
from rdd.model.facts import Change, CheckRun
from rdd.model.finding import Finding
from rdd.model.receipt import Receipt
from rdd.review.lines import short_hash
from rdd.review.subject import Subject

NOT_RUN_AGAIN = "It could not run again"


def checks_of(subject: Subject) -> list[CheckRun]:
    """The last word on each. A failure stays one in its review, until the check has run on a later tree."""
    change, facts, policy = subject.change, subject.facts, subject.cache.policy
    if not policy.check:
        return []
    review = change.review or _review_of_the_same_code(subject)
    on_tree, in_review = facts.find(CheckRun, tree=change.tree), facts.find(CheckRun, review=review)
    runs = [_last_word(check, on_tree, in_review) for check in policy.check]
    return [run for run in runs if run]


def _review_of_the_same_code(subject: Subject) -> str:
    """A gate has no review of its own. A part of the work that failed a check may be innocent."""
    from rdd.review.earlier_work import since, work_before  # a gate with no checks is spared this import

    for same in subject.facts.find(Change, 1, key=subject.change.key):
        return same.review
    before = work_before(subject)
    if not before:
        return ""
    failed = {edit.path for edit in before.change.edits}
    left_out = [edit for edit in since(before.change, subject).edits if edit.path in failed]
    return before.status.review if subject.cache.assess(left_out).level == "low" else ""


def _last_word(check: Check, on_tree: list[CheckRun], in_review: list[CheckRun]) -> CheckRun | None:
    tries = [run for run in on_tree if (run.result.name, run.command) == (check.name, check.run)]
    ran = [run for run in tries if run.result.status != "not run"]
    before = [run for run in in_review if run.result.name == check.name and _has_run(run)]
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
