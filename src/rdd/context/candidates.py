"""The pieces of code that a change touches through its names, and what each is worth."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from rdd.context.cues import Cue, is_compound
from rdd.context.places import Place, Role, SourceFile
from rdd.context.relevance import Nearness, Purpose
from rdd.context.survey import Survey

_TEST_SHARE = 0.5  # of what the same use is worth in the product
_STAND_IN_SHARE = 0.15  # a test's own definition of a name is a fake
_LEAST_RARITY_OF_WHAT_CHANGED = 0.35
_HELPER_SHARE = 0.25
_LEAST_WORTH_TO_FOLLOW = 0.3
_EVERYWHERE = 100  # files
_NEIGHBOUR_WORTH = 0.2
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
                if path in by_path and self._is_worth_reading(name, path)
                for place in by_path[path].places(name, with_imports=cue.is_gone)
            ]
            unopened = sum(path not in by_path for path in paths)
            for file, place, worth in self._definitions(cue, places):
                is_home = self._nearness.is_changed(file.path)
                likely_worth = worth if is_home else worth * self._survey.confidence(name)
                self._add(file, place, name, likely_worth)
                if likely_worth >= _LEAST_WORTH_TO_FOLLOW and not cue.is_changed:
                    self._add_helpers(file, place, likely_worth * _HELPER_SHARE)
            for file, place, worth in self._uses(name, places, unopened):
                self._add(file, place, name, worth)

    def _is_worth_reading(self, name: str, path: str) -> bool:
        """Of a name that is everywhere, only a definition says anything, unless the change is about it."""
        if self._cues[name].is_changed or self._nearness.is_changed(path):
            return True
        return len(self._survey.mentioned_in[name]) < _EVERYWHERE or path in self._survey.defined_in[name]

    def _add(self, file: SourceFile, place: Place, name: str, worth: float) -> None:
        candidate, reason = self._candidate(file, place.lines), Reason(place.role, name)
        candidate.worth[reason] = max(worth, candidate.worth.get(reason, 0.0))
        candidate.named_at[reason] = place.named_at

    def _add_helpers(self, file: SourceFile, place: Place, worth: float) -> None:
        """A function that the change calls often leaves the real work to another in its file."""
        called = set(re.findall(r"(\w++)\(", "\n".join(file.lines[index] for index in place.lines)))
        for block in file.outline.blocks:
            if block.is_function and block.name in called and block.lines.start not in place.lines:
                helper = Place(Role.DEFINES, block.lines.start, file.show_definition(block))
                self._add(file, helper, block.name, worth)

    def add_neighbours(self, file: SourceFile, touched: list[int]) -> None:
        """The rest of a changed file shares its state and its rules, even where it shares no rare name."""
        landmarks = touched[:: len(touched) // 50 + 1]
        if not landmarks or file.purpose is not Purpose.PRODUCT:
            return
        changed_functions = {file.outline.function_at(index, 0) for index in landmarks} - {None}
        for piece in _pieces(file):
            distance = min(abs(index - piece.start) for index in landmarks)
            candidate = self._candidate(file, frozenset({*file.headers(piece.start), *piece}))
            worth = _NEIGHBOUR_WORTH / (1 + distance / _NEIGHBOUR_REACH)
            if file.outline.function_at(piece.start, 0) in changed_functions:
                worth *= 3  # the rest of a function that was too long to show whole
            candidate.worth[Reason(Role.NEIGHBOUR, file.path)] = worth

    def _candidate(self, file: SourceFile, lines: frozenset[int]) -> Candidate:
        return self._found.setdefault((file.path, lines), Candidate(file, lines))

    def _definitions(
        self, cue: Cue, places: list[tuple[SourceFile, Place]]
    ) -> Iterator[tuple[SourceFile, Place, float]]:
        """Of several definitions with one name, the nearest is probably the one that is meant."""
        definitions = [(file, place) for file, place in places if place.role is Role.DEFINES]
        odds = {file.path: self._odds_of_being_meant(file) for file, _ in definitions}
        total = sum(odds[file.path] for file, _ in definitions)
        for file, place in definitions:
            share = odds[file.path] / total
            yield file, place, cue.definition * share * min(1.0, 2 * odds[file.path] ** (1 / 3))

    def _odds_of_being_meant(self, file: SourceFile) -> float:
        share = _STAND_IN_SHARE if file.purpose is Purpose.TEST else 1.0
        return (self._nearness.of(file.path) * share) ** 3

    def _uses(
        self, name: str, places: list[tuple[SourceFile, Place]], unopened: int
    ) -> Iterator[tuple[SourceFile, Place, float]]:
        cue = self._cues[name]
        uses = [(file, place) for file, place in places if place.role is not Role.DEFINES]
        users: dict[Role, set[tuple[str, frozenset[int]]]] = defaultdict(set)
        for file, place in uses:
            users[place.role].add((file.path, place.lines))
        for file, place in uses:
            nearness = self._nearness.of(file.path)
            if is_compound(name) and file.purpose is Purpose.PRODUCT:
                nearness = math.sqrt(nearness)  # far away too, such a name means the same thing
            worth = cue.uses * nearness * _rarity(name, cue, len(users[place.role]) + 2 * unopened)
            if place.role is Role.TESTS:
                worth *= _TEST_SHARE if cue.is_changed else _STAND_IN_SHARE
            yield file, place, worth


def _rarity(name: str, cue: Cue, users: int) -> float:
    """The fewer users a name has, the more each of them says. Of what changed, some are always wanted."""
    rarity = math.pow(users, -0.65)
    if cue.is_changed and is_compound(name):
        return max(rarity, _LEAST_RARITY_OF_WHAT_CHANGED)
    return rarity


def _pieces(file: SourceFile) -> Iterator[range]:
    """The file, cut where a definition starts, and again where a piece would be long."""
    blocks = file.outline.blocks
    starts = sorted({0, *(file.outline.with_leading_comment(block.lines).start for block in blocks)})
    for start, stop in zip(starts, [*starts[1:], len(file.lines)], strict=True):
        for first in range(start, stop, _NEIGHBOUR_PIECE):
            yield range(first, min(first + _NEIGHBOUR_PIECE, stop))
