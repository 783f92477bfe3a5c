"""What a fix consists of, and whether all of it is still there."""

from collections.abc import Iterator

from rdd.model.change import FileChange
from rdd.model.facts import FixPart
from rdd.review import lines
from rdd.review.carriers import Code

_MOST_PARTS = 400  # twice the largest budget of a correction


def parts_of_fix(correction: list[FileChange], blocked_path: str) -> list[FixPart]:
    """Comments, and other files' prose and tests, are no working part of it, unless that is all."""
    from rdd.risk import kinds  # only a review with a validator pays for this import

    not_working = (kinds.PROSE, kinds.MEDIA, kinds.LOCK)
    working = [
        file
        for file in correction
        if file.path == blocked_path
        or not (kinds.is_test(file.path) or kinds.kind_of(file.path) in not_working)
    ]
    parts = [part for file in working for part in _parts(file, code_only=True)]
    if not parts:
        parts = [part for file in correction for part in _parts(file, code_only=False)]
    return list(dict.fromkeys(parts))[:_MOST_PARTS]


def _parts(file: FileChange, code_only: bool) -> Iterator[FixPart]:
    from rdd.risk.reading import read

    before, after = lines.index(file, "old").copies, lines.index(file, "new").copies
    for side in ("old", "new"):
        digests = lines.index(file, side).digests
        texts = read(file).side(side)[0].code if code_only else file.lines(side)
        for number, line in file.changed(side):
            if not lines.words_of("".join(texts[number - 1 : number])):
                continue
            own, below_another = (digests[number],), (digests[number - 1], digests[number])
            runs: list[tuple[str, ...]]
            if before[own] == after[own]:  # it has only moved, or is indented otherwise
                runs = [(lines.margins(line), *own), *([below_another] if side == "new" else [])]
            else:  # another `return None` elsewhere in the file does not undo the removal of this one
                runs = [own if side == "new" or lines.is_distinctive(line) else below_another]
            for run in (run for run in runs if before[run] != after[run]):
                yield FixPart(file.path, run, after[run], was_added=after[run] > before[run])


def is_in_place(part: FixPart, fix: list[FixPart], code: Code) -> bool:
    file = code.file(part.path)
    copies = lines.index(file, "new").copies[part.digests] if file else 0
    if not part.was_added:
        return copies <= part.copies
    if copies >= part.copies:
        return True
    # A line of the fix may have moved to another file, together with the code that it guards.
    added = code.changed_lines.get(("new", part.digests[-1]), [])
    had_it_already = {one.path for one in fix if one.digests == part.digests}
    others = (other for other, _ in added if other is not file and other.path not in had_it_already)
    return any(lines.index(other, "new").copies[part.digests] for other in others)


def is_taken_out(fix: list[FixPart], blocked_path: str, code: Code) -> bool:
    """For a fix that is in the base: whether this very change removes a part of it.

    If it mended the blocked file, what came along in other files, such as a new version number, may go.
    """
    parts = [part for part in fix if part.path == blocked_path] or fix
    removed = (part for part in parts if part.was_added and ("old", part.digests[-1]) in code.changed_lines)
    return not all(is_in_place(part, fix, code) for part in removed)
