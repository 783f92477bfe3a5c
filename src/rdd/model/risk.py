"""What an assessment says. It imports no rule and no parser."""

from typing import Literal

from msgspec import Struct

from rdd.model.change import Side

Level = Literal["low", "medium", "high"]
Lens = Literal["risk", "reliability", "resilience", "readability"]
LEVELS: tuple[Level, ...] = ("low", "medium", "high")
LENSES: tuple[Lens, ...] = ("risk", "reliability", "resilience", "readability")


class Evidence(Struct, frozen=True):
    rule: str
    path: str
    line: int  # 0 where it is about the whole file
    reason: str  # redacted
    level: Level  # the level that it argues for, alone or with the file's other evidence
    side: Side = "new"


class Assessment(Struct, frozen=True):
    level: Level
    lenses: list[str]
    evidence: list[Evidence]  # strongest first
    levels: dict[str, Level]  # of each file
