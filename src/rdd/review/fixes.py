"""What a fix consists of, and whether all of it is still there."""

from collections.abc import Iterator

from rdd.model.blocker import Fix, FixPart
from rdd.model.change import Edit, FileChange, Side
from rdd.review import lines
from rdd.review.present_code import PresentCode

_MOST_PARTS = 400  # twice the largest budget of a correction


def describe_fix(correction: list[FileChange]) -> Fix:
    """Comments, prose and tests are no working part of it, unless there is nothing else."""
    from rdd.risk import kinds  # only a review with a validator pays for this import

    not_working = (kinds.PROSE, kinds.MEDIA, kinds.LOCK)
    working = [
        file
        for file in correction
        if not kinds.is_test(file.path) and kinds.kind_of(file.path) not in not_working
    ]
    parts = [part for file in working for part in _parts(file, code_only=True)]
    if not parts:
        parts = [part for file in correction for part in _parts(file, code_only=False)]
    return Fix([file.edit for file in correction], list(dict.fromkeys(parts))[:_MOST_PARTS])


def _parts(file: FileChange, code_only: bool) -> Iterator[FixPart]:
    for side in ("old", "new"):
        for number in _changed_lines(file, side, code_only):
            known = ["", *lines.digests(file, side)]  # the first line has nothing above it
            run: tuple[str, ...] = (known[number],)
            if lines.copies(file, "old", run) == lines.copies(file, "new", run):  # it only moved
                if side == "old":
                    continue
                run = (known[number - 1], known[number])
            before, after = lines.copies(file, "old", run), lines.copies(file, "new", run)
            if before != after:
                yield FixPart(file.path, run, after, was_added=after > before)


def _changed_lines(file: FileChange, side: Side, code_only: bool) -> list[int]:
    numbers = [number for number, line in file.changed(side) if lines.words_in(line)]
    if not code_only:
        return numbers
    from rdd.risk.reading import read

    source, _ = read(file).side(side)
    return [number for number in numbers if number > len(source.code) or source.code[number - 1].strip()]


def is_intact(fix: Fix, code: PresentCode) -> bool:
    if fix.parts is None:
        return not any(_is_reverted(edit, code) for edit in fix.edits)
    return all(_is_in_place(part, code) for part in fix.parts)


def is_undone_by_change(fix: Fix, code: PresentCode) -> bool:
    """For a fix that is in the base: whether this very change takes a part of it back."""
    for part in fix.parts or ():
        file = code.changed_file(part.path)
        side: Side = "old" if part.was_added else "new"
        if file and lines.changed_numbers(file, side, part.digests[-1]) and not _is_in_place(part, code):
            return True
    return False


def _is_reverted(edit: Edit, code: PresentCode) -> bool:
    now = code.version(edit.path)
    return (now and now.oid) == (edit.before and edit.before.oid)


def _is_in_place(part: FixPart, code: PresentCode) -> bool:
    file = code.file(part.path)
    copies = lines.copies(file, "new", part.digests) if file else 0
    if not part.was_added:
        return copies <= part.copies
    if copies >= part.copies:
        return True
    # A line of the fix may have moved to another file, together with the code that it guards.
    others = (other for other in code.changed_files if other is not file)
    return len(part.digests) == 1 and any(
        lines.changed_numbers(other, "new", part.digests[0]) for other in others
    )
