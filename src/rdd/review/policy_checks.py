"""Run the policy's check commands. They count only if the working tree is the frozen change."""

from collections.abc import Callable

from rdd.config.policy import Check
from rdd.git.freeze import stage_scope
from rdd.git.repo import outside_git
from rdd.git.snapshot import Snapshot
from rdd.model.change import Scope
from rdd.model.records import CheckResult
from rdd.review.frozen_change import FrozenChange
from rdd.store import trust
from rdd.support import process
from rdd.support.secrets import redact
from rdd.support.text import some

_TAIL_LINES, _TAIL_CHARACTERS = 30, 3000


def run_checks(
    subject: FrozenChange, earlier: list[CheckResult], announce: Callable[[Check], None]
) -> list[CheckResult]:
    """A pass on this content is kept. A failure stays one until the check passes."""
    before = {result.name: result for result in earlier}
    results = []
    for check in subject.policy.check:
        known = before.get(check.name)
        result = known if known and known.status == "passed" else _run(check, subject, announce)
        results.append(known if known and known.status == "failed" and result.status == "not run" else result)
    return results


def _run(check: Check, subject: FrozenChange, announce: Callable[[Check], None]) -> CheckResult:
    if trust.untrusted(subject.repo, [check.run]):
        return CheckResult(
            check.name, "not run", f"you have not trusted its command: {redact(check.run)}", True
        )
    if differing := _differences(subject):
        return CheckResult(check.name, "not run", f"the working tree is not the reviewed change: {differing}")
    announce(check)
    done = process.run(
        check.run, cwd=subject.repo.root, env=outside_git(), timeout=check.timeout, keep_tail=True
    )
    if differing := _differences(subject):
        return CheckResult(check.name, "not run", f"the working tree changed while it ran: {differing}")
    if done.exit_code == 0 and not done.timed_out:
        return CheckResult(check.name, "passed")
    tail = "\n".join(redact(done.stdout + done.stderr).splitlines()[-_TAIL_LINES:])[-_TAIL_CHARACTERS:]
    ending = f"stopped after {check.timeout:g} s" if done.timed_out else f"exit code {done.exit_code}"
    return CheckResult(check.name, "failed", f"{tail}\n({ending})".strip())


def _differences(subject: FrozenChange) -> str:
    with Snapshot(subject.repo) as now:
        now.borrow(subject.snapshot)  # the base may be a merge that exists only there
        stage_scope(now, Scope())
        edits = now.edits(subject.frozen.base.commit)
    return some(sorted({edit.path for edit in set(edits) ^ set(subject.edits)}))
