"""Know a line of code again, by its digest, after it has moved."""

import re
from collections import Counter

from rdd.model.change import FileChange, Side
from rdd.review.admission import digest


def digests(file: FileChange, side: Side) -> list[str]:
    """Of every line, in order."""
    return file.derived(_new_digests if side == "new" else _old_digests)


def _new_digests(file: FileChange) -> list[str]:
    return [digest(line) for line in file.new_lines]


def _old_digests(file: FileChange) -> list[str]:
    return [digest(line) for line in file.old_lines]


def changed_numbers(file: FileChange, side: Side, wanted: str) -> list[int]:
    """The numbers of the added or removed lines that have this digest."""
    return file.derived(_changed_by_digest).get((side, wanted), [])


def _changed_by_digest(file: FileChange) -> dict[tuple[Side, str], list[int]]:
    numbers: dict[tuple[Side, str], list[int]] = {}
    for side in ("old", "new"):
        for number, line in file.changed(side):
            numbers.setdefault((side, digest(line)), []).append(number)
    return numbers


def all_numbers(file: FileChange, side: Side, wanted: str) -> list[int]:
    return [number for number, known in enumerate(digests(file, side), 1) if known == wanted]


def nearest(numbers: list[int], line: int) -> int:
    return min(numbers, key=lambda number: abs(number - line))


def neighbours(file: FileChange, side: Side, number: int) -> tuple[str, ...]:
    """The digests of the lines above and below, unless they are blank or a mere bracket."""
    lines = file.lines(side)
    beside = [lines[index] for index in (number - 2, number) if 0 <= index < len(lines)]
    return tuple(digest(line) for line in beside if words_in(line))


def words_of(line: str) -> list[str]:
    return re.findall(r"\w+", line)


def words_in(line: str) -> int:
    return len(words_of(line))


def copies(file: FileChange, side: Side, run: tuple[str, ...]) -> int:
    """How often one line, or two in a row, stand in the file."""
    return file.derived(_new_runs if side == "new" else _old_runs)[run]


def _new_runs(file: FileChange) -> Counter[tuple[str, ...]]:
    return _runs(digests(file, "new"))


def _old_runs(file: FileChange) -> Counter[tuple[str, ...]]:
    return _runs(digests(file, "old"))


def _runs(known: list[str]) -> Counter[tuple[str, ...]]:
    return Counter([*zip(known), *zip(["", *known], known, strict=False)])
