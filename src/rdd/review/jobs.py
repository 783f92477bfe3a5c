"""Which model runs a round still needs."""

from rdd.model.finding import Finding
from rdd.model.job import REFUTER, Job
from rdd.model.round import Round
from rdd.review.findings import model_blockers, reading_jobs


def pending_jobs(round: Round) -> list[Job]:
    """The jobs that can run now."""
    if round.plan.correction.why_refused or round.is_abandoned:
        return []
    return _unanswered_jobs(round)


def is_answered(round: Round) -> bool:
    """Whether every model run that this content needs has been made."""
    return not round.plan.correction.why_refused and not _unanswered_jobs(round)


def to_refute(round: Round) -> list[Finding]:
    """The models' new blockers. The refuter has judged the inherited ones already."""
    inherited = {found.id for found in round.plan.inherited.findings if found.blocks}
    return [found for found in model_blockers(round) if found.id not in inherited]


def reviewers_of(round: Round) -> list[str]:
    """Who has answered a job, in this round or an earlier one of its review."""
    own = [result.reviewer for result in round.results.by_job.values()]
    return list(dict.fromkeys([*round.plan.inherited.reviewers, *own]))


def has_one_reader(round: Round) -> bool:
    """Whether one agent answered all the lenses at once, in this round or an earlier one of its review."""
    return round.plan.inherited.one_reader or any(result.together for result in round.results.by_job.values())


def _unanswered_jobs(round: Round) -> list[Job]:
    """The refuter comes last, so that one run judges all the blockers."""
    answered = round.results.by_job
    waiting = [job for job in reading_jobs(round.plan) if job.name not in answered]
    if waiting:
        return waiting
    if REFUTER.name not in answered and to_refute(round):
        return [REFUTER]
    return []
