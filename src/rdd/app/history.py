"""Past reviews, for the log and the reports: redacted, and approved only where a receipt says so."""

from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import asdict, replace

from rdd.app import reported
from rdd.app.known_secrets import known_secrets
from rdd.app.reported import ReportedCode
from rdd.config.policy import Policy
from rdd.git.repo import Repo
from rdd.model.advice import Action, Refusal
from rdd.model.cost import Usage, total
from rdd.model.facts import Approval, Change, CheckResult, Run, Spent, Status
from rdd.model.finding import Finding
from rdd.model.outcome import Outcome
from rdd.model.receipt import Receipt
from rdd.model.reviewer import HOST
from rdd.model.risk import LENSES, Evidence
from rdd.review.content_cache import ContentCache
from rdd.review.earlier_work import is_abandoned
from rdd.store.ledger import Ledger
from rdd.store.switch import Switch
from rdd.support.text import count


class Entry(Struct, kw_only=True):
    """A review's row in the log."""

    review: str
    outcome: Outcome
    created: str
    branch: str
    risk_level: str | None  # None where a repair saved only the receipt
    changed_files: int
    open_blockers: int
    reviewers: list[str]
    rounds: list[Outcome]  # oldest first
    usage: Usage


class Report(Entry, kw_only=True):
    message: str
    summaries: list[str]
    change: str
    compared: str
    selected_lenses: list[str]
    risk_evidence: list[Evidence]
    findings: list[Finding]
    checks: list[CheckResult]
    self_reported: bool
    one_reader: bool  # one agent answered all the lenses at once
    receipt: Receipt | None


class Log(NamedTuple):
    entries: list[Entry]  # the newest first
    has_more: bool
    why_off: str


class PastReview(NamedTuple):
    report: Report
    code: ReportedCode


class Recorded(Struct):
    """What the ledger has under one review's id."""

    id: str
    changes: list[Change]  # the one that was used last is last
    statuses: list[Status]  # the last one that was told of each content, in the order of their first
    last: Status
    receipt: Receipt | None
    summaries: list[str]
    usage: Usage

    @property
    def change(self) -> Change:
        """An empty one where a repair saved only the receipt."""
        return next((one for one in reversed(self.changes) if one.key == self.last.key), Change([]))

    @property
    def created(self) -> float:
        times = [one.created for one in self.changes if one.key == self.last.key]
        return min(times, default=self.receipt.created if self.receipt else 0)


def review_ids(ledger: Ledger, prefix: str, most: int) -> list[str]:
    """The newest first."""
    return ledger.labels([Change, Approval], "review", prefix, most)


def recorded(ledger: Ledger, id: str) -> Recorded:
    told, approvals = ledger.find(Status, review=id), ledger.find(Approval, review=id)
    last = told[-1] if told else Status(Outcome.PENDING)
    receipt = next((one.receipt for one in reversed(approvals) if one.key == last.key), None)
    if approvals and approvals[-1].key not in {status.key for status in told}:  # a repair lost the rest
        receipt = approvals[-1].receipt
        last = Status(receipt.outcome, reviewers=receipt.reviewers)
    if not last.outcome.earns_receipt:
        receipt = None
        if is_abandoned(id, ledger):
            last = replace(last, outcome=Outcome.ABANDONED)
    statuses = {status.key: status for status in (*told, last)}
    usage = total(one.usage for one in ledger.find(Spent, review=id))
    summaries = _summaries(ledger.find(Run, review=id))
    return Recorded(
        id, ledger.find(Change, review=id), list(statuses.values()), last, receipt, summaries, usage
    )


def _summaries(runs: list[Run]) -> list[str]:
    """What the change does, by one lens for each part. Later runs have read only a correction."""
    runs = [run for run in runs if run.summary.strip()]
    by_part: dict[int, str] = {}
    for run in sorted(runs, key=lambda run: (run.prompt.job.part, LENSES.index(run.prompt.lenses[0]))):
        if run.key == runs[0].key:
            by_part.setdefault(run.prompt.job.part, run.summary.strip())
    return list(dict.fromkeys(by_part.values()))


