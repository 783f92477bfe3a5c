"""Know a line of code again, by its digest, after it has moved."""

import re
from collections import Counter

from rdd.model.change import FileChange, Side
from rdd.support.hashes import sha256

WHOLE_FILE = 0  # in place of a line's number
# A line of this size is taken for the same code wherever it stands. A shorter one needs more to go by.
_DISTINCTIVE_WORDS, _DISTINCTIVE_CHARACTERS = 3, 20
_SHARE_OF_WORDS = 0.6  # that two claims have in common where they say one thing


def short_hash(*parts: object) -> str:
    return sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:12]


def digest(line: str) -> str:
    return short_hash(" ".join(line.split()))


def margins(line: str) -> str:
    return line.replace(line.strip(), "|")


def words_of(line: str) -> list[str]:
    return re.findall(r"\w+", line)


def claims_agree(claim: str, other: str) -> bool:
    ours, theirs = set(words_of(claim.lower())), set(words_of(other.lower()))
    return len(ours & theirs) > _SHARE_OF_WORDS * len(ours | theirs)


def is_distinctive(line: str) -> bool:
    return len(words_of(line)) >= _DISTINCTIVE_WORDS and len(line.strip()) >= _DISTINCTIVE_CHARACTERS


def changed(file: FileChange) -> dict[tuple[Side, str], list[int]]:
    """The numbers of the added and removed lines, by side and digest."""
    return file.derived(_changed)


def _changed(file: FileChange) -> dict[tuple[Side, str], list[int]]:
    numbers: dict[tuple[Side, str], list[int]] = {}
    for side in ("new", "old"):
        for number, line in file.changed(side):
            numbers.setdefault((side, digest(line)), []).append(number)
    # A rename, a new mode or new bytes can break something with no line to show for it.
    before, after = file.edit.before, file.edit.after
    if before and (not after or after.path != before.path):
        numbers["old", short_hash("gone", before.path)] = [WHOLE_FILE]
    if before and after and before.mode != after.mode:
        numbers["old", short_hash("mode", after.path, after.mode)] = [WHOLE_FILE]
    if not numbers:
        numbers["old", short_hash("content", file.edit.version)] = [WHOLE_FILE]
    return numbers


class Index:
    """Every line of one side of a file, by its digest."""

    def __init__(self, lines: list[str]) -> None:
        self.digests = ["", *map(digest, lines)]  # by number; the first line has nothing above it
        self.numbers: dict[str, list[int]] = {}
        for number in range(1, len(self.digests)):
            self.numbers.setdefault(self.digests[number], []).append(number)
        # How often each line stands in the file: at all, below each other line, and with each indentation.
        self.copies = Counter([*zip(self.digests), *zip(self.digests, self.digests[1:], strict=False)])
        self.copies.update(zip(map(margins, lines), self.digests[1:], strict=True))


def index(file: FileChange, side: Side) -> Index:
    return file.derived(_new_index if side == "new" else _old_index)


def _new_index(file: FileChange) -> Index:
    return Index(file.new_lines)


def _old_index(file: FileChange) -> Index:
    return Index(file.old_lines)


def numbers_of(file: FileChange, side: Side, wanted: str) -> list[int]:
    """Where the file has this line now; or, on the old side, where the change removes it."""
    if side == "old":
        return changed(file).get((side, wanted), [])
    return index(file, side).numbers.get(wanted, [])


def nearest(numbers: list[int], line: int) -> int:
    return min(numbers, key=lambda number: abs(number - line))


def neighbours(file: FileChange, side: Side, number: int) -> tuple[str, ...]:
    """The digests of the lines above and below, unless they are blank or a mere bracket."""
    lines = file.lines(side) if number != WHOLE_FILE else []
    beside = [lines[at] for at in (number - 2, number) if 0 <= at < len(lines)]
    return tuple(digest(line) for line in beside if words_of(line))


def wakes_comments(file: FileChange) -> bool:
    """Whether the edit makes code of lines that it leaves alone, as taking away `/*` and `*/` does."""
    from rdd.risk.reading import read  # it loads the parser

    if not file.old_lines or not file.new_lines:
        return False
    sides = read(file)
    added = {number for number, _ in file.changed("new")}
    removed = {number for number, _ in file.changed("old")}
    kept_before = (code for number, code in enumerate(sides.old.code, 1) if number not in removed)
    kept_after = (code for number, code in enumerate(sides.new.code, 1) if number not in added)
    return any(not old.strip() and words_of(new) for old, new in zip(kept_before, kept_after, strict=False))
