"""One version of a changed file, as its grammar reads it."""

from rdd.model.change import FileChange, Side
from rdd.risk import is_real_lock_file
from rdd.syntax.languages import language_of
from rdd.syntax.outline import Outline
from rdd.syntax.parse import Block, Source


class ParsedSide:
    def __init__(self, file: FileChange, side: Side) -> None:
        lines = file.lines(side)
        language = language_of(file.path, "\n".join(lines[:1]))
        source = Source(lines, language)
        self.is_known_language = bool(language.name)
        self.code = source.code  # comments are blanked
        self.bare = source.bare  # strings too
        # After an error, such as at a C macro, the grammar may join two functions or cut one short.
        end_of_trust = len(lines) if source.broken_at is None else source.broken_at
        blocks = [
            Block(found.lines, found.name.strip("#?!="), found.is_function)
            for found in source.definitions
            if found.lines.stop <= end_of_trust
        ]
        self.outline = Outline(lines, blocks)


def new_side(file: FileChange) -> ParsedSide:
    return file.derived(_parse_new_side)


def _parse_new_side(file: FileChange) -> ParsedSide:
    return ParsedSide(file, "new")


def has_rows(file: FileChange) -> bool:
    return bool(file.hunks) and not is_real_lock_file(file)


def touched_lines(file: FileChange) -> list[int]:
    """The new lines that were added, and those on either side of a removal."""
    touched: list[int] = []
    for hunk in file.hunks:
        touched += hunk.new or (hunk.new.start - 1, hunk.new.start)
    return [index for index in touched if 0 <= index < len(file.new_lines)]
