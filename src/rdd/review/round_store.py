"""Write a round to the store, with all that follows from it: tracked blockers, content and the receipt."""

import time

from rdd.model.records import Review, Tracked
from rdd.review import lifecycle
from rdd.review.admission import Code
from rdd.review.content_cache import ContentCache
from rdd.store.reviews import Store, Writer


def refresh_dismissals(review: Review, store: Store) -> None:
    review.dismissals = store.dismissals([found.id for found in lifecycle.findings(review)])


def save(
    review: Review, store: Store, library: ContentCache, settle: bool = False, content: bool = False
) -> None:
    """Only `settle` writes a receipt. `content` keeps the frozen files too."""
    with store.write() as writer:
        if review.serial and (stored := store.round_numbered(review.serial)):
            review.results = stored.results | review.results  # another process may have submitted one
            review.ended = stored.ended
        refresh_dismissals(review, store)
        read = lifecycle.is_read(review)
        writer.put_round(review, blocked=read and any(found.blocks for found in lifecycle.findings(review)))
        if content:
            writer.hold(review.serial, library.contents(review.edits))
        _track(review, library, writer)
        parent = store.round_numbered(review.parent) if review.parent else None
        if read and parent and _supersedes(review, parent):
            writer.close_rounds([parent.serial])
        if settle:
            earlier = store.receipt(review.serial)
            writer.put_receipt(
                review.serial, *lifecycle.receipt(review, earlier.created if earlier else time.time())
            )


def _supersedes(review: Review, parent: Review) -> bool:
    """Not where a narrower scope merely leaves the parent's blockers out of sight."""
    paths = {edit.path for edit in review.files}
    return review.scope == parent.scope or all(
        found.path in paths for found in lifecycle.model_blockers(parent)
    )


def _track(review: Review, library: ContentCache, writer: Writer) -> None:
    blockers = [found for found in lifecycle.findings(review) if found.severity == "blocker"]
    present = {edit.path: edit for edit in review.files}
    if lifecycle.outcome(review) in lifecycle.COVERING:
        writer.stop_reaching_back(present)
    writer.untrack(found.id for found in blockers if found.state in ("refuted", "dismissed"))
    unjudged = [] if lifecycle.VALIDATOR.name in review.results else review.validating
    earlier_fixes = {found.id for found in review.inherited if found.state == "fixed"}
    changed = [
        found
        for found in blockers
        if found.state in ("open", "fixed")
        and found.source != "check"
        and found.path in present
        and found.id not in unjudged
        and (found.blocks or found.id not in earlier_fixes)
    ]
    code = Code(library.files({present[found.path] for found in changed}))
    for found in changed:
        version, fix = present[found.path].after, [] if found.blocks else review.correction
        writer.track(Tracked(found, version, code.is_on_changed_line(found), review.base, review.era, fix))
