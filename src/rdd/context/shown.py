"""Which unchanged lines of a changed file stand with its diff."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from rdd.context.changed import new_side, touched_lines
from rdd.context.relevance import Purpose, purpose_of
from rdd.model.change import FileChange
from rdd.syntax.outline import Outline

MOST_FUNCTION_LINES = 400  # a longer one is a module or a test suite, and what it holds are the functions
_MARGIN = 3
_MARGIN_OF_TEXT = 1
_SIGNATURE_LINES = 6
_MOST_IMPORT_LINES = 8
_SMALLEST_GAP = 3  # a shorter one saves less than it costs the reader


class Width(NamedTuple):
    whole_function: int  # one of up to so many lines is shown whole
    in_a_longer_one: int  # lines on either side of a change


WIDTHS = (Width(20, 5), Width(45, 8), Width(80, 12), Width(130, 25), Width(300, 50))


def margins(file: FileChange) -> set[int]:
    """The least that is shown. It needs no parser."""
    margin = _MARGIN if purpose_of(file.path) <= Purpose.TEST else _MARGIN_OF_TEXT
    near = (range(hunk.new.start - margin, hunk.new.stop + margin) for hunk in file.hunks)
    return {index for lines in near for index in lines}


def shown_indexes(file: FileChange, width: Width) -> set[int]:
    """Of the new version: the hunks in their functions, and the imports of the names on them."""
    purpose = purpose_of(file.path)
    if purpose > Purpose.TEST or file.status in ("added", "deleted"):
        return margins(file)
    outline, touched = new_side(file).outline, touched_lines(file)
    if purpose is Purpose.TEST:
        return margins(file).union(block.lines.start for index in touched for block in outline.around(index))
    return without_small_gaps(margins(file) | file.derived(_imports_used) | around(outline, touched, width))


def around(outline: Outline, indexes: Iterable[int], width: Width) -> set[int]:
    """Each of those lines in its function, under the lines that open the blocks around it."""
    wanted = {lines for index in indexes for lines in _ranges_for(index, outline, width)}
    return {index for lines in wanted for index in lines if 0 <= index < len(outline.lines)}


def _ranges_for(index: int, outline: Outline, width: Width) -> list[range]:
    headers = [block.lines[:1] for block in outline.around(index)]
    function = outline.function_at(index, width.whole_function)
    if not function:
        reach = max(width.in_a_longer_one // 4, _MARGIN)
        return [*headers, range(index - reach, index + reach + 1)]
    lines, reach = function.lines, width.in_a_longer_one
    if len(lines) <= width.whole_function:
        return [*headers, outline.with_leading_comment(lines)]
    near = range(max(index - reach, lines.start), min(index + reach + 1, lines.stop))
    return [*headers, _signature(outline, lines), near]


def _signature(outline: Outline, function: range) -> range:
    first_lines = function[:_SIGNATURE_LINES]
    ends = (index for index in first_lines if outline.lines[index].rstrip().endswith(("{", ":", ")")))
    return range(function.start, next(ends, function.start) + 1)


def _imports_used(file: FileChange) -> set[int]:
    parsed = new_side(file)
    imports, code = parsed.outline.imports, parsed.source.code
    touched = [index for index in touched_lines(file) if index not in imports]
    used = {word for index in touched for word in re.findall(r"\w+", parsed.source.bare[index])}
    naming = [index for index in sorted(imports) if not used.isdisjoint(_brought_in(code[index]))]
    return set(naming[:_MOST_IMPORT_LINES])


def _brought_in(line: str) -> list[str]:
    """The last part of each dotted name or path in a line of an import."""
    return re.findall(r"\b\w++(?![./\\]|::)", line)


def without_small_gaps(indexes: set[int]) -> set[int]:
    runs = ranges_of(indexes)
    gaps = (range(one.stop, following.start) for one, following in pairwise(runs))
    return indexes.union(*(gap for gap in gaps if len(gap) < _SMALLEST_GAP))


def ranges_of(indexes: set[int]) -> list[range]:
    starts = sorted(index for index in indexes if index - 1 not in indexes)
    lasts = sorted(index for index in indexes if index + 1 not in indexes)
    return [range(start, last + 1) for start, last in zip(starts, lasts, strict=True)]
