"""What an approval leaves behind. These are stored and shared: a new field needs a default."""

from typing import Literal, NamedTuple

from msgspec import Struct

from rdd.model.change import Edit, Side
from rdd.model.outcome import Outcome
from rdd.model.risk import Level

Authorization = Literal["terminal", "relayed", "signed"]


class Dismissal(Struct, frozen=True):
    """A person's decision that a finding does not apply."""

    id: str
    path: str
    side: Side
    digest: str
    reason: str
    authorization: Authorization
    signer: str = ""  # the fingerprint of the key, where it is signed


class Link(Struct, frozen=True, array_like=True):
    """A receipt's word on one file: that it may go from one version to another."""

    edit: Edit
    level: Level
    lenses: int  # how many read it; 0 for the built-in checks alone


class Receipt(Struct, frozen=True):
    """What all the links of one approval have in common. It holds no code, so it can be shared."""

    review: str
    outcome: Outcome
    created: float
    reviewers: list[str]
    dismissals: list[Dismissal]
    checks: dict[str, str]
    signer: str = ""  # set by whoever verified a shared one


class ReceiptLink(NamedTuple):
    """A link with the receipt that it belongs to."""

    link: Link
    receipt: Receipt
    serial: int = 0  # of its round, which orders links by age; a shared one has none
