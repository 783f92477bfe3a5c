"""`rdd review`: freeze → where it stands → consent → checks → the jobs that are left → receipt."""

from contextlib import nullcontext

from msgspec.structs import replace

from rdd import reviewers
from rdd.app import judged_files
from rdd.app.reviewing import committed_blockers
from rdd.app.reviewing.consent import Consent, cost_notice, seek_consent
from rdd.app.reviewing.frozen_change import FrozenChange, frozen_change
from rdd.app.reviewing.observer import Observer
from rdd.app.reviewing.open_review import OpenReview
from rdd.app.reviewing.options import ReviewOptions, chosen_reviewer
from rdd.app.reviewing.result import ReviewResult, result_of
from rdd.app.secret_history import secrets_in_history
from rdd.config import settings
from rdd.git.repo import Repo
from rdd.model.advice import Command
from rdd.model.change import Scope
from rdd.model.facts import Change, CheckRun, Ending, Status
from rdd.model.outcome import Outcome
from rdd.model.reviewer import HOST
from rdd.review.earlier_work import is_abandoned
from rdd.review.status import Review
from rdd.store.lock import exclusive
from rdd.store.switch import Switch
from rdd.support.text import clipped

_MOST_INTENT = 8_000
_WAITING = "Waiting for another review of this change."


def review(
    repo: Repo, scope: Scope, options: ReviewOptions, observer: Observer, *, afresh: bool = False
) -> ReviewResult:
    """Take the change as far as it can go in one call.

    `afresh` gives up a blocked review first. What it has read is not paid for again.
    """
    Switch(repo).require_on()
    with frozen_change(repo, scope) as frozen:
        judged_files.recall(repo, frozen.frozen.files)
        work, undo_secrets = open_review(frozen, options)
        # Taking the lock would create the store.
        lock = (
            exclusive(repo, work.change.key, lambda: observer.tell(_WAITING))
            if frozen.edits
            else nullcontext()
        )
        with lock:
            state = _begin(work, observer, afresh)
            consent = seek_consent(work, state, observer)
            if consent is Consent.GIVEN:
                state = _run(work, state, frozen, observer)
            result = _result(frozen, work, state, undo_secrets, consent)
            judged_files.keep(repo, frozen.frozen.files)
    return result


def status(repo: Repo, scope: Scope, options: ReviewOptions, trial_policy: str | None = None) -> ReviewResult:
    """Where the change stands. No model runs, and nothing is written."""
    with frozen_change(repo, scope, trial_policy) as frozen:
        judged_files.recall(repo, frozen.frozen.files)
        work, undo_secrets = open_review(frozen, options)
        return _result(frozen, work, resume(work), undo_secrets)


def risk_alone(repo: Repo, scope: Scope, trial_policy: str | None = None) -> tuple[Change, Status]:
    """For when review is off. No receipt is consulted, so an old one cannot pass for approval."""
    with frozen_change(repo, scope, trial_policy) as frozen:
        return frozen.record, Status(Outcome.DISABLED).with_risk(frozen.cache.assess(frozen.edits))


def open_review(frozen: FrozenChange, options: ReviewOptions) -> tuple[OpenReview, Command | None]:
    """With the command that takes back the commits that hold a secret, if any do."""
    committed_blockers.reach_back(frozen)
    secrets, undo_secrets = secrets_in_history(frozen.snapshot, frozen.frozen)
    change = replace(
        frozen.record,
        secrets=secrets,
        blockers_in_base=committed_blockers.blockers_in_base(frozen),
        reviewer=chosen_reviewer(options.reviewer, options),
        prompt_size=options.settings.prompt_size,
        intent=clipped(frozen.redact(options.intent.strip()), _MOST_INTENT) if options.intent else "",
    )
    return OpenReview(change, frozen.code, frozen.ledger, frozen.cache, options), undo_secrets


