"""Where a change lies in its file."""

from rdd.model.change import FileChange
from rdd.risk import is_real_lock_file
from rdd.syntax.file import ParsedFile


def new_side(file: FileChange) -> ParsedFile:
    return file.derived(_parse_new_side)


def _parse_new_side(file: FileChange) -> ParsedFile:
    return ParsedFile(file.path, file.new_lines)


def old_side(file: FileChange) -> ParsedFile:
    return ParsedFile(file.path, file.old_lines)


def has_rows(file: FileChange) -> bool:
    return bool(file.hunks) and not is_real_lock_file(file)


def touched_lines(file: FileChange) -> list[int]:
    """The new lines that were added, and those on either side of a removal."""
    touched: list[int] = []
    for hunk in file.hunks:
        touched += hunk.new or (hunk.new.start - 1, hunk.new.start)
    return [index for index in touched if 0 <= index < len(file.new_lines)]
