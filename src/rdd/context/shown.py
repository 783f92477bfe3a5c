"""Which lines of a changed file stand with its diff, and how much room other code gets."""

from collections.abc import Iterable
from itertools import pairwise

from rdd.context import rows
from rdd.context.changed import has_rows, new_side, touched_lines
from rdd.context.relevance import Purpose, purpose_of
from rdd.model.change import FileChange
from rdd.syntax.outline import Outline

MOST_FUNCTION_LINES = 400
_WHOLE_FILE_LINES = 300
_AROUND_IN_A_HUGE_FUNCTION = 60
_AROUND_OUTSIDE_FUNCTIONS = 15
_AROUND_AT_LEAST = 4
_SIGNATURE_LINES = 12
_MOST_IMPORT_LINES = 40
_SMALLEST_GAP = 3  # a shorter one saves less than it costs the reader

_AROUND_FOR_SIZE = 30
_LEAST_BUDGET = 4_000
_BASE_BUDGET = 5_000
_BUDGET_PER_CHARACTER = 2.25


def shown_lines(file: FileChange) -> list[range]:
    """Sorted ranges of the new version's line indexes: the hunks, their functions, and the imports."""
    if not has_rows(file):
        return []
    return ranges_of(shown_indexes(file))


def shown_indexes(file: FileChange) -> set[int]:
    return file.derived(_shown_indexes)


def _shown_indexes(file: FileChange) -> set[int]:
    count, purpose = len(file.new_lines), purpose_of(file.path)
    if count <= _WHOLE_FILE_LINES and purpose is not Purpose.PROSE:
        return set(range(count))
    outline = new_side(file).outline
    shown = set(sorted(outline.imports)[:_MOST_IMPORT_LINES])
    wanted = set()
    for index in touched_lines(file):
        wanted.update(_ranges_for(index, outline, purpose is Purpose.TEST))
    for lines in wanted:
        shown.update(lines)
    return without_small_gaps({index for index in shown if 0 <= index < count})


def _ranges_for(index: int, outline: Outline, in_test: bool) -> list[range]:
    headers = [block.lines[:1] for block in outline.around(index)]
    function = outline.function_at(index, MOST_FUNCTION_LINES)
    if not function:
        return [*headers, _around(index, _AROUND_OUTSIDE_FUNCTIONS)]
    whole = outline.with_leading_comment(function.lines)
    if len(function.lines) <= MOST_FUNCTION_LINES:
        return [*headers, whole, _around(index, _AROUND_AT_LEAST)]
    signature = range(whole.start, function.lines.start + _SIGNATURE_LINES)
    reach = _AROUND_OUTSIDE_FUNCTIONS if in_test else _AROUND_IN_A_HUGE_FUNCTION
    return [*headers, signature, range(max(index - reach, whole.start), min(index + reach + 1, whole.stop))]


def _around(index: int, reach: int) -> range:
    return range(index - reach, index + reach + 1)


def budget_for(files: Iterable[FileChange], prompt_size: int) -> int:
    """Characters of other code to show with `files`. It grows with the change, to half of a prompt."""
    budget = float(_BASE_BUDGET)
    for file in filter(has_rows, files):
        shown = [index for lines in shown_lines(file) for index in lines]
        budget += _BUDGET_PER_CHARACTER * _size_of_change(file) - rows.size(file.new_lines, shown)
    return min(max(int(budget), _LEAST_BUDGET), prompt_size // 2)


def _size_of_change(file: FileChange) -> int:
    """Of its hunks with a fixed margin, so that a change in a long function earns no more than another."""
    count = len(file.new_lines)
    near = set(range(count if count <= _WHOLE_FILE_LINES else _AROUND_FOR_SIZE))
    for hunk in file.hunks:
        first, stop = hunk.new.start - _AROUND_FOR_SIZE, hunk.new.stop + _AROUND_FOR_SIZE
        near.update(range(max(first, 0), min(stop, count)))
    removed = [index for hunk in file.hunks for index in hunk.old]
    return rows.size(file.new_lines, near) + rows.size(file.old_lines, removed) // 2


def without_small_gaps(indexes: set[int]) -> set[int]:
    runs = ranges_of(indexes)
    gaps = (range(one.stop, following.start) for one, following in pairwise(runs))
    return indexes.union(*(gap for gap in gaps if len(gap) < _SMALLEST_GAP))


def ranges_of(indexes: set[int]) -> list[range]:
    starts = sorted(index for index in indexes if index - 1 not in indexes)
    lasts = sorted(index for index in indexes if index + 1 not in indexes)
    return [range(start, last + 1) for start, last in zip(starts, lasts, strict=True)]
