"""A review step by step, for an agent that runs the lenses itself."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from msgspec.structs import replace

from rdd.app.proofs import run_due_proofs
from rdd.app.reviewing.admitting import admit
from rdd.app.reviewing.job_prompts import JobPrompts
from rdd.app.reviewing.next_step import NextStep, context_command, job_command, next_host_step, review_again
from rdd.app.reviewing.open_review import OpenReview, as_it_was_frozen, last_change
from rdd.app.reviewing.options import ReviewOptions
from rdd.app.reviewing.result import ReviewResult, result_of
from rdd.git.freeze import stage_scope
from rdd.git.repo import Repo
from rdd.git.snapshot import Snapshot
from rdd.model.advice import Action, Refusal
from rdd.model.change import Edit
from rdd.model.cost import Usage
from rdd.model.facts import Change, Fetched, Prompt, Run, Spent
from rdd.model.job import ALL_LENSES, REFUTER, Job, titles
from rdd.model.outcome import Outcome
from rdd.model.reviewer import HOST
from rdd.prompts.pages import pages_of
from rdd.review.answers import AdmittedReply, facts_of
from rdd.review.earlier_work import is_abandoned
from rdd.review.lines import short_hash
from rdd.review.status import Review
from rdd.reviewers import replies
from rdd.store.ledger import Ledger
from rdd.store.switch import Switch
from rdd.support.text import count


class WhichJob(NamedTuple):
    """What is left out means the next one that is open."""

    review: str | None = None
    role: str | None = None
    lens: str | None = None
    part: int | None = None
    change: str | None = None  # the start of its key

    def fits(self, job: Job) -> bool:
        fits_lens = job.role == "lens" if self.lens == ALL_LENSES else self.lens in (None, job.lens)
        return fits_lens and self.role in (None, job.role) and self.part in (None, job.part)


class FetchedPrompt(NamedTuple):
    review: Review
    prompt: Prompt
    text: str  # all of it, or the page that was asked for
    pages: int
    only_new: bool
    next_step: NextStep


def context(
    repo: Repo, which: WhichJob, page: int | None, only_new: bool, options: ReviewOptions
) -> FetchedPrompt:
    """`page` counts from 1. With None, all pages are given.

    `only_new` holds only where the ledger shows that the rest was fetched and answered.
    """
    with _under_way(repo, which.review, options) as work:
        review = _with_prompts(work)
        job, edits = _find_job(work, review, which)
        question = JobPrompts(work, review).question(job, edits)
        prompt, only_new = question.prompt, only_new and bool(question.news_for_host)
        text = question.news_for_host if only_new else question.text
        pages = pages_of(text, options.output_limit)
        if page is not None and not 1 <= page <= len(pages):
            message = f"There is no page {page}. This prompt has {count(len(pages), 'page')}."
            raise Refusal(
                "not_requested",
                message,
                needs="results",
                next=job_command("context", review, job, 1, only_new),
            )
        hashes = [short_hash(one) for one in pages]
        sent = Spent(Usage(len(pages[page - 1] if page else text)))
        work.add(
            lambda: [Fetched(prompt, hashes, hashes[page - 1 : page] if page else hashes, only_new), sent]
        )
    if page and page < len(pages):
        onward = NextStep("results", job_command("context", review, job, page + 1, only_new))
    elif _is_open(prompt, review):
        onward = NextStep("results", job_command("submit", review, job))
    else:
        onward = next_host_step(review, options)
    return FetchedPrompt(review, prompt, pages[page - 1] if page else text, len(pages), only_new, onward)


def submit(
    repo: Repo, which: WhichJob, read_reply: Callable[[], str], options: ReviewOptions
) -> tuple[AdmittedReply, ReviewResult]:
    """`read_reply` is called only for a prompt that may be answered, since it may wait on a pipe."""
    with _under_way(repo, which.review, options) as work:
        review = _with_prompts(work)
        prompt = _fetched_prompt(work, review, which)
        try:
            reply = admit(work, review, prompt, read_reply(), HOST)
        except replies.Unreadable as problem:
            form = replies.schema(prompt.job.role)
            message = f"The reply cannot be used: {problem}. Send one in this form:\n{form}"
            raise Refusal("reply_unreadable", message, needs="results") from None
        work.change.reviewer = HOST
        findings = review.findings
        review = work.record(lambda: facts_of(reply, findings, work), with_receipt=False)
        review = run_due_proofs(work, review, with_receipt=False)
        review.status.outcome = Outcome.AWAITING_RESULTS  # until `finalize`
        result = result_of(work, review)
        same_reader = _step_of_the_same_reader(review, reply, options)
    if same_reader:
        result.next_step = NextStep("results", same_reader)
    return reply, result


def finalize(repo: Repo, review_id: str | None, options: ReviewOptions) -> ReviewResult:
    with _under_way(repo, review_id, options) as work:
        review = work.evaluate()
        missing = [job for job in review.jobs.ready if job.lens]
        if missing and not work.change.reviewer.is_builtin:
            message = f"These lenses have no result yet: {titles(missing)}."
            raise Refusal(
                "results_missing", message, needs="results", next=next_host_step(review, options).next
            )
        return conclude(work, work.record())


def conclude(work: OpenReview, review: Review) -> ReviewResult:
    """The result for a change from the ledger, which the working tree may have left behind."""
    result = result_of(work, review)
    if result.outcome.earns_receipt and _has_moved_on(work.change, work.repo):
        result.has_moved_on = True
        result.next_step = replace(result.next_step, next=review_again(review, work.options))
    return result


@contextmanager
def _under_way(repo: Repo, review_id: str | None, options: ReviewOptions) -> Iterator[OpenReview]:
    Switch(repo).require_on()
    with Ledger(repo) as ledger:
        change = last_change(ledger, review_id)
        if change and not is_abandoned(change.review, ledger):
            with as_it_was_frozen(change, ledger, options) as work:
                if work.has_its_content:
                    yield work
                    return
    start = Action("review start", **(change.scope.options if change else {}))
    named = f" {review_id}" if review_id else ""
    raise Refusal("no_review", f"No review{named} is under way here.", next=start)


def _with_prompts(work: OpenReview) -> Review:
    if work.change.reviewer.is_builtin:
        start = Action("review start", **work.change.scope.options)
        raise Refusal("no_review", "No review by the calling agent is under way here.", next=start)
    return work.evaluate()


def _find_job(work: OpenReview, review: Review, which: WhichJob) -> tuple[Job, list[Edit]]:
    """An open one. A lens that is named may also answer again, to add findings."""
    jobs = review.jobs
    for job in filter(which.fits, jobs.ready):
        if which.lens != ALL_LENSES:
            return job, jobs.edits[job]
        in_part = [jobs.edits[one] for one in jobs.ready if one.lens and one.part == job.part]
        return jobs.joined(job), list(dict.fromkeys(edit for edits in in_part for edit in edits))
    for run in work.ledger.find(Run, key=work.change.key) if jobs.parts else []:
        if which.lens == run.prompt.job.lens != ALL_LENSES and which.fits(run.prompt.job):
            return run.prompt.job, run.prompt.edits
    waiting = titles(jobs.ready) or "nothing more"
    raise _not_requested(f"This review does not wait for that. It waits for {waiting}.", work, review)


def _fetched_prompt(work: OpenReview, review: Review, which: WhichJob) -> Prompt:
    """A reply counts only for the very prompt that was fetched, with all its pages."""
    if not work.change.key.startswith((which.change or "").lower()):
        message = "The code has changed since that prompt was made, so the reply was not taken."
        raise _not_requested(message, work, review)
    job, fitting = _fetches_that_count(work, review, which)
    pages = fitting[-1].pages if fitting else []
    fetched = {page for one in fitting for page in one.fetched}
    missing = [number for number, page in enumerate(pages, 1) if page not in fetched]
    if fitting and not missing and _asks_what_is_open(fitting[-1].prompt, review):
        return fitting[-1].prompt
    what = f"Page {missing[0]} of the {job.title} prompt" if missing else f"The present {job.title} prompt"
    fetch = (
        job_command("context", review, job, missing[0], fitting[-1].only_new)
        if missing
        else context_command(review, job, work.options)
    )
    message = f"{what} was never fetched, so the reply was not taken. Read it, and answer then."
    raise Refusal("not_requested", message, needs="results", next=fetch)


def _fetches_that_count(work: OpenReview, review: Review, which: WhichJob) -> tuple[Job, list[Fetched]]:
    """With the job that a reply is meant for: the one that is named, or else the open one fetched last."""
    job, _ = _find_job(work, review, which)
    fetches = work.ledger.find(Fetched, key=work.change.key)
    open_ones = [
        one.prompt.job for one in fetches if which.fits(one.prompt.job) and _is_open(one.prompt, review)
    ]
    if open_ones and job not in [one.prompt.job for one in fetches]:
        job = open_ones[-1]
    fitting = [one for one in fetches if one.prompt.job == job]
    if fitting and fitting[-1].serial < _last_look(work, job):  # what it fetched lacks the answer
        return job, []
    return job, fitting


def _last_look(work: OpenReview, job: Job) -> int:
    runs = work.ledger.find(Run, key=work.change.key)
    return max((run.serial for run in runs if run.looks and run.prompt.job == job), default=0)


def _is_open(prompt: Prompt, review: Review) -> bool:
    jobs = [prompt.job._replace(lens=lens) for lens in prompt.lenses] or [prompt.job]
    return any(job in review.jobs.ready for job in jobs)


def _asks_what_is_open(prompt: Prompt, review: Review) -> bool:
    """The refuter can have a second job on the same content, which its first prompt does not hold."""
    return prompt.job.role != "refuter" or any(
        one.finding.id in prompt.finding_ids and not one.history.said("stands") and one.finding.blocks
        for one in review.findings
    )


def _not_requested(message: str, work: OpenReview, review: Review) -> Refusal:
    onward = next_host_step(review, work.options)
    return Refusal("not_requested", message, needs=onward.needs, next=onward.next)


def _step_of_the_same_reader(review: Review, reply: AdmittedReply, options: ReviewOptions) -> Action | None:
    """None if the review's own next step is the right one.

    An agent remembers what it has read. Any other program may hand each prompt to a fresh model.
    """
    job = reply.prompt.job
    remembers = options.from_agent or job.lens == ALL_LENSES
    if reply.looks and remembers:
        return job_command("context", review, job, page=1, new=True)
    if reply.looks:
        return context_command(review, job, options)
    again = [one for one in review.jobs.ready if one.lens and one.part == job.part]
    if reply.security and again and remembers:
        return job_command("context", review, review.jobs.joined(again[0]), page=1, new=True)
    # Other sub-agents may have had the other lenses. One who answers for all has none.
    if job.lens == ALL_LENSES and review.jobs.ready == [REFUTER]:
        return job_command("context", review, REFUTER, page=1, new=True)
    next_part = review.jobs.next_joined if job.lens == ALL_LENSES else None
    return next_part and context_command(review, next_part, options)


def _has_moved_on(change: Change, repo: Repo) -> bool:
    if change.scope.of_commits or change.worktree != repo.worktree_name:
        return False
    with Snapshot(repo) as now:
        try:
            stage_scope(now, change.scope)
            return change.scope.among(now.edits(change.base)) != change.edits
        except Refusal:  # conflicts, or a base that is gone: a new review will say which
            return True
