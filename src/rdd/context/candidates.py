"""The pieces of code that a change touches through its names, and what each is worth."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from rdd.context.cues import Cue
from rdd.context.places import Place, Role, SourceFile
from rdd.context.relevance import Nearness, is_prose, is_test
from rdd.context.survey import Survey

_TEST_SHARE = 0.5  # of what the same use is worth in the product
_STAND_IN_SHARE = 0.15  # a test's own definition of a name is a fake
_NEIGHBOUR_WORTH = 0.12
_NEIGHBOUR_REACH = 150  # lines, at which its worth has halved
_NEIGHBOUR_PIECE = 40


class Reason(NamedTuple):
    role: Role
    name: str


@dataclass
class Candidate:
    file: SourceFile
    lines: frozenset[int]
    worth: dict[Reason, float] = field(default_factory=dict)
    named_at: dict[Reason, int] = field(default_factory=dict)


class Candidates:
    def __init__(self, cues: dict[str, Cue], survey: Survey, nearness: Nearness) -> None:
        self._cues, self._survey, self._nearness = cues, survey, nearness
        self._found: dict[tuple[str, frozenset[int]], Candidate] = {}

    def all(self) -> list[Candidate]:
        return list(self._found.values())

    def add_places(self, files: list[SourceFile]) -> None:
        by_path = {file.path: file for file in files}
        for name, cue in self._cues.items():
            paths = [cue.home] if cue.home else self._survey.mentioned_in.get(name, [])
            places = [
                (by_path[path], place)
                for path in paths
                if path in by_path
                for place in by_path[path].places(name)
            ]
            unopened = sum(path not in by_path for path in paths)
            for file, place, worth in (*self._definitions(cue, places), *self._uses(cue, places, unopened)):
                candidate = self._candidate(file, place.lines)
                reason = Reason(place.role, name)
                candidate.worth[reason] = max(worth, candidate.worth.get(reason, 0.0))
                candidate.named_at[reason] = place.named_at

    def add_neighbours(self, file: SourceFile, touched: list[int]) -> None:
        """The rest of a changed file shares its state and its rules, even where it shares no rare name."""
        landmarks = touched[:: len(touched) // 50 + 1]
        if not landmarks or is_test(file.path) or is_prose(file.path):
            return
        for piece in _pieces(file):
            distance = min(abs(index - piece.start) for index in landmarks)
            candidate = self._candidate(file, frozenset({*file.headers(piece.start), *piece}))
            candidate.worth[Reason(Role.NEIGHBOUR, "")] = _NEIGHBOUR_WORTH / (1 + distance / _NEIGHBOUR_REACH)

    def _candidate(self, file: SourceFile, lines: frozenset[int]) -> Candidate:
        return self._found.setdefault((file.path, lines), Candidate(file, lines))

    def _definitions(
        self, cue: Cue, places: list[tuple[SourceFile, Place]]
    ) -> Iterator[tuple[SourceFile, Place, float]]:
        """Of several definitions with one name, the nearest is probably the one that is meant."""
        definitions = [(file, place) for file, place in places if place.role is Role.DEFINES]
        odds = {file.path: self._odds_of_being_meant(file.path) for file, _ in definitions}
        total = sum(odds[file.path] for file, _ in definitions)
        for file, place in definitions:
            share = odds[file.path] / total
            yield file, place, cue.definition * share * min(1.0, 2 * odds[file.path] ** (1 / 3))

    def _odds_of_being_meant(self, path: str) -> float:
        return (self._nearness.of(path) * (_STAND_IN_SHARE if is_test(path) else 1.0)) ** 3

    def _uses(
        self, cue: Cue, places: list[tuple[SourceFile, Place]], unopened: int
    ) -> Iterator[tuple[SourceFile, Place, float]]:
        """The fewer users a name has, the more each of them says."""
        uses = [(file, place) for file, place in places if place.role is not Role.DEFINES]
        users: dict[Role, set[tuple[str, frozenset[int]]]] = defaultdict(set)
        for file, place in uses:
            users[place.role].add((file.path, place.lines))
        for file, place in uses:
            rarity = (len(users[place.role]) + 2 * unopened) ** -0.6
            worth = cue.uses * rarity * self._nearness.of(file.path)
            if place.role is Role.TESTS:
                worth *= _TEST_SHARE if cue.is_changed else _STAND_IN_SHARE
            yield file, place, worth


def _pieces(file: SourceFile) -> Iterator[range]:
    """The file, cut where a definition starts, and again where a piece would be long."""
    blocks = file.outline.blocks
    starts = sorted({0, *(file.outline.with_leading_comment(block.lines).start for block in blocks)})
    for start, stop in zip(starts, [*starts[1:], len(file.lines)], strict=True):
        for first in range(start, stop, _NEIGHBOUR_PIECE):
            yield range(first, min(first + _NEIGHBOUR_PIECE, stop))
