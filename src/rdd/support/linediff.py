"""Line diffs and three-way replay, in process.

Frozen content is in the store, not in git, and a git process per file would not scale.
Unique lines anchor the diff (patience), which keeps it near linear where difflib alone is not.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from io import BytesIO
from typing import NamedTuple

_MOST_CELLS_FOR_DIFFLIB = 10_000
_MOST_ANCHOR_PASSES = 8


class Hunk(NamedTuple):
    """Lines `old` became lines `new`. Both are ranges of zero-based indexes, and either may be empty."""

    old: range
    new: range


def split(data: bytes) -> list[bytes]:
    """Lines as git counts them, with their endings."""
    return BytesIO(data).readlines()


def diff(old: Sequence[bytes], new: Sequence[bytes]) -> list[Hunk]:
    hunks = []
    # Stretches that are still to be compared: old[a:a_end] with new[b:b_end], and how often they were split.
    gaps = [(0, len(old), 0, len(new), 0)]
    while gaps:
        a, a_end, b, b_end, passes = gaps.pop()
        while a < a_end and b < b_end and old[a] == new[b]:
            a, b = a + 1, b + 1
        while a < a_end and b < b_end and old[a_end - 1] == new[b_end - 1]:
            a_end, b_end = a_end - 1, b_end - 1
        if a == a_end and b == b_end:
            continue
        anchors = _anchors(old[a:a_end], new[b:b_end]) if passes < _MOST_ANCHOR_PASSES else []
        if not anchors:
            hunks.append(Hunk(range(a, a_end), range(b, b_end)))
            continue
        start_a, start_b = a, b
        for at_a, at_b in anchors:
            gaps.append((start_a, a + at_a, start_b, b + at_b, passes + 1))
            start_a, start_b = a + at_a + 1, b + at_b + 1
        gaps.append((start_a, a_end, start_b, b_end, passes + 1))
    return sorted(hunks, key=lambda hunk: (hunk.old.start, hunk.new.start))


def _anchors(old: Sequence[bytes], new: Sequence[bytes]) -> list[tuple[int, int]]:
    """Pairs of equal lines, in order on both sides."""
    in_old, in_new = Counter(old), Counter(new)
    if in_old.keys().isdisjoint(in_new):
        return []
    unique = {line: at for at, line in enumerate(new) if in_new[line] == 1 and in_old[line] == 1}
    if unique:
        return _longest_rising([(at, unique[line]) for at, line in enumerate(old) if line in unique])
    if len(old) * len(new) <= _MOST_CELLS_FOR_DIFFLIB:
        from difflib import SequenceMatcher

        blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
        return [(a + step, b + step) for a, b, size in blocks for step in range(size)]
    # A long stretch of repeated lines: pair the nth copy on one side with the nth on the other.
    places: dict[bytes, list[int]] = {}
    for at in reversed(range(len(new))):
        places.setdefault(new[at], []).append(at)
    return _longest_rising([(at, places[line].pop()) for at, line in enumerate(old) if places.get(line)])


def _longest_rising(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest chain of pairs whose second numbers rise too, by patience sorting."""
    tops: list[int] = []  # for each length, the lowest number that a chain so long ends with
    top_pairs: list[int] = []  # the index of that chain's last pair
    previous = []  # for each pair, the index of the one before it in its chain
    for index, (_, at) in enumerate(pairs):
        pile = bisect_left(tops, at)
        previous.append(top_pairs[pile - 1] if pile else -1)
        if pile == len(tops):
            tops.append(at)
            top_pairs.append(index)
        else:
            tops[pile], top_pairs[pile] = at, index
    rising, index = [], top_pairs[-1]
    while index >= 0:
        rising.append(pairs[index])
        index = previous[index]
    return rising[::-1]


def replay(before: bytes, after: bytes, base: bytes) -> bytes | None:
    """Apply the edit from `before` to `after` on `base`. None on a conflict; edits that touch are one."""
    origin = split(before)
    edits = sorted(
        {
            (hunk.old.start, hunk.old.stop, b"".join(side[hunk.new.start : hunk.new.stop]))
            for side in (split(after), split(base))
            for hunk in diff(origin, side)
        }
    )
    merged, done = [], -1
    for start, stop, replacement in edits:
        if start <= done:
            return None
        merged += [*origin[max(done, 0) : start], replacement]
        done = stop
    return b"".join([*merged, *origin[max(done, 0) :]])
