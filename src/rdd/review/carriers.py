"""The code that carries a finding, and where that code is in another change."""

import posixpath
from collections.abc import Callable, Iterable
from functools import cached_property

from msgspec.structs import replace

from rdd.model.change import FileChange, Side, Version
from rdd.model.facts import Carrier
from rdd.model.finding import Finding
from rdd.review import lines

_MOST_CAUSES = 60
_SHARE_OF_A_QUOTE = 0.6
_LEAST_NAME = 4  # characters; a shorter name stands in any sentence


class Code:
    """The files as a change leaves them, looked up by the paths that an earlier review knew."""

    def __init__(
        self, files: list[FileChange], read_unchanged: Callable[[str], FileChange | None] = lambda path: None
    ) -> None:
        """`read_unchanged` gives a file of the base, as a change from itself to itself."""
        self.files = files
        self._read_unchanged = read_unchanged
        self._by_path = {file.edit.before.path: file for file in files if file.edit.before}
        self._by_path |= {file.path: file for file in files}

    def changed_file(self, path: str) -> FileChange | None:
        """The one that has this path, or had it before the change renamed it."""
        return self._by_path.get(path)

    def file(self, path: str) -> FileChange | None:
        return self.changed_file(path) or self._read_unchanged(path)

    def version(self, path: str) -> Version | None:
        file = self.file(path)
        return file.edit.after if file else None

    @cached_property
    def changed_lines(self) -> dict[tuple[Side, str], list[tuple[FileChange, int]]]:
        places: dict[tuple[Side, str], list[tuple[FileChange, int]]] = {}
        for file in self.files:
            for line, numbers in lines.changed(file).items():
                places.setdefault(line, []).extend((file, number) for number in numbers)
        return places

    def follow(self, found: Finding) -> Finding | None:
        """The finding at its quoted line, if its file still has that, changed or not."""
        file = self.file(found.path) if found.digest else None  # without one, its path may be a model's fancy
        numbers = lines.numbers_of(file, found.side, found.digest) if file else []
        if not file or not numbers:
            return None
        return replace(found, path=file.path, line=lines.nearest(numbers, found.line))

    def find(self, carrier: Carrier, near: int, is_same_work: bool = False) -> tuple[str, int] | None:
        """The path and the number of the changed line that is this carrier now."""
        home = self.changed_file(carrier.path)
        places = [
            (file is not home, abs(number - near), file.path, number)
            for file, number in self.changed_lines.get((carrier.side, carrier.digest), [])
            if _is_same_code(carrier, file, number, file is home, is_same_work)
        ]
        return min(places)[2:] if places else None

    def has_line(self, path: str, side: Side, digest: str) -> bool:
        """In that file, or among the changed lines of any."""
        file = self.file(path)
        return (side, digest) in self.changed_lines or bool(file and lines.numbers_of(file, side, digest))

    def has_lost(self, carrier: Carrier) -> bool:
        """Whether an added line is gone, from the change and from its file."""
        if carrier.side == "old" or self.find(carrier, 0):
            return False
        file = self.file(carrier.path)
        return not file or not lines.numbers_of(file, "new", carrier.digest)

    def locate(self, found: Finding, carriers: Iterable[Carrier], is_same_work: bool) -> Finding | None:
        """The finding at its present place, if this change holds any of its carriers."""
        for carrier in carriers:
            place = self.find(carrier, found.line, is_same_work)
            if place and carrier.is_cause:
                return self.follow(found) or found
            if place:
                return replace(found, path=place[0], side=carrier.side, line=place[1], digest=carrier.digest)
        return None


def rewritten(found: Finding, carriers: Iterable[Carrier], file: FileChange) -> list[int]:
    """The added lines that stand where the finding's own did, and have most of its words."""
    own = next((one for one in carriers if one.side == "new" and not one.is_cause), None)
    if not own:
        return []
    alike = (number for number, line in file.changed("new") if is_much_like(found, line))
    return [number for number in alike if not own.neighbours or _has_same_neighbour(own, file, number)]


