"""A stored review as every format shows it: redacted, and approved only where a receipt says so."""

import time
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from rdd.model.change import FileChange
from rdd.model.finding import Finding
from rdd.model.outcome import Outcome
from rdd.model.receipt import Receipt
from rdd.model.risk import Evidence
from rdd.model.round import CheckResult, Round
from rdd.report.findings import place
from rdd.review.findings import findings_of, open_blockers
from rdd.review.jobs import reviewers_of
from rdd.review.status import outcome_of
from rdd.support.secrets import redact
from rdd.support.text import count

Record = TypeVar("Record")
Fact = tuple[str, str]  # a label of ours, and text that may be anyone's

UNREAD = {
    "binary": "binary, so not read",
    "too_large": "over 2 MiB, so not read",
    "submodule": "a submodule, so not read",
    "dropped": "its content is no longer kept",
}
_AUTHORIZED = {"terminal": "confirmed at a terminal", "relayed": "relayed by an agent", "signed": "signed by"}


class Entry(msgspec.Struct, kw_only=True):
    """A review's row in the log."""

    review: str
    outcome: str
    created: str
    branch: str
    risk_level: str | None  # None where a repair saved only the receipt
    changed_files: int
    open_blockers: int
    reviewers: list[str]
    rounds: list[str]  # the outcome of each, oldest first


class Report(Entry, kw_only=True):
    message: str
    change: str
    compared: str
    selected_lenses: list[str]
    risk_evidence: list[Evidence]
    findings: list[Finding]
    checks: list[CheckResult]
    self_reported: bool
    receipt: Receipt | None

    @property
    def facts(self) -> list[Fact]:
        lenses = f" (lenses: {', '.join(self.selected_lenses)})" if self.selected_lenses else ""
        facts = [
            ("Frozen", self.created + f" on {self.branch}" * bool(self.branch)),
            ("Compared", self.compared),
            ("Change", self.change),
            ("Risk", (self.risk_level or "") + lenses),
            ("Rounds", " → ".join(map(spoken, self.rounds)) if len(self.rounds) > 1 else ""),
        ]
        return [fact for fact in facts if fact[1]]

    @property
    def receipt_facts(self) -> list[Fact]:
        why = {check.name: f" ({check.detail})" for check in self.checks if check.status == "not run"}
        receipt = self.receipt
        checks = receipt.checks if receipt else {check.name: check.status for check in self.checks}
        none = "none counts while review is off" if self.outcome == "disabled" else "none"
        facts = [("Receipt", f"{receipt.outcome}, {_moment(receipt.created)}" if receipt else none)]
        facts += [("Reviewer", marked(name)) for name in self.reviewers]
        facts += [("Check", f"{name}: {status}{why.get(name, '')}") for name, status in checks.items()]
        for dismissal in receipt.dismissals if receipt else []:
            how = f"{_AUTHORIZED[dismissal.authorization]} {dismissal.signer}".strip()
            facts.append(("Dismissed", f"{dismissal.id} in {dismissal.path}, {how}: {dismissal.reason}"))
        return facts


def entry_of(rounds: list[Round], off: bool) -> Entry:
    """`rounds` are those of one review, with the one that stands for it first."""
    round = rounds[0]
    change, receipt = round.plan.change, round.receipt
    # Dropping an old round's content ends it, but one that a correction followed was not abandoned.
    course = [round, *(replace(earlier, is_abandoned=False) for earlier in rounds[1:])]
    entry = Entry(
        review=receipt.review if receipt else round.id,
        outcome=_outcome(round, off),
        created=_moment(change.created or (receipt.created if receipt else 0)),
        branch=change.branch,
        risk_level=round.plan.uncovered.level if round.id else None,
        changed_files=len(change.edits),
        open_blockers=len(open_blockers(round)),
        reviewers=receipt.reviewers if receipt else reviewers_of(round),
        rounds=[_outcome(one, off) for one in sorted(course, key=lambda one: one.serial)],
    )
    return redacted(entry)


def _outcome(round: Round, off: bool) -> Outcome:
    outcome = outcome_of(round)
    return Outcome.DISABLED if off and outcome.earns_receipt else outcome


def report_of(rounds: list[Round], why_off: str) -> Report:
    round, entry = rounds[0], entry_of(rounds, bool(why_off))
    message = _message(entry)
    if not round.id:
        message += " A repair saved only its receipt."
    if why_off:
        entry.outcome = Outcome.DISABLED
        message = f"{why_off} This record of a past review vouches for nothing."
    report = Report(
        **msgspec.structs.asdict(entry),
        message=message,
        change=round.plan.change.key,
        compared=round.plan.change.compared,
        selected_lenses=round.plan.uncovered.lenses,
        risk_evidence=round.plan.uncovered.evidence,
        findings=findings_of(round),
        checks=round.results.checks,
        self_reported="host" in entry.reviewers,
        receipt=None if why_off else round.receipt,
    )
    return redacted(report)


def _message(entry: Entry) -> str:
    blockers = f"{count(entry.open_blockers, 'blocker')} open."
    more = " High risk needs one before a gate counts it as covered." * (entry.risk_level == "high")
    return {
        "passed": "Low risk, and the built-in checks found no blocker.",
        "checked": f"The built-in checks found no blocker. No model read this change.{more}",
        "approved": "Every selected lens read it, and no blocker is open.",
        "changes_requested": blockers,
        "escalated": f"{blockers} A correction did not clear it, so a person must choose.",
        "abandoned": "It ended without approval.",
    }.get(entry.outcome, "It is not finished, and nothing is approved.")


def redacted(record: Record) -> Record:
    """Every string in it: a reviewer's command line or a branch's name can hold a token too."""

    def walk(value: Any) -> Any:
        if isinstance(value, dict):
            return {redact(key): walk(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [walk(item) for item in value]
        return redact(value) if isinstance(value, str) else value

    return msgspec.convert(walk(msgspec.to_builtins(record)), type(record))


def label(found: Finding) -> str:
    return found.severity if found.state == "open" else f"{found.state} {found.severity}"


def where(found: Finding) -> str:
    return place(found.path, found.line) + " (removed)" * (found.side == "old")


def said(found: Finding) -> list[Fact]:
    facts = [("Claim", found.claim), *(("Also", claim) for claim in found.also), ("Fix", found.fix)]
    facts.append(("Judged" if found.state == "open" else found.state.capitalize(), found.reason))
    if found.state == "unanchored":
        facts.append(("Note", "Its quote is not in the change, so it does not block."))
    return [fact for fact in facts if fact[1]]


def file_name(file: FileChange) -> str:
    before = file.edit.before
    return redact(f"{before.path} → {file.path}" if before and before.path != file.path else file.path)


def file_status(file: FileChange) -> str:
    before, after = file.edit.before, file.edit.after
    mode = f", mode {before.mode} → {after.mode}" if before and after and before.mode != after.mode else ""
    return file.status + mode + (f", {UNREAD[file.unread]}" if file.unread else "")


def marked(reviewer: str) -> str:
    return "host (self-reported)" if reviewer == "host" else reviewer


def spoken(outcome: str) -> str:
    return outcome.replace("_", " ")


def _moment(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
