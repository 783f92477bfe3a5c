"""Work in the folder that a review did not take: untracked data and secrets, and edits inside submodules."""

from itertools import islice

from msgspec.structs import replace

from rdd.app.reviewing.next_step import NextStep
from rdd.app.reviewing.result import ReviewResult
from rdd.model.advice import Choice
from rdd.model.outcome import Outcome
from rdd.model.reply import Line
from rdd.support.text import some

_MOST_IN_JSON = 200  # a home folder can have a million
_WHAT_THEY_ARE = {
    "data": "Untracked data",
    "secrets": "Untracked files of secrets",
    "hidden": "Untracked files that `git status` hides",
}


def untracked(status: ReviewResult) -> dict[str, str]:
    return dict(islice(status.untracked.items(), _MOST_IN_JSON))


def notes(status: ReviewResult) -> list[Line]:
    said = []
    for reason, what in _WHAT_THEY_ARE.items():
        paths = [path for path, why in status.untracked.items() if why == reason]
        if paths:
            said.append(f"{what}, left out and not sent: {some(paths)}.")
    if set(status.untracked.values()) - {"secrets"}:
        said.append("A file becomes part of the change once it is added to git.")
    if status.edited_submodules:
        said.append(f"Not read: the uncommitted work inside {some(status.edited_submodules)}.")
    return [[(note, "dim")] for note in said]


def next_step(status: ReviewResult) -> NextStep:
    way, reviews = status.next_step, dict(status.edited_submodules)
    if reviews and status.outcome is Outcome.NOTHING_TO_REVIEW and not way.next:
        way = replace(way, next=reviews.pop(next(iter(reviews))))
    inside = (Choice(f"Review the work inside {path}", review) for path, review in reviews.items())
    return replace(way, choices=(*way.choices, *inside))
