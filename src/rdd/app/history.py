"""Past reviews, for the log and the reports: redacted, and approved only where a receipt says so."""

from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import asdict, replace

from rdd.app import reported
from rdd.app.known_secrets import known_secrets
from rdd.app.reported import ReportedCode
from rdd.app.reviewing.stored_rounds import stored_content
from rdd.git.repo import Repo
from rdd.model.advice import Action, Refusal
from rdd.model.finding import Finding
from rdd.model.outcome import Outcome
from rdd.model.receipt import Receipt
from rdd.model.reviewer import HOST
from rdd.model.risk import Evidence
from rdd.model.round import CheckResult, Round
from rdd.review.findings import findings_of, open_blockers
from rdd.review.jobs import has_one_reader, reviewers_of
from rdd.review.status import outcome_of
from rdd.store.reviews import Store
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


def log(repo: Repo, limit: int) -> Log:
    with Store(repo) as store:
        reviews = store.history("", limit + 1)
    off = why_off(repo)
    entries = [entry_of(in_order(rounds), is_off=bool(off)) for rounds in reviews[:limit]]
    return Log(entries, len(reviews) > limit, off)


def past_review(repo: Repo, review_id: str | None) -> PastReview:
    """With no id, the last one in this worktree."""
    with Store(repo) as store:
        rounds = _find(store, review_id)
        change = rounds[0].plan.change
        files = stored_content(store).files(change.edits)
    report = _report_of(rounds, why_off(repo))
    unchanged = reported.unchanged_files(repo, change.base, files, report.findings)
    secrets = known_secrets(repo, change.base, change.head, files)
    report = secrets.redact_all(report)
    return PastReview(report, reported.reported_code(files, unchanged, report.findings, secrets))


def entry_of(rounds: list[Round], is_off: bool) -> Entry:
    """`rounds` are those of one review, with the one that stands for it first."""
    round = rounds[0]
    change, receipt = round.plan.change, round.receipt
    # Dropping an old round's content ends it, but one that a correction followed was not abandoned.
    course = [round, *(replace(earlier, is_abandoned=False) for earlier in rounds[1:])]
    entry = Entry(
        review=receipt.review if receipt else round.id,
        outcome=_outcome(round, is_off),
        created=reported.moment(change.created or (receipt.created if receipt else 0)),
        branch=change.branch,
        risk_level=round.plan.uncovered.level if round.id else None,
        changed_files=len(change.edits),
        open_blockers=len(open_blockers(round)),
        reviewers=receipt.reviewers if receipt else reviewers_of(round),
        rounds=[_outcome(one, is_off) for one in sorted(course, key=lambda one: one.serial)],
    )
    return reported.redacted(entry)


def _outcome(round: Round, is_off: bool) -> Outcome:
    outcome = outcome_of(round)
    return Outcome.DISABLED if is_off and outcome.earns_receipt else outcome


def _report_of(rounds: list[Round], off_because: str) -> Report:
    round, entry = rounds[0], entry_of(rounds, bool(off_because))
    message = _message(entry)
    if not round.id:
        message += " A repair saved only its receipt."
    if off_because:
        entry.outcome = Outcome.DISABLED
        message = f"{off_because} This record of a past review vouches for nothing."
    report = Report(
        **asdict(entry),
        message=message,
        summaries=reported.summaries_of(rounds),
        change=round.plan.change.key,
        compared=round.plan.change.compared,
        selected_lenses=round.plan.uncovered.lenses,
        risk_evidence=round.plan.uncovered.evidence,
        findings=findings_of(round),
        checks=round.results.checks,
        self_reported=HOST.name in entry.reviewers,
        one_reader=has_one_reader(round),
        receipt=None if off_because else round.receipt,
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


def in_order(rounds: list[Round]) -> list[Round]:
    """The store gives the last used first. A round that a repair lost has no such mark, only its serial."""
    newest = max(rounds, key=lambda round: round.serial)
    if newest.id:
        return rounds
    return [newest, *(round for round in rounds if round is not newest)]


def _find(store: Store, name: str | None) -> list[Round]:
    prefix = (name or "").strip().lower() or next((last.id for last in store.latest(1)), "")
    matching = store.history(prefix, 2) if prefix else []
    if len(matching) == 1:
        return in_order(matching[0])
    if name:
        message = f"{name!r} names {'more than one' if matching else 'no'} review in this clone."
    elif store.history("", 1):
        message = "There has been no review in this worktree."
    else:
        raise Refusal("no_review", "There has been no review in this clone.", next=Action("review"))
    raise Refusal("no_review", message, next=Action("review log"))
