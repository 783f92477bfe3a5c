"""What an approval leaves behind. These are stored and shared: a new field needs a default."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Literal, NamedTuple

from msgspec import Struct

from rdd.model.change import Edit, Side, Version
from rdd.model.outcome import Outcome
from rdd.model.risk import LENSES, Evidence, Level

Authorization = Literal["terminal", "relayed", "signed"]
REFS = "refs/rdd/receipts/"  # where git carries the shared ones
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
        return max(grounds, key=list(cls).index, default=cls.LOW_RISK)


class Link(Struct, frozen=True, array_like=True):
    """A receipt's word on one file: that it may go from one version to another."""

    edit: Edit
    level: Level
    lenses: int  # how many read the change that this edit is or corrects; 0 for the built-in checks alone
    ground: Ground

    @property
    def is_enough_for_high_risk(self) -> bool:
        """More lenses would add nothing to a file that none of them can read."""
        return self.lenses >= len(LENSES) or self.ground is Ground.ACCEPTED


class SharedLink(Struct, frozen=True, array_like=True):
    """A link as a teammate's rdd may have written it: the first release named no ground."""

    edit: Edit
    level: Level
    lenses: int
    ground: Ground | None = None

    def as_link(self) -> Link:
        unread = Ground.LOW_RISK if self.level == "low" else Ground.CHECKED
        return Link(
            self.edit, self.level, self.lenses, self.ground or (Ground.READ if self.lenses else unread)
        )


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
    tree: str = ""  # the one that `checks` ran on


class Withdrawal(Struct, frozen=True):
    """A review has found fault with this version since. Its receipts up to `time` no longer count."""

    path: str
    version: Version | None
    time: float
    reviews: list[str] = []  # nor do these reviews' receipts for the file, on whatever base

    def voids(self, link: Link, receipt: Receipt) -> bool:
        is_meant = link.edit.after == self.version or receipt.review in self.reviews
        return link.edit.path == self.path and is_meant and receipt.created <= self.time


class Step(NamedTuple):
    """A link, and who stands behind it. A reading that has yet to earn its receipt has a pending one."""

    link: Link
    receipt: Receipt
    is_correction: bool = False  # the validator read it

    @property
    def has_receipt(self) -> bool:
        return self.receipt.outcome.earns_receipt
