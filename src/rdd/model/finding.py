"""One thing that a reviewer or a built-in check says about the code."""

from typing import Literal

from msgspec import Struct

from rdd.model.change import Side

Severity = Literal["blocker", "warning", "suggestion"]
# Only a branch's report says `outdated`, of an open finding whose code has changed. It is never stored.
State = Literal["open", "refuted", "fixed", "dismissed", "unanchored", "outdated"]


class Finding(Struct, frozen=True, kw_only=True):
    id: str = ""  # given on admission, from the code that it is about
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

    @property
    def blocks(self) -> bool:
        return self.severity == "blocker" and self.state == "open"

    @property
    def from_model(self) -> bool:
        return self.source not in ("builtin", "check")
