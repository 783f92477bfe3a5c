"""Past reviews, for the log and the reports. It only reads."""

from typing import NamedTuple

from rdd.app.reviewing.stored_rounds import stored_content
from rdd.git.repo import Repo
from rdd.model.advice import Action, Refusal
from rdd.model.change import FileChange
from rdd.model.round import Round
from rdd.store.reviews import Store
from rdd.store.switch import Switch


class Log(NamedTuple):
    reviews: list[list[Round]]  # the newest review first, each with the round that stands for it first
    has_more: bool
    why_off: str  # empty while review is on


class PastReview(NamedTuple):
    rounds: list[Round]  # the one that stands for it first
    files: list[FileChange]
    why_off: str


def log(repo: Repo, limit: int) -> Log:
    with Store(repo) as store:
        reviews = store.history("", limit + 1)
    return Log([_in_order(rounds) for rounds in reviews[:limit]], len(reviews) > limit, _why_off(repo))


def past_review(repo: Repo, review_id: str | None) -> PastReview:
    """With no id, the last one in this worktree."""
    with Store(repo) as store:
        rounds = _find(store, review_id)
        files = stored_content(store).files(rounds[0].plan.change.edits)
    return PastReview(rounds, files, _why_off(repo))


def _why_off(repo: Repo) -> str:
    switch = Switch(repo)
    return switch.reason if switch.off_in else ""


def _in_order(rounds: list[Round]) -> list[Round]:
    """The store gives the last used first. A round that a repair lost has no such mark, only its serial."""
    newest = max(rounds, key=lambda round: round.serial)
    if newest.id:
        return rounds
    return [newest, *(round for round in rounds if round is not newest)]


def _find(store: Store, name: str | None) -> list[Round]:
    prefix = (name or "").strip().lower() or next((last.id for last in store.latest(1)), "")
    matching = store.history(prefix, 2) if prefix else []
    if len(matching) == 1:
        return _in_order(matching[0])
    if name:
        message = f"{name!r} names {'more than one' if matching else 'no'} review in this clone."
    elif store.history("", 1):
        message = "There has been no review in this worktree."
    else:
        raise Refusal("no_review", "There has been no review in this clone.", next=Action("review"))
    raise Refusal("no_review", message, next=Action("review log"))
