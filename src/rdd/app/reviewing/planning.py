"""Load what the store knows about a change, and hand it to the planner."""

from msgspec import Struct

from rdd.app.reviewing import tracking
from rdd.app.reviewing.frozen_change import FrozenChange
from rdd.app.reviewing.options import ReviewOptions, chosen_reviewer, reviewer_for
from rdd.app.reviewing.round_store import refresh_dismissals
from rdd.app.secret_history import secrets_in_history
from rdd.config.settings import ROLES
from rdd.model.advice import Command
from rdd.model.reviewer import HOST, ChosenReviewer
from rdd.model.round import Round
from rdd.review.coverage import Coverage, Standard, accepts, cover
from rdd.review.gates import checks_not_run
from rdd.review.jobs import pending_jobs
from rdd.review.planner import History, Planner
from rdd.store import trust


class Planned(Struct, frozen=True):
    round: Round | None  # None where receipts cover the whole change
    coverage: Coverage
    undo_secrets: Command | None = None  # takes back the commits that hold a secret


def plan_round(change: FrozenChange, named: str | None, options: ReviewOptions) -> Planned:
    """`named` is the reviewer that the user chose, if any. Nothing is written."""
    reviewer = chosen_reviewer(named, options)
    secrets, undo_secrets = secrets_in_history(change.snapshot, change.frozen)
    dismissed = change.store.dismissals([found.id for found in secrets])
    standard = _standard(change, reviewer, options)
    history = _history(change, standard, has_secret_in_history=len(dismissed) < len(secrets))
    if change.policy.strict.checks == "required":
        _uncover_for_required_checks(change, history, options)
    prompt_size = options.settings.prompt_size
    round = Planner(
        change.record, history, change.cache, change.run_builtin_checks, reviewer, prompt_size
    ).round()
    if not round:
        return Planned(None, history.coverage)
    round.results.secrets_in_history = secrets
    refresh_dismissals(round, change.store)
    if pending_jobs(round):
        if not named and _was_begun_by_host(round, change):  # it stays there, which sends code nowhere
            return plan_round(change, HOST.name, options)
        round.reviewer = reviewer
    has_open_secret = history.has_secret_in_history
    return Planned(round, history.coverage, undo_secrets if has_open_secret else None)


def _was_begun_by_host(round: Round, change: FrozenChange) -> bool:
    stored = change.store.round_named(round.id) if round.id else None
    return bool(stored and stored.reviewer.is_host)


def _history(change: FrozenChange, standard: Standard, has_secret_in_history: bool) -> History:
    store = change.store
    same_content = store.round_at(change.record.key)
    blocked_rounds = store.blocked_rounds()
    for round in [same_content, *blocked_rounds]:
        if round:
            round.results.secrets_in_history = []  # the commits may have been rewritten since
            refresh_dismissals(round, store)
    return History(
        cover(change.edits, [store], change.cache, standard),
        same_content,
        blocked_rounds,
        tracking.standing_blockers(change),
        has_secret_in_history,
    )


def _uncover_for_required_checks(change: FrozenChange, history: History, options: ReviewOptions) -> None:
    """A check runs as part of a round. A file that lacks one needs a round, once the check may run."""
    if not options.trust and trust.untrusted(change.repo, [check.run for check in change.policy.check]):
        return
    stored, coverage = history.same_content, history.coverage
    in_stored_round = (
        {edit.path for edit in stored.plan.uncovered.edits} if stored and stored.receipt else set()
    )
    lacking = {
        path
        for path, trail in coverage.trails.items()
        if checks_not_run(trail, [change.store], change.policy)
    }
    if lacking <= in_stored_round:
        return  # that round resumes, and runs them
    for edit in change.edits:
        if edit.path in lacking:
            del coverage.trails[edit.path]
            coverage.rest.append(edit)


def _standard(change: FrozenChange, reviewer: ChosenReviewer, options: ReviewOptions) -> Standard:
    """Naming a reviewer upgrades what a lesser one left: `checked`, or what --strict would not accept."""
    accepted = change.policy.strict.reviewers
    can_satisfy_strict = all(accepts(accepted, reviewer_for(role, reviewer, options).name) for role in ROLES)
    return Standard(needs_model=not reviewer.is_builtin, reviewers=accepted if can_satisfy_strict else None)
