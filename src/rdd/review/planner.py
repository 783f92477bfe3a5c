"""Find the round that a frozen change is in, or plan a new one. It only reads."""

import os
import time

import msgspec

from rdd import tasks
from rdd.model.change import Edit
from rdd.model.records import Review, Tracked
from rdd.review import lifecycle, rounds
from rdd.review.coverage import Coverage
from rdd.review.frozen_change import FrozenChange
from rdd.review.round_store import refresh_dismissals
from rdd.review.rules import load_guidance
from rdd.store.reviews import Store

MOST_EVIDENCE = 200


def plan(subject: FrozenChange, reviewer: str, coverage: Coverage, prompt_size: int) -> Review | None:
    """The round to go on with; None where receipts of other rounds cover everything."""
    store = subject.store
    stored = store.round_at(subject.key)
    standing = subject.standing_blockers()
    if stored:
        refresh_dismissals(stored, store)
    if stored and not stored.ended and _still_applies(stored, store, coverage, standing):
        return stored
    if not coverage.rest and not standing:
        return None
    review = _new_round(subject, coverage, standing)
    review.reviewer, review.prompt_size = reviewer, prompt_size
    parent = next(
        (earlier for earlier in store.blocked_rounds() if rounds.continues(review, earlier, subject.library)),
        None,
    )
    if parent:
        refresh_dismissals(parent, store)
        review = _follow(review, parent, subject)
    _carry(review, standing)
    if stored and not stored.ended and not stored.results:  # nothing was paid for, so it is planned anew
        review.serial, review.consented, review.checks = stored.serial, stored.consented, stored.checks
        review.id = review.id if parent else stored.id
        review.parent = stored.parent if review.parent == stored.serial else review.parent
    _prepare_reading(review, subject)
    if stored and stored.ended and (stored.reading, stored.parts) == (review.reading, review.parts):
        review.results = {name: result for name, result in stored.results.items() if name != "validator"}
    refresh_dismissals(review, store)
    return review


def _still_applies(stored: Review, store: Store, coverage: Coverage, standing: list[Tracked]) -> bool:
    if not {row.finding.id for row in standing} <= {found.id for found in lifecycle.findings(stored)}:
        return False
    if store.receipt(stored.serial):
        # If its receipt no longer covers, the policy or the reviewer asks for more than it gave.
        return not coverage.rest or (bool(stored.results) and not lifecycle.is_read(stored))
    blocked = any(found.blocks for found in lifecycle.findings(stored))
    return bool(stored.results) and (blocked or bool(coverage.rest))


def _new_round(subject: FrozenChange, coverage: Coverage, standing: list[Tracked]) -> Review:
    frozen, library = subject.frozen, subject.library
    flagged = {row.finding.path for row in standing} & coverage.trails.keys()
    vouched = coverage.rest + [edit for edit in subject.edits if edit.path in flagged]
    assessment = library.assess(vouched)
    return Review(
        id=os.urandom(4).hex(),
        key=subject.key,
        created=time.time(),
        worktree=subject.repo.git_dir,
        branch=frozen.status.branch,
        era=subject.era,
        scope=subject.scope,
        base=frozen.base.commit,
        head=frozen.head,
        compared=frozen.compared,
        files=subject.edits,
        vouched=vouched,
        level=assessment.level,
        levels=assessment.levels,
        lenses=assessment.lenses,
        evidence=assessment.evidence[:MOST_EVIDENCE],
        reading=vouched,
        budget=rounds.budget(library.lines(vouched)),
        builtin=subject.builtin_findings(vouched),
    )


def _follow(review: Review, parent: Review, subject: FrozenChange) -> Review:
    review.parent = parent.serial
    review.checks = [check for check in parent.checks if check.status == "failed"]
    if not parent.ended:
        correction = msgspec.structs.replace(review)
        rounds.correct(correction, parent, subject.library)
        if correction.validating and not correction.held and not _fits(correction, subject):
            correction.held = "The correction is too long for one prompt."
        # What was written while review was off is no overgrown correction.
        if not correction.held or parent.era == review.era:
            return correction
    rounds.start_afresh(review, parent, subject.library)
    return review


def _fits(review: Review, subject: FrozenChange) -> bool:
    from rdd.reviewers.excerpts import parts

    return len(parts(subject.library.files(review.correction), review.prompt_size)) == 1


def _carry(review: Review, standing: list[Tracked]) -> None:
    """Other reviews' blockers in this code stay open. The validator judges those whose file changed."""
    known = {found.id for found in review.inherited}
    present = {edit.path: edit.after for edit in review.files}
    for row in (row for row in standing if row.finding.id not in known):
        review.inherited = [*review.inherited, row.finding]
        if (after := present[row.finding.path]) != row.version:
            review.validating = [*review.validating, row.finding.id]
            if all(edit.path != row.finding.path for edit in review.correction):
                review.correction = [*review.correction, Edit(row.version, after)]


def _prepare_reading(review: Review, subject: FrozenChange) -> None:
    whole = review.reading == review.vouched
    review.reading_lenses = review.lenses if whole else subject.library.assess(review.reading).lenses
    if review.reviewer == "builtin" or not lifecycle.first_jobs(review):
        return
    from rdd.reviewers.excerpts import parts

    review.parts = len(parts(subject.library.files(review.reading), review.prompt_size))
    review.guidance = load_guidance(subject.snapshot, subject.frozen, subject.policy)
    if tasks.is_active(subject.repo):
        from rdd.tasks.guard import brief

        review.task = brief(subject.repo)
