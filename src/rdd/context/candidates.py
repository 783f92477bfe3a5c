"""The pieces of code that a change surely touches through its names, and what each is worth."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from rdd.context.cues import Cue
from rdd.context.places import Place, Role, SourceFile
from rdd.context.relevance import Nearness
from rdd.context.survey import Survey
from rdd.context.ties import Ties

_LEAST_RARITY_OF_WHAT_CHANGED = 0.35
_MANY_FILES, _SHARE_OF_THE_FAMILIAR = 25, 0.3
_MOST_IN_ONE_FILE = 3  # definitions of one name; with more, nobody can say which is meant

Found = list[tuple[SourceFile, Place]]


class Reason(NamedTuple):
    role: Role
    name: str


@dataclass
class Candidate:
    file: SourceFile
    lines: frozenset[int]
    worth: dict[Reason, float] = field(default_factory=dict)
    named_at: dict[Reason, int] = field(default_factory=dict)


def candidates(
    cues: dict[str, Cue], files: list[SourceFile], survey: Survey, ties: Ties, nearness: Nearness
) -> list[Candidate]:
    by_path = {file.path: file for file in files}
    by_lines: dict[tuple[str, frozenset[int]], Candidate] = {}
    for name, cue in cues.items():
        paths = dict.fromkeys([*sorted(cue.origins), *survey.mentioned_in[name]])
        opened = [by_path[path] for path in paths if path in by_path]
        found = [(file, place) for file in opened for place in file.places(name, with_imports=cue.is_gone)]
        definitions = [(file, place) for file, place in found if place.role is Role.DEFINES]
        definers = {file.path for file, _ in definitions}
        uses = [
            (file, place)
            for file, place in found
            if cue.uses and place.role is Role.USES and ties.is_use(name, cue, file, place.named_at, definers)
        ]
        meant = ties.definers(name, cue, definers)
        for file, place, worth in (
            *_definitions(
                cue, [(file, place) for file, place in definitions if file.path in meant], len(paths)
            ),
            *_uses(cue, uses, len(paths) - len(opened), nearness),
        ):
            candidate = by_lines.setdefault((file.path, place.lines), Candidate(file, place.lines))
            candidate.worth[Reason(place.role, name)] = worth
            candidate.named_at[Reason(place.role, name)] = place.named_at
    return list(by_lines.values())


def _definitions(cue: Cue, found: Found, users: int) -> Iterator[tuple[SourceFile, Place, float]]:
    """What a name means that most of the project uses, a reader can tell."""
    worth = cue.definition * (_SHARE_OF_THE_FAMILIAR if users > _MANY_FILES and not cue.is_called else 1)
    for file, place in found:
        if sum(other is file for other, _ in found) <= _MOST_IN_ONE_FILE:
            yield file, place, worth / math.sqrt(len(found))


def _uses(
    cue: Cue, found: Found, unopened: int, nearness: Nearness
) -> Iterator[tuple[SourceFile, Place, float]]:
    """The fewer users a name has, the more each of them says. Of what changed, some are always wanted."""
    users = len({(file.path, place.lines) for file, place in found}) + 2 * unopened
    for file, place in found:
        rarity = max(math.pow(users, -0.65), _LEAST_RARITY_OF_WHAT_CHANGED if cue.is_changed else 0)
        yield file, place, cue.uses * rarity * math.sqrt(nearness.of(file.path))
