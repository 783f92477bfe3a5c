"""A round is the review of one exact content. A correction is a new round with the same review id.

It has a plan, which is frozen, and results, which are added to. What the caller asked for is no part of
it. `store/round_codec.py` stores all these values side by side in one JSON object, so no two may have a
field with the same stored name, and a new field needs a default. A `name=` is what the field is called in
the store since format 1, the first release's; it need not describe the field well.
"""

from typing import Literal

from msgspec import Struct, field

from rdd.model.change import Edit, Scope
from rdd.model.finding import Finding
from rdd.model.look import Look
from rdd.model.receipt import Dismissal, Receipt, Stretch
from rdd.model.reviewer import BUILTIN, ChosenReviewer
from rdd.model.risk import Evidence, Level


class FrozenFiles(Struct, frozen=True, kw_only=True):
    """The whole change, and where and when it was frozen."""

    key: str  # a hash of `edits`, so the same in every clone
    edits: list[Edit] = field(default_factory=list, name="files")
    scope: Scope = Scope()
    base: str = ""
    head: str = ""
    compared: str = ""  # for people: "the working tree against origin/main"
    created: float = 0
    worktree: str = ""
    branch: str = ""
    era: str = ""  # changes whenever review is switched off or on


class UncoveredPart(Struct, frozen=True, kw_only=True):
    """The part of the change that no earlier receipt covers, which this round is to vouch for."""

    edits: list[Edit] = field(default_factory=list, name="vouched")
    level: Level = "low"
    levels: dict[str, Level] = {}  # by path
    lenses: list[str] = []
    evidence: list[Evidence] = []
    builtin_findings: list[Finding] = field(default_factory=list, name="builtin")


class LensReading(Struct, frozen=True, kw_only=True):
    """What the lenses read in this round. After a correction, that may be nothing."""

    edits: list[Edit] = field(default_factory=list, name="reading")
    lenses: list[str] = field(default_factory=list, name="reading_lenses")
    parts: int = 1
    prompt_size: int = 0
    generated: list[str] = []  # paths that the policy calls generated: summed up, and not shown


class Briefing(Struct, frozen=True, kw_only=True):
    """What reviewers are told besides the code."""

    guidance: list[str] = []
    task: str | None = None
    intent: str = ""  # what the author says that the change is for
    messages: str = ""  # of its commits
    notes: list[str] = []  # from memory, on the changed files
    dismissed: list[str] = []  # where findings in those files were dismissed, and why
    unlike_head: list[str] | None = None  # for `FrozenTree`, where the base is no lasting commit
    has_context: bool = False  # in format 1 the parts were cut with no room for it


class Inheritance(Struct, frozen=True, kw_only=True):
    """What earlier rounds hand on to this one."""

    parent: int = 0  # the serial of the round that this one continues
    findings: list[Finding] = field(default_factory=list, name="inherited")
    reviewers: list[str] = field(default_factory=list, name="readers")
    one_reader: bool = False
    stretches: list[Stretch] = []  # what needs no reader any more


class Correction(Struct, frozen=True, kw_only=True):
    """What changed since the inherited blockers were judged. A review allows one correction."""

    edits: list[Edit] = field(default_factory=list, name="correction")
    to_validate: list[str] = field(default_factory=list, name="validating")  # ids of blockers
    budget: int = 0  # the lines that a correction may change
    is_used: bool = field(default=False, name="spent")
    why_refused: str = field(default="", name="held")  # if set, a person must choose before it is read


class Plan(Struct, frozen=True, kw_only=True):
    change: FrozenFiles
    uncovered: UncoveredPart = field(default_factory=UncoveredPart)
    reading: LensReading = field(default_factory=LensReading)
    briefing: Briefing = field(default_factory=Briefing)
    inherited: Inheritance = field(default_factory=Inheritance)
    correction: Correction = field(default_factory=Correction)

    @property
    def all_edits(self) -> list[Edit]:
        """All whose content the round needs."""
        return [*self.change.edits, *self.uncovered.edits, *self.reading.edits, *self.correction.edits]


class Shown(Struct, frozen=True, array_like=True):
    """The changed lines of one file that one prompt held. Whoever builds the prompt records it."""

    path: str  # of one of the edits that the job was given
    removed: list[tuple[int, int]]  # runs of line numbers: the first and the last of each
    added: list[tuple[int, int]]
    changed_lines: int  # how many the file has in all, in this prompt or not
    summed_up: bool = False  # the prompt held a summary in place of the lines


class JobResult(Struct, omit_defaults=True):
    """One admitted reply."""

    reviewer: str
    model: str | None = None
    summary: str = ""
    findings: list[Finding] = []
    verdicts: dict[str, tuple[str, str]] = {}  # by finding id: the verdict and its reason
    shown: list[Shown] | None = None  # what its prompt held; format 1 did not record that
    security: Finding | None = None  # where a sole lens saw the change alter a protection
    together: bool = False  # one reader answered all the lenses at once


class CheckResult(Struct, frozen=True):
    """Of one of the policy's check commands."""

    name: str
    status: Literal["passed", "failed", "not run"]
    detail: str = ""  # the end of its output, or why it did not count
    untrusted: bool = False


class Results(Struct, kw_only=True):
    """What has come back so far: from models, from the policy's checks and from people."""

    by_job: dict[str, JobResult] = field(default_factory=dict, name="results")
    looks: dict[str, list[list[Look]]] = {}  # by job: what it asked to see, each time that it asked
    checks: list[CheckResult] = []
    secrets_in_history: list[Finding] = []  # about its commits, so found anew each time that it is planned
    consented: bool = False
    dismissals: dict[str, Dismissal] = {}


class Round(Struct, kw_only=True):
    id: str = ""  # of its review; empty until that has begun
    plan: Plan
    results: Results = field(default_factory=Results)
    reviewer: ChosenReviewer = BUILTIN  # who answers the jobs that are still open
    serial: int = 0  # its row in the store; 0 until it is saved
    is_abandoned: bool = False
    receipt: Receipt | None = None  # once one is written
