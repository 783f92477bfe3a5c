"""Both sides of a changed file, read once for the classifier and for the built-in checks."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from typing import cast
from weakref import WeakKeyDictionary

from rdd.model.change import FileChange, Side
from rdd.risk.excerpts import Excerpt
from rdd.risk.kinds import kind_of
from rdd.risk.languages import language_of
from rdd.risk.layout import same_code
from rdd.risk.syntax import Definition, Source
from rdd.support import linediff

_LAYOUT = str.maketrans("'", '"', " \t,\\")
_MOST_KEPT_BYTES = 16 * 1024 * 1024
_read: WeakKeyDictionary[FileChange, Reading] = WeakKeyDictionary()
_bytes_read = 0


class Reading:
    def __init__(self, file: FileChange) -> None:
        self.language = language_of(file.path, file.new_text or file.old_text)
        before = file.edit.before.path if file.edit.before else file.path
        # Text that is renamed into another language or role has never run as that: all of it is new.
        same_role = before == file.path or (
            language_of(before, file.old_text) is self.language and kind_of(before) is kind_of(file.path)
        )
        self.old = Source(file.old_lines if same_role else [], self.language)
        self.new = Source(file.new_lines, self.language)
        # Code is compared with code: a comment that opens above a line removes that line.
        # A line that only gains a comma, as its list grows, has not changed.
        old, new = ([line.strip().rstrip(",") for line in source.code] for source in (self.old, self.new))
        self.hunks = linediff.diff(cast(list[bytes], old), cast(list[bytes], new))
        self.removed = [at for hunk in self.hunks for at in hunk.old if old[at]]
        self.added = [at for hunk in self.hunks for at in hunk.new if new[at]]
        self.same_code = (
            file.status == "modified"
            and not file.unread
            and "".join(old).translate(_LAYOUT) == "".join(new).translate(_LAYOUT)
            and (self.has_macros or (self.old.broken_at is None and self.new.broken_at is None))
            and same_code(self.old, self.new, self.language)
        )
        self.old.tree = self.new.tree = None  # a tree is many times the size of its text

    @cached_property
    def has_macros(self) -> bool:
        """Most valid C baffles a grammar that does not expand macros, so its brackets must vouch for it."""
        is_c = self.language.name in ("c", "cpp") and any(line.startswith("#") for line in self.new.bare)
        return is_c and self.old.broken_at is not None and self.new.balanced

    @cached_property
    def excerpts(self) -> dict[Side, Excerpt]:
        return {"old": Excerpt(self.old, self.removed), "new": Excerpt(self.new, self.added)}

    def side(self, side: Side) -> tuple[Source, list[int]]:
        """A version, and the indexes of its changed lines of code."""
        return (self.new, self.added) if side == "new" else (self.old, self.removed)

    def enclosing(self, side: Side) -> Iterator[tuple[Definition, int]]:
        """Each function or class that has changed lines, with the first of them."""
        source, changed = self.side(side)
        for definition in source.definitions:
            first = bisect_left(changed, definition.lines.start)
            if first < len(changed) and changed[first] in definition.lines:
                yield definition, changed[first]

    @cached_property
    def live(self) -> set[int]:
        """The removed lines, less those of functions and classes that went as a whole."""
        if not self.new.lines:
            return set()
        live, remaining, done = set(self.removed), {found.name for found in self.new.definitions}, 0
        for definition, first in self.enclosing("old"):
            if first == definition.lines.start >= done and definition.name not in remaining:
                live.difference_update(definition.lines)
                done = definition.lines.stop
        return live


def read(file: FileChange) -> Reading:
    global _bytes_read
    if file not in _read:
        _bytes_read += len(file.old_bytes) + len(file.new_bytes)
        if _bytes_read > _MOST_KEPT_BYTES:  # a reading is many times its text: rather read it again
            _read.clear()
            _bytes_read = 0
        _read[file] = Reading(file)
    return _read[file]
