"""Run a review's jobs in parallel, and keep each reply as it arrives."""

import hashlib
import queue
import threading
from contextlib import ExitStack
from functools import partial

from msgspec.structs import replace

from rdd import reviewers
from rdd.app.proofs import run_due_proofs
from rdd.app.reviewing.admitting import admit
from rdd.app.reviewing.head_start import HeadStart
from rdd.app.reviewing.job_prompts import JobPrompts, Question
from rdd.app.reviewing.observer import Observer, Progress
from rdd.app.reviewing.open_review import OpenReview
from rdd.app.reviewing.options import reviewer_for
from rdd.model.advice import Refusal
from rdd.model.cost import total
from rdd.model.facts import Spent
from rdd.model.job import Job
from rdd.model.reviewer import ChosenReviewer
from rdd.prompts.wording import with_reminder
from rdd.review.admission import tidy
from rdd.review.answers import AdmittedReply, facts_of
from rdd.review.earlier_work import is_abandoned
from rdd.review.status import Review
from rdd.reviewers.interface import Conversation, Request, Reviewer
from rdd.reviewers.replies import Unreadable


def run_jobs(work: OpenReview, review: Review, observer: Observer) -> Review:
    """Until no job is left: the validator, the lenses, those that a raise of the risk brings, the refuter."""
    with observer.progress_of(review) as progress:
        runner = _Runner(work, observer, progress)
        try:
            while review.jobs.ready and not is_abandoned(review.change.review, work.ledger):
                failure = runner.run(review)
                review = run_due_proofs(work, work.record(runner.spent))
                if failure:
                    raise failure
        finally:
            runner.close()
            if spent := runner.spent():  # it was interrupted
                work.add(lambda: spent)
    return review


class _Runner:
    def __init__(self, work: OpenReview, observer: Observer, progress: Progress) -> None:
        self._work, self._observer, self._progress = work, observer, progress
        self._answers_counted = 0
        self._providers: dict[ChosenReviewer, Reviewer] = {}  # shared by runs, which may wait in one queue
        self._arrivals: queue.SimpleQueue[tuple[Job, AdmittedReply | BaseException]] = queue.SimpleQueue()
        self._head_starts: dict[Job, HeadStart] = {}  # one for all the jobs that share a prefix
        self._conversations: dict[Job, Conversation | None] = {}  # of those whose last answer was a look

    def spent(self) -> list[Spent]:
        """Since this was last asked."""
        answers = self._observer.answers[self._answers_counted :]
        self._answers_counted += len(answers)
        return [Spent(total(answer.usage for answer in answers))] if answers else []

    def close(self) -> None:
        with ExitStack() as closing:
            for provider in self._providers.values():
                closing.callback(provider.close)

    def run(self, review: Review) -> BaseException | None:
        """After a failure nothing new starts. What is under way is paid for, so it is awaited and kept."""
        prompts, waiting = JobPrompts(self._work, review), review.jobs.ready
        running, failure = 0, None
        self._head_starts = self._head_starts_of(waiting)
        while running or (waiting and not failure):
            job = next(filter(self._need_not_wait, waiting), None)
            if job and not failure and running < self._work.options.settings.parallel_runs:
                waiting.remove(job)
                self._start(review, prompts.question(job, review.jobs.edits[job]))
                running += 1
                continue
            try:
                job, reply = self._arrivals.get(timeout=0.5)  # on Windows, an endless wait ignores Ctrl-C
            except queue.Empty:
                continue
            running -= 1
            if job in self._head_starts:
                self._head_starts[job].end()
            if isinstance(reply, BaseException):
                failure = failure or reply
                self._progress.finished(job, None)
                continue
            self._work.add(partial(facts_of, reply, review.findings, self._work))
            if reply.looks:  # its job is still open, and its next prompt holds the answer
                self._progress.looked(job)
                waiting.insert(0, job)
            else:
                self._progress.finished(job, len(reply.findings))
        return failure

    def _reviewer_of(self, job: Job) -> ChosenReviewer:
        return reviewer_for(job.title, self._work.change.reviewer, self._work.options)

    def _head_starts_of(self, jobs: list[Job]) -> dict[Job, HeadStart]:
        """The lenses of one part share a prefix, and a cache of it if the same model reads them."""
        groups: dict[tuple[int, ChosenReviewer], list[Job]] = {}
        for job in jobs:
            if job.lens:
                groups.setdefault((job.part, self._reviewer_of(job)), []).append(job)
        head_starts: dict[Job, HeadStart] = {}
        for group in groups.values():
            if len(group) > 1:
                head_starts |= dict.fromkeys(group, HeadStart())
        return head_starts

    def _need_not_wait(self, job: Job) -> bool:
        return not (job in self._head_starts and self._head_starts[job].is_running)

    def _request(self, question: Question, provider: Reviewer) -> Request:
        job, shared = question.prompt.job, question.text[: question.shared_length]
        key = "rdd-" + hashlib.sha256(shared.encode(errors="replace")).hexdigest()[:32]
        request = replace(question.request, cache_key=key, may_look=question.prompt.may_look)
        conversation, head_start = self._conversations.pop(job, None), self._head_starts.get(job)
        if conversation and question.news:
            request = replace(request, conversation=conversation, news=question.news)
        if not head_start:
            return request
        on_response = head_start.end if head_start.take(provider.head_start) else None
        return replace(request, shared_length=question.shared_length, on_response=on_response)

    def _start(self, review: Review, question: Question) -> None:
        job, options = question.prompt.job, self._work.options
        who = self._reviewer_of(job)
        try:
            if who not in self._providers:
                timeout = options.timeout or options.settings.timeout
                self._providers[who] = reviewers.make(
                    who.name, who.model, timeout, options.settings, options.folder
                )
        except Refusal as refusal:
            self._arrivals.put((job, refusal))
            return
        request = self._request(question, self._providers[who])

        def work() -> None:
            try:
                self._arrivals.put((job, self._ask(review, question, request, who)))
            except BaseException as error:
                self._arrivals.put((job, error))

        self._progress.started(job)
        threading.Thread(target=work, daemon=True).start()

    def _ask(
        self, review: Review, question: Question, request: Request, who: ChosenReviewer
    ) -> AdmittedReply:
        """A reply that cannot be read gets one more try."""
        for _ in range(2):
            answer = self._providers[who].ask(request)
            self._observer.answers.append(answer)
            try:
                reply = admit(self._work, review, question.prompt, answer.text, who)
            except Unreadable as unreadable:
                problem = str(unreadable)
                request = replace(request.afresh(), prompt=with_reminder(request.prompt, problem))
                continue
            if reply.looks:
                self._conversations[question.prompt.job] = answer.conversation
            return reply
        start = " ".join(tidy(self._work.secrets.redact(answer.text))[:200].split())
        said = f"\nIt began: {start}" if start else ""
        title = question.prompt.job.title
        message = f"The {title} reviewer was asked twice, and its reply cannot be used: {problem}.{said}"
        raise Refusal("reply_unreadable", message, needs="world")
