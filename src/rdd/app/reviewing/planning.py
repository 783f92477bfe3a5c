"""Load what the store knows about a change, and hand it to the planner."""

from typing import NamedTuple

from rdd.app.reviewing import tracking
from rdd.app.reviewing.frozen_change import FrozenChange
from rdd.app.reviewing.options import ReviewOptions, chosen_reviewer
from rdd.app.reviewing.round_store import refresh_dismissals
from rdd.model.reviewer import HOST, ChosenReviewer
from rdd.model.round import Round
from rdd.review.coverage import Coverage, Standard, accepts, cover
from rdd.review.jobs import pending_jobs
from rdd.review.planner import History, Planner


class Planned(NamedTuple):
    round: Round | None  # None where receipts cover the whole change
    coverage: Coverage


def plan_round(change: FrozenChange, named: str | None, options: ReviewOptions) -> Planned:
    """`named` is the reviewer that the user chose, if any. Nothing is written."""
    reviewer = chosen_reviewer(named, options)
    history = _history(change, reviewer)
    prompt_size = options.settings.prompt_size
    round = Planner(
        change.record, history, change.cache, change.run_builtin_checks, reviewer, prompt_size
    ).round()
    if not round:
        return Planned(None, history.coverage)
    refresh_dismissals(round, change.store)
    if pending_jobs(round):
        if not named and _was_begun_by_host(round, change):  # it stays there, which sends code nowhere
            return plan_round(change, HOST.name, options)
        round.reviewer = reviewer
    return Planned(round, history.coverage)


def _was_begun_by_host(round: Round, change: FrozenChange) -> bool:
    stored = change.store.round_named(round.id) if round.id else None
    return bool(stored and stored.reviewer.is_host)


def _history(change: FrozenChange, reviewer: ChosenReviewer) -> History:
    store = change.store
    same_content = store.round_at(change.record.key)
    blocked_rounds = store.blocked_rounds()
    for round in [same_content, *blocked_rounds]:
        if round:
            refresh_dismissals(round, store)
    return History(
        _coverage(change, reviewer), same_content, blocked_rounds, tracking.standing_blockers(change)
    )


def _coverage(change: FrozenChange, reviewer: ChosenReviewer) -> Coverage:
    """Naming a reviewer upgrades what a lesser one left: `checked`, or what --strict would not accept."""
    accepted = change.policy.strict.reviewers
    can_satisfy_strict = accepts(accepted, reviewer.name)
    standard = Standard(
        needs_model=not reviewer.is_builtin, reviewers=accepted if can_satisfy_strict else None
    )
    return cover(change.edits, [change.store], change.cache, standard)
