"""What is stored about a review. Renaming or retyping a field here needs a migration."""

from typing import Literal

from msgspec import Struct

from rdd.model.change import Edit, Scope, Side, Version
from rdd.model.finding import Finding
from rdd.model.risk import Evidence, Level

Authorization = Literal["terminal", "relayed", "signed"]


class Result(Struct):
    """One admitted reply."""

    reviewer: str
    model: str | None = None
    summary: str = ""
    findings: list[Finding] = []
    verdicts: dict[str, tuple[str, str]] = {}  # by finding id: the verdict and its reason


class CheckResult(Struct, frozen=True):
    name: str
    status: Literal["passed", "failed", "not run"]
    detail: str = ""  # the end of its output, or why it did not count
    untrusted: bool = False


class Dismissal(Struct, frozen=True):
    id: str
    path: str
    side: Side
    digest: str
    reason: str
    authorization: Authorization
    signer: str = ""  # the fingerprint of the key, where it is signed


class Review(Struct, kw_only=True):
    """One round: a review of one exact content. A correction is a new round with the same id."""

    id: str
    key: str  # a hash of `files`
    serial: int = 0  # its row in the store; 0 until it is saved
    parent: int = 0  # the round that it continues
    created: float = 0
    worktree: str = ""
    branch: str = ""
    era: str = ""  # of the kill switch
    scope: Scope = Scope()
    base: str = ""
    head: str = ""
    compared: str = ""

    files: list[Edit] = []  # the whole change
    vouched: list[Edit] = []  # the part of it that no receipt covered: what this one will
    level: Level = "low"
    levels: dict[str, Level] = {}
    lenses: list[str] = []
    evidence: list[Evidence] = []

    reading: list[Edit] = []  # what the lenses read in this round
    reading_lenses: list[str] = []
    parts: int = 1
    prompt_size: int = 0
    guidance: list[str] = []
    task: str | None = None
    seen: dict[str, int] = {}  # by path: how many lenses read it in earlier rounds
    readers: list[str] = []  # the reviewers of earlier rounds

    inherited: list[Finding] = []  # from earlier rounds
    correction: list[Edit] = []  # what changed since the inherited blockers were judged
    validating: list[str] = []  # the ids that the validator is to judge
    budget: int = 0  # the lines that a correction may change
    spent: bool = False  # the one correction has been used
    held: str = ""  # why a person must choose before this content is read

    builtin: list[Finding] = []
    checks: list[CheckResult] = []
    reviewer: str = "builtin"
    model: str | None = None
    consented: bool = False
    results: dict[str, Result] = {}  # by job name
    dismissals: dict[str, Dismissal] = {}
    ended: bool = False  # abandoned

    @property
    def edits(self) -> list[Edit]:
        """All whose content the round needs."""
        return [*self.files, *self.vouched, *self.reading, *self.correction]


class Link(Struct, frozen=True, array_like=True):
    """A receipt's word on one file."""

    edit: Edit
    level: Level
    lenses: int  # how many read it; 0 for the built-in checks alone


class Receipt(Struct, frozen=True):
    """What all the links of one approval have in common. It holds no code, so it can be shared."""

    review: str
    outcome: str
    created: float
    reviewers: list[str]
    dismissals: list[Dismissal]
    checks: dict[str, str]
    signer: str = ""  # set by whoever verified a shared one


Vouching = tuple[int, Link, Receipt]  # with the serial of its round, which orders them


class Tracked(Struct, frozen=True):
    """A blocker, kept apart from its review so that it can follow its code."""

    finding: Finding
    version: Version | None  # the file as it was when the finding was last judged
    on_changed_line: bool
    base: str
    era: str
    fix: list[Edit] = []  # once it is fixed: undoing these reopens it
