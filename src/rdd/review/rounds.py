"""Plan the round that follows a blocked one: a correction, or a fresh review.

A correction saves model runs by leaning on what its parent read. It leans only on the parent's record of
that (`grounds.py`), and whatever the record and the validator leave unread goes to the lenses.
"""

from collections import Counter

from msgspec.structs import replace

from rdd.model.change import Edit, FileChange
from rdd.model.finding import Finding
from rdd.model.receipt import Ground, Stretch
from rdd.model.risk import LENSES
from rdd.model.round import FrozenFiles, Inheritance, Plan, Round
from rdd.review import lines
from rdd.review.admission import digest
from rdd.review.blockers import StandingBlocker, changes_content
from rdd.review.content_cache import ContentCache
from rdd.review.dormant import wakes_unread_lines
from rdd.review.findings import findings_of, model_blockers, open_blockers
from rdd.review.grounds import Grounds, grounds_of, unreadable_files
from rdd.review.jobs import has_one_reader, reviewers_of
from rdd.review.unreadable import is_mere_rename
from rdd.support.text import count


def correction_budget(changed_lines: int) -> int:
    return min(200, max(20, changed_lines // 2))


def continues(
    change: FrozenFiles, blocked: Round, standing: list[StandingBlocker], cache: ContentCache
) -> bool:
    """Whether `change` is a later state of the one that was blocked, and not other work."""
    then = blocked.plan.change
    holds_its_blocker = not {found.id for found in model_blockers(blocked)}.isdisjoint(
        blocker.finding.id for blocker in standing
    )
    earlier = {edit.path: edit for edit in then.edits}
    pairs = [(earlier[edit.path], edit) for edit in change.edits if edit.path in earlier]
    if (then.worktree, then.branch) != (change.worktree, change.branch):
        # Two branches may well write the same line, so elsewhere only a whole file proves the same work.
        return holds_its_blocker and any(old == new or new.before == old.after for old, new in pairs)
    if holds_its_blocker or any(old.before == new.before for old, new in pairs):
        return True
    return any(_written(old) & _written(new) for old, new in map(cache.files, pairs))  # after a rebase


def _written(file: FileChange) -> set[tuple[str, str]]:
    """The changed lines that are long enough to recognise the work by."""
    changed = [(side, line.strip()) for side in ("old", "new") for _, line in file.changed(side)]
    return {(side, line) for side, line in changed if len(line) > 12}


class FollowUp:
    """`plan` reviews the change as if for the first time. This adjusts it to what `parent` has done."""

    def __init__(
        self, plan: Plan, parent: Round, standing: list[StandingBlocker], cache: ContentCache
    ) -> None:
        self._plan = plan
        self._parent = parent
        self._cache = cache
        self._standing = {blocker.finding.id: blocker.finding for blocker in standing}
        self._predecessors = self._match_files()
        self._since = self._edits_since_parent()

    def as_fresh_review(self) -> Plan:
        """All lenses read the change anew. Open blockers come along, to be judged if the code has changed."""
        blockers = [found for found in self._findings_still_here() if found.blocks]
        plan = replace(self._plan, inherited=Inheritance(parent=self._parent.serial, findings=blockers))
        return self._with_validator(plan)

    def as_correction(self, receipted: list[Stretch]) -> Plan:
        """`receipted` is what earlier receipts say was read, which may lead up to where the parent began."""
        parent = self._parent
        inherited = Inheritance(
            parent=parent.serial,
            findings=self._findings_still_here(),
            reviewers=reviewers_of(parent),
            one_reader=has_one_reader(parent),
            stretches=[*receipted, *self._read_by_parent(), *self._needing_no_reader()],
        )
        correction = replace(self._plan.correction, budget=parent.plan.correction.budget)
        plan = self._with_validator(replace(self._plan, inherited=inherited, correction=correction))
        if any(found.blocks for found in inherited.findings):
            plan = self._within_budget(plan)
        return self._with_lenses_for_the_rest(plan)

    # What changed since the parent

    def _match_files(self) -> dict[Edit, Edit]:
        """For each edit of this change, the parent's edit of the same file, under whatever name."""
        then, now = self._parent.plan.change.edits, self._plan.change.edits
        by_path = {edit.path: edit for edit in then}
        paths_now = {edit.path for edit in now}
        vanished = [edit for edit in then if edit.path not in paths_now and edit.after]
        by_origin = {edit.before.path: edit for edit in vanished if edit.before}
        by_content = {edit.version.oid: edit for edit in vanished}
        by_blocker = {
            self._standing[found.id].path: by_path[found.path]
            for found in model_blockers(self._parent)
            if found.id in self._standing and found.path in by_path and found.path not in paths_now
        }
        matched = {}
        for edit in now:
            old = by_path.get(edit.path)
            if not old and edit.before:
                old = by_origin.get(edit.before.path) if edit.status == "renamed" else None
            elif not old:
                old = by_content.get(edit.version.oid) or by_blocker.get(edit.path)
            if old:
                matched[edit] = old
        return matched

    def _edits_since_parent(self) -> dict[Edit, Edit]:
        """For each uncovered edit, how its file differs from the version that the parent had."""
        whole = {edit.path: edit for edit in self._plan.change.edits}
        has_same_base = self._plan.change.base == self._parent.plan.change.base
        since = {}
        for edit in self._plan.uncovered.edits:
            old = self._predecessors.get(whole[edit.path])
            start = edit.before
            if old and (has_same_base or edit.before in (old.before, old.after)):
                start = old.after
            elif old:
                start = self._cache.replay(old, whole[edit.path].before) or edit.before
            if start != edit.after:
                since[edit] = Edit(start, edit.after)
        return since

    def _reverted_files(self) -> list[Edit]:
        now, then = self._plan.change, self._parent.plan.change
        if (now.base, now.scope) != (then.base, then.scope):
            return []  # they may only be out of sight
        present = {version.path for edit in now.edits for version in (edit.before, edit.after) if version}
        present |= {old.path for old in self._predecessors.values()}
        return [Edit(edit.after, edit.before) for edit in then.edits if edit.path not in present]

    # Findings

    def _findings_still_here(self) -> list[Finding]:
        """The models' findings, moved to where their code is now."""
        edit_now = {old.path: edit for edit, old in self._predecessors.items()}
        uncovered = {edit.path for edit in self._plan.uncovered.edits}
        parents_paths = {edit.path for edit in self._parent.plan.change.edits}
        is_still_at_work = any(edit.path in uncovered for edit in self._predecessors)
        kept = []
        for found in findings_of(self._parent):
            if not found.from_model:
                continue
            edit = edit_now.get(found.path)
            if found.blocks and found.id in self._standing:
                kept.append(self._standing[found.id])
            elif found.path not in parents_paths:  # it quotes a file that the change did not touch
                if is_still_at_work:
                    kept.append(found)
            elif edit:
                moved = self._follow(found, edit)
                # A file that is back at a version with a receipt has lost the code that was blocked.
                needs_verdict = found.blocks and edit.path in uncovered
                if needs_verdict or found.state == "fixed":
                    kept.append(moved or self._on_rewritten_line(found, edit))
                elif moved and not found.blocks:
                    kept.append(moved)
        return kept

    def _follow(self, found: Finding, edit: Edit) -> Finding | None:
        file = self._cache.file(edit)
        find = lines.changed_numbers if found.side == "old" else lines.all_numbers
        numbers = find(file, found.side, found.digest)
        return replace(found, path=edit.path, line=lines.nearest(numbers, found.line)) if numbers else None

    def _on_rewritten_line(self, found: Finding, edit: Edit) -> Finding:
        """Its line is gone. If another took its place, the finding is about that one now."""
        here = replace(found, path=edit.path)
        blocked_version = self._predecessors[edit].after
        if found.side == "old" or not blocked_version or not edit.after:
            return here
        file = self._cache.file(Edit(blocked_version, edit.after))
        for hunk in file.hunks:
            if found.line - 1 in hunk.old and hunk.new:
                said = set(lines.words_of(found.quote))
                index = max(
                    hunk.new, key=lambda at: len(said.intersection(lines.words_of(file.new_lines[at])))
                )
                return replace(here, line=index + 1, digest=digest(file.new_lines[index]))
        return here

    # Who reads what

    def _read_by_parent(self) -> list[Stretch]:
        grounds = grounds_of(self._parent)
        started_at = {edit.path: edit for edit in self._parent.plan.uncovered.edits}
        stretches: list[Stretch] = []
        for edit, old in self._predecessors.items():
            read = grounds.of(started_at[old.path]) if old.path in started_at else None
            # A person accepts exact bytes, and a later version must not be read as a step from those.
            if not read or read.ground is Ground.ACCEPTED:
                continue
            if not self._cache.ground_still_holds(read.ground, edit):
                continue
            unread = [
                one for one in (*self._parent.plan.inherited.stretches, read) if _passed_unread(one, old)
            ]
            if edit.after and wakes_unread_lines([one.edit for one in unread], edit, self._cache):
                continue
            stretches += dict.fromkeys([read, *unread])  # the next correction must know of them too
            # After a rebase it counts where it merges cleanly, as a receipt would.
            is_on_moved_base = read.edit == old and edit.before != old.before
            rebased = self._cache.replay(old, edit.before) if is_on_moved_base else None
            if rebased and rebased != edit.before:
                stretches.append(replace(read, edit=Edit(edit.before, rebased)))
        return stretches

    def _needing_no_reader(self) -> list[Stretch]:
        stretches = []
        for whole, edit in self._since.items():
            if is_mere_rename(edit) or self._only_takes_back_flagged_lines(whole, edit):
                stretches.append(Stretch(edit, Ground.READ, 0))  # it only keeps lines that were read
            elif self._cache.level(edit) == "low":
                stretches.append(Stretch(edit, Ground.LOW_RISK, 0))
        return stretches

    def _only_takes_back_flagged_lines(self, whole: Edit, edit: Edit) -> bool:
        """Such as a pasted key that is deleted again. A line that is rewritten is new, and must be read."""
        builtin = self._parent.plan.uncovered.builtin_findings
        flagged = {found.line - 1 for found in builtin if found.blocks and found.path == edit.path}
        if not flagged or not edit.before or not edit.after or edit.before.mode != edit.after.mode:
            return False
        file = self._cache.file(edit)
        if not file.hunks or any(hunk.new or not flagged.issuperset(hunk.old) for hunk in file.hunks):
            return False
        shown, now = self._cache.file(Edit(whole.before, edit.before)), self._cache.file(whole)
        return _changed_text(now) <= _changed_text(shown)

    def _with_validator(self, plan: Plan) -> Plan:
        """A rename, or prose in another file, cannot fix a blocker, so it does not use up the correction."""
        blockers = [found for found in plan.inherited.findings if found.blocks]
        flagged = {found.path for found in blockers}
        edits = [*self._since.values(), *self._reverted_files()]
        could_fix = any(
            changes_content(edit) and (edit.path in flagged or self._cache.level(edit) != "low")
            for edit in edits
        )
        if not blockers or not could_fix:
            return plan
        correction = replace(plan.correction, edits=edits, to_validate=[found.id for found in blockers])
        return replace(plan, correction=correction)

    def _within_budget(self, plan: Plan) -> Plan:
        was_used = self._parent.plan.correction.is_used
        correction = plan.correction
        if not correction.to_validate:
            return replace(plan, correction=replace(correction, is_used=was_used))
        size = self._cache.written_lines(self._since.values(), count_added_tests=False)
        why_refused = ""
        if was_used:
            why_refused = "The one correction has been used, and the code has changed again."
        elif size > correction.budget:
            why_refused = (
                f"The correction changes {count(size, 'line')}, and its budget is {correction.budget}."
            )
        # An edit that clears a built-in finding or a failed check is free.
        still_found = {found.id for found in plan.uncovered.builtin_findings}
        is_free = any(
            not found.from_model and found.id not in still_found for found in open_blockers(self._parent)
        )
        return replace(
            plan, correction=replace(correction, is_used=was_used or not is_free, why_refused=why_refused)
        )

    def _with_lenses_for_the_rest(self, plan: Plan) -> Plan:
        """Each file gets the least reading that gives it a ground: none, what is new in it, or all of it."""
        for_validator = [Stretch(edit, Ground.READ, 1) for edit in plan.correction.edits]
        settled = Grounds([*plan.inherited.stretches, *for_validator])
        unreadable = unreadable_files(plan.uncovered)
        whole_files, new_parts = [], []
        for edit in plan.uncovered.edits:
            if edit.path in unreadable:  # only a person can give it a ground
                continue
            since = self._since.get(edit)
            if self._needs_all_lenses(edit, settled):
                whole_files.append(edit)
            elif settled.of(edit) or plan.uncovered.levels[edit.path] == "low":
                continue
            elif since and since.before and settled.of(Edit(edit.before, since.before)):
                new_parts.append(since)
            else:
                whole_files.append(edit)
        correction = replace(plan.correction, edits=[*plan.correction.edits, *new_parts])
        return replace(
            plan, reading=replace(plan.reading, edits=whole_files + new_parts), correction=correction
        )

    def _needs_all_lenses(self, edit: Edit, settled: Grounds) -> bool:
        """High risk does, unless the parent's four lenses read this file as high risk."""
        if self._plan.uncovered.levels[edit.path] != "high":
            return False
        since = self._since.get(edit)
        blocked_version = since.before if since else edit.after
        if not blocked_version:  # a deletion that the parent had too, or a file that it did not have
            read = settled.of(edit)
            return not read or read.lenses < len(LENSES)
        was_high = self._parent.plan.uncovered.levels.get(blocked_version.path) == "high"
        return not was_high or settled.lenses_that_read(blocked_version) < len(LENSES)


def _passed_unread(stretch: Stretch, of_file: Edit) -> bool:
    return stretch.ground is Ground.LOW_RISK and stretch.edit.path == of_file.path


def _changed_text(file: FileChange) -> Counter[tuple[str, str]]:
    return Counter((side, line) for side in ("old", "new") for _, line in file.changed(side))
