"""Run the policy's check commands. They run only if the working tree is the frozen change."""

from rdd.app.reviewing.frozen_change import FrozenChange
from rdd.app.reviewing.observer import Observer
from rdd.app.reviewing.open_review import OpenReview
from rdd.config.policy import Check
from rdd.git.freeze import stage_scope
from rdd.git.repo import outside_git
from rdd.git.snapshot import Snapshot
from rdd.model.change import Edit, Scope
from rdd.model.facts import CheckResult, CheckRun
from rdd.review.checks import OTHER_WORK, checks_of, failure_id
from rdd.secrets import redact
from rdd.store import trust
from rdd.support import process
from rdd.support.text import some

_TAIL_LINES, _TAIL_CHARACTERS = 30, 3000


def run_policy_checks(frozen: FrozenChange, work: OpenReview, observer: Observer) -> list[CheckRun]:
    """Each that has not passed on this tree."""
    tree = work.change.tree
    tried = {run.result.name: run.result for run in checks_of(work) if run.tree == tree}
    passed = {name for name, result in tried.items() if result.status == "passed"}
    due = [check for check in frozen.policy.check if check.name not in passed]
    if not due:
        return []
    # A person is asked once for each tree, and not each time that its review resumes.
    untrusted = _still_untrusted([check.run for check in due], work, observer, may_ask=not tried)
    differing = differences(frozen)
    runs = []
    for check in due:
        has_ended_well = False
        if check.run in untrusted:
            why = f"you have not trusted its command: {redact(check.run)}"
            result = CheckResult(check.name, "not run", why, untrusted=True)
        elif differing:
            result = _not_run(check, OTHER_WORK, differing)
        else:
            result, differing = _run_and_compare(check, frozen, observer)
            has_ended_well = result.status != "failed"
        if result != tried.get(check.name):
            runs.append(CheckRun(check.run, tree, result, failure_id(tree, check.name), has_ended_well))
    return runs


def _still_untrusted(commands: list[str], work: OpenReview, observer: Observer, may_ask: bool) -> list[str]:
    untrusted = trust.untrusted(work.repo, commands)
    may_ask = may_ask and work.options.at_terminal
    if untrusted and (work.options.trust or (may_ask and _confirm(untrusted, observer))):
        trust.grant(work.repo, untrusted)
        return []
    return untrusted


def _confirm(commands: list[str], observer: Observer) -> bool:
    for command in commands:
        observer.tell(f"The policy asks to run: {command}")
    return observer.confirm("Trust exactly that in this clone?")


def _run_and_compare(
    check: Check, frozen: FrozenChange, observer: Observer
) -> tuple[CheckResult, list[Edit]]:
    """With the edits that it made to the reviewed files."""
    result = _run(check, frozen, observer)
    left_behind = differences(frozen)
    if left_behind and result.status == "passed":
        result = _not_run(check, "the working tree changed while it ran", left_behind)
    # A report that it wrote must not hide a failure, its own or the next check's.
    return result, [edit for edit in left_behind if edit.before or edit in frozen.edits]


def _not_run(check: Check, why: str, differing: list[Edit]) -> CheckResult:
    return CheckResult(check.name, "not run", f"{why}: {some(sorted({edit.path for edit in differing}))}")


def _run(check: Check, frozen: FrozenChange, observer: Observer) -> CheckResult:
    observer.tell(f"Running the check {check.name}: {check.run}")
    done = process.run(
        check.run, cwd=frozen.repo.root, env=outside_git(), timeout=check.timeout, keep_tail=True
    )
    if done.exit_code == 0 and not done.timed_out:
        return CheckResult(check.name, "passed")
    output = frozen.redact(done.stdout + done.stderr)
    tail = "\n".join(output.splitlines()[-_TAIL_LINES:])[-_TAIL_CHARACTERS:]
    ending = f"stopped after {check.timeout:g} s" if done.timed_out else f"exit code {done.exit_code}"
    return CheckResult(check.name, "failed", f"{tail}\n({ending})".strip())


def differences(frozen: FrozenChange) -> list[Edit]:
    """Between the change and the working tree."""
    with Snapshot(frozen.repo) as now:
        now.borrow(frozen.snapshot)  # the base may be a merge that exists only there
        stage_scope(now, Scope())
        return list(set(now.edits(frozen.frozen.base.commit)) ^ set(frozen.edits))
