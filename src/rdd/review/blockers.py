"""Blockers follow their code: through edits, renames, moves, commits and branches.

One stands wherever a change holds one of its anchors, unless a fix that the validator saw is intact there.
"""

from msgspec import Struct
from msgspec.structs import replace

from rdd.model.blocker import Anchor, Fix, TrackedBlocker
from rdd.model.change import Edit, FileChange, Version
from rdd.model.finding import Finding
from rdd.review import lines
from rdd.review.admission import digest
from rdd.review.fixes import is_intact, is_undone_by_change
from rdd.review.present_code import PresentCode

_MOST_ANCHORS = 60
_MOST_FIXES = 8
# A line of this size is taken for the same code in any file. A shorter one needs more to go by.
_DISTINCTIVE_WORDS, _DISTINCTIVE_CHARACTERS = 3, 20


class StandingBlocker(Struct, frozen=True):
    finding: Finding  # at the place where its code is now
    tracked: TrackedBlocker
    edits_since: list[Edit]  # what has happened to its files since it was last found open


def standing_in(code: PresentCode, tracked: list[TrackedBlocker], branch: str) -> list[StandingBlocker]:
    standing = []
    for blocker in tracked:
        fixes = fixes_of(blocker)
        found = place_in_change(blocker, code, branch)
        if not found and any(is_undone_by_change(fix, code) for fix in fixes):
            found = _place_in_file(blocker.finding, code)
        if found and not _is_refuted(blocker, code) and not any(is_intact(fix, code) for fix in fixes):
            reopened = replace(found, state="open", reason="")
            standing.append(StandingBlocker(reopened, blocker, _edits_since(blocker, found, code)))
    return standing


def is_unfixed_in(blocker: TrackedBlocker, code: PresentCode) -> bool:
    """A quick look at its own file alone, for code that is no part of a change."""
    now = code.version(blocker.finding.path)
    is_same_file = now and blocker.version and now.oid == blocker.version.oid
    if not is_same_file and not _place_in_file(blocker.finding, code):
        return False
    return not any(is_intact(fix, code) for fix in fixes_of(blocker))


def _is_refuted(blocker: TrackedBlocker, code: PresentCode) -> bool:
    return any(all(code.version(one.path) == one for one in versions) for versions in blocker.refuted_with)


def fixes_of(blocker: TrackedBlocker) -> list[Fix]:
    is_fixed_in_format_1 = blocker.branch is None and not blocker.finding.blocks
    return [Fix(blocker.fix)] if is_fixed_in_format_1 else blocker.fixes


def anchors_of(blocker: TrackedBlocker) -> list[Anchor]:
    found = blocker.finding
    return blocker.anchors or [Anchor(found.path, found.side, found.digest)]


def place_in_change(blocker: TrackedBlocker, code: PresentCode, branch: str | None) -> Finding | None:
    found = blocker.finding
    same_file = code.changed_file(found.path)
    if same_file and blocker.version and same_file.edit.after == blocker.version and not blocker.other_files:
        return found
    for anchor in anchors_of(blocker):
        place = _find_anchor(
            anchor, found.line, code, is_same_branch=branch is not None and blocker.branch == branch
        )
        if place and anchor.is_cause:
            return _place_in_file(found, code) or found
        if place:
            path, number = place
            return replace(found, path=path, side=anchor.side, line=number, digest=anchor.digest)
    return None


def _find_anchor(
    anchor: Anchor, line: int, code: PresentCode, is_same_branch: bool
) -> tuple[str, int] | None:
    """The path and the number of the changed line that is this anchor now."""
    home = code.changed_file(anchor.path)
    numbers = lines.changed_numbers(home, anchor.side, anchor.digest) if home else []
    if home and numbers:
        return home.path, lines.nearest(numbers, line)
    if anchor.side == "old":  # a removed line cannot move
        return None
    for file in code.changed_files:
        for number in lines.changed_numbers(file, "new", anchor.digest):
            if _has_moved_here(anchor, file, number, is_same_branch):
                return file.path, number
    return None


def _has_moved_here(anchor: Anchor, file: FileChange, number: int, is_same_branch: bool) -> bool:
    """`return None` stands in many files, so an equal line alone does not prove a move."""
    line = file.new_lines[number - 1].strip()
    words = lines.words_in(line)
    has_same_neighbour = not set(anchor.neighbours).isdisjoint(lines.neighbours(file, "new", number))
    if words and has_same_neighbour:
        return True
    if anchor.is_cause:  # only one of many lines that may be the cause
        return False
    is_distinctive = words >= _DISTINCTIVE_WORDS and len(line) >= _DISTINCTIVE_CHARACTERS
    return is_distinctive or (is_same_branch and words > 1)


def _place_in_file(found: Finding, code: PresentCode) -> Finding | None:
    """Wherever its file has the quoted line, changed or not."""
    file = code.file(found.path)
    numbers = lines.all_numbers(file, "new", found.digest) if file and found.side == "new" else []
    if not file or not numbers:
        return None
    return replace(found, path=file.path, line=lines.nearest(numbers, found.line))


