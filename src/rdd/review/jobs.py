"""One model run: the question that it asks, and the admission of its answer."""

from functools import cached_property

from rdd.git.repo import Repo
from rdd.git.search import mentions
from rdd.model.records import Result, Review
from rdd.review import lifecycle
from rdd.review.admission import Code, tidy
from rdd.review.content_cache import ContentCache
from rdd.review.lifecycle import Job
from rdd.reviewers import excerpts, prompting, replies
from rdd.reviewers.interface import Request


class Jobs:
    def __init__(self, review: Review, library: ContentCache, repo: Repo) -> None:
        self._review, self._repo = review, repo
        self._whole = library.files(review.files)
        self._reading = library.files(review.reading)
        self._correction = library.files(review.correction)
        self._lens_code = Code(self._reading)

    @cached_property
    def _parts(self) -> list[str]:
        return excerpts.parts(self._reading, self._review.prompt_size)

    def request(self, job: Job) -> Request:
        review = self._review
        if job.role == "lens":
            part = self._parts[job.part - 1]
            return Request("lens", job.lens, [], prompting.for_lens(review, job.lens, job.part, part))
        if job.role == "validator":
            asked = [found for found in review.inherited if found.id in review.validating]
            prompt = prompting.for_validator(review, asked, self._correction, self._whole)
        else:
            asked = lifecycle.to_refute(review)
            # A finding is judged on the diff that it was found in, which may start at an approved version.
            read = {file.path: file for file in (*self._whole, *self._correction, *self._reading)}
            prompt = prompting.for_refuter(
                review,
                asked,
                list(read.values()),
                lambda names: mentions(self._repo, review.head, names) if review.head else [],
            )
        return Request(job.role, "", [found.id for found in asked], prompt)

    def admit(self, job: Job, text: str, reviewer: str, model: str | None) -> Result:
        """Raises `replies.Unreadable`: such a reply is never a pass."""
        result = Result(tidy(reviewer), model)
        reply = replies.parse(job.role, text)
        if isinstance(reply, replies.LensReply):
            result.summary = tidy(reply.summary)
            result.findings = self._lens_code.admit(reply.findings, job.lens)
            return result
        asked = (
            self._review.validating
            if job.role == "validator"
            else [found.id for found in lifecycle.to_refute(self._review)]
        )
        result.verdicts = {
            said.id: (said.verdict, tidy(said.reason)) for said in reply.verdicts if said.id in asked
        }
        missing = [id for id in asked if id not in result.verdicts]
        # To the refuter, silence leaves a blocker open. To the validator, it would use up the correction.
        if missing and (job.role == "validator" or not result.verdicts):
            raise replies.Unreadable(f"it has no verdict on {', '.join(missing)}")
        if isinstance(reply, replies.ValidatorReply):
            corrected = {file.path for file in self._correction}
            files = [*self._correction, *(file for file in self._whole if file.path not in corrected)]
            result.findings = Code(files).admit(reply.findings, "validator")
        return result
