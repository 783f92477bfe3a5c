"""What an approval leaves behind. These are stored and shared: a new field needs a default."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Literal, NamedTuple

from msgspec import Struct

from rdd.model.change import Edit, Side
from rdd.model.outcome import Outcome
from rdd.model.risk import LENSES, Evidence, Level

Authorization = Literal["terminal", "relayed", "signed"]
NO_REASON = "No reason was given."


class Dismissal(Struct, frozen=True):
    """A person's decision that a finding does not apply."""

    id: str
    path: str
    side: Side
    digest: str
    reason: str  # the person's own words, or NO_REASON
    authorization: Authorization
    signer: str = ""  # the fingerprint of the key, where it is signed


class Ground(StrEnum):
    """Why a receipt vouches for a file. The later one is listed, the less it says about the lines."""

    LOW_RISK = "low_risk"  # the rules proved that nothing that runs has changed
    READ = "read"  # each changed line was in a prompt that was answered
    LOCK_FILE = "lock_file"  # summed up, as a real lock file
    GENERATED = "generated"  # summed up, because the policy calls it generated
    ACCEPTED = "accepted"  # it cannot be read, and a person accepted that
    CHECKED = "checked"  # only the built-in checks saw it

    @classmethod
    def weakest(cls, grounds: Iterable["Ground"]) -> "Ground":
        return max(grounds, key=list(cls).index)


class Stretch(Struct, frozen=True, array_like=True):
    """An edit that a round has a ground for. Stretches join up, from a file's base to its present version."""

    edit: Edit
    ground: Ground
    lenses: int  # how many this stretch brings; joined stretches count as the most that one has


class Link(Struct, frozen=True, array_like=True):
    """A receipt's word on one file: that it may go from one version to another."""

    edit: Edit
    level: Level
    lenses: int  # how many read the change that this edit is or corrects; 0 for the built-in checks alone
    ground: Ground | None = None  # format 1 did not record it

    @property
    def why(self) -> Ground:
        if self.ground:
            return self.ground
        if self.lenses:
            return Ground.READ
        return Ground.LOW_RISK if self.level == "low" else Ground.CHECKED

    @property
    def is_enough_for_high_risk(self) -> bool:
        """More lenses would add nothing to a file that none of them can read."""
        return self.lenses >= len(LENSES) or self.ground is Ground.ACCEPTED


class Receipt(Struct, frozen=True):
    """What all the links of one approval have in common. It holds no code, so it can be shared."""

    review: str
    outcome: Outcome
    created: float
    reviewers: list[str]
    dismissals: list[Dismissal]
    checks: dict[str, str]
    signer: str = ""  # set by whoever verified a shared one
    raised: list[Evidence] = []  # where a lens made the change high risk
    one_reader: bool = False  # one agent answered all the lenses at once


class ReceiptLink(NamedTuple):
    """A link with the receipt that it belongs to."""

    link: Link
    receipt: Receipt
    serial: int = 0  # of its round, which orders links by age; a shared one has none
