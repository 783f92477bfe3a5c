"""A review step by step, for an agent that runs the lenses itself."""

from collections.abc import Callable
from typing import NamedTuple

from rdd.app.reviewing.job_prompts import JobPrompts, Question, record
from rdd.app.reviewing.options import ReviewOptions
from rdd.app.reviewing.result import ReviewStatus
from rdd.app.reviewing.round_store import save_round
from rdd.app.reviewing.stored_rounds import conclude, round_under_way, stored_content
from rdd.app.reviewing.way_on import WayOn, job_command, next_host_step, way_on
from rdd.git.repo import Repo
from rdd.model.advice import Action, Refusal
from rdd.model.job import REFUTER, Job, titles
from rdd.model.outcome import Outcome
from rdd.model.reviewer import HOST
from rdd.model.round import JobResult, Round
from rdd.review.findings import reading_jobs
from rdd.review.jobs import pending_jobs
from rdd.reviewers import replies
from rdd.store.reviews import Store
from rdd.store.switch import Switch


class WhichJob(NamedTuple):
    """What is left out means the next one that is open."""

    review: str | None = None
    role: str | None = None
    lens: str | None = None
    part: int | None = None

    def fits(self, job: Job) -> bool:
        return (
            self.lens in (None, job.lens) and self.role in (None, job.role) and self.part in (None, job.part)
        )


class Context(NamedTuple):
    round: Round
    question: Question
    way_on: WayOn


class Submission(NamedTuple):
    job: Job
    result: JobResult | replies.LookReply
    status: ReviewStatus


def context(repo: Repo, which: WhichJob, options: ReviewOptions) -> Context:
    Switch(repo).require_on()
    with Store(repo) as store:
        round = round_under_way(store, which.review)
        job = _find_job(round, which)
        question = JobPrompts(round, stored_content(store), repo, options.settings).question(job)
    if job.name in round.results.by_job:
        return Context(round, question, next_host_step(round))
    return Context(round, question, WayOn("results", job_command("submit", round, job)))


def submit(repo: Repo, which: WhichJob, read_reply: Callable[[], str], options: ReviewOptions) -> Submission:
    """`read_reply` is called only for a job that is open, since it may wait on a pipe."""
    Switch(repo).require_on()
    with Store(repo) as store:
        round = round_under_way(store, which.review)
        job = _find_job(round, which)
        cache = stored_content(store)
        prompts = JobPrompts(round, cache, repo, options.settings)
        try:
            result = prompts.admit(prompts.question(job), read_reply(), HOST)
        except replies.Unreadable as problem:
            form = replies.schema(job.role)
            message = f"The reply cannot be used: {problem}. Send one in this form:\n{form}"
            raise Refusal("reply_unreadable", message, needs="results") from None
        earlier = round.results.by_job.get(job.name)
        if earlier and isinstance(result, JobResult):  # a second try can add findings, and never drop one
            by_id = {found.id: found for found in (*result.findings, *earlier.findings)}
            result.findings = list(by_id.values())
            result.security = result.security or earlier.security
        record(round, job, result)
        round.reviewer = HOST
        save_round(round, store, cache)
    outcome = Outcome.AWAITING_RESULTS  # until `finalize`
    onward = way_on(round, outcome, options)
    if isinstance(result, replies.LookReply):
        onward = onward._replace(next=job_command("context", round, job))
    return Submission(job, result, ReviewStatus(outcome=outcome, round=round, way_on=onward))


def finalize(repo: Repo, review_id: str | None, options: ReviewOptions) -> ReviewStatus:
    Switch(repo).require_on()
    with Store(repo) as store:
        round = round_under_way(store, review_id)
        missing = [job for job in pending_jobs(round) if job.lens]
        if missing and not round.reviewer.is_builtin:
            message = f"These lenses have no result yet: {titles(missing)}."
            raise Refusal("results_missing", message, needs="results", next=next_host_step(round).next)
        return conclude(round, store, options)


def _find_job(round: Round, which: WhichJob) -> Job:
    if round.reviewer.is_builtin:  # it was planned with no prompts
        start = Action("review start", **round.plan.change.scope.options)
        raise Refusal("no_review", "No review by the calling agent is under way here.", next=start)
    waiting = pending_jobs(round)
    candidates = list(waiting)
    may_answer_again = REFUTER.name not in round.results.by_job and not round.receipt
    if which.lens and may_answer_again:
        candidates += [job for job in reading_jobs(round.plan) if job.lens]
    for job in candidates:
        if which.fits(job):
            return job
    onward = next_host_step(round)
    message = f"This review does not wait for that. It waits for {titles(waiting) or 'nothing more'}."
    raise Refusal("not_requested", message, needs=onward.needs, next=onward.next)
