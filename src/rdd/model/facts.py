"""What happened in a clone's reviews. Facts are only ever added, and all else is computed from them.

They are stored: a new field needs a default, and any other change a migration.
"""

from collections.abc import Iterable, Sequence
from typing import Literal, Protocol, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from rdd.model.change import Edit, Scope, Side, Version
from rdd.model.cost import Usage
from rdd.model.finding import Finding, Severity
from rdd.model.job import Job
from rdd.model.look import Look
from rdd.model.outcome import Outcome
from rdd.model.proof import Proof, TriedProof
from rdd.model.receipt import Dismissal, Ground, Link, Receipt, Withdrawal
from rdd.model.reviewer import BUILTIN, ChosenReviewer
from rdd.model.risk import Assessment, Evidence, Level

_MOST_EVIDENCE = 200
Labels = dict[str, Sequence[str]]


class Fact(Struct, kw_only=True, omit_defaults=True):
    review: str = ""  # a label, which the steps of one correction share
    key: str = ""  # of the change: a hash of its edits, so the same in every clone
    serial: int = 0  # its place in the ledger; 0 until it is added

    def labels(self) -> Labels:
        """What it can be looked up by, besides its review and its key."""
        return {}


Kind = TypeVar("Kind", bound=Fact)


class Facts(Protocol):
    def find(self, kind: type[Kind], most: int = -1, **labels: str | Iterable[str]) -> list[Kind]:
        """The newest `most` that have any of these labels, oldest first. With no label, any."""

    def known(self, kind: type[Fact], label: str, values: Iterable[str]) -> set[str]:
        """Those of `values` that some fact has."""


def version_label(path: str, version: Version | None) -> str:
    return f"{version.oid if version else ''} {path}"


def start_label(edit: Edit) -> str:
    """All states of one piece of work on a file have it in common, on whatever branch."""
    return version_label((edit.before or edit.version).path, edit.before)


def _edit_labels(edits: list[Edit]) -> Labels:
    versions = [version_label(edit.path, edit.after) for edit in edits]
    return {"path": [edit.path for edit in edits], "version": versions}


class Briefing(Struct, frozen=True, kw_only=True):
    """What reviewers are told besides the code."""

    guidance: list[str] = []
    task: str | None = None
    toolchain: str = ""  # what a proof can use in the sandbox
    messages: str = ""  # of its commits
    notes: list[str] = []  # from memory, on the changed files
    dismissed: list[str] = []  # where findings in those files were dismissed, and why
    unlike_head: list[str] | None = None  # for `FrozenTree`, where the base is no lasting commit


class Change(Fact):
    """A review was asked for this content. It holds all that is needed to go on without the working tree."""

    edits: list[Edit]
    scope: Scope = Scope()
    base: str = ""
    head: str = ""
    tree: str = ""  # git's hash of all the files; only where the policy has checks
    policy_from: str = ""  # the commit whose policy applies
    compared: str = ""  # for people: "the working tree against origin/main"
    created: float = 0
    worktree: str = ""  # empty for a commit that is not checked out
    branch: str = ""
    last_switch: str = ""  # differs once review has been switched off or on
    secrets: list[Finding] = []  # in its commits
    blockers_in_base: list[Finding] = []  # open ones whose code was pushed to a shared default branch
    reviewer: ChosenReviewer = BUILTIN
    prompt_size: int = 0
    has_consent: bool = False
    intent: str = ""  # what the author says that the change is for
    briefing: Briefing = Briefing()

    def labels(self) -> Labels:
        return {"worktree": [self.worktree]}


class Shown(Struct, frozen=True, array_like=True):
    """The rows of one file's edit that one prompt held: from `start` up to `stop`, of `rows` in all."""

    edit: Edit
    level: Level
    ground: Ground
    start: int = 0
    stop: int = 1
    rows: int = 1  # a file that is in one prompt counts as one row


class Prompt(Struct, frozen=True, kw_only=True):
    job: Job
    lenses: list[str] = []  # several where one reader answers them together
    edits: list[Edit] = []  # the code that it is about
    shown: list[Shown] = []  # as much of that as counts as read, once it is answered
    finding_ids: list[str] = []
    budget_spent: int = 0  # the lines of the review's one correction
    closes_another: bool = False  # that step of it clears a blocker that the validator is not asked about
    may_look: bool = False


class Fetched(Fact):
    """The calling agent fetched a prompt, or one page of it. Pages are known by their hashes."""

    prompt: Prompt
    pages: list[str]
    fetched: list[str]
    only_new: bool = False  # the pages go on from a prompt that it has answered


class Run(Fact):
    """A reviewer answered a prompt that had reached it whole, or asked to see more first."""

    prompt: Prompt
    reviewer: ChosenReviewer
    created: float
    summary: str = ""
    looks: list[Look] = []
    finding_ids: list[str] = []  # of what it reported; without those, its reading must not count

    def labels(self) -> Labels:
        return {} if self.looks else _edit_labels([shown.edit for shown in self.prompt.shown])


class Spent(Fact):
    """What one command sent to reviewers, whether or not their replies could be used."""

    usage: Usage


