"""Plan the round that follows a blocked one: a correction, or a fresh review."""

from msgspec.structs import replace

from rdd.model.change import Edit, FileChange
from rdd.model.finding import Finding
from rdd.model.round import FrozenFiles, Inheritance, Plan, Round
from rdd.review.admission import Code
from rdd.review.content_cache import ContentCache
from rdd.review.findings import findings_of, open_blockers
from rdd.review.jobs import reviewers_of
from rdd.review.receipts import lenses_by_path
from rdd.support.text import count


def correction_budget(changed_lines: int) -> int:
    return min(200, max(20, changed_lines // 2))


def continues(change: FrozenFiles, blocked: FrozenFiles, cache: ContentCache) -> bool:
    """Whether `change` is a later state of the one that was blocked, and not other work."""
    earlier = {edit.path: edit for edit in blocked.edits}
    pairs = [(earlier[edit.path], edit) for edit in change.edits if edit.path in earlier]
    same_place = (blocked.worktree, blocked.branch) == (change.worktree, change.branch)
    if any(old == new or (same_place and old.before == new.before) for old, new in pairs):
        return True
    return any(_written(old) & _written(new) for old, new in map(cache.files, pairs))


def _written(file: FileChange) -> set[tuple[str, str]]:
    """The changed lines that are distinctive enough to recognise the work by."""
    lines = [(side, line.strip()) for side in ("old", "new") for _, line in file.changed(side)]
    return {(side, line) for side, line in lines if len(line) > 12}


def as_fresh_review(plan: Plan, parent: Round, cache: ContentCache) -> Plan:
    """All lenses read the change anew. Open blockers come along, to be judged if the code has changed."""
    blockers = [found for found in _findings_still_here(plan, parent, cache) if found.blocks]
    plan = replace(plan, inherited=Inheritance(parent=parent.serial, findings=blockers))
    if not blockers:
        return plan
    edits = _edits_since(plan, parent.plan, cache) + _reverted_files(plan.change, parent.plan.change)
    return _with_validator(plan, edits, cache)


def as_correction(plan: Plan, parent: Round, cache: ContentCache) -> Plan:
    """Only what changed since `parent` is read: by the validator while a model's blocker is open."""
    inherited = Inheritance(
        parent=parent.serial,
        findings=_findings_still_here(plan, parent, cache),
        reviewers=reviewers_of(parent),
        lenses_by_path=lenses_by_path(parent),
    )
    levels, levels_before = plan.uncovered.levels, parent.plan.uncovered.levels
    newly_risky = [
        edit
        for edit in plan.uncovered.edits
        if levels[edit.path] == "high" and levels_before.get(edit.path) != "high"
    ]
    plan = replace(
        plan,
        inherited=inherited,
        reading=replace(plan.reading, edits=newly_risky),
        correction=replace(plan.correction, budget=parent.plan.correction.budget),
    )
    edits = _edits_since(plan, parent.plan, cache)
    if not any(found.blocks for found in inherited.findings):
        return _with_lenses(plan, edits, parent.plan, cache)
    plan = _with_validator(plan, edits + _reverted_files(plan.change, parent.plan.change), cache)
    return _within_budget(plan, cache.written_lines(edits), parent)


def _with_lenses(plan: Plan, edits: list[Edit], parent: Plan, cache: ContentCache) -> Plan:
    """No model's blocker is open, so there is nothing to validate: lenses read the edits."""
    read_whole = {edit.path for edit in plan.reading.edits}
    others = [
        edit
        for edit in edits
        if edit.path not in read_whole and not _only_cures_builtin(edit, plan, parent, cache)
    ]
    reading = replace(plan.reading, edits=[*plan.reading.edits, *others])
    return replace(plan, reading=reading, correction=replace(plan.correction, edits=edits))


def _with_validator(plan: Plan, edits: list[Edit], cache: ContentCache) -> Plan:
    """Prose or a comment in another file cannot fix a blocker, so it does not use up the correction."""
    blockers = [found for found in plan.inherited.findings if found.blocks]
    flagged = {found.path for found in blockers}
    if not any(edit.path in flagged or cache.level(edit) != "low" for edit in edits):
        return plan
    correction = replace(plan.correction, edits=edits, to_validate=[found.id for found in blockers])
    return replace(plan, correction=correction)


def _within_budget(plan: Plan, lines: int, parent: Round) -> Plan:
    was_used = parent.plan.correction.is_used
    correction = plan.correction
    if not correction.to_validate:
        return replace(plan, correction=replace(correction, is_used=was_used))
    why_refused = ""
    if was_used:
        why_refused = "The one correction has been used, and the code has changed again."
    elif lines > correction.budget:
        why_refused = f"The correction changes {count(lines, 'line')}, and its budget is {correction.budget}."
    # An edit that clears a built-in finding or a failed check is free.
    still_found = {found.id for found in plan.uncovered.builtin_findings}
    is_free = any(not found.from_model and found.id not in still_found for found in open_blockers(parent))
    correction = replace(correction, is_used=was_used or not is_free, why_refused=why_refused)
    return replace(plan, correction=correction)


def _edits_since(plan: Plan, parent: Plan, cache: ContentCache) -> list[Edit]:
    """How each file differs from the version that `parent` read."""
    earlier = {edit.path: edit for edit in parent.change.edits}
    edits = []
    for edit in plan.uncovered.edits:
        old = earlier.get(edit.path) or (earlier.get(edit.before.path) if edit.before else None)
        start = edit.before
        if old and (edit.before in (old.before, old.after) or plan.change.base == parent.change.base):
            start = old.after
        elif old:
            start = cache.replay(old, edit.before) or edit.before
        if start != edit.after:
            edits.append(Edit(start, edit.after))
    return edits


def _reverted_files(change: FrozenFiles, blocked: FrozenFiles) -> list[Edit]:
    if (change.base, change.scope) != (blocked.base, blocked.scope):
        return []  # they may only be out of sight
    present = {version.path for edit in change.edits for version in (edit.before, edit.after) if version}
    return [Edit(edit.after, edit.before) for edit in blocked.edits if edit.path not in present]


def _findings_still_here(plan: Plan, parent: Round, cache: ContentCache) -> list[Finding]:
    """The models' findings, moved to where their code is now. Reverting a file closes those in it."""
    edits = plan.change.edits
    code = Code(cache.files(edits))
    path_now = {edit.before.path: edit.path for edit in edits if edit.before}
    path_now |= {edit.path: edit.path for edit in edits}
    kept = []
    for found in findings_of(parent):
        if not found.from_model or found.path not in path_now:
            continue
        here = replace(found, path=path_now[found.path])
        moved = code.follow(here)
        if moved or found.blocks or found.state == "fixed":
            kept.append(moved or here)
    return kept


def _only_cures_builtin(edit: Edit, plan: Plan, parent: Plan, cache: ContentCache) -> bool:
    """Only lines that a built-in check flagged are removed or rewritten, so the check is their judge."""
    builtin = parent.uncovered.builtin_findings
    flagged = {found.line - 1 for found in builtin if found.blocks and found.path == edit.path}
    hunks = cache.file(edit).hunks
    if not hunks or not all(
        flagged.issuperset(hunk.old) and len(hunk.new) <= len(hunk.old) for hunk in hunks
    ):
        return False
    level = plan.uncovered.levels[edit.path]
    if level != "low" and not plan.inherited.lenses_by_path.get(edit.path):
        return False
    known = {found.rule for found in parent.uncovered.evidence if found.path == edit.path}
    now = {found.rule for found in plan.uncovered.evidence if found.path == edit.path}
    return now <= known or level != "high"
