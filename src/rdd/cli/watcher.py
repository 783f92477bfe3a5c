"""The person who runs a review: questions and live progress at a terminal, plain notices elsewhere."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from rdd.app.reviewing.observer import Progress
from rdd.cli import ask
from rdd.model.job import Job
from rdd.report.output import in_colour, notice
from rdd.report.review import heading
from rdd.review.status import Review
from rdd.reviewers.interface import Answer
from rdd.support.text import count

_LOOKED = "asked to see more code"


class Watcher:
    def __init__(self, as_json: bool) -> None:
        self.answers: list[Answer] = []
        self.has_shown_heading = False
        self._is_on_one_screen = ask.at_terminal() and sys.stdout.isatty() and not as_json

    def tell(self, line: str) -> None:
        with suppress(OSError):  # nobody reading the progress is no reason to stop
            notice(line)

    def confirm(self, question: str) -> bool:
        return ask.confirm(question)

    def choose_reviewer(self, installed: list[str]) -> str | None:
        notice("This change deserves a reviewer. Which one may read your code?")
        return ask.which_reviewer(installed, "Enter for builtin, this once")

    @contextmanager
    def progress_of(self, review: Review) -> Iterator[Progress]:
        if self._is_on_one_screen:
            notice(*heading(review.change, review.status))
            self.has_shown_heading = True
        if in_colour(sys.stderr):
            spinners = _Spinners(review)
            with spinners.display:
                yield spinners
        else:
            yield _Lines(review, self.tell if sys.stderr.isatty() else lambda _: None)


def _title(review: Review, job: Job) -> str:
    parts = len(review.jobs.parts)
    return f"{job.title} {job.part}/{parts}" if job.lens and parts > 1 else job.title


def _ending(job: Job, findings: int | None) -> str:
    if findings is None:
        return "failed"
    return count(findings, "finding") if job.lens else "done"


class _Lines:
    def __init__(self, review: Review, tell: Callable[[str], None]) -> None:
        self._review, self._tell = review, tell

    def started(self, job: Job) -> None:
        self._tell(f"  {_title(self._review, job)}: reading")

    def looked(self, job: Job) -> None:
        self._tell(f"  {_title(self._review, job)}: {_LOOKED}")

    def finished(self, job: Job, findings: int | None) -> None:
        self._tell(f"  {_title(self._review, job)}: {_ending(job, findings)}")


class _Spinners:
    def __init__(self, review: Review) -> None:
        from rich import console, progress

        columns = (
            progress.TextColumn(" "),
            progress.SpinnerColumn(finished_text="·"),
            progress.TextColumn("{task.description:<12}"),
            progress.TimeElapsedColumn(),
            progress.TextColumn("{task.fields[state]}"),
        )
        self._review = review
        self.display = progress.Progress(*columns, console=console.Console(stderr=True))
        self._rows: dict[Job, progress.TaskID] = {}

    def started(self, job: Job) -> None:
        if job not in self._rows:
            self._rows[job] = self.display.add_task(_title(self._review, job), total=1, state="")

    def looked(self, job: Job) -> None:
        self.display.update(self._rows[job], state=_LOOKED)

    def finished(self, job: Job, findings: int | None) -> None:
        self.display.update(self._rows[job], completed=1, state=_ending(job, findings))
