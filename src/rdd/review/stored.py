"""Work on a round as it was frozen, whatever has happened to the working tree since."""

from rdd.config.policy import Policy
from rdd.git.freeze import stage_scope
from rdd.git.snapshot import Snapshot
from rdd.model.advice import Command, Refusal
from rdd.model.records import Review
from rdd.review import lifecycle, round_store
from rdd.review.content_cache import ContentCache
from rdd.review.driver import ReviewStatus
from rdd.store.reviews import Store


def library_of(store: Store) -> ContentCache:
    """For reading only: the round's risk was judged when it was frozen."""
    return ContentCache(store.contents, Policy(), store.repo.object_format)


def find_round(store: Store, name: str | None) -> Review | None:
    """The newest round of the review `name`; with none, the last one used in this worktree."""
    review = store.round_named(name.lower()) if name else next(iter(store.latest(1)), None)
    if review:
        round_store.refresh_dismissals(review, store)
    return review


def live_round(store: Store, name: str | None) -> Review:
    review = find_round(store, name)
    if not review or review.ended:
        start = Command("review", "start", *(review.scope.flags if review else []))
        raise Refusal("no_review", f"No review{f' {name}' if name else ''} is under way here.", next=start)
    return review


def settle(review: Review, store: Store) -> ReviewStatus:
    library = library_of(store)
    round_store.save(review, store, library, settle=True)
    outcome = lifecycle.outcome(review)
    moved_on = outcome in lifecycle.COVERING and _has_moved_on(review, store)
    return ReviewStatus(outcome, review, library.files(review.files), moved_on=moved_on)


def _has_moved_on(review: Review, store: Store) -> bool:
    if review.scope.of_commits or review.worktree != store.repo.git_dir:
        return False
    with Snapshot(store.repo) as now:
        try:
            stage_scope(now, review.scope)
            return now.edits(review.base) != review.files
        except Refusal:  # conflicts, or a base that is gone: a new review will say which
            return True
