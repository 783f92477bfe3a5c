"""What a check says about one added line, before it becomes a finding."""

from typing import NamedTuple

from msgspec import Struct

from rdd.model.change import FileChange
from rdd.model.finding import Severity


class Hit(Struct, frozen=True):
    rule: str
    line: int
    severity: Severity  # a blocker must be near certain
    claim: str
    fix: str


class NewFunction(NamedTuple):
    file: FileChange
    name: str
    line: int
