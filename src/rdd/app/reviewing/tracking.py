"""Find the blockers of earlier reviews whose code is in a change."""

from msgspec.structs import replace

from rdd.app.reviewing.frozen_change import FrozenChange
from rdd.git.freeze import Base
from rdd.model.blocker import TrackedBlocker
from rdd.model.change import Edit, lines_of
from rdd.review.admission import Code, digest


def reach_back(change: FrozenChange) -> None:
    """Committing does not close a finding: keep its unpublished code in the change. Call this first."""
    frozen, repo = change.frozen, change.repo
    if frozen.base.published or change.scope.base_ref or not frozen.head:
        return
    for blocker in reversed(change.store.tracked_open()):
        if (
            blocker.era != change.era
            or blocker.base == frozen.base.commit
            or not _is_in_base(change, blocker)
        ):
            continue
        fork = (
            blocker.base
            if blocker.base == repo.empty_tree
            else repo.ask("merge-base", blocker.base, frozen.head)
        )
        edits = change.snapshot.edits(fork, frozen.tip) if fork and fork != frozen.base.commit else []
        if any(edit.path == blocker.finding.path for edit in edits):
            frozen.base = Base(fork, f"{fork[:7]}, from before the open finding {blocker.finding.id}")
            frozen.files = change.snapshot.load(edits)
            return


def _is_in_base(change: FrozenChange, blocker: TrackedBlocker) -> bool:
    found = blocker.finding
    if _base_oid(change, found.path) == (blocker.version.oid if blocker.version else None):
        return True
    if not blocker.on_changed_line or found.side != "new":
        return False
    content = change.snapshot.objects.read(f"{change.frozen.base.commit}:{found.path}")
    if not isinstance(content, bytes):
        return False
    return found.digest in map(digest, lines_of(content.decode("utf-8-sig", "backslashreplace")))


def _base_oid(change: FrozenChange, path: str) -> str | None:
    found = change.snapshot.objects.info([f"{change.frozen.base.commit}:{path}"])
    return next((info.oid for info in found.values()), None)


def standing_blockers(change: FrozenChange) -> list[TrackedBlocker]:
    """The models' blockers, from any review, whose code is in this change."""
    present = {edit.path: edit for edit in change.edits}
    rows = [row for row in change.store.tracked_in(list(present)) if row.finding.from_model]
    code = Code(change.cache.files({present[row.finding.path] for row in rows}))

    def is_undone(fix: Edit) -> bool:
        after = present[fix.path].after if fix.path in present else None
        oid = (after and after.oid) if fix.path in present else _base_oid(change, fix.path)
        return oid == (fix.before and fix.before.oid)

    standing = []
    for row in rows:
        if row.finding.blocks or (row.fix and all(map(is_undone, row.fix))):
            same = present[row.finding.path].after == row.version
            found = code.follow(row.finding, changed_only=not same)
            if found:
                standing.append(replace(row, finding=replace(found, state="open", reason="")))
    dismissed = change.store.dismissals([row.finding.id for row in standing])
    return [row for row in standing if row.finding.id not in dismissed]
