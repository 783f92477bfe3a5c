"""What a check says about one added line, before it becomes a finding."""

from msgspec import Struct

from rdd.model.finding import Severity


class Hit(Struct, frozen=True):
    rule: str
    line: int
    severity: Severity  # a blocker must be near certain
    claim: str
    fix: str


class NewFunction(Struct, frozen=True):
    name: str
    line: int


class FileHits(Struct, frozen=True):
    """All that can be said of a file without the others."""

    hits: list[Hit]
    new_functions: list[NewFunction] = []