class Carrier(Struct, frozen=True, array_like=True):
    """A changed line that carries a finding. It is known by its digest, so no code is kept."""

    path: str
    side: Side
    digest: str
    neighbours: tuple[str, ...] = ()  # the lines above and below, which tell a short line from its twins
    is_cause: bool = False  # the finding quotes other code, and this line may be what broke that


class FixPart(Struct, frozen=True, array_like=True):
    """A line that a fix added or removed; if that says too little, with its margins or the line above."""

    path: str
    digests: tuple[str, ...]
    copies: int  # how often the fixed file has it
    was_added: bool


class Claim(Fact):
    """A model reported a finding. Several claims with one id are one finding."""

    finding: Finding
    carriers: list[Carrier] = []
    version: str = ""  # the `version_label` of its file
    reviewer: str = ""
    start: str = ""  # its `start_label`

    def labels(self) -> Labels:
        labels: Labels = {"finding": [self.finding.id], "version": [self.version]}
        if self.finding.severity == "blocker":
            digests = [carrier.digest for carrier in self.carriers]
            labels |= {"line": digests, "path": [self.finding.path], "severity": ["blocker"]}
        return labels


class Verdict(Fact):
    """The refuter or the validator judged a finding. `doubted` is a second thought of its own reviewer."""

    finding_id: str
    word: Literal["stands", "refuted", "open", "fixed", "doubted"]
    reason: str = ""
    carriers: list[Carrier] = []  # where the finding was by then
    versions: list[Version] = []  # it holds while the files are these
    fix: list[FixPart] = []  # or, if there are any, while these are in place
    cleared: list[Carrier] = []  # and never where one of these lines is back
    reviewer: str = ""
    proof: Proof | None = None  # the refuter's, in place of a broken one

    def labels(self) -> Labels:
        lines = [carrier.digest for carrier in self.carriers] + [part.digests[-1] for part in self.fix]
        return {"finding": [self.finding_id], "line": lines}


class ProofTried(Fact):
    finding_id: str
    proof: TriedProof
    is_a_step: bool = False  # it ran on a step of the review's correction

    def labels(self) -> Labels:
        return {"finding": [self.finding_id]}


class Dismissed(Fact):
    dismissal: Dismissal
    severity: Severity
    rule: str = ""
    function: str = ""  # the digest of the function around the finding, if there is one

    def labels(self) -> Labels:
        dismissal = self.dismissal
        return {"finding": [dismissal.id], "line": [dismissal.digest], "path": [dismissal.path]}


class RiskRaised(Fact):
    """A lens said that a changed line touches security."""

    evidence: Evidence
    carrier: Carrier


class CheckResult(Struct, frozen=True):
    name: str
    status: Literal["passed", "failed", "not run"]
    detail: str = ""  # the end of its output, or why it did not count
    untrusted: bool = False

    def as_finding(self, id: str) -> Finding:
        return Finding(
            id=id,
            path=".rdd/policy.toml",
            line=0,
            quote=self.detail,
            severity="blocker",
            claim=f"The check {self.name!r} fails on this change.",
            fix="Make it pass.",
            source="check",
            rule=self.name,
        )


class CheckRun(Fact):
    """One of the policy's check commands was tried on a tree."""

    command: str
    tree: str
    result: CheckResult
    finding_id: str  # for its failure
    has_ended_well: bool = False  # even if that does not count as a pass, since it changed the tree

    def labels(self) -> Labels:
        return {"tree": [self.tree]}


class Approval(Fact):
    receipt: Receipt
    links: list[Link]

    def labels(self) -> Labels:
        return _edit_labels([link.edit for link in self.links])


class Withdrawn(Fact):
    """A teammate's word against a version, as `share` fetched it."""

    withdrawal: Withdrawal

    def labels(self) -> Labels:
        return {"path": [self.withdrawal.path]}


class Status(Fact):
    """Where a review stands. It is computed; each that a review told is kept, for the log and the reports."""

    outcome: Outcome
    branch: str = ""
    risk_level: Level = "low"
    lenses: list[str] = []
    evidence: list[Evidence] = []
    findings: list[Finding] = []
    checks: list[CheckResult] = []
    dismissals: list[Dismissal] = []
    reviewers: list[str] = []
    one_reader: bool = False  # one agent answered all the lenses at once
    awaits_correction: bool = False  # it is blocked, and no model run but the refuter's is left to make

    def with_risk(self, risk: Assessment) -> "Status":
        return replace(
            self, risk_level=risk.level, lenses=risk.lenses, evidence=risk.evidence[:_MOST_EVIDENCE]
        )

    @property
    def blockers(self) -> list[Finding]:
        return [found for found in self.findings if found.blocks]

    @property
    def model_blockers(self) -> list[Finding]:
        """Only a model can confirm their fix."""
        return [found for found in self.blockers if found.from_model]

    def labels(self) -> Labels:
        blocked = [self.branch] if self.awaits_correction else []
        return {"finding": [found.id for found in self.findings], "blocked": blocked}


class Ending(Fact):
    """The next edit is no correction in this review: it was given up, or its blocked change is gone."""

    is_abandoned: bool = False
