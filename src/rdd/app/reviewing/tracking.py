"""Load the blockers of earlier reviews, and find those that stand in a change or in the commits below it."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from rdd.app.reviewing.frozen_change import FrozenChange
from rdd.git.bases import Base
from rdd.git.names import for_git
from rdd.model.blocker import TrackedBlocker
from rdd.model.change import Edit, FileChange, Version
from rdd.review.blockers import StandingBlocker, anchors_of, is_unfixed_in, standing_in
from rdd.review.present_code import PresentCode

_MOST_STARTS = 5  # each costs two git processes
_MOST_FILES_SEARCHED = 300  # in a longer stretch of history, a blocker is looked for in its own files only


class _Buried(NamedTuple):
    """Blockers whose code is in the base of the change, since it was committed or pushed."""

    start: str  # a commit from before their code
    blockers: list[StandingBlocker]


def standing_blockers(
    change: FrozenChange, also_buried: bool = True, also_builtin: bool = False
) -> list[StandingBlocker]:
    """The models' blockers, from any review. The built-in checks find their own again."""
    standing = _in_the_change(change)
    if also_buried:
        standing += [
            blocker for buried in _buried(change, standing, change.frozen.tip) for blocker in buried.blockers
        ]
    return [blocker for blocker in standing if also_builtin or blocker.finding.from_model]


def reach_back(change: FrozenChange) -> None:
    """Committing or pushing closes no blocker: move the base back until its code is in the change again.

    Not on a shared default branch, where that would bring in everybody's commits. There the blocker is
    only named.
    """
    frozen = change.frozen
    if frozen.base.published and frozen.refs.on_default:
        return
    # In the base, since the change on top may be their fix, which the validator has yet to see.
    for start, blockers in _buried(change, _in_the_change(change), frozen.base.commit):
        edits = change.scope.among(change.snapshot.edits(start, frozen.tip))
        if edits:
            name = f"{start[:7]}, from before the open finding {blockers[0].finding.id}"
            change.compare_with(Base(start, name, revision=start), edits)
            return


def present_code(change: FrozenChange, files: list[FileChange], base: str) -> PresentCode:
    @cache
    def read_unchanged(path: str) -> FileChange | None:
        found = change.snapshot.objects.info([f"{base}:{for_git(path)}"])
        if not found:
            return None
        version = Version(path, "100644", next(iter(found.values())).oid)
        return change.load([Edit(version, version)])[0]

    return PresentCode(files, read_unchanged)


def _in_the_change(change: FrozenChange) -> list[StandingBlocker]:
    paths = [version.path for edit in change.edits for version in (edit.before, edit.after) if version]
    tracked = change.store.tracked(paths) if paths else []
    return _standing(change, change.frozen.files, change.frozen.base.commit, tracked)


def _standing(
    change: FrozenChange, files: list[FileChange], base: str, tracked: list[TrackedBlocker]
) -> list[StandingBlocker]:
    if not tracked:
        return []
    standing = standing_in(present_code(change, files, base), tracked, change.frozen.line_of_work)
    dismissed = change.store.dismissals([blocker.finding.id for blocker in standing])
    return [blocker for blocker in standing if blocker.finding.id not in dismissed]


def _buried(change: FrozenChange, in_the_change: list[StandingBlocker], at: str | None) -> Iterator[_Buried]:
    """Those that stand in the commit `at`; with None, in the index or the working tree."""
    frozen, scope = change.frozen, change.scope
    if scope.base_ref or scope.typed_as or not frozen.head:  # the user chose the base
        return
    placed = {blocker.finding.id for blocker in in_the_change}
    # What was committed while review was switched off is not reviewed after the fact.
    unplaced = [
        blocker
        for blocker in (*change.store.tracked_open(), *_closed_but_in_base(change))
        if blocker.era == change.era and blocker.finding.id not in placed
    ]
    for start, candidates in _starts(change, unplaced):
        candidates = [blocker for blocker in candidates if blocker.finding.id not in placed]
        if not candidates or start == frozen.base.commit:
            continue
        edits = scope.among(change.snapshot.edits(start, at))
        searched = edits
        if len(edits) > _MOST_FILES_SEARCHED:
            homes = {anchor.path for blocker in candidates for anchor in anchors_of(blocker)}
            searched = [
                edit for edit in edits if edit.path in homes or (edit.before and edit.before.path in homes)
            ]
        blockers = _standing(change, change.load(searched), start, candidates)
        if blockers:
            placed |= {blocker.finding.id for blocker in blockers}
            yield _Buried(start, blockers)


def _closed_but_in_base(change: FrozenChange) -> list[TrackedBlocker]:
    """Their fix passed a review, and never reached the base: it may have been discarded since."""
    base = present_code(change, [], change.frozen.base.commit)
    return [blocker for blocker in change.store.tracked_closed() if is_unfixed_in(blocker, base)]


def _starts(
    change: FrozenChange, blockers: list[TrackedBlocker]
) -> Iterator[tuple[str, list[TrackedBlocker]]]:
    """Commits from before the blockers' code, each with the blockers to look for since then."""
    frozen, repo = change.frozen, change.repo
    default = frozen.refs.default
    is_on_a_branch = default is not None and not (frozen.refs.on_default and frozen.is_own_work)
    beyond = [default.oid] if default and is_on_a_branch else []  # what the default branch has is not ours
    # With nothing published, a branch that was merged here has brought its blockers along.
    takes_any = not is_on_a_branch and not frozen.base.published
    by_base: dict[str, list[TrackedBlocker]] = {}
    for blocker in blockers:
        is_ours = blocker.branch == frozen.line_of_work or (takes_any and blocker.is_own_work)
        if is_ours and blocker.base != frozen.base.commit:
            by_base.setdefault(blocker.base, []).append(blocker)
    for base in reversed(list(by_base)[:_MOST_STARTS]):  # the oldest first
        start = base if base == repo.empty_tree else repo.ask("merge-base", frozen.head, base, *beyond)
        if start:
            yield start, by_base[base]
    if blockers and beyond:
        fork = repo.ask("merge-base", frozen.head, *beyond)
        if fork:
            yield fork, blockers
