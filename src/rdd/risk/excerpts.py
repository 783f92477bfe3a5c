"""Search the changed lines of code, with enough around them to see a call that spans lines."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate

from rdd.risk.patterns import Pattern
from rdd.syntax.parse import Source

_CONTEXT_LINES, _LONGEST_CALL = 6, 600


class ChangedCode:
    def __init__(self, source: Source, changed: list[int]) -> None:
        near = {at + step for at in _edges(changed) for step in range(-_CONTEXT_LINES, _CONTEXT_LINES + 1)}
        self.indexes = sorted(at for at in near.union(changed) if 0 <= at < len(source.code))
        self._source, self._changed = source, changed
        self.code = "\n".join([source.code[at] for at in self.indexes])
        self._lowered = self.code.lower()

    def _has_cue(self, pattern: Pattern) -> bool:
        return any(map(self._lowered.__contains__, pattern.cues.split()))

    def matches(self, pattern: Pattern, path: str) -> Iterator[tuple[int, re.Match[str]]]:
        """The first match that touches each changed line, with that line's index."""
        if not (self.code and path.endswith(pattern.endings) and self._has_cue(pattern)):
            return
        bare = "\n".join([self._source.bare[at] for at in self.indexes])
        starts = list(accumulate((len(self._source.code[at]) + 1 for at in self.indexes), initial=0))

        def line_at(offset: int) -> int:
            return self.indexes[bisect_right(starts, offset) - 1]

        reported = None
        for match in re.finditer(pattern.regex, self.code):
            starts_in_a_string = (
                bare[match.start()] != self.code[match.start()] and bare[match.start()] == " "
            )
            if starts_in_a_string and not pattern.in_strings:
                continue
            first = line_at(match.start())
            at = self._next_changed_line(first)
            if at is None or at == reported:
                continue
            if at == first or at <= line_at(_end(bare, match) - 1):
                reported = at
                yield at, match

    def _next_changed_line(self, start: int) -> int | None:
        following = bisect_left(self._changed, start)
        return self._changed[following] if following < len(self._changed) else None


def _edges(changed: list[int]) -> list[int]:
    """The first and the last line of each run of changed lines."""
    return [
        at
        for index, at in enumerate(changed)
        if index in (0, len(changed) - 1) or changed[index + 1] - changed[index - 1] > 2
    ]


def _end(bare: str, match: re.Match[str]) -> int:
    """Where the match ends, or the call that it opens."""
    if not match[0].endswith("("):
        return match.end()
    depth = 1
    for bracket in re.compile(r"[()]").finditer(bare, match.end(), match.end() + _LONGEST_CALL):
        depth += 1 if bracket[0] == "(" else -1
        if not depth:
            return bracket.end()
    return match.end()
