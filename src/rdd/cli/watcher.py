"""The person who runs a review: questions and live progress at a terminal, plain notices elsewhere."""

import sys
from collections.abc import Callable
from contextlib import suppress

from rdd import reviewers
from rdd.cli import ask
from rdd.config import settings
from rdd.model.records import Review
from rdd.report.output import in_colour, notice
from rdd.report.review import introduction
from rdd.review.lifecycle import Job, Progress
from rdd.reviewers.interface import Answer
from rdd.support.text import count


class Watcher:
    def __init__(self, answers: list[Answer], as_json: bool) -> None:
        self.present = ask.at_terminal()
        self.answers = answers
        self.introduced = False
        self._on_one_screen = self.present and sys.stdout.isatty() and not as_json

    def tell(self, line: str) -> None:
        with suppress(OSError):  # nobody reading the progress is no reason to stop
            notice(line)

    def confirm(self, question: str) -> bool:
        return ask.confirm(question)

    def choose_reviewer(self) -> str | None:
        if not (found := reviewers.found()):
            return None
        names = [*found, "builtin"]
        notice("This change deserves a reviewer. Which one may read your code?")
        notice(*(f"  {number}. {name}" for number, name in enumerate(found, 1)))
        notice(f"  {len(names)}. builtin: no model, and nothing leaves this machine")
        answer = ask.ask("Its number or name (Enter for builtin, this once):").lower()
        chosen = {str(number): name for number, name in enumerate(names, 1)}.get(answer, answer)
        if chosen not in names:
            return None
        settings.save("reviewer", chosen)
        notice(f"Your reviewer is now {chosen}. `rdd config unset reviewer` takes that back.")
        return chosen

    def watch(self, review: Review, work: Callable[[Progress], None]) -> None:
        if self._on_one_screen:
            notice(*introduction(review))
            self.introduced = True
        if in_colour(sys.stderr):
            _Spinners(review).show(work)
        else:
            work(_Lines(review, self.tell if sys.stderr.isatty() else lambda _: None))


def _title(review: Review, job: Job) -> str:
    part = f" {job.part}/{review.parts}" if job.lens and review.parts > 1 else ""
    return f"{job.lens or job.role}{part}"


def _ending(job: Job, findings: int | None) -> str:
    return "failed" if findings is None else count(findings, "finding") if job.lens else "done"


class _Lines:
    def __init__(self, review: Review, tell: Callable[[str], None]) -> None:
        self._review, self._tell = review, tell

    def started(self, job: Job) -> None:
        self._tell(f"  {_title(self._review, job)}: reading")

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
        self._display = progress.Progress(*columns, console=console.Console(stderr=True))
        self._rows: dict[Job, progress.TaskID] = {}

    def show(self, work: Callable[[Progress], None]) -> None:
        with self._display:
            work(self)

    def started(self, job: Job) -> None:
        self._rows[job] = self._display.add_task(_title(self._review, job), total=1, state="")

    def finished(self, job: Job, findings: int | None) -> None:
        self._display.update(self._rows[job], completed=1, state=_ending(job, findings))