def laid_out_anew(found: Finding, numbered: Iterable[tuple[int, str]]) -> list[int]:
    """The lines at which the words of the finding's own begin, in their order, as after a formatter."""
    first_line = found.quote.partition("\n")[0]
    if found.side == "old" or not lines.is_distinctive(first_line):
        return []
    quoted = lines.words_of(first_line)
    placed = [(number, word) for number, line in numbered for word in lines.words_of(line)]
    words = [word for _, word in placed]
    return [number for at, (number, _) in enumerate(placed) if words[at : at + len(quoted)] == quoted]


def is_much_like(found: Finding, line: str) -> bool:
    quoted = set(lines.words_of(found.quote.partition("\n")[0]))
    return len(quoted.intersection(lines.words_of(line))) > _SHARE_OF_A_QUOTE * len(quoted)


def has_only_lost_a_remark(found: Finding, line: str) -> bool:
    from rdd.syntax.comments import looks_like_comment  # few changes get this far

    before, _, remark = found.quote.strip().partition(f"{line.strip()} ")
    return not before and looks_like_comment(remark)


def names_file(found: Finding, path: str) -> bool:
    name, said = posixpath.basename(path), f"{found.quote} {found.claim}"
    return any(len(word) >= _LEAST_NAME and word in said for word in (name, posixpath.splitext(name)[0]))


def shares_a_word(found: Finding, file: FileChange) -> bool:
    """With the lines that the edit adds or removes."""
    said = set(lines.words_of(f"{found.quote} {found.claim}"))
    changed = file.changed("old") + file.changed("new")
    return any(said.intersection(lines.words_of(line)) for _, line in changed)


def _has_same_neighbour(carrier: Carrier, file: FileChange, number: int) -> bool:
    return not set(carrier.neighbours).isdisjoint(lines.neighbours(file, carrier.side, number))


def _is_same_code(carrier: Carrier, file: FileChange, number: int, is_home: bool, is_same_work: bool) -> bool:
    """`return None` stands in many places, so an equal line alone proves little."""
    if number == lines.WHOLE_FILE:
        return True
    line = file.lines(carrier.side)[number - 1]
    has_same_neighbour = _has_same_neighbour(carrier, file, number)
    if is_home:
        return has_same_neighbour or not carrier.neighbours or lines.is_distinctive(line)
    if carrier.side == "old":  # a removed line cannot move
        return False
    words = len(lines.words_of(line))
    if words and has_same_neighbour:
        return True
    return not carrier.is_cause and (lines.is_distinctive(line) or (is_same_work and words > 1))


def own_line(found: Finding, code: Code) -> list[Carrier]:
    """The finding's own line, if that is a changed one."""
    file = code.changed_file(found.path)
    numbers = lines.changed(file).get((found.side, found.digest)) if file else None
    if not file or not numbers or (found.side == "new" and found.line not in numbers):
        return []
    beside = lines.neighbours(file, found.side, lines.nearest(numbers, found.line))
    return [Carrier(file.path, found.side, found.digest, beside)]


def causes(found: Finding, code: Code, suspects: list[FileChange]) -> list[Carrier]:
    """The changes among `suspects` that may have broken other code.

    If its own file changed, only there and in files that it names. Those that share a word with it, if any.
    """
    home = code.changed_file(found.path)
    said = set(lines.words_of(f"{found.quote} {found.claim}"))
    related: list[Carrier] = []
    others: list[Carrier] = []
    if home:
        suspects = [home, *(file for file in suspects if file is not home and names_file(found, file.path))]
    for file in suspects:
        for (side, digest), (number, *_) in lines.changed(file).items():
            carrier = Carrier(file.path, side, digest, lines.neighbours(file, side, number), is_cause=True)
            if number == lines.WHOLE_FILE:
                related.insert(0, carrier)
            elif words := lines.words_of(file.lines(side)[number - 1]):
                (others if said.isdisjoint(words) else related).append(carrier)
    return (related or others)[:_MOST_CAUSES]
