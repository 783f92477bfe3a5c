"""The present state of a round's findings.

This decides whether a blocker is open within its round. `blockers.py` carries it to other rounds.
"""

from msgspec.structs import replace

from rdd.model.finding import Finding
from rdd.model.job import REFUTER, VALIDATOR, Job
from rdd.model.round import Plan, Round
from rdd.review.admission import digest

_GRAVEST_FIRST = ("blocker", "warning", "suggestion")


def findings_of(round: Round) -> list[Finding]:
    """Every finding, after the refuter, the validator and any dismissal have had their say."""
    from_models = {found.id: _after_verdict(round, REFUTER, found) for found in _new_findings(round)}
    for inherited in round.plan.inherited.findings:
        judged = _after_verdict(round, VALIDATOR, inherited)
        again = from_models.get(judged.id)
        if again and again.severity == "blocker" and not judged.blocks:
            continue  # it was raised anew
        if again and judged.state == "fixed":  # a lesser remark on the same line does not undo that verdict
            remark = replace(again, id=digest(again.id)[:8])
            from_models[remark.id] = remark
        if not again or judged.severity == "blocker":
            from_models[judged.id] = judged
    every = [
        *round.results.secrets_in_history,
        *round.plan.uncovered.builtin_findings,
        *_failed_checks(round),
        *from_models.values(),
    ]
    present = [_after_dismissal(round, found) for found in every]
    present = _without_repeats(present, {found.id for found in round.plan.inherited.findings})
    return sorted(present, key=lambda found: (found.state != "open", _GRAVEST_FIRST.index(found.severity)))


def open_blockers(round: Round) -> list[Finding]:
    return [found for found in findings_of(round) if found.blocks]


def model_blockers(round: Round) -> list[Finding]:
    """The open blockers that a model raised. Only a model can confirm their fix."""
    return [found for found in open_blockers(round) if found.from_model]


def reading_jobs(plan: Plan) -> list[Job]:
    """The jobs that read code, and so can report findings: each lens for each part, and the validator."""
    parts = range(1, plan.reading.parts + 1)
    jobs = [Job("lens", lens, part) for part in parts for lens in plan.reading.lenses]
    if plan.correction.to_validate:
        jobs.append(VALIDATOR)
    return jobs


def _new_findings(round: Round) -> list[Finding]:
    """Where several lenses flag the same code, the gravest finding stays and lists the others' claims."""
    results = round.results.by_job
    answered = [results[job.name] for job in reading_jobs(round.plan) if job.name in results]
    reported = [found for result in answered for found in result.findings]
    merged: dict[str, Finding] = {}
    for found in sorted(reported, key=lambda found: _GRAVEST_FIRST.index(found.severity)):
        first = merged.setdefault(found.id, found)
        if found.claim not in (first.claim, *first.also):
            merged[found.id] = replace(first, also=(*first.also, found.claim))
    return list(merged.values())


def _without_repeats(findings: list[Finding], inherited: set[str]) -> list[Finding]:
    """A blocker keeps its id when it moves to another file, where a lens may report it under a new one."""

    def about(found: Finding) -> tuple[str, int, str]:
        return found.path, found.line, found.quote

    taken = {about(found) for found in findings if found.id in inherited and found.blocks}
    return [found for found in findings if found.id in inherited or about(found) not in taken]


def _after_verdict(round: Round, judge: Job, found: Finding) -> Finding:
    result = round.results.by_job.get(judge.name)
    if not result or found.id not in result.verdicts or not found.blocks:
        return found
    verdict, reason = result.verdicts[found.id]
    if verdict == "refuted":
        return replace(found, state="refuted", reason=reason)
    if verdict == "fixed":
        return replace(found, state="fixed", reason=reason)
    return replace(found, reason=reason)


def _after_dismissal(round: Round, found: Finding) -> Finding:
    dismissal = round.results.dismissals.get(found.id)
    if dismissal and found.state in ("open", "unanchored"):
        return replace(found, state="dismissed", reason=dismissal.reason)
    return found


def _failed_checks(round: Round) -> list[Finding]:
    return [
        Finding(
            id=f"{round.plan.change.key[:6]}{number:02x}",  # so a dismissal holds for this content alone
            path=".rdd/policy.toml",
            line=0,
            quote=check.detail,
            severity="blocker",
            claim=f"The check {check.name!r} fails on this change.",
            fix="Make it pass.",
            source="check",
            rule=check.name,
        )
        for number, check in enumerate(round.results.checks)
        if check.status == "failed"
    ]


def without_history(round: Round) -> Round:
    """A secret in an old commit stops the delivery. It has no bearing on the content and its receipt."""
    return replace(round, results=replace(round.results, secrets_in_history=[]))
