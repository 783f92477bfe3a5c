"""Run the policy's check commands. They count only if the working tree is the frozen change."""

from rdd.app.known_secrets import redact_output, with_local_secrets
from rdd.app.reviewing.frozen_change import FrozenChange
from rdd.app.reviewing.observer import Observer
from rdd.app.reviewing.options import ReviewOptions
from rdd.config.policy import Check
from rdd.git.freeze import stage_scope
from rdd.git.repo import outside_git
from rdd.git.snapshot import Snapshot
from rdd.model.change import Scope
from rdd.model.round import CheckResult, Round
from rdd.secrets import redact
from rdd.store import trust
from rdd.support import process
from rdd.support.text import some

_TAIL_LINES, _TAIL_CHARACTERS = 30, 3000


def run_policy_checks(
    change: FrozenChange, round: Round, options: ReviewOptions, observer: Observer
) -> list[CheckResult]:
    """A pass on this content is kept. A failure stays one until the check passes."""
    _seek_trust(change, round, options, observer)
    earlier = {result.name: result for result in round.results.checks}
    results = []
    for check in change.policy.check:
        known = earlier.get(check.name)
        if known and known.status == "passed":
            results.append(known)
            continue
        result = _run(check, change, observer)
        still_fails = known and known.status == "failed" and result.status == "not run"
        results.append(known if known and still_fails else result)
    return results


def _seek_trust(change: FrozenChange, round: Round, options: ReviewOptions, observer: Observer) -> None:
    """A person is asked once for each content, and not each time that its review resumes."""
    commands = trust.untrusted(change.repo, [check.run for check in change.policy.check])
    is_trusted = options.trust
    if commands and not is_trusted and options.at_terminal and not round.serial:
        for command in commands:
            observer.tell(f"The policy asks to run: {command}")
        is_trusted = observer.confirm("Trust exactly that in this clone?")
    if is_trusted:
        trust.grant(change.repo, commands)


def _run(check: Check, change: FrozenChange, observer: Observer) -> CheckResult:
    if trust.untrusted(change.repo, [check.run]):
        why = f"you have not trusted its command: {redact(check.run)}"
        return CheckResult(check.name, "not run", why, untrusted=True)
    differing = _files_that_differ(change)
    if differing:
        return CheckResult(check.name, "not run", f"the working tree is not the reviewed change: {differing}")
    observer.tell(f"Running the check {check.name}: {check.run}")
    done = process.run(
        check.run, cwd=change.repo.root, env=outside_git(), timeout=check.timeout, keep_tail=True
    )
    differing = _files_that_differ(change)
    if differing:
        return CheckResult(check.name, "not run", f"the working tree changed while it ran: {differing}")
    if done.exit_code == 0 and not done.timed_out:
        return CheckResult(check.name, "passed")
    output = redact_output(done.stdout + done.stderr, with_local_secrets(change.secrets, change.repo))
    tail = "\n".join(output.splitlines()[-_TAIL_LINES:])[-_TAIL_CHARACTERS:]
    ending = f"stopped after {check.timeout:g} s" if done.timed_out else f"exit code {done.exit_code}"
    return CheckResult(check.name, "failed", f"{tail}\n({ending})".strip())


def _files_that_differ(change: FrozenChange) -> str:
    with Snapshot(change.repo) as now:
        now.borrow(change.snapshot)  # the base may be a merge that exists only there
        stage_scope(now, Scope())
        edits = now.edits(change.frozen.base.commit)
    return some(sorted({edit.path for edit in set(edits) ^ set(change.edits)}))
