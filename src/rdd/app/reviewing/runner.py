"""Run a review's jobs in parallel, and keep each reply as it arrives."""

import queue
import threading
from functools import partial

from msgspec.structs import replace

from rdd import reviewers
from rdd.app.reviewing.job_prompts import JobPrompts, Question
from rdd.app.reviewing.observer import Observer, Progress
from rdd.app.reviewing.open_review import OpenReview
from rdd.app.reviewing.options import reviewer_for
from rdd.model.advice import Refusal
from rdd.model.job import Job
from rdd.model.reviewer import ChosenReviewer
from rdd.prompts.wording import with_reminder
from rdd.review.admission import tidy
from rdd.review.answers import AdmittedReply
from rdd.review.earlier_work import is_abandoned
from rdd.review.status import Review
from rdd.reviewers.interface import Reviewer
from rdd.reviewers.replies import Unreadable
from rdd.support import process


def run_jobs(work: OpenReview, review: Review, observer: Observer) -> Review:
    """Until no job is left: the validator, the lenses, those that a raise of the risk brings, the refuter."""
    with observer.progress_of(review) as progress:
        runner = _Runner(work, observer, progress)
        try:
            while review.jobs.ready and not is_abandoned(review.change.review, work.ledger):
                failure = runner.run(review)
                review = work.record()
                if failure:
                    raise failure
        finally:
            process.stop_all()
    return review


class _Runner:
    def __init__(self, work: OpenReview, observer: Observer, progress: Progress) -> None:
        self._work, self._observer, self._progress = work, observer, progress
        self._providers: dict[ChosenReviewer, Reviewer] = {}  # shared by runs, which may wait in one queue
        self._arrivals: queue.SimpleQueue[tuple[Job, AdmittedReply | BaseException]] = queue.SimpleQueue()

    def run(self, review: Review) -> BaseException | None:
        """After a failure nothing new starts. What is under way is paid for, so it is awaited and kept."""
        prompts, waiting = JobPrompts(self._work, review), review.jobs.ready
        running, failure = 0, None
        while running or (waiting and not failure):
            if waiting and not failure and running < self._work.options.settings.parallel_runs:
                job = waiting.pop(0)
                self._start(prompts, prompts.question(job, review.jobs.edits[job]))
                running += 1
                continue
            try:
                job, reply = self._arrivals.get(timeout=0.5)  # on Windows, an endless wait ignores Ctrl-C
            except queue.Empty:
                continue
            running -= 1
            if isinstance(reply, BaseException):
                failure = failure or reply
                self._progress.finished(job, None)
                continue
            self._work.add(partial(prompts.facts_of, reply))
            if reply.looks:  # its job is still open, and its next prompt holds the answer
                self._progress.looked(job)
                waiting.insert(0, job)
            else:
                self._progress.finished(job, len(reply.findings))
        return failure

    def _start(self, prompts: JobPrompts, question: Question) -> None:
        job, options = question.prompt.job, self._work.options
        who = reviewer_for(job.title, self._work.change.reviewer, options)
        try:
            if who not in self._providers:
                timeout = options.timeout or options.settings.timeout
                self._providers[who] = reviewers.make(
                    who.name, who.model, timeout, options.settings, options.folder
                )
        except Refusal as refusal:
            self._arrivals.put((job, refusal))
            return

        def work() -> None:
            try:
                self._arrivals.put((job, self._ask(prompts, question, who)))
            except BaseException as error:
                self._arrivals.put((job, error))

        self._progress.started(job)
        threading.Thread(target=work, daemon=True).start()

    def _ask(self, prompts: JobPrompts, question: Question, who: ChosenReviewer) -> AdmittedReply:
        """A reply that cannot be read gets one more try."""
        request = question.request
        for _ in range(2):
            answer = self._providers[who].ask(request)
            self._observer.answers.append(
                replace(answer, characters=answer.characters or len(request.prompt))
            )
            try:
                return prompts.admit(question.prompt, answer.text, who)
            except Unreadable as unreadable:
                problem = str(unreadable)
                request = replace(request, prompt=with_reminder(request.prompt, problem))
        said = (
            f"\nIt began: {' '.join(tidy(prompts.secrets.redact(answer.text))[:200].split())}"
            if answer.text.strip()
            else ""
        )
        title = question.prompt.job.title
        message = f"The {title} reviewer was asked twice, and its reply cannot be used: {problem}.{said}"
        raise Refusal("reply_unreadable", message, needs="world")
