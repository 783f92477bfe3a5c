"""Run a round's jobs in parallel, and keep each result as it arrives."""

import queue
import threading
from collections.abc import Callable

from msgspec.structs import replace

from rdd.model.advice import Refusal
from rdd.model.records import Result, Review
from rdd.review import lifecycle
from rdd.review.admission import tidy
from rdd.review.jobs import Jobs
from rdd.review.lifecycle import Job, Progress
from rdd.reviewers.interface import Answer, Request, Reviewer
from rdd.reviewers.replies import Unreadable
from rdd.support import process

_AT_ONCE = 5  # four lenses and a validator


def run(
    review: Review,
    jobs: Jobs,
    reviewer: Reviewer,
    save: Callable[[], None],
    progress: Progress,
    answers: list[Answer],
) -> None:
    """After a failure nothing new starts, but what is under way is waited for and kept: it is paid for."""
    arrivals: queue.SimpleQueue[tuple[Job, Result | BaseException]] = queue.SimpleQueue()
    running: set[Job] = set()
    failure: BaseException | None = None

    def ask(job: Job, request: Request, again: bool = True) -> Result:
        answer = reviewer.ask(request)
        answers.append(answer)
        try:
            return jobs.admit(job, answer.text, review.reviewer, review.model)
        except Unreadable as problem:
            if not again:
                raise _unreadable(job, problem, answer.text) from None
            reminder = f"\nYour last reply could not be used: {problem}. Send only the JSON object.\n"
        return ask(job, replace(request, prompt=request.prompt + reminder), again=False)

    def work(job: Job, request: Request) -> None:
        try:
            arrivals.put((job, ask(job, request)))
        except BaseException as error:
            arrivals.put((job, error))

    try:
        while True:
            for job in [] if failure else lifecycle.pending(review):
                if job not in running and len(running) < _AT_ONCE:
                    running.add(job)
                    progress.started(job)
                    threading.Thread(target=work, args=(job, jobs.request(job)), daemon=True).start()
            if not running:
                break
            try:
                job, result = arrivals.get(timeout=0.5)  # on Windows, an endless wait ignores Ctrl-C
            except queue.Empty:
                continue
            running.remove(job)
            if isinstance(result, BaseException):
                failure = failure or result
            else:
                review.results[job.name] = result
                save()
            progress.finished(job, len(result.findings) if isinstance(result, Result) else None)
    finally:
        process.stop_all()
    if failure:
        raise failure


def _unreadable(job: Job, problem: Unreadable, text: str) -> Refusal:
    said = f"\nIt began: {' '.join(tidy(text)[:200].split())}" if text.strip() else ""
    message = (
        f"The {job.lens or job.role} reviewer was asked twice, and its reply cannot be used: {problem}.{said}"
    )
    return Refusal("reply_unreadable", message, needs="world")
