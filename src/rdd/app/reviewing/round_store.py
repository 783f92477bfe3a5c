"""Write a round to the store, with all that follows from it: tracked blockers, content and the receipt."""

import time
from collections.abc import Callable

from msgspec.structs import replace

from rdd.app.reviewing.frozen_change import FrozenChange
from rdd.model.change import FileChange
from rdd.model.job import REFUTER, VALIDATOR
from rdd.model.round import FrozenFiles, Round
from rdd.review import blockers
from rdd.review.content_cache import ContentCache
from rdd.review.findings import findings_of, model_blockers, open_blockers, without_history
from rdd.review.fixes import describe_fix
from rdd.review.jobs import is_answered
from rdd.review.present_code import PresentCode
from rdd.review.raised_risk import plan_after_raise, security_notes
from rdd.review.receipts import make_receipt
from rdd.review.status import earned_outcome
from rdd.store.reviews import Store, Writer


def refresh_dismissals(round: Round, store: Store) -> None:
    """A dismissal belongs to a finding's code, so one made in any review counts here too."""
    round.results.dismissals = store.dismissals([found.id for found in findings_of(round)])


def save_round(
    round: Round, store: Store, cache: ContentCache, *, with_receipt: bool = False, with_content: bool = False
) -> None:
    """In one transaction, which also applies a lens's raise of the risk, and updates the tracked blockers.

    `with_receipt` writes the receipt that the round has earned. If it has earned none, an older one goes.
    """
    with store.write() as writer:
        stored = store.round_numbered(round.serial) if round.serial else None
        if stored:  # another process may have submitted a result, or abandoned the review
            round.results.by_job = stored.results.by_job | round.results.by_job
            round.results.looks = stored.results.looks | round.results.looks
            round.is_abandoned = stored.is_abandoned
        round.plan = plan_after_raise(round)
        refresh_dismissals(round, store)
        writer.put_round(round, blocked=is_answered(round) and bool(open_blockers(without_history(round))))
        if with_content:
            writer.hold(round.serial, cache.contents(round.plan.all_edits))
        _track_blockers(without_history(round), cache, store, writer)
        if is_answered(round):
            _close_parent(round, store, writer)
        if with_receipt:
            first_written = stored.receipt.created if stored and stored.receipt else time.time()
            round.receipt, links = make_receipt(without_history(round), first_written)
            writer.put_receipt(round.serial, round.receipt, links)


def _close_parent(round: Round, store: Store, writer: Writer) -> None:
    """A later edit corrects this round, not its parent, unless a narrower scope hid the parent's blockers."""
    serial = round.plan.inherited.parent
    parent = store.round_numbered(serial) if serial else None
    if not parent:
        return
    paths = {edit.path for edit in round.plan.change.edits}
    has_same_scope = round.plan.change.scope == parent.plan.change.scope
    if has_same_scope or all(found.path in paths for found in model_blockers(parent)):
        writer.close_rounds([parent.serial])


def _track_blockers(round: Round, cache: ContentCache, store: Store, writer: Writer) -> None:
    plan, change = round.plan, round.plan.change
    if earned_outcome(round).earns_receipt and not change.scope.base_ref:
        writer.stop_reaching_back([edit.path for edit in change.edits], change.branch)
    judged = [
        found for found in findings_of(round) if found.severity == "blocker" and found.source != "check"
    ]
    writer.untrack(found.id for found in judged if found.state == "dismissed")
    notes = security_notes(round)
    if not judged and not notes:
        return
    results = round.results.by_job
    inherited = {found.id for found in plan.inherited.findings if found.blocks}
    earlier = store.tracked_by_id([found.id for found in judged])
    code = PresentCode(cache.files(change.edits), read_unchanged=lambda path: None)
    seen = blockers.Sighting(
        code,
        _risky_files(round, cache),
        change.base,
        change.era,
        change.branch,
        is_own_work=bool(change.worktree),
    )
    for note in notes:
        writer.track_security_note(blockers.found_open(note, None, seen, is_new=True))
    for found in judged:
        known = earlier.get(found.id)
        awaits_verdict = found.id in plan.correction.to_validate and VALIDATOR.name not in results
        awaits_refuter = found.from_model and found.id not in inherited and REFUTER.name not in results
        if found.blocks and awaits_refuter:
            if not known or known.is_unconfirmed:  # what another review confirmed is not for this one to lose
                writer.track(
                    replace(blockers.found_open(found, None, seen, is_new=True), is_unconfirmed=True)
                )
        elif found.blocks and not awaits_verdict:
            # A round that is merely resumed says nothing against the fixes that came after it.
            is_resumed = known and known.version == code.version(found.path)
            is_new = found.id not in inherited and not is_resumed
            writer.track(blockers.found_open(found, known, seen, is_new))
        elif found.state == "refuted" and known and known.is_unconfirmed:
            writer.untrack([found.id])
        elif found.state == "refuted" and known:
            writer.track(blockers.found_refuted(known, seen))
        elif found.state == "fixed" and found.id in inherited and known:
            fix = describe_fix(cache.files(plan.correction.edits))
            writer.track(blockers.found_fixed(found, known, fix, code))


def _risky_files(round: Round, cache: ContentCache) -> list[FileChange]:
    uncovered = round.plan.uncovered
    paths = {edit.path for edit in uncovered.edits if uncovered.levels[edit.path] != "low"}
    return cache.files(edit for edit in round.plan.change.edits if edit.path in paths)


def close_reverted_rounds(change: FrozenChange) -> None:
    """Once a blocked change is gone, new work in the same files is no correction of it."""
    now = change.record
    paths = {version.path for edit in now.edits for version in (edit.before, edit.after) if version}
    contents = {edit.version.oid for edit in now.edits}  # a new file may have been renamed

    def is_reverted(then: FrozenFiles) -> bool:
        is_gone = not any(edit.path in paths or edit.version.oid in contents for edit in then.edits)
        return is_gone and then.base == now.base

    _close_rounds(change, is_reverted)


def close_outlived_rounds(change: FrozenChange) -> None:
    """The change has passed, so the next edit is new work, whatever was blocked here before."""
    _close_rounds(change, lambda then: True)


def _close_rounds(change: FrozenChange, is_over: Callable[[FrozenFiles], bool]) -> None:
    now = change.record
    over = []
    for round in change.store.blocked_rounds():
        then = round.plan.change
        if (then.worktree, then.branch, then.scope) == (now.worktree, now.branch, now.scope) and is_over(
            then
        ):
            over.append(round.serial)
    if over:
        with change.store.write() as writer:
            writer.close_rounds(over)
