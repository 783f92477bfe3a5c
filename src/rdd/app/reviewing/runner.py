"""Run a round's jobs in parallel, and keep each result as it arrives."""

import queue
import threading
from collections.abc import Callable

from msgspec.structs import replace

from rdd import reviewers
from rdd.app.reviewing.job_prompts import JobPrompts, Question, record
from rdd.app.reviewing.observer import Observer, Progress
from rdd.app.reviewing.options import ReviewOptions, reviewer_for
from rdd.app.reviewing.round_store import refresh_dismissals, save_round
from rdd.config.settings import ROLES
from rdd.model.advice import Refusal
from rdd.model.job import Job
from rdd.model.reviewer import ChosenReviewer
from rdd.model.round import JobResult, Round
from rdd.review.admission import tidy
from rdd.review.content_cache import ContentCache
from rdd.review.jobs import is_answered, pending_jobs
from rdd.reviewers.interface import Reviewer
from rdd.reviewers.prompting import with_reminder
from rdd.reviewers.replies import LookReply, Unreadable
from rdd.store.reviews import Store
from rdd.support import process


def run_jobs(
    round: Round, store: Store, cache: ContentCache, options: ReviewOptions, observer: Observer
) -> None:
    timeout = options.timeout or options.settings.timeout
    chosen = {role: reviewer_for(role, round.reviewer, options) for role in ROLES}
    providers: dict[ChosenReviewer, Reviewer] = {}  # shared by runs, which may wait in one queue
    prompts = JobPrompts(round, cache, store.repo, options.settings)

    def prepare(job: Job) -> Question:
        who = chosen[job.title]
        if who not in providers:
            providers[who] = reviewers.make(who.name, who.model, timeout, options.settings, options.folder)
        return prompts.question(job)

    def ask(question: Question) -> JobResult | LookReply:
        """A reply that cannot be read gets one more try."""
        request, who = question.request, chosen[question.job.title]
        for is_last_try in (False, True):
            answer = providers[who].ask(request)
            observer.answers.append(answer)
            try:
                return prompts.admit(question, answer.text, who)
            except Unreadable as problem:
                if is_last_try:
                    raise _unreadable(question.job, problem, prompts.secrets.redact(answer.text)) from None
                request = replace(request, prompt=with_reminder(request.prompt, str(problem)))
        raise AssertionError("the last try returns or raises")

    def keep(job: Job, reply: JobResult | LookReply) -> None:
        record(round, job, reply)
        refresh_dismissals(round, store)  # a blocker that was dismissed before needs no refuter
        save_round(round, store, cache, with_receipt=is_answered(round))  # so both land, or neither

    with observer.progress_of(round) as progress:
        try:
            _run_in_parallel(round, prepare, ask, keep, progress, options.settings.parallel_runs)
        finally:
            process.stop_all()


def _run_in_parallel(
    round: Round,
    question_for: Callable[[Job], Question],
    ask: Callable[[Question], JobResult | LookReply],
    keep: Callable[[Job, JobResult | LookReply], None],
    progress: Progress,
    at_once: int,
) -> None:
    """After a failure nothing new starts, but what is under way is waited for and kept: it is paid for."""
    arrivals: queue.SimpleQueue[tuple[Job, JobResult | LookReply | BaseException]] = queue.SimpleQueue()
    running: set[Job] = set()
    failure: BaseException | None = None

    def work(question: Question) -> None:
        try:
            arrivals.put((question.job, ask(question)))
        except BaseException as error:
            arrivals.put((question.job, error))

    while True:
        startable = [] if failure else [job for job in pending_jobs(round) if job not in running]
        for job in startable[: at_once - len(running)]:
            try:
                question = question_for(job)
            except Refusal as refusal:
                failure = refusal
                break
            running.add(job)
            progress.started(job)
            threading.Thread(target=work, args=(question,), daemon=True).start()
        if not running:
            break
        try:
            job, result = arrivals.get(timeout=0.5)  # on Windows, an endless wait ignores Ctrl-C
        except queue.Empty:
            continue
        running.remove(job)
        if isinstance(result, BaseException):
            failure = failure or result
            progress.finished(job, None)
            continue
        keep(job, result)
        if isinstance(result, LookReply):  # its job is still open, so it starts again
            progress.looked(job)
        else:
            progress.finished(job, len(result.findings))
    if failure:
        raise failure


def _unreadable(job: Job, problem: Unreadable, text: str) -> Refusal:
    said = f"\nIt began: {' '.join(tidy(text)[:200].split())}" if text.strip() else ""
    message = f"The {job.title} reviewer was asked twice, and its reply cannot be used: {problem}.{said}"
    return Refusal("reply_unreadable", message, needs="world")
