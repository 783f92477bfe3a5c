"""Search the changed lines of code, with enough around them to see a call that spans lines."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import accumulate

from rdd.risk.patterns import Pattern
from rdd.risk.syntax import Source

_CONTEXT_LINES, _LONGEST_CALL = 6, 600
_words = cache(str.split)


class Excerpt:
    def __init__(self, source: Source, changed: list[int]) -> None:
        near = {at + step for at in _edges(changed) for step in range(-_CONTEXT_LINES, _CONTEXT_LINES + 1)}
        self.indexes = sorted(at for at in near.union(changed) if 0 <= at < len(source.code))
        self._source, self._changed = source, changed
        self.code = "\n".join([source.code[at] for at in self.indexes])
        self._lowered = self.code.lower()

    def _has_cue(self, pattern: Pattern) -> bool:
        return any(map(self._lowered.__contains__, _words(pattern.cues)))

    def matches(self, pattern: Pattern, path: str) -> Iterator[tuple[int, re.Match[str]]]:
        """The first match that touches each changed line, with that line's index."""
        if not (self.code and path.endswith(pattern.endings) and self._has_cue(pattern)):
            return
        bare = "\n".join([self._source.bare[at] for at in self.indexes])
        starts = list(accumulate((len(self._source.code[at]) + 1 for at in self.indexes), initial=0))
        reported = -1
        for match in re.finditer(pattern.regex, self.code):
            start = match.start()
            if not pattern.in_strings and bare[start] == " " != self.code[start]:
                continue
            first = self.indexes[bisect_right(starts, start) - 1]
            following = bisect_left(self._changed, first)
            if following == len(self._changed) or (at := self._changed[following]) == reported:
                continue
            if at == first or at <= self.indexes[bisect_right(starts, _end(bare, match) - 1) - 1]:
                reported = at
                yield at, match


def _edges(changed: list[int]) -> list[int]:
    return [
        at
        for index, at in enumerate(changed)
        if index in (0, len(changed) - 1) or changed[index + 1] - changed[index - 1] > 2
    ]


def _end(bare: str, match: re.Match[str]) -> int:
    """Where the match ends, or the call that it opens."""
    depth = int(match[0].endswith("("))
    for bracket in re.compile(r"[()]").finditer(bare, match.end(), match.end() + _LONGEST_CALL * depth):
        depth += 1 if bracket[0] == "(" else -1
        if not depth:
            return bracket.end()
    return match.end()