def _edits_since(blocker: TrackedBlocker, found: Finding, code: PresentCode) -> list[Edit]:
    then: dict[str, Version | None] = {}
    for fix in fixes_of(blocker):
        then |= {edit.path: edit.before for edit in fix.edits}
    then |= {edit.path: edit.after for edit in blocker.other_files}
    if blocker.version or blocker.on_changed_line:
        then[blocker.finding.path] = blocker.version
    edits = {path: Edit(version, code.version(path)) for path, version in then.items()}
    home = code.changed_file(found.path)
    if home and found.path not in {edit.after.path for edit in edits.values() if edit.after}:
        left = edits.get(blocker.finding.path)
        if left and left.before and not left.after:  # the whole file has a new name
            edits[blocker.finding.path] = Edit(left.before, home.edit.after)
        else:
            edits[found.path] = home.edit
    return [edit for edit in edits.values() if changes_content(edit)]


def changes_content(edit: Edit) -> bool:
    """False for a mere rename, which can neither fix a blocker nor use up a correction."""
    return (edit.before and edit.before.oid) != (edit.after and edit.after.oid)


class Sighting(Struct, frozen=True):
    """Where and when a review judged a blocker."""

    code: PresentCode
    risky_files: list[FileChange]  # those that this review was about, less the low-risk ones
    base: str
    era: str
    branch: str
    is_own_work: bool


def found_open(
    found: Finding, earlier: TrackedBlocker | None, seen: Sighting, is_new: bool
) -> TrackedBlocker:
    """`is_new`: a reviewer raised it afresh, so no earlier fix has held."""
    own_anchor = _anchor_of(found, seen.code)
    known = anchors_of(earlier) if earlier else []
    file = seen.code.changed_file(found.path)
    blocker = TrackedBlocker(
        finding=found,
        version=seen.code.version(found.path),
        on_changed_line=own_anchor is not None,
        base=seen.base,
        era=seen.era,
        branch=seen.branch,
        is_own_work=seen.is_own_work,
        fixes=fixes_of(earlier) if earlier and not is_new else [],
        refuted_with=earlier.refuted_with if earlier and not is_new else [],
    )
    if own_anchor:
        return replace(blocker, anchors=_joined([own_anchor], known))
    if earlier:  # its code may be in the base by now, and the commit from before it is the way to find it
        blocker = replace(blocker, base=earlier.base, version=blocker.version if file else earlier.version)
    if earlier and earlier.on_changed_line and (not file or _place_in_file(found, seen.code)):
        return replace(blocker, anchors=known, on_changed_line=True)
    suspects = [file] if file and file.hunks else seen.risky_files
    return replace(
        blocker,
        anchors=_joined(_causes(suspects, found), known),
        other_files=[suspect.edit for suspect in suspects if suspect is not file][:_MOST_ANCHORS],
    )


def found_fixed(found: Finding, earlier: TrackedBlocker, fix: Fix, code: PresentCode) -> TrackedBlocker:
    """A line that took the flagged one's place is an anchor too, since the rest of the fix can be undone."""
    rewritten = _anchor_of(found, code)
    return replace(
        earlier,
        finding=replace(earlier.finding, state="fixed"),
        branch=earlier.branch or "",
        anchors=_joined(anchors_of(earlier), [rewritten] if rewritten else []),
        fixes=[*(known for known in fixes_of(earlier) if known != fix), fix][-_MOST_FIXES:],
    )


def found_refuted(earlier: TrackedBlocker, seen: Sighting) -> TrackedBlocker:
    """The same line may be harmless on one branch and a bug on another."""
    versions = [file.edit.after for file in seen.risky_files if file.edit.after][:_MOST_ANCHORS]
    if not versions or versions in earlier.refuted_with:
        return earlier
    return replace(earlier, refuted_with=[*earlier.refuted_with, versions][-_MOST_FIXES:])


def _anchor_of(found: Finding, code: PresentCode) -> Anchor | None:
    file = code.changed_file(found.path)
    numbers = lines.changed_numbers(file, found.side, found.digest) if file else []
    if not file or not numbers:
        return None
    beside = lines.neighbours(file, found.side, lines.nearest(numbers, found.line))
    return Anchor(file.path, found.side, found.digest, beside)


def _causes(files: list[FileChange], found: Finding) -> list[Anchor]:
    """The changed lines that may have broken unchanged code: those that share a word with it, if any do."""
    said = set(lines.words_of(f"{found.quote} {found.claim}"))
    related, others = [], []
    for file in files:
        for side in ("new", "old"):
            for number, line in file.changed(side):
                words = lines.words_of(line)
                beside = lines.neighbours(file, side, number)
                anchor = Anchor(file.path, side, digest(line), beside, is_cause=True)
                if said.intersection(words):
                    related.append(anchor)
                elif words:
                    others.append(anchor)
    return (related or others)[:_MOST_ANCHORS]


def _joined(first: list[Anchor], second: list[Anchor]) -> list[Anchor]:
    distinct: dict[tuple[str, str, str], Anchor] = {}
    for anchor in (*first, *second):
        distinct.setdefault((anchor.path, anchor.side, anchor.digest), anchor)
    return list(distinct.values())[: 2 * _MOST_ANCHORS]
