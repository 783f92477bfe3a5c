"""Plan a round that follows a blocked one: a correction, or a fresh review. Pure."""

from msgspec.structs import replace

from rdd.model.change import Edit, FileChange
from rdd.model.finding import Finding
from rdd.model.records import Review
from rdd.review import lifecycle
from rdd.review.admission import Code
from rdd.review.content_cache import ContentCache
from rdd.support.text import count


def budget(changed_lines: int) -> int:
    return min(200, max(20, changed_lines // 2))


def continues(review: Review, earlier: Review, library: ContentCache) -> bool:
    """Whether this change is a later state of the one that `earlier` blocked, and not other work."""
    before = {edit.path: edit for edit in earlier.files}
    pairs = [(before[edit.path], edit) for edit in review.files if edit.path in before]
    same_place = (earlier.worktree, earlier.branch) == (review.worktree, review.branch)
    if any(old == new or (same_place and old.before == new.before) for old, new in pairs):
        return True
    return any(_written(old) & _written(new) for old, new in map(library.files, pairs))


def _written(file: FileChange) -> set[tuple[str, str]]:
    """The changed lines that are distinctive enough to recognise the work by."""
    lines = [(side, line.strip()) for side in ("old", "new") for _, line in file.changed(side)]
    return {(side, line) for side, line in lines if len(line) > 12}


def since(review: Review, parent: Review, library: ContentCache) -> list[Edit]:
    """How each file differs from the version that `parent` read."""
    earlier = {edit.path: edit for edit in parent.files}
    edits = []
    for edit in review.vouched:
        old = earlier.get(edit.path) or (earlier.get(edit.before.path) if edit.before else None)
        start = edit.before
        if old and (edit.before in (old.before, old.after) or review.base == parent.base):
            start = old.after
        elif old:
            start = library.replay(old, edit.before) or edit.before
        if start != edit.after:
            edits.append(Edit(start, edit.after))
    return edits


def reverted(review: Review, parent: Review) -> list[Edit]:
    if (review.base, review.scope) != (parent.base, parent.scope):
        return []  # they may only be out of sight
    present = {version.path for edit in review.files for version in (edit.before, edit.after) if version}
    return [Edit(edit.after, edit.before) for edit in parent.files if edit.path not in present]


def _inherit(review: Review, parent: Review, library: ContentCache) -> list[Finding]:
    """The models' findings, moved to where their code is now. Reverting a file closes those in it."""
    code = Code(library.files(review.files))
    paths = {edit.before.path: edit.path for edit in review.files if edit.before}
    paths |= {edit.path: edit.path for edit in review.files}
    kept = []
    for found in lifecycle.findings(parent):
        if found.from_model and found.path in paths:
            here = replace(found, path=paths[found.path])
            if (moved := code.follow(here)) or found.blocks or found.state == "fixed":
                kept.append(moved or here)
    return kept


def start_afresh(review: Review, parent: Review, library: ContentCache) -> None:
    """All lenses read the change anew. Open blockers come along, to be judged if the code has changed."""
    review.inherited = [found for found in _inherit(review, parent, library) if found.blocks]
    if review.inherited:
        _validate_if_edited(review, since(review, parent, library) + reverted(review, parent), library)


def _validate_if_edited(review: Review, edits: list[Edit], library: ContentCache) -> None:
    """Prose or a comment in another file cannot fix a blocker, so it does not use up the correction."""
    blockers = [found for found in review.inherited if found.blocks]
    flagged = {found.path for found in blockers}
    if any(edit.path in flagged or library.level(edit) != "low" for edit in edits):
        review.correction, review.validating = edits, [found.id for found in blockers]


def correct(review: Review, parent: Review, library: ContentCache) -> None:
    """Only what changed since `parent` is read: by the validator while a model's blocker is open."""
    review.id, review.budget = parent.id, parent.budget
    review.seen, review.readers = lifecycle.lenses_that_saw(parent), lifecycle.reviewers(parent)
    review.inherited = _inherit(review, parent, library)
    edits = since(review, parent, library)
    newly_risky = [
        edit
        for edit in review.vouched
        if review.levels[edit.path] == "high" and parent.levels.get(edit.path) != "high"
    ]
    review.reading = newly_risky
    if not any(found.blocks for found in review.inherited):
        covered = {edit.path for edit in newly_risky}
        cured = [edit for edit in edits if _only_cures_builtin(edit, review, parent, library)]
        review.reading += [edit for edit in edits if edit.path not in covered and edit not in cured]
        review.correction = edits
        return
    _validate_if_edited(review, edits + reverted(review, parent), library)
    review.spent = parent.spent
    if not review.validating:
        return
    lines = library.lines(edits)
    if parent.spent:
        review.held = "The one correction has been used, and the code has changed again."
    elif lines > review.budget:
        review.held = f"The correction changes {count(lines, 'line')}, and its budget is {review.budget}."
    # An edit that clears a built-in finding or a failed check is free.
    now = {found.id for found in review.builtin}
    free = any(
        found.blocks and not found.from_model and found.id not in now for found in lifecycle.findings(parent)
    )
    review.spent = parent.spent or not free


def _only_cures_builtin(edit: Edit, review: Review, parent: Review, library: ContentCache) -> bool:
    """Only lines that a built-in check flagged are removed or rewritten, so the check is their judge."""
    flagged = {found.line - 1 for found in parent.builtin if found.blocks and found.path == edit.path}
    hunks = library.files([edit])[0].hunks
    if not hunks or not all(
        flagged.issuperset(hunk.old) and len(hunk.new) <= len(hunk.old) for hunk in hunks
    ):
        return False
    if review.levels[edit.path] != "low" and not review.seen.get(edit.path):
        return False
    known, now = (
        {found.rule for found in round.evidence if found.path == edit.path} for round in (parent, review)
    )
    return now <= known or review.levels[edit.path] != "high"
