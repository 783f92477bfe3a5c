"""Write a round to the store, with all that follows from it: tracked blockers, content and the receipt."""

import time

from rdd.model.blocker import TrackedBlocker
from rdd.model.job import VALIDATOR
from rdd.model.round import Round
from rdd.review.admission import Code
from rdd.review.content_cache import ContentCache
from rdd.review.findings import findings_of, model_blockers, open_blockers
from rdd.review.jobs import is_answered
from rdd.review.receipts import make_receipt
from rdd.review.status import earned_outcome
from rdd.store.reviews import Store, Writer


def refresh_dismissals(round: Round, store: Store) -> None:
    """A dismissal belongs to a finding's code, so one made in any review counts here too."""
    round.results.dismissals = store.dismissals([found.id for found in findings_of(round)])


def save_round(
    round: Round, store: Store, cache: ContentCache, *, with_receipt: bool = False, with_content: bool = False
) -> None:
    """In one transaction. `with_receipt` writes the receipt that the round has earned, if any."""
    with store.write() as writer:
        stored = store.round_numbered(round.serial) if round.serial else None
        if stored:  # another process may have submitted a result, or abandoned the review
            round.results.by_job = stored.results.by_job | round.results.by_job
            round.results.looks = stored.results.looks | round.results.looks
            round.is_abandoned = stored.is_abandoned
        refresh_dismissals(round, store)
        writer.put_round(round, blocked=is_answered(round) and bool(open_blockers(round)))
        if with_content:
            writer.hold(round.serial, cache.contents(round.plan.all_edits))
        _track_blockers(round, cache, writer)
        if is_answered(round):
            _close_parent(round, store, writer)
        if with_receipt:
            first_written = stored.receipt.created if stored and stored.receipt else time.time()
            round.receipt, links = make_receipt(round, first_written)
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


def _track_blockers(round: Round, cache: ContentCache, writer: Writer) -> None:
    plan = round.plan
    blockers = [found for found in findings_of(round) if found.severity == "blocker"]
    present = {edit.path: edit for edit in plan.change.edits}
    if earned_outcome(round).earns_receipt:
        writer.stop_reaching_back(present)
    writer.untrack(found.id for found in blockers if found.state in ("refuted", "dismissed"))
    unjudged = [] if VALIDATOR.name in round.results.by_job else plan.correction.to_validate
    earlier_fixes = {found.id for found in plan.inherited.findings if found.state == "fixed"}
    changed = [
        found
        for found in blockers
        if found.state in ("open", "fixed")
        and found.source != "check"
        and found.path in present
        and found.id not in unjudged
        and (found.blocks or found.id not in earlier_fixes)
    ]
    code = Code(cache.files({present[found.path] for found in changed}))
    for found in changed:
        fix = [] if found.blocks else plan.correction.edits
        version, on_changed_line = present[found.path].after, code.is_on_changed_line(found)
        writer.track(TrackedBlocker(found, version, on_changed_line, plan.change.base, plan.change.era, fix))
