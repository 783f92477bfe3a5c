"""A review step by step, for an agent that runs the lenses itself."""

from collections.abc import Callable
from typing import NamedTuple

from rdd.app.reviewing.job_prompts import JobPrompts, Question, record
from rdd.app.reviewing.options import ReviewOptions
from rdd.app.reviewing.result import ReviewStatus
from rdd.app.reviewing.round_store import save_round
from rdd.app.reviewing.stored_rounds import conclude, round_under_way, stored_content
from rdd.app.reviewing.way_on import WayOn, context_command, job_command, next_host_step, way_on
from rdd.git.repo import Repo
from rdd.model.advice import Action, Refusal
from rdd.model.job import ALL_LENSES, REFUTER, Job, titles
from rdd.model.outcome import Outcome
from rdd.model.reviewer import HOST
from rdd.model.risk import LENSES
from rdd.model.round import JobResult, Round
from rdd.review.findings import reading_jobs
from rdd.review.jobs import pending_jobs
from rdd.review.together import joined, next_joined_job
from rdd.reviewers import replies
from rdd.reviewers.pages import pages_of
from rdd.store.reviews import Store
from rdd.store.switch import Switch
from rdd.support.text import count


class WhichJob(NamedTuple):
    """What is left out means the next one that is open."""

    review: str | None = None
    role: str | None = None
    lens: str | None = None
    part: int | None = None

    def fits(self, job: Job) -> bool:
        fits_lens = job.role == "lens" if self.lens == ALL_LENSES else self.lens in (None, job.lens)
        return fits_lens and self.role in (None, job.role) and self.part in (None, job.part)


class Context(NamedTuple):
    round: Round
    question: Question
    text: str  # the prompt, or the page of it that was asked for
    pages: int
    way_on: WayOn


class Submission(NamedTuple):
    job: Job
    result: JobResult | replies.LookReply
    status: ReviewStatus


def context(repo: Repo, which: WhichJob, page: int | None, options: ReviewOptions) -> Context:
    """`page` counts from 1. With None, the prompt is whole."""
    Switch(repo).require_on()
    with Store(repo) as store:
        round = round_under_way(store, which.review)
        job = _find_job(round, which, options)
        question = JobPrompts(round, stored_content(store), repo, options.settings).question(job)
    pages = pages_of(question.prompt.text, options.output_limit)
    if page is not None and not 1 <= page <= len(pages):
        message = f"There is no page {page}. This prompt has {count(len(pages), 'page')}."
        first = job_command("context", round, job, page=1)
        raise Refusal("not_requested", message, needs="results", next=first)
    text = pages[page - 1] if page else question.prompt.text
    if page and page < len(pages):
        onward = WayOn("results", job_command("context", round, job, page + 1))
    elif job.name in round.results.by_job:
        onward = next_host_step(round, options)
    else:
        onward = WayOn("results", job_command("submit", round, job))
    return Context(round, question, text, len(pages), onward)


def submit(repo: Repo, which: WhichJob, read_reply: Callable[[], str], options: ReviewOptions) -> Submission:
    """`read_reply` is called only for a job that is open, since it may wait on a pipe."""
    Switch(repo).require_on()
    with Store(repo) as store:
        round = round_under_way(store, which.review)
        job = _find_job(round, which, options)
        cache = stored_content(store)
        prompts = JobPrompts(round, cache, repo, options.settings)
        question = prompts.question(job)
        try:
            result = prompts.admit(question, read_reply(), HOST)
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
    after_it = _step_after(question, result, round, options)
    onward = WayOn("results", after_it) if after_it else way_on(round, outcome, options)
    return Submission(job, result, ReviewStatus(outcome=outcome, round=round, way_on=onward))


def _step_after(
    question: Question, result: JobResult | replies.LookReply, round: Round, options: ReviewOptions
) -> Action | None:
    """Where the same reader goes on. None if the review's own next step is the right one."""
    job, has_looked = question.job, isinstance(result, replies.LookReply)
    if job.lens != ALL_LENSES:
        return context_command(round, job, options) if has_looked else None
    if has_looked:  # the answer comes just before the last paragraph, and this reader knows the rest
        unchanged = question.prompt.text.rpartition("\n\n")[0]
        return job_command("context", round, job, page=len(pages_of(unchanged, options.output_limit)))
    next_part = next_joined_job(round)
    return context_command(round, next_part, options) if next_part else None


def finalize(repo: Repo, review_id: str | None, options: ReviewOptions) -> ReviewStatus:
    Switch(repo).require_on()
    with Store(repo) as store:
        round = round_under_way(store, review_id)
        missing = [job for job in pending_jobs(round) if job.lens]
        if missing and not round.reviewer.is_builtin:
            message = f"These lenses have no result yet: {titles(missing)}."
            raise Refusal(
                "results_missing", message, needs="results", next=next_host_step(round, options).next
            )
        return conclude(round, store, options)


def _find_job(round: Round, which: WhichJob, options: ReviewOptions) -> Job:
    if round.reviewer.is_builtin:  # it was planned with no prompts
        start = Action("review start", **round.plan.change.scope.options)
        raise Refusal("no_review", "No review by the calling agent is under way here.", next=start)
    waiting = pending_jobs(round)
    candidates = list(waiting)
    may_answer_again = REFUTER.name not in round.results.by_job and not round.receipt
    if which.lens in LENSES and may_answer_again:
        candidates += [job for job in reading_jobs(round.plan) if job.lens]
    for job in candidates:
        if which.fits(job):
            return joined(round, job) if which.lens == ALL_LENSES else job
    onward = next_host_step(round, options)
    message = f"This review does not wait for that. It waits for {titles(waiting) or 'nothing more'}."
    raise Refusal("not_requested", message, needs=onward.needs, next=onward.next)
