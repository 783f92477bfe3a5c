"""`rdd review`: freeze → what is already covered → plan → consent → read → receipt → status."""

import os

from msgspec.structs import replace

from rdd import reviewers
from rdd.app.reported import submodule_reviews, unchanged_files
from rdd.app.reviewing import tracking
from rdd.app.reviewing.consent import cost_notice, seek_consent
from rdd.app.reviewing.frozen_change import FrozenChange, frozen_change
from rdd.app.reviewing.observer import Observer
from rdd.app.reviewing.options import ReviewOptions
from rdd.app.reviewing.planning import Planned, plan_round
from rdd.app.reviewing.result import ReviewStatus
from rdd.app.reviewing.round_store import close_outlived_rounds, close_reverted_rounds, save_round
from rdd.app.reviewing.way_on import way_on
from rdd.config import settings
from rdd.git.repo import Repo
from rdd.model.change import Scope
from rdd.model.outcome import Outcome
from rdd.model.round import Round
from rdd.review.coverage import Coverage
from rdd.review.findings import findings_of, model_blockers
from rdd.review.jobs import pending_jobs
from rdd.review.planner import covered_round
from rdd.review.status import Consent, outcome_of
from rdd.store.lock import exclusive
from rdd.store.switch import Switch


def review(
    repo: Repo, scope: Scope, options: ReviewOptions, observer: Observer, *, afresh: bool = False
) -> ReviewStatus:
    """Take the change as far as it can go in one call.

    `afresh` gives up a blocked review first. Answers to exactly the same prompts are not paid for again.
    """
    Switch(repo).require_on()
    with frozen_change(repo, scope) as change:
        tracking.reach_back(change)
        close_reverted_rounds(change)
        if not change.edits:  # taking the lock would create the store
            planned = plan_round(change, options.reviewer, options)
            if not planned.round:
                return _status(change, planned, options)
        with exclusive(
            repo,
            change.record.key,
            on_wait=lambda: observer.tell("Waiting for another review of this change."),
        ):
            planned = _plan(change, options, observer, afresh)
            if not planned.round:
                close_outlived_rounds(change)
                return _status(change, planned, options)
            round = planned.round
            round.id = round.id or os.urandom(4).hex()
            consent = seek_consent(repo, round, options, observer)
            if consent is Consent.GIVEN:
                _run(change, round, options, observer)
            if round.receipt:
                close_outlived_rounds(change)
            return _status(change, planned, options, consent)


def status(repo: Repo, scope: Scope, options: ReviewOptions, trial_policy: str | None = None) -> ReviewStatus:
    """Where the change stands. No model runs, and nothing is written."""
    with frozen_change(repo, scope, trial_policy) as change:
        tracking.reach_back(change)
        return _status(change, plan_round(change, options.reviewer, options), options)


def risk_alone(repo: Repo, scope: Scope, trial_policy: str | None = None) -> Round:
    """For when review is off. No receipt is consulted, so an old one cannot pass for approval."""
    with frozen_change(repo, scope, trial_policy) as change:
        return covered_round(change.record, Coverage({}, [], {}), change.cache)


def _plan(change: FrozenChange, options: ReviewOptions, observer: Observer, afresh: bool) -> Planned:
    planned = plan_round(change, options.reviewer, options)
    if afresh and planned.round and model_blockers(planned.round):
        with change.store.write() as writer:
            writer.abandon(planned.round.id)
        planned = plan_round(change, options.reviewer, options)
    if planned.round and _could_use_a_reviewer(planned.round, options):
        chosen = _ask_for_reviewer(observer)
        if chosen:
            planned = plan_round(change, chosen, options)
    return planned


def _could_use_a_reviewer(round: Round, options: ReviewOptions) -> bool:
    can_ask = options.at_terminal and not options.consent
    return can_ask and not options.reviewer and round.reviewer.is_builtin and bool(pending_jobs(round))


def _ask_for_reviewer(observer: Observer) -> str | None:
    installed = reviewers.found()
    chosen = observer.choose_reviewer(installed) if installed else None
    if chosen:
        settings.save("reviewer", chosen)
        observer.tell(f"Your reviewer is now {chosen}. `rdd config unset reviewer` takes that back.")
    return chosen


def _run(change: FrozenChange, round: Round, options: ReviewOptions, observer: Observer) -> None:
    """The policy's checks first, so that the lenses see their results."""
    if _needs_policy_checks(change, round):
        from rdd.app.reviewing.policy_checks import run_policy_checks

        round.results.checks = run_policy_checks(change, round, options, observer)
    if not round.reviewer.is_builtin and pending_jobs(round):
        from rdd.app.reviewing.briefing import brief

        brief(round, change, options.intent)
    needs_models = round.reviewer.is_run_by_rdd and bool(pending_jobs(round))
    save_round(round, change.store, change.cache, with_receipt=not needs_models, with_content=True)
    if needs_models:
        from rdd.app.reviewing.runner import run_jobs  # a review with no model is spared these imports

        run_jobs(round, change.store, change.cache, options, observer)


def _needs_policy_checks(change: FrozenChange, round: Round) -> bool:
    if round.results.checks:
        return True
    will_be_read = round.plan.uncovered.level != "low" and not round.plan.correction.why_refused
    return bool(change.policy.check) and will_be_read


def _status(
    change: FrozenChange, planned: Planned, options: ReviewOptions, consent: Consent = Consent.GIVEN
) -> ReviewStatus:
    round = planned.round or covered_round(change.record, planned.coverage, change.cache)
    outcome = outcome_of(round, consent)
    question = "" if consent is Consent.GIVEN else cost_notice(round, options)
    if outcome is Outcome.AWAITING_CONSENT:
        question += " Go ahead?"
    status = ReviewStatus(
        outcome=outcome,
        round=round,
        way_on=way_on(round, outcome, options, planned.undo_secrets),
        files=change.frozen.files,
        unchanged_files=unchanged_files(
            change.repo, change.frozen.base.commit, change.frozen.files, findings_of(round)
        ),
        secrets=change.secrets,
        untracked=change.frozen.left_out,
        edited_submodules=submodule_reviews(change.repo, change.frozen),
        covered_files=len(planned.coverage.trails),
        question=question,
    )
    if outcome is Outcome.NOTHING_TO_REVIEW:
        from rdd.app.pushed_work import review_of_pushed_work

        whole_branch = review_of_pushed_work(change)
        if whole_branch:
            status.has_unreviewed_pushed_work = True
            status.way_on = replace(status.way_on, next=whole_branch)
    return status
