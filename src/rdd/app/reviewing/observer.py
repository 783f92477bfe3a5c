"""How a running review reaches whoever started it."""

from contextlib import AbstractContextManager
from typing import Protocol

from rdd.model.job import Job
from rdd.review.status import Review
from rdd.reviewers.interface import Answer


class Progress(Protocol):
    def started(self, job: Job) -> None: ...
    def looked(self, job: Job) -> None: ...
    def finished(self, job: Job, findings: int | None) -> None:
        """`findings` is None if the job failed."""


class Observer(Protocol):
    """Questions are asked only where `ReviewOptions.at_terminal` says that a person can answer."""

    answers: list[Answer]  # each model run is added as it ends, so a refusal can still say what was paid

    def tell(self, line: str) -> None: ...
    def confirm(self, question: str) -> bool: ...
    def choose_reviewer(self, installed: list[str]) -> str | None: ...
    def progress_of(self, review: Review) -> AbstractContextManager[Progress]: ...
