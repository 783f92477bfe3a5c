"""Code as a reviewer reads it: rows of the form `NUMBER SIGN|text`."""

import json
from collections.abc import Collection, Iterable, Iterator
from typing import Literal, NamedTuple

from rdd.model.change import FileChange, lines_of

GAP = "      ...\n"
MOST_ROW = 2_000  # a changed line goes on in further rows
_MOST_UNCHANGED_ROW = 600  # a longer line is data or minified code
_LONGEST_VALUE = 200
_NUMBER_AND_SIGN = len("12345  |\n")


class Line(NamedTuple):
    at: int  # its index: in the old version if it was removed, else in the new one
    sign: Literal["+", "-", " "]
    text: str


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def heading(path: str, why: str, is_changed: bool) -> str:
    """Over rows that have no signs."""
    if is_changed:
        return f"CHANGED {quoted(path)} (as it is now; {why})\n"
    return f"UNCHANGED {quoted(path)} ({why})\n"


def row(line: Line) -> str:
    """For a line that need not be read to its end."""
    text = line.text
    if len(text) > _MOST_UNCHANGED_ROW:
        text = f"{text[: _end_of_row(text, _MOST_UNCHANGED_ROW)]} (the line goes on)"
    return f"{line.at + 1:5} {line.sign}|{text}\n"


def whole_rows(line: Line) -> Iterator[str]:
    """A very long line goes on under the same number."""
    start = 0
    while len(line.text) - start > MOST_ROW:
        end = _end_of_row(line.text, start + MOST_ROW)
        yield f"{line.at + 1:5} {line.sign}|{line.text[start:end]}\n"
        start = end
    yield f"{line.at + 1:5} {line.sign}|{line.text[start:]}\n"


def _end_of_row(text: str, latest: int) -> int:
    """Between two values if it can be, since neither a mark nor a secret is known by its halves."""
    cut = max(text.rfind(sign, latest - _LONGEST_VALUE, latest) for sign in "\"'[")
    if cut < 0:
        cut = text.rfind(" ", latest - _LONGEST_VALUE, latest)
    return latest if cut < 0 else cut


def rows(lines: list[str], indexes: Iterable[int]) -> str:
    written, expected = [], 0
    for index in sorted(indexes):
        if index != expected:
            written.append(GAP)
        written.append(row(Line(index, " ", lines[index])))
        expected = index + 1
    if written and expected < len(lines):
        written.append(GAP)
    return "".join(written)


def size(lines: list[str], indexes: Iterable[int]) -> int:
    """About how many characters those rows take."""
    return sum(min(len(lines[index]), _MOST_UNCHANGED_ROW) + _NUMBER_AND_SIGN for index in indexes)


def diff_lines(file: FileChange) -> list[Line]:
    """Both versions in one sequence, redacted."""
    return file.derived(_diff_lines)


def _diff_lines(file: FileChange) -> list[Line]:
    old, new = lines_of(file.shown("old")), lines_of(file.shown("new"))
    lines: list[Line] = []
    done = 0
    for hunk in file.hunks:
        lines += (Line(at, " ", new[at]) for at in range(done, hunk.new.start))
        lines += (Line(at, "-", old[at]) for at in hunk.old)
        lines += (Line(at, "+", new[at]) for at in hunk.new)
        done = hunk.new.stop
    return [*lines, *(Line(at, " ", new[at]) for at in range(done, len(new)))]


def diff_rows(file: FileChange, new: Collection[int], old: Collection[int]) -> str:
    """Only those lines of each version, with their signs."""
    written: list[str] = []
    for line in diff_lines(file):
        if line.at in (old if line.sign == "-" else new):
            written.append(row(line))
        elif written[-1:] != [GAP]:
            written.append(GAP)
    return "".join(written)


def removed_among(file: FileChange, new: Collection[int], most: int) -> set[int]:
    """The old lines that stood at those new ones: at most so many of each hunk."""
    hunks = (hunk for hunk in file.hunks if hunk.new.start in new or hunk.new.start - 1 in new)
    return {at for hunk in hunks for at in hunk.old[:most]}
