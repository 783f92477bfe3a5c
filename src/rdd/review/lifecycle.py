"""Where a round stands and what comes next. Pure: everything here follows from the record."""

from typing import NamedTuple, Protocol

from msgspec.structs import replace

from rdd.model.advice import Choice, Command
from rdd.model.finding import Finding
from rdd.model.records import Link, Receipt, Review
from rdd.reviewers.interface import Role

COVERING = ("passed", "checked", "approved")
BLOCKING = ("changes_requested", "escalated")
_SEVERITIES = ("blocker", "warning", "suggestion")


class Job(NamedTuple):
    """One model run."""

    role: Role
    lens: str = ""
    part: int = 1

    @property
    def name(self) -> str:
        return f"{self.lens}:{self.part}" if self.lens else self.role


class Progress(Protocol):
    def started(self, job: Job) -> None: ...
    def finished(self, job: Job, findings: int | None) -> None: ...


REFUTER, VALIDATOR = Job("refuter"), Job("validator")


def named(jobs: list[Job]) -> str:
    return ", ".join(dict.fromkeys(job.lens or job.role for job in jobs))


def first_jobs(review: Review) -> list[Job]:
    lenses = [Job("lens", lens, part + 1) for part in range(review.parts) for lens in review.reading_lenses]
    return lenses + [VALIDATOR] * bool(review.validating)


def pending(review: Review) -> list[Job]:
    """The jobs that can run now. The refuter waits for all the others."""
    if review.held or review.ended:
        return []
    if waiting := [job for job in first_jobs(review) if job.name not in review.results]:
        return waiting
    return [REFUTER] if REFUTER.name not in review.results and to_refute(review) else []


def to_refute(review: Review) -> list[Finding]:
    """The models' new blockers. An inherited one has had its turn."""
    inherited = {finding.id for finding in review.inherited if finding.blocks}
    return [found for found in model_blockers(review) if found.id not in inherited]


def findings(review: Review) -> list[Finding]:
    """Every finding in its present state, the gravest first."""
    said = [
        found
        for job in first_jobs(review)
        if job.name in review.results
        for found in review.results[job.name].findings
    ]
    fresh: dict[str, Finding] = {}
    for found in sorted(said, key=lambda found: _SEVERITIES.index(found.severity)):
        first = fresh.setdefault(found.id, found)
        if found.claim not in (first.claim, *first.also):
            fresh[found.id] = replace(first, also=(*first.also, found.claim))
    merged = {id: _judged(review, REFUTER, found) for id, found in fresh.items()}
    for found in review.inherited:
        judged = _judged(review, VALIDATOR, found)
        if judged.blocks or found.id not in merged:
            merged[found.id] = judged
    every = [
        _dismissed(review, found) for found in (*review.builtin, *_failed_checks(review), *merged.values())
    ]
    return sorted(every, key=lambda found: (found.state != "open", _SEVERITIES.index(found.severity)))


def _judged(review: Review, judge: Job, found: Finding) -> Finding:
    result = review.results.get(judge.name)
    if not result or found.id not in result.verdicts or not found.blocks:
        return found
    verdict, reason = result.verdicts[found.id]
    if verdict == "refuted":
        return replace(found, state="refuted", reason=reason)
    return replace(found, state="fixed" if verdict == "fixed" else "open", reason=reason)


def _dismissed(review: Review, found: Finding) -> Finding:
    dismissal = review.dismissals.get(found.id)
    if dismissal and found.state in ("open", "unanchored"):
        return replace(found, state="dismissed", reason=dismissal.reason)
    return found


def _failed_checks(review: Review) -> list[Finding]:
    return [
        Finding(
            id=f"{review.key[:6]}{number:02x}",  # so a dismissal holds for this content alone
            path=".rdd/policy.toml",
            line=0,
            quote=check.detail,
            severity="blocker",
            claim=f"The check {check.name!r} fails on this change.",
            fix="Make it pass.",
            source="check",
            rule=check.name,
        )
        for number, check in enumerate(review.checks)
        if check.status == "failed"
    ]


def model_blockers(review: Review) -> list[Finding]:
    return [found for found in findings(review) if found.blocks and found.from_model]


