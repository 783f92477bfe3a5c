"""Work on a round as it was frozen, whatever has happened to the working tree since."""

from msgspec.structs import replace

from rdd.app.known_secrets import known_secrets
from rdd.app.reported import unchanged_files
from rdd.app.reviewing.options import ReviewOptions
from rdd.app.reviewing.result import ReviewStatus
from rdd.app.reviewing.round_store import refresh_dismissals, save_round
from rdd.app.reviewing.way_on import review_again, way_on
from rdd.config.policy import Policy
from rdd.git.freeze import stage_scope
from rdd.git.repo import Repo
from rdd.git.snapshot import Snapshot
from rdd.model.advice import Action, Refusal
from rdd.model.round import FrozenFiles, Round
from rdd.review.content_cache import ContentCache
from rdd.review.findings import findings_of
from rdd.review.status import outcome_of
from rdd.store.reviews import Store


def stored_content(store: Store) -> ContentCache:
    """It has no policy, because a round's risk was judged when it was frozen."""
    return ContentCache(store.contents, Policy(), store.repo.object_format)


def find_round(store: Store, review_id: str | None) -> Round | None:
    """The newest round of that review; with no id, the last one used in this worktree."""
    round = store.round_named(review_id.lower()) if review_id else next(iter(store.latest(1)), None)
    if round:
        refresh_dismissals(round, store)
    return round


def round_under_way(store: Store, review_id: str | None) -> Round:
    round = find_round(store, review_id)
    if round and not round.is_abandoned:
        return round
    start = Action("review start", **(round.plan.change.scope.options if round else {}))
    named = f" {review_id}" if review_id else ""
    raise Refusal("no_review", f"No review{named} is under way here.", next=start)


def conclude(round: Round, store: Store, options: ReviewOptions) -> ReviewStatus:
    """Write the receipt that the round has earned, if any."""
    cache = stored_content(store)
    save_round(round, store, cache, with_receipt=True)
    outcome = outcome_of(round)
    files = cache.files(round.plan.change.edits)
    status = ReviewStatus(
        outcome=outcome,
        round=round,
        way_on=way_on(round, outcome, options),
        files=files,
        unchanged_files=unchanged_files(store.repo, round.plan.change.base, files, findings_of(round)),
        secrets=known_secrets(store.repo, round.plan.change.base, round.plan.change.head, files),
    )
    if outcome.earns_receipt and _has_moved_on(round.plan.change, store.repo):
        status.has_moved_on = True
        status.way_on = replace(status.way_on, next=review_again(round, options))
    return status


def _has_moved_on(change: FrozenFiles, repo: Repo) -> bool:
    if change.scope.of_commits or change.worktree != repo.worktree_key:
        return False
    with Snapshot(repo) as now:
        try:
            stage_scope(now, change.scope)
            return change.scope.among(now.edits(change.base)) != change.edits
        except Refusal:  # conflicts, or a base that is gone: a new review will say which
            return True
