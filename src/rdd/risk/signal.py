"""One observation about a file. A file's points add up, each rule counting once."""

from typing import NamedTuple

from rdd.model.change import Side
from rdd.model.risk import Lens

HIGH = 10  # the points that make a file high risk; a strong signal has them alone


class Signal(NamedTuple):
    rule: str
    points: int
    reason: str
    lens: Lens = "risk"
    line: int = 0
    side: Side = "new"
