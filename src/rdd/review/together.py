"""One job in place of several lenses, for a calling agent that has no sub-agents to give them to."""

from rdd.model.job import ALL_LENSES, Job
from rdd.model.round import Round
from rdd.review.jobs import pending_jobs

_LEAST_PROMPT_SIZE = 24_000  # a smaller prompt cannot hold a full part and four briefs


def lenses_to_come(round: Round, part: int) -> list[str]:
    return [job.lens for job in pending_jobs(round) if job.lens and job.part == part]


def joined(round: Round, job: Job) -> Job:
    """The job that answers `job` and the other open lenses of its part. If there is none, `job` itself."""
    has_others = job.lens and len(lenses_to_come(round, job.part)) > 1
    if has_others and round.plan.reading.prompt_size >= _LEAST_PROMPT_SIZE:
        return job._replace(lens=ALL_LENSES)
    return job


def next_joined_job(round: Round) -> Job | None:
    jobs = (joined(round, job) for job in pending_jobs(round))
    return next((job for job in jobs if job.lens == ALL_LENSES), None)