def log(repo: Repo, limit: int) -> Log:
    off = why_off(repo)
    with Ledger(repo) as ledger:
        ids = review_ids(ledger, "", limit + 1)
        entries = [entry_of(recorded(ledger, id), is_off=bool(off)) for id in ids[:limit]]
    return Log(entries, len(ids) > limit, off)


def past_review(repo: Repo, review_id: str | None) -> PastReview:
    """With no id, the last one in this worktree."""
    with Ledger(repo) as ledger:
        review = recorded(ledger, _find(ledger, review_id))
        change = review.change
        files = ContentCache(ledger.contents, Policy(), repo.object_format).files(change.edits)
    report = _report_of(review, why_off(repo))
    unchanged = reported.unchanged_files(repo, change.base, files, report.findings)
    secrets = known_secrets(repo, change.base, change.head, files)
    report = secrets.redact_all(report)
    return PastReview(report, reported.reported_code(files, unchanged, report.findings, secrets))


def entry_of(review: Recorded, is_off: bool) -> Entry:
    change, last = review.change, review.last
    entry = Entry(
        review=review.id,
        outcome=_outcome(last, is_off),
        created=reported.moment(review.created),
        branch=change.branch,
        risk_level=last.risk_level if change.key else None,
        changed_files=len(change.edits),
        open_blockers=len(last.blockers),
        reviewers=review.receipt.reviewers if review.receipt else last.reviewers,
        rounds=[_outcome(status, is_off) for status in review.statuses],
        usage=review.usage,
    )
    return reported.redacted(entry)


def _outcome(status: Status, is_off: bool) -> Outcome:
    return Outcome.DISABLED if is_off and status.outcome.earns_receipt else status.outcome


def _report_of(review: Recorded, off_because: str) -> Report:
    change, last, entry = review.change, review.last, entry_of(review, bool(off_because))
    message = _message(entry)
    if not change.key:
        message += " A repair saved only its receipt."
    if off_because:
        entry.outcome = Outcome.DISABLED
        message = f"{off_because} This record of a past review vouches for nothing."
    report = Report(
        **asdict(entry),
        message=message,
        summaries=review.summaries,
        change=change.key,
        compared=change.compared,
        selected_lenses=last.lenses,
        risk_evidence=last.evidence,
        findings=last.findings,
        checks=last.checks,
        self_reported=HOST.name in entry.reviewers,
        one_reader=last.one_reader,
        receipt=None if off_because else review.receipt,
    )
    return reported.redacted(report)


def _message(entry: Entry) -> str:
    blockers = f"{count(entry.open_blockers, 'blocker')} open."
    match entry.outcome:
        case Outcome.PASSED:
            return "Low risk, and the built-in checks found no blocker."
        case Outcome.CHECKED:
            message = "The built-in checks found no blocker. No model read this change."
            if entry.risk_level == "high":
                message += " High risk needs one before a gate counts it as covered."
            return message
        case Outcome.APPROVED:
            return "Every selected lens read it, and no blocker is open."
        case Outcome.CHANGES_REQUESTED:
            return blockers
        case Outcome.ESCALATED:
            return f"{blockers} A correction did not clear it, so a person must choose."
        case Outcome.ABANDONED:
            return "It ended without approval."
    return "It is not finished, and nothing is approved."


def why_off(repo: Repo) -> str:
    """Empty while review is on."""
    switch = Switch(repo)
    return switch.reason if switch.off_in else ""


def _find(ledger: Ledger, name: str | None) -> str:
    last_here = [change.review for change in ledger.find(Change, 1, worktree=ledger.repo.worktree_name)]
    matching = review_ids(ledger, name.strip().lower(), 2) if name and name.strip() else last_here
    if len(matching) == 1:
        return matching[0]
    if name:
        message = f"{name!r} names {'more than one' if matching else 'no'} review in this clone."
    elif review_ids(ledger, "", 1):
        message = "There has been no review in this worktree."
    else:
        raise Refusal("no_review", "There has been no review in this clone.", next=Action("review"))
    raise Refusal("no_review", message, next=Action("review log"))
