"""Numbered rows of unchanged code, in the form that the diff's rows have."""

import json
from collections.abc import Iterable

GAP = "      ...\n"
_MOST_ROW = 600  # a longer line is data or minified code
_NUMBER_AND_SIGN = len("12345  |\n")


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def heading(path: str, why: str) -> str:
    return f"UNCHANGED {quoted(path)} ({why})\n"


def row(index: int, line: str) -> str:
    if len(line) > _MOST_ROW:
        line = f"{line[:_MOST_ROW]} (the line goes on)"
    return f"{index + 1:5}  |{line}\n"


def rows(lines: list[str], indexes: Iterable[int]) -> str:
    written, expected = [], 0
    for index in sorted(indexes):
        if index != expected:
            written.append(GAP)
        written.append(row(index, lines[index]))
        expected = index + 1
    if written and expected < len(lines):
        written.append(GAP)
    return "".join(written)


def size(lines: list[str], indexes: Iterable[int]) -> int:
    """About how many characters those rows take."""
    return sum(min(len(lines[index]), _MOST_ROW) + _NUMBER_AND_SIGN for index in indexes)
