"""Judge a change's risk from what its code does. Pure, deterministic and offline."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rdd.change import FileChange
from rdd.risk.model import LENSES, LEVELS, Assessment, Evidence, Level

if TYPE_CHECKING:
    from rdd.policy import Policy


def is_lock_file(path: str) -> bool:
    return path.endswith((".lock", "-lock.json", "-lock.yaml", "go.sum"))


def _judge(file: FileChange) -> Evidence:
    name = file.path.rpartition("/")[2]
    if name.endswith((".md", ".rst", ".png")) and name not in ("AGENTS.md", "CLAUDE.md", "SKILL.md"):
        return Evidence("prose", file.path, 0, "prose or an image", "low")
    text = " ".join([file.path, *(line for side in ("old", "new") for _, line in file.changed(side))]).lower()
    for word in ("login", "password", "admin", "auth/", "verify", "permission", ".rdd/", "workflows/"):
        if word in text:
            return Evidence("sensitive-word", file.path, 0, f"it touches `{word}`", "high")
    return Evidence("code", file.path, 0, "code changed", "medium")


def assess(files: Sequence[FileChange], policy: Policy) -> Assessment:
    evidence = sorted(map(_judge, files), key=lambda found: -LEVELS.index(found.level))
    level: Level = evidence[0].level if evidence else "low"
    lenses: list[str] = {"low": [], "medium": ["reliability"], "high": [*map(str, LENSES)]}[level]
    return Assessment(level, lenses, evidence, {found.path: found.level for found in evidence})
