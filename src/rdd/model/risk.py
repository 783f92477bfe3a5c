"""What an assessment says. It imports no rule and no parser."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from rdd.model.change import Side

Level = Literal["low", "medium", "high"]
Lens = Literal["risk", "reliability", "resilience", "readability"]
LEVELS: tuple[Level, ...] = ("low", "medium", "high")
LENSES: tuple[Lens, ...] = ("risk", "reliability", "resilience", "readability")
RAISED_BY_LENS = "lens-security"  # the rule of evidence that a model gave


class Evidence(Struct, frozen=True):
    rule: str
    path: str
    line: int  # 0 where it is about the whole file
    reason: str  # redacted
    level: Level  # the level that it argues for, alone or with the file's other evidence
    side: Side = "new"
    minor: bool = False  # a faint hint that did not decide the level


class Assessment(Struct, frozen=True):
    level: Level
    lenses: list[str]
    evidence: list[Evidence]  # strongest first
    levels: dict[str, Level]  # of each file

    def raised_by(self, evidence: Iterable[Evidence]) -> "Assessment":
        """High for each of its files of which a lens says, in `evidence`, that it touches security."""
        known = {one.path for one in raises_among(self.evidence)}
        new = {one.path: one for one in raises_among(evidence) if one.path in self.levels.keys() - known}
        if not new:
            return self
        levels = self.levels | dict.fromkeys(new, LEVELS[-1])
        return Assessment("high", list(LENSES), [*new.values(), *self.evidence], levels)


def raises_among(evidence: Iterable[Evidence]) -> list[Evidence]:
    return [one for one in evidence if one.rule == RAISED_BY_LENS]


def worth_showing(evidence: Iterable[Evidence]) -> list[Evidence]:
    """What people and lenses are told. Only JSON has the minor evidence too."""
    return [one for one in evidence if not one.minor]
