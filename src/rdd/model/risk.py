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


def worth_showing(evidence: Iterable[Evidence]) -> list[Evidence]:
    """What people and lenses are told. Only JSON has the minor evidence too."""
    return [one for one in evidence if not one.minor]