def resume(work: OpenReview) -> Review:
    """Go on with what this review was told before: an intent is given once, and so is a yes."""
    change = work.change
    state = work.evaluate()
    earlier = work.ledger.find(Change, 1, review=change.review) or work.ledger.find(Change, 1, key=change.key)
    for last in earlier:
        change.intent = change.intent or last.intent
        is_resumed = (last.review, last.key) == (change.review, change.key)
        if is_resumed:
            change.has_consent, change.briefing = last.has_consent, last.briefing
        # With no reviewer named, the calling agent's review stays with it, which sends code nowhere.
        # A person at a terminal is offered the reviewers instead.
        is_hosted = last.reviewer.is_host and last.review == change.review
        is_left_open = not (work.options.reviewer or work.options.at_terminal)
        stays = is_left_open if state.jobs.edits else is_resumed
        if is_hosted and (change.reviewer.is_host or stays):
            change.reviewer, change.serial = HOST, last.serial if is_resumed else 0
            state = work.evaluate()
    return state


def _begin(work: OpenReview, observer: Observer, afresh: bool) -> Review:
    change, options = work.change, work.options
    state = resume(work)
    while (
        afresh
        and state.status.model_blockers
        and change.review
        and not is_abandoned(change.review, work.ledger)
    ):
        with work.ledger.write() as writer:
            writer.add(Ending(is_abandoned=True, review=change.review))
        change.review, change.has_consent = "", False
        if options.reviewer:  # the review that is given up may have been the calling agent's
            change.reviewer = chosen_reviewer(options.reviewer, options)
        state = work.evaluate()
    can_ask = options.at_terminal and not options.consent and not options.reviewer
    if (
        can_ask
        and change.reviewer.is_builtin
        and state.jobs.edits
        and (chosen := _ask_for_reviewer(observer))
    ):
        change.reviewer = chosen_reviewer(chosen, options)
        state = work.evaluate()
    return state


def _ask_for_reviewer(observer: Observer) -> str | None:
    installed = reviewers.found()
    chosen = observer.choose_reviewer(installed) if installed else None
    if chosen:
        settings.save("reviewer", chosen)
        observer.tell(f"Your reviewer is now {chosen}. `rdd config unset reviewer` takes that back.")
    return chosen


def _run(work: OpenReview, state: Review, frozen: FrozenChange, observer: Observer) -> Review:
    """The policy's checks first, so that the lenses see their results."""
    change, check_runs = work.change, _run_checks(work, state, frozen, observer)
    if not (change.review or state.new_files or state.status.blockers or check_runs):
        work.end_outlived_work(state.status)
        return state
    if state.jobs.edits and not change.reviewer.is_builtin:
        from rdd.app.reviewing.briefing import briefing_for

        change.briefing = briefing_for(state, frozen, work.options.settings)
    state = work.record(lambda: check_runs)
    if any(found.proof for found in state.status.blockers):
        from rdd.app.proofs import run_due_proofs

        state = run_due_proofs(work, state)
    if state.jobs.edits and change.reviewer.is_run_by_rdd:
        from rdd.app.reviewing.runner import run_jobs  # a review with no model is spared these imports

        return run_jobs(work, state, observer)
    return state


def _run_checks(work: OpenReview, state: Review, frozen: FrozenChange, observer: Observer) -> list[CheckRun]:
    if not frozen.policy.check or state.correction.why_escalated:
        return []
    has_failed = any(check.status == "failed" for check in state.status.checks)
    if work.cache.assess(work.change.edits).level == "low" and not has_failed:
        return []
    from rdd.app.reviewing.policy_checks import run_policy_checks

    return run_policy_checks(frozen, work, observer)


def _result(
    frozen: FrozenChange,
    work: OpenReview,
    state: Review,
    undo_secrets: Command | None,
    consent: Consent = Consent.GIVEN,
) -> ReviewResult:
    question = "" if consent is Consent.GIVEN else cost_notice(work, state)
    if consent is Consent.AWAITED:
        state.status.outcome, question = Outcome.AWAITING_CONSENT, f"{question} Go ahead?"
    elif consent is Consent.DECLINED:
        state.status.outcome = Outcome.DECLINED
    result = result_of(work, state, undo_secrets)
    result.question, result.untracked = question, frozen.frozen.left_out
    result.edited_submodules = frozen.frozen.submodule_reviews(frozen.repo)
    if state.status.outcome is Outcome.NOTHING_TO_REVIEW:
        from rdd.app.pushed_work import review_of_pushed_work

        whole_branch = review_of_pushed_work(frozen)
        if whole_branch:
            result.has_unreviewed_pushed_work = True
            result.next_step = replace(result.next_step, next=whole_branch)
    return result
