"""A blocker, kept apart from its review so that it can follow its code. Stored: new fields need defaults."""

from msgspec import Struct

from rdd.model.change import Edit, Side, Version
from rdd.model.finding import Finding


class Anchor(Struct, frozen=True, array_like=True):
    """A changed line that carries a blocker. Lines are known by their digests, so no code is kept."""

    path: str
    side: Side
    digest: str
    neighbours: tuple[str, ...] = ()  # the lines above and below, which help to know it in another file
    is_cause: bool = False  # the blocker quotes unchanged code, and this line may be what broke that


class FixPart(Struct, frozen=True, array_like=True):
    """A line that a fix added or removed. For one that it only moved, that line with the one above."""

    path: str
    digests: tuple[str, ...]
    copies: int  # how often the fixed file has it
    was_added: bool


class Fix(Struct, frozen=True):
    """A correction that the validator accepted."""

    edits: list[Edit]
    parts: list[FixPart] | None = None  # format 1 kept only the edits


class TrackedBlocker(Struct, frozen=True, omit_defaults=True):
    """Also keeps a lens's word that a line touches security, which follows its code in the same way."""

    finding: Finding
    version: Version | None  # of its file when it was last found open; None if that was not in the change
    on_changed_line: bool
    base: str  # a commit from before its code
    era: str
    branch: str | None = None  # where it was last found open; format 1 did not say
    is_own_work: bool = True  # False for a commit that was not checked out
    anchors: list[Anchor] = []
    other_files: list[Edit] = []  # those that hold its causes, as they were when it was last found open
    fixes: list[Fix] = []  # it is closed wherever one of these is intact; branches may differ
    is_unconfirmed: bool = False  # the refuter has yet to judge it
    refuted_with: list[list[Version]] = []  # it is closed wherever all the files of one list are as they were
    fix: list[Edit] = []  # format 1's one fix
