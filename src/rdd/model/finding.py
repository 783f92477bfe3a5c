"""One thing that a reviewer or a built-in check says about the code."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from rdd.model.change import Side
from rdd.model.proof import TriedProof

Severity = Literal["blocker", "warning", "suggestion"]
GRAVEST_FIRST: tuple[Severity, ...] = ("blocker", "warning", "suggestion")
SECRET_IN_HISTORY = "secret-in-history"  # the one built-in rule that is about commits, and not content
# Only a branch's report says `outdated`, of an open finding whose code has changed. It is never stored.
State = Literal["open", "refuted", "fixed", "dismissed", "unanchored", "outdated"]


class Finding(Struct, frozen=True, kw_only=True):
    id: str = ""  # given on admission
    path: str
    line: int
    side: Side = "new"
    quote: str  # redacted
    severity: Severity
    claim: str
    fix: str = ""
    state: State = "open"
    source: str  # a lens, `validator`, `builtin` or `check`
    rule: str = ""  # which built-in check, or which of the policy's commands
    reason: str = ""  # why it was refuted, fixed, dismissed or left open
    also: tuple[str, ...] = ()  # what other lenses said about the same code
    replacement: str | None = None  # text to put in place of the quote; rdd never applies it
    digest: str = ""  # of its first line: finds the code again, with no need to keep it
    proof: TriedProof | None = None

    @property
    def is_shown_by_its_proof(self) -> bool:
        return self.proof is not None and self.proof.state in ("proved", "reproduced")

    @property
    def blocks(self) -> bool:
        return self.severity == "blocker" and self.state == "open"

    @property
    def from_model(self) -> bool:
        return self.source not in ("builtin", "check")


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """The open and the gravest first, and of those the proved."""

    def rank(found: Finding) -> tuple[bool, int, bool]:
        return found.state != "open", GRAVEST_FIRST.index(found.severity), not found.is_shown_by_its_proof

    return sorted(findings, key=rank)
