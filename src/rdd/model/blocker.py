"""A blocker, kept apart from its review so that it can follow its code."""

from msgspec import Struct

from rdd.model.change import Edit, Version
from rdd.model.finding import Finding


class TrackedBlocker(Struct, frozen=True):
    finding: Finding
    version: Version | None  # the file as it was when the finding was last judged
    on_changed_line: bool
    base: str
    era: str
    fix: list[Edit] = []  # once it is fixed: undoing these reopens it
