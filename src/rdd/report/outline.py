"""What a report says, in the order that a teammate needs it. Each format only lays this out."""

from collections.abc import Mapping
from typing import NamedTuple

from rdd.app.branch import Branch, BranchFile, BranchReport
from rdd.app.history import Entry, PastReview, Report
from rdd.app.reported import ReportedCode, moment, public_name
from rdd.model.change import FileChange
from rdd.model.facts import CheckResult
from rdd.model.finding import Finding
from rdd.model.outcome import Outcome
from rdd.model.receipt import Dismissal
from rdd.model.risk import Evidence, worth_showing
from rdd.report.facts import Fact, file_status, how_dismissed, marked, spoken, with_text
from rdd.report.labels import spent
from rdd.secrets import redact_name
from rdd.support.text import count


class Outline(NamedTuple):
    record: Report | BranchReport  # as the JSON has it
    code: ReportedCode
    title: str
    facts: list[Fact]
    receipt_title: str
    receipt_facts: list[Fact]
    grounds: dict[str, str]  # by path: who read the file, and why it is vouched for or is not

    @property
    def outcome(self) -> Outcome:
        return self.record.outcome

    @property
    def message(self) -> str:
        return self.record.message

    @property
    def findings(self) -> list[Finding]:
        return self.record.findings

    @property
    def evidence(self) -> list[Evidence]:
        return worth_showing(self.record.risk_evidence)

    def note_on(self, file: FileChange) -> str:
        ground = self.grounds.get(redact_name(file.path))
        return f"{file_status(file)}; {ground}" if ground else file_status(file)


def outline_of_review(past: PastReview) -> Outline:
    report = past.report
    risk = report.risk_level or ""
    if report.selected_lenses:
        together = "; one reader answered them all" if report.one_reader else ""
        risk += f" (lenses: {', '.join(report.selected_lenses)}{together})"
    facts = [
        *_summaries(report.summaries),
        ("Risk", risk),
        ("Rounds", _course(report.rounds) if len(report.rounds) > 1 else ""),
        ("Cost", spent(report.usage) if report.usage.characters else ""),
        ("Compared", report.compared),
        ("Frozen", f"{report.created} on {report.branch}" if report.branch else report.created),
        ("Change", report.change),
    ]
    title = f"Review {report.review}"
    return Outline(report, past.code, title, with_text(facts), "Receipt", _receipt_facts(past), {})


def _receipt_facts(past: PastReview) -> list[Fact]:
    report, receipt = past.report, past.report.receipt
    if receipt:
        state = f"{receipt.outcome}, {moment(receipt.created)}"
    else:
        state = "none counts while review is off" if report.outcome is Outcome.DISABLED else "none"
    statuses = receipt.checks if receipt else {check.name: check.status for check in report.checks}
    return [
        ("Receipt", state),
        *(("Reviewer", _names([public_name(name)])) for name in report.reviewers),
        *_checks(statuses, report.checks),
        *_dismissals(receipt.dismissals if receipt else []),
    ]


def outline_of_branch(branch: Branch) -> Outline:
    report = branch.report
    reasons = (one.reason for one in worth_showing(report.risk_evidence) if one.level == report.risk_level)
    reason = next(reasons, "")
    risk = f"{report.risk_level} ({reason})" if reason else report.risk_level
    facts = [
        *_summaries(report.summaries),
        ("Risk", risk if report.files else ""),
        ("Read by", _names(report.reviewers)),
        *_checks(report.checks, []),
        *_dismissals(report.dismissals),
    ]
    reviews = [("Review", _review_row(entry)) for entry in report.reviews]
    shared = [("Shared", f"{review}, signed by {signer}") for review, signer in report.shared.items()]
    history = [*reviews, *shared, ("Compared", report.compared)]
    grounds = {file.path: _ground(file) for file in report.files}
    title = f"Review of {report.branch}" if report.branch else "Review"
    return Outline(report, branch.code, title, with_text(facts), "Reviews", history, grounds)


def _review_row(entry: Entry) -> str:
    day = entry.created.partition("T")[0]
    return f"{entry.review} of {day}: {_course(entry.rounds)}"


def _ground(file: BranchFile) -> str:
    notes = [f"{file.risk_level} risk"]
    if file.lenses:
        lenses = count(file.lenses, "lens", "lenses")
        notes.append(f"{lenses} of {_names(file.reviewers)}" + (", as one reader" if file.one_reader else ""))
    return "; ".join([*notes, file.reason])


def _names(reviewers: list[str]) -> str:
    return ", ".join(f"`{name}`" if ":" in name else marked(name) for name in reviewers)


def _summaries(summaries: list[str]) -> list[Fact]:
    return [("Summary", summary) for summary in summaries]


def _course(outcomes: list[Outcome]) -> str:
    return " → ".join(map(spoken, outcomes))


def _checks(statuses: Mapping[str, str], results: list[CheckResult]) -> list[Fact]:
    why_not = {check.name: f" ({check.detail})" for check in results if check.status == "not run"}
    return [("Check", f"{name}: {status}{why_not.get(name, '')}") for name, status in statuses.items()]


def _dismissals(dismissals: list[Dismissal]) -> list[Fact]:
    return [("Dismissed", f"{one.id} in {one.path}, {how_dismissed(one)}") for one in dismissals]
