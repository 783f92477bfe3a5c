"""The prompt for each job of a round, and the admission of its reply."""

from functools import cached_property
from typing import NamedTuple

from rdd.git.repo import Repo
from rdd.git.search import mentions
from rdd.model.job import Job
from rdd.model.reviewer import ChosenReviewer
from rdd.model.round import JobResult, Round, Shown
from rdd.review.admission import Code, tidy
from rdd.review.content_cache import ContentCache
from rdd.review.jobs import to_refute
from rdd.reviewers import excerpts, prompting, replies
from rdd.reviewers.interface import Request


class Question(NamedTuple):
    job: Job
    request: Request
    shown: list[Shown]  # the changed lines that its prompt holds


class JobPrompts:
    def __init__(self, round: Round, cache: ContentCache, repo: Repo) -> None:
        self._round, self._repo = round, repo
        self._whole = cache.files(round.plan.change.edits)
        self._reading = cache.files(round.plan.reading.edits)
        self._correction = cache.files(round.plan.correction.edits)
        self._lens_code = Code(self._reading)

    @cached_property
    def _parts(self) -> list[excerpts.Part]:
        return excerpts.parts(self._reading, self._round.plan.reading.prompt_size)

    def question(self, job: Job) -> Question:
        if job.role == "lens":
            part = self._parts[job.part - 1]
            prompt = prompting.for_lens(self._round, job.lens, job.part, part.text)
            return Question(job, Request("lens", job.lens, [], prompt), part.shown)
        return self._for_validator(job) if job.role == "validator" else self._for_refuter(job)

    def _for_validator(self, job: Job) -> Question:
        plan = self._round.plan
        asked = [found for found in plan.inherited.findings if found.id in plan.correction.to_validate]
        prompt, shown = prompting.for_validator(self._round, asked, self._correction, self._whole)
        return Question(job, Request(job.role, "", [found.id for found in asked], prompt), shown)

    def _for_refuter(self, job: Job) -> Question:
        asked, head = to_refute(self._round), self._round.plan.change.head
        # A finding is judged on the diff that it was found in, which may start at an approved version.
        files = {file.path: file for file in (*self._whole, *self._correction, *self._reading)}
        prompt = prompting.for_refuter(
            self._round,
            asked,
            list(files.values()),
            lambda names: mentions(self._repo, head, names) if head else [],
        )
        # The refuter may raise no finding, so what it is shown does not count as read.
        return Question(job, Request(job.role, "", [found.id for found in asked], prompt), [])

    def admit(self, question: Question, text: str, reviewer: ChosenReviewer) -> JobResult:
        """Raises `replies.Unreadable`: such a reply is never a pass."""
        job, asked = question.job, question.request.finding_ids
        result = JobResult(tidy(reviewer.name), reviewer.model, shown=question.shown)
        reply = replies.parse(job.role, text)
        if isinstance(reply, replies.LensReply):
            result.summary = tidy(reply.summary)
            result.findings = self._lens_code.admit(reply.findings, job.lens)
            return result
        assert isinstance(reply, replies.RefuterReply | replies.ValidatorReply)
        result.verdicts = {
            said.id: (said.verdict, tidy(said.reason)) for said in reply.verdicts if said.id in asked
        }
        missing = [id for id in asked if id not in result.verdicts]
        # The refuter's silence leaves a blocker open. The validator's would use up the one correction.
        if missing and (job.role == "validator" or not result.verdicts):
            raise replies.Unreadable(f"it has no verdict on {', '.join(missing)}")
        if isinstance(reply, replies.ValidatorReply):
            corrected = {file.path for file in self._correction}
            files = [*self._correction, *(file for file in self._whole if file.path not in corrected)]
            result.findings = Code(files).admit(reply.findings, "validator")
        return result
