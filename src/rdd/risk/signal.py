"""One observation about a file. A file's points add up, each rule counting once."""

from enum import Enum, auto
from typing import NamedTuple

from msgspec import Struct

from rdd.model.change import Side
from rdd.model.risk import Lens

HIGH = 10  # the points that make a file high risk; a strong signal has them alone
HALF = HIGH // 2


class Basis(Enum):
    CODE = auto()  # what the file is, or what its code does
    LOST_WORD = auto()  # the change leaves fewer words of a topic
    WORD = auto()  # a word merely appears


class Signal(Struct, frozen=True):
    rule: str
    points: int
    reason: str
    lens: Lens = "risk"
    line: int = 0
    side: Side = "new"
    basis: Basis = Basis.CODE

    @property
    def is_hint(self) -> bool:
        return self.basis is not Basis.CODE


class FileSignals(NamedTuple):
    runs: bool  # false only with proof that the change alters nothing that runs
    signals: list[Signal]  # never empty
