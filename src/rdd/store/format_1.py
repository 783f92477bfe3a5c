"""What the releases `bc3f331` and `547ce11` stored of reviews, and how they read it. It never changes.

A round was the review of one content. Fields with a default are those that the first release lacked.
"""

from msgspec import Struct
from msgspec.structs import replace

from rdd.model.change import Edit, Scope, Version
from rdd.model.facts import Carrier, CheckResult, FixPart
from rdd.model.finding import GRAVEST_FIRST, Finding, in_order
from rdd.model.job import REFUTER, VALIDATOR, Job
from rdd.model.look import Look
from rdd.model.outcome import Outcome
from rdd.model.receipt import Dismissal
from rdd.model.risk import Evidence, Level


class Shown(Struct, array_like=True):
    path: str
    removed: list[tuple[int, int]]  # runs of line numbers: the first and the last of each
    added: list[tuple[int, int]]
    changed_lines: int
    summed_up: bool = False


class Result(Struct):
    reviewer: str
    model: str | None = None
    summary: str = ""
    findings: list[Finding] = []
    verdicts: dict[str, tuple[str, str]] = {}  # by finding id: the verdict and its reason
    shown: list[Shown] | None = None  # with None, the parts of one lens held every line between them
    security: Finding | None = None
    together: bool = False


class Round(Struct):
    id: str  # empty where a repair saved only the receipt
    key: str
    files: list[Edit] = []
    scope: Scope = Scope()
    base: str = ""
    head: str = ""
    compared: str = ""
    created: float = 0
    worktree: str = ""
    branch: str = ""
    era: str = ""
    vouched: list[Edit] = []  # what no earlier receipt covered
    level: Level = "low"
    levels: dict[str, Level] = {}
    lenses: list[str] = []
    evidence: list[Evidence] = []
    builtin: list[Finding] = []
    reading: list[Edit] = []
    reading_lenses: list[str] = []
    parts: int = 1
    prompt_size: int = 0
    generated: list[str] = []
    guidance: list[str] = []
    task: str | None = None
    intent: str = ""
    messages: str = ""
    notes: list[str] = []
    dismissed: list[str] = []
    unlike_head: list[str] | None = None
    inherited: list[Finding] = []
    readers: list[str] = []
    one_reader: bool = False
    correction: list[Edit] = []
    validating: list[str] = []
    spent: bool = False  # the one correction
    held: str = ""  # why that was refused
    results: dict[str, Result] = {}  # by the job's name
    looks: dict[str, list[list[Look]]] = {}
    checks: list[CheckResult] = []
    secrets_in_history: list[Finding] = []
    consented: bool = False
    dismissals: dict[str, Dismissal] = {}
    reviewer: str = "builtin"
    model: str | None = None


class Fix(Struct):
    edits: list[Edit]
    parts: list[FixPart] | None = None


class TrackedBlocker(Struct):
    """A blocker kept apart from its round. One of another severity is a lens's word on security."""

    finding: Finding
    version: Version | None
    anchors: list[Carrier] = []
    fixes: list[Fix] = []
    fix: list[Edit] = []
    refuted_with: list[list[Version]] = []


def job_named(name: str) -> Job:
    lens, is_lens, part = name.partition(":")
    if is_lens:
        return Job("lens", lens, int(part))
    return VALIDATOR if name == "validator" else REFUTER


def check_id(round: Round, number: int) -> str:
    return f"{round.key[:6]}{number:02x}"


def findings_of(round: Round) -> list[Finding]:
    by_models: dict[str, Finding] = {}
    names = [f"{lens}:{part}" for part in range(1, round.parts + 1) for lens in round.reading_lenses]
    reported = [
        found
        for name in [*names, "validator"]
        if name in round.results
        for found in round.results[name].findings
    ]
    for found in sorted(reported, key=lambda found: GRAVEST_FIRST.index(found.severity)):
        first = by_models.setdefault(found.id, found)
        if found.claim not in (first.claim, *first.also):
            by_models[found.id] = replace(first, also=(*first.also, found.claim))
    by_models = {id: _after_verdict(round, "refuter", found) for id, found in by_models.items()}
    for inherited in round.inherited:
        judged, again = _after_verdict(round, "validator", inherited), by_models.get(inherited.id)
        was_raised_anew = again and again.severity == "blocker" and not judged.blocks
        if not was_raised_anew and (not again or judged.severity == "blocker"):
            by_models[judged.id] = judged
    every = [*round.secrets_in_history, *round.builtin, *_failed_checks(round), *by_models.values()]
    return in_order(_after_dismissal(round, found) for found in every)


def _after_verdict(round: Round, judge: str, found: Finding) -> Finding:
    verdicts = round.results[judge].verdicts if judge in round.results else {}
    if found.id not in verdicts or not found.blocks:
        return found
    word, reason = verdicts[found.id]
    return replace(found, state=word if word in ("refuted", "fixed") else "open", reason=reason)


def _after_dismissal(round: Round, found: Finding) -> Finding:
    if found.id in round.dismissals and found.state in ("open", "unanchored"):
        return replace(found, state="dismissed", reason=round.dismissals[found.id].reason)
    return found


def _failed_checks(round: Round) -> list[Finding]:
    checks = enumerate(round.checks)
    return [check.as_finding(check_id(round, number)) for number, check in checks if check.status == "failed"]


def unfinished_outcome(round: Round) -> Outcome:
    """Of a round that has no receipt."""
    findings = findings_of(round)
    blockers = {found.id for found in findings if found.blocks and found.from_model}
    inherited = {found.id for found in round.inherited if found.blocks}
    wanted = {f"{lens}:{part}" for part in range(1, round.parts + 1) for lens in round.reading_lenses}
    wanted |= {"validator"} if round.validating else set()
    wanted |= {"refuter"} if blockers - inherited else set()
    is_waiting = not round.held and not wanted <= round.results.keys()
    if is_waiting and round.reviewer == "host":
        return Outcome.AWAITING_RESULTS
    if is_waiting and round.reviewer != "builtin":
        return Outcome.CHANGES_REQUESTED if blockers and inherited else Outcome.PENDING
    if blockers and (round.held or (round.spent and not is_waiting)):
        return Outcome.ESCALATED
    if any(found.blocks for found in findings):
        return Outcome.CHANGES_REQUESTED
    if not round.vouched:
        return Outcome.NOTHING_TO_REVIEW
    return Outcome.AWAITING_RESULTS if round.reviewer == "host" and not round.held else Outcome.PENDING