def is_read(review: Review) -> bool:
    """Whether every model run that this content needs has been made."""
    return not (review.held or pending(replace(review, ended=False)))


def outcome(review: Review) -> str:
    if review.ended:
        return "abandoned"
    waiting = pending(review)
    if waiting and review.reviewer != "builtin":
        return "awaiting_results" if review.reviewer == "host" else "pending"
    if model_blockers(review) and (review.held or (review.spent and not waiting)):
        return "escalated"
    if any(found.blocks for found in findings(review)):
        return "changes_requested"
    if review.held:  # its blockers were dismissed, but nobody has read it
        return "pending"
    if waiting:
        return "checked"
    return "approved" if review.results or review.readers else "passed"


def lenses_that_saw(review: Review) -> dict[str, int]:
    """For each path, once the round is read. The validator counts as one."""
    seen = dict(review.seen)
    for edits, count in (
        (review.correction, bool(review.validating)),
        (review.reading, len(review.reading_lenses)),
    ):
        seen |= {edit.path: max(seen.get(edit.path, 0), int(count)) for edit in edits}
    return seen


def reviewers(review: Review) -> list[str]:
    return list(dict.fromkeys([*review.readers, *(result.reviewer for result in review.results.values())]))


def receipt(review: Review, now: float) -> tuple[Receipt | None, list[Link]]:
    """What the round vouches for. Nothing, unless it has ended well."""
    result = outcome(review)
    if result not in COVERING:
        return None, []
    seen = lenses_that_saw(review) if result == "approved" else {}
    # The correction gets a link of its own, for when the flawed version was committed and is now the base.
    after = {edit.path: edit.after for edit in review.vouched}
    fixes = [edit for edit in review.correction if edit.path in after and after[edit.path] == edit.after]
    edits = dict.fromkeys([*review.vouched, *fixes])
    dismissed = [review.dismissals[found.id] for found in findings(review) if found.state == "dismissed"]
    names = reviewers(review) if result == "approved" else ["builtin"]
    checks: dict[str, str] = {check.name: check.status for check in review.checks}
    links = [Link(edit, review.levels[edit.path], seen.get(edit.path, 0)) for edit in edits]
    return Receipt(review.id, result, now, names, dismissed, checks), links


class Step(NamedTuple):
    needs: str | None = None
    next: Command | None = None
    choices: tuple[Choice, ...] = ()


def job_command(verb: str, review: Review, job: Job) -> Command:
    which = ["--lens", job.lens] if job.lens else ["--role", job.role]
    part = ["--part", str(job.part)] if job.lens and review.parts > 1 else []
    reply = ["--input", "-"] if verb == "submit" else []
    return Command("review", verb, *which, *part, "--review", review.id, *reply)


def next_step(review: Review, result: str, flags: list[str], at_terminal: bool) -> Step:
    """The way on from `result`. `flags` keep the scope and the reviewer."""
    hosted = review.reviewer == "host"
    again = Command("review", "start", *review.scope.flags) if hosted else Command("review", *flags)
    if result == "awaiting_results":
        if waiting := pending(review):
            return Step("results", job_command("context", review, waiting[0]))
        return Step(next=Command("review", "finalize", "--review", review.id))
    if result == "pending":
        return Step(next=again)
    if result not in BLOCKING:
        return Step()
    blockers = [found for found in findings(review) if found.blocks]
    # A choice runs as it is printed, so where nobody can be asked for a reason it carries one.
    relayed = () if at_terminal else ("--relayed", "--reason", "The user says that it does not apply.")
    choices = tuple(
        Choice(f"If {found.id} is wrong, dismiss it", Command("review", "dismiss", found.id, *relayed))
        for found in blockers[:10]
    )
    if result == "changes_requested":
        return Step(None if review.inherited and pending(review) else "edit", again, choices)
    recover = Command(
        "review", "recover", *([*review.scope.flags, "--reviewer", "host"] if hosted else flags)
    )
    fresh = Choice("Review the change afresh; the open findings come along", recover)
    leave = Choice("Give up this review", Command("review", "abandon", "--review", review.id))
    return Step("person", None, (fresh, *choices, leave))
