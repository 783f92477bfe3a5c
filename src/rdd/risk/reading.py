"""Both sides of a changed file, read once for the classifier and for the built-in checks."""

from bisect import bisect_left
from codecs import BOM_UTF8
from collections.abc import Iterator
from functools import cached_property
from typing import cast

from rdd.model.change import FileChange, Side
from rdd.risk.excerpts import ChangedCode
from rdd.risk.kinds import kind_of
from rdd.support import linediff
from rdd.syntax import layout
from rdd.syntax.languages import Language, language_of
from rdd.syntax.parse import Block, Source

_WITHOUT_LAYOUT = str.maketrans("'", '"', " \t,\\")
# fmt: off
_INDIFFERENT_TO_LINE_ENDS = (
    "python", "javascript", "typescript", "tsx", "go", "java", "kotlin", "c", "cpp", "csharp", "rust",
    "swift", "css", "html", "xml", "yaml",
)
# fmt: on


class Reading:
    """`removed` and `added` are the indexes of the lines whose code changed, comments aside."""

    def __init__(self, file: FileChange) -> None:
        self.language = language_of(file.path, file.new_text or file.old_text)
        # Text that is renamed into another language or role has never run as that: all of it is new.
        self.old = Source(file.old_lines if _keeps_its_role(file, self.language) else [], self.language)
        self.new = Source(file.new_lines, self.language)
        old, new = _comparable(self.old), _comparable(self.new)
        self.hunks = linediff.diff(cast(list[bytes], old), cast(list[bytes], new))
        self.removed = [at for hunk in self.hunks for at in hunk.old if old[at]]
        self.added = [at for hunk in self.hunks for at in hunk.new if new[at]]
        # This quick test spares nearly every change the comparison of its syntax trees.
        looks_the_same = "".join(old).translate(_WITHOUT_LAYOUT) == "".join(new).translate(_WITHOUT_LAYOUT)
        self.same_code = (
            file.status == "modified" and not file.unread and looks_the_same and self._proved_same()
        )
        self.line_ends_matter = self.same_code and _line_ends_matter(file, self.language)
        self.old.tree = self.new.tree = None  # a tree is many times the size of its text

    def _proved_same(self) -> bool:
        is_broken = self.old.broken_at is not None or self.new.broken_at is not None
        if is_broken and not self.has_macros:
            return False
        return layout.same_code(self.old, self.new, self.language)

    @cached_property
    def has_macros(self) -> bool:
        """The grammar does not expand macros and so rejects much valid C. Paired brackets must do there."""
        is_c = self.language.name in ("c", "cpp") and any(line.startswith("#") for line in self.new.bare)
        return is_c and self.old.broken_at is not None and self.new.balanced

    @cached_property
    def excerpts(self) -> dict[Side, ChangedCode]:
        return {"old": ChangedCode(self.old, self.removed), "new": ChangedCode(self.new, self.added)}

    def side(self, side: Side) -> tuple[Source, list[int]]:
        """A version, and the indexes of its changed lines of code."""
        return (self.new, self.added) if side == "new" else (self.old, self.removed)

    def enclosing(self, side: Side) -> Iterator[tuple[Block, int]]:
        """Each function or class that has changed lines, with the first of them."""
        source, changed = self.side(side)
        for definition in source.definitions:
            first = bisect_left(changed, definition.lines.start)
            if first < len(changed) and changed[first] in definition.lines:
                yield definition, changed[first]

    @cached_property
    def removed_in_place(self) -> set[int]:
        """The lines removed from code that stays: not those of a function or class that went as a whole."""
        if not self.new.lines:
            return set()
        lines = set(self.removed)
        remaining = {definition.name for definition in self.new.definitions}
        done = 0
        for definition, first in self.enclosing("old"):
            if first == definition.lines.start >= done and definition.name not in remaining:
                lines.difference_update(definition.lines)
                done = definition.lines.stop
        return lines


def read(file: FileChange) -> Reading:
    """The reading stays on the file. Go through many files with `memory_bound.in_turn`."""
    return file.derived(Reading)


def _keeps_its_role(file: FileChange, language: Language) -> bool:
    before = file.edit.before
    if not before or before.path == file.path:
        return True
    return language_of(before.path, file.old_text) is language and kind_of(before.path) is kind_of(file.path)


def _comparable(source: Source) -> list[str]:
    """Only code is compared, so a line that is commented out counts as removed.

    A line that only gains a comma, as its list grows, has not changed.
    """
    return [line.strip().rstrip(",") for line in source.code]


def _line_ends_matter(file: FileChange, language: Language) -> bool:
    """To a shell or a shebang, a carriage return or a byte order mark is a character like any other."""
    old, new = file.old_bytes, file.new_bytes
    if language.name in _INDIFFERENT_TO_LINE_ENDS and not file.new_text.startswith("#!"):
        return False
    if old.startswith(BOM_UTF8) != new.startswith(BOM_UTF8):
        return True
    has_none = b"\r\n" not in old and b"\r\n" not in new
    has_only = all(data.count(b"\r\n") == data.count(b"\n") for data in (old, new))
    return not has_none and not has_only
