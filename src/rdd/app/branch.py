"""Every review behind a branch's present content, as one report. It only reads."""

import os
from collections import defaultdict
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from rdd.app import gate_advice, reported
from rdd.app.branch_history import BranchHistory
from rdd.app.gate import delivery_of
from rdd.app.history import Entry, entry_of, why_off
from rdd.app.reported import ReportedCode
from rdd.app.reviewing.frozen_change import FrozenChange
from rdd.app.reviewing.way_on import WayOn
from rdd.git import bases, deliveries
from rdd.git.bases import Base
from rdd.git.freeze import BaseRule, freeze
from rdd.git.refs import Refs
from rdd.git.repo import Repo
from rdd.git.snapshot import Snapshot
from rdd.model.change import Edit, Scope
from rdd.model.finding import Finding
from rdd.model.outcome import Outcome
from rdd.model.receipt import Dismissal, Ground, ReceiptLink
from rdd.model.risk import Evidence, Level
from rdd.review import fates, gates
from rdd.review.grounds import grounds_of
from rdd.review.jobs import has_one_reader, is_answered, reviewers_of
from rdd.review.raised_risk import raised, raises_among
from rdd.review.status import outcome_of_links
from rdd.sharing.receipts import SharedReceipts
from rdd.store.reviews import Store
from rdd.support.text import count, some

_MOST_SUMMARIES = 5
_GROUND_WORDS = {
    Ground.LOW_RISK: "low risk",
    Ground.READ: "each changed line was read",
    Ground.LOCK_FILE: "summed up as a lock file",
    Ground.GENERATED: "summed up as generated",
    Ground.ACCEPTED: "accepted unread by a person",
    Ground.CHECKED: "built-in checks only",
}


class BranchFile(Struct, kw_only=True):
    path: str
    status: str
    risk_level: Level
    covered: bool
    ground: Ground | None  # None unless it is covered
    reason: str  # in words: on what ground it is covered, or why it is not
    lenses: int  # the most that read it in one review
    reviewers: list[str]
    one_reader: bool  # one agent answered all those lenses at once


class _Reading(NamedTuple):
    """Of one file, in one review."""

    lenses: int
    reviewers: list[str]
    one_reader: bool


class BranchReport(Struct, kw_only=True):
    outcome: Outcome
    message: str
    branch: str
    summaries: list[str]
    risk_level: Level
    risk_evidence: list[Evidence]
    reviewers: list[str]
    open_blockers: int
    findings: list[Finding]
    dismissals: list[Dismissal]
    checks: dict[str, str]
    files: list[BranchFile]
    reviews: list[Entry]  # this clone's, oldest first
    shared: dict[str, str]  # by review: the signer of each that only a shared receipt tells of
    compared: str
    head: str

    @property
    def is_read_by_model(self) -> bool:
        """Whether a model has read each file that needs one, as it is now."""
        return all(
            file.lenses or file.risk_level == "low" or file.ground is Ground.ACCEPTED for file in self.files
        )


class Branch(NamedTuple):
    report: BranchReport
    code: ReportedCode
    way_on: WayOn  # while it is pending, to the review that is missing


def report_on_branch(repo: Repo, scope: Scope) -> Branch:
    """Unless `scope` names a base, the branch is all that it holds since it left the default branch."""
    with Snapshot(repo) as snapshot, Store(repo) as store:
        frozen = freeze(snapshot, scope, _base_rule(snapshot))
        if frozen.base.is_guess:
            raise bases.too_shallow("the commit where this branch starts")
        change = FrozenChange(snapshot, frozen, scope, store)
        reporter = _Reporter(change)
        report = change.secrets.redact_all(reported.redacted(reporter.report()))
        way_on = reporter.way_on() if report.outcome is Outcome.PENDING else WayOn()
    code = reported.reported_code(frozen.files, reporter.unchanged, report.findings, change.secrets)
    return Branch(report, code, way_on)


def _base_rule(snapshot: Snapshot) -> BaseRule:
    """As strict as a gate's. A clone of one branch would otherwise report that it changes nothing."""

    def rule(head: str, refs: Refs) -> Base | None:
        choose = deliveries.of_pull_request if refs.remote_branches else deliveries.since_default_branch
        return choose(snapshot)(head, refs)

    return rule


class _Reporter:
    def __init__(self, change: FrozenChange) -> None:
        self._change = change
        self._why_off = why_off(change.repo)
        signers = change.policy.signers
        delivery = delivery_of(change, SharedReceipts(change.snapshot, signers) if signers else None)
        judgement = gates.judge(delivery, strict=False)
        self._blockers = delivery.blockers
        self._judgement = judgement
        self._steps = judgement.steps
        self._gaps = {gap.path: gap for gap in judgement.gaps}
        self._history = BranchHistory(change, self._steps, self._blockers)
        self._past_findings = self._history.findings()
        frozen = change.frozen
        findings = [*self._past_findings, *self._blockers]
        self.unchanged = reported.unchanged_files(change.repo, frozen.base.commit, frozen.files, findings)

    def report(self) -> BranchReport:
        change, reviews = self._change, self._history.reviews
        raises = [one for step in self._steps for one in step.receipt.raised]
        raises += [one for last, *_ in reviews for one in raises_among(last.plan.uncovered.evidence)]
        assessment = raised(change.cache.assess(change.edits), raises)
        files = self._files(assessment.levels)
        dismissals = self._dismissals()
        findings = self._findings(dismissals)
        open_blockers = sum(found.blocks for found in findings)
        outcome = self._outcome(open_blockers)
        entries = [entry_of(rounds, is_off=bool(self._why_off)) for rounds in reviews]
        own = {entry.review for entry in entries}
        summaries = dict.fromkeys(summary for rounds in reviews for summary in reported.summaries_of(rounds))
        return BranchReport(
            outcome=outcome,
            message=self._message(outcome, files, open_blockers),
            branch=change.record.branch,
            summaries=list(summaries)[:_MOST_SUMMARIES],
            risk_level=assessment.level,
            risk_evidence=assessment.evidence,
            reviewers=list(dict.fromkeys(name for file in files for name in file.reviewers)),
            open_blockers=open_blockers,
            findings=findings,
            dismissals=list(dismissals.values()),
            checks=self._checks(),
            files=files,
            reviews=[replace(entry, reviewers=_public_names(entry.reviewers)) for entry in entries],
            shared={one.review: one.signer for _, one, _ in self._steps if one.review not in own},
            compared=change.frozen.compared,
            head=change.frozen.head,
        )

    def way_on(self) -> WayOn:
        """What a gate would advise. It names the base, because a plain review leaves out what is pushed."""
        scope, frozen = self._change.scope, self._change.frozen
        if not scope.base_ref and scope.projection != "staged":
            scope = replace(scope, base_ref=frozen.base.revision or None)
        return gate_advice.way_on(gate_advice.Judged(self._change, scope, self._judgement), strict=False)

    def _dismissals(self) -> dict[str, Dismissal]:
        """By finding id: from the receipts, which may be a teammate's, and from this clone's own record."""
        in_receipts = {one.id: one for step in self._steps for one in step.receipt.dismissals}
        return in_receipts | self._change.store.dismissals([found.id for found in self._past_findings])

    def _findings(self, dismissals: dict[str, Dismissal]) -> list[Finding]:
        changed = self._change.frozen.files
        covered = {file.path for file in changed if file.path not in self._gaps}
        if not self._gaps:
            covered |= {file.path for file in self.unchanged}
        files = [*changed, *self.unchanged]
        secrets = [found for found in self._history.secrets_in_commits() if found.id not in dismissals]
        findings = fates.as_of_now(
            self._past_findings, files, [*self._blockers, *secrets], dismissals, covered
        )
        return [_without_local_paths(found, self._change.repo) for found in findings]

    def _checks(self) -> dict[str, str]:
        """The last word on each."""
        statuses = {name: status for step in self._steps for name, status in step.receipt.checks.items()}
        for last, *_ in self._history.reviews:
            statuses |= {check.name: check.status for check in last.results.checks}
        return statuses

    def _files(self, levels: dict[str, Level]) -> list[BranchFile]:
        steps: dict[str, list[ReceiptLink]] = defaultdict(list)
        for step in self._steps:
            steps[step.link.edit.path].append(step)
        unreceipted = self._readings_without_receipt()
        files = []
        for edit in self._change.edits:
            if edit.path in self._gaps:
                readings = unreceipted[edit.path]
            else:
                readings = [
                    _Reading(link.lenses, receipt.reviewers, receipt.one_reader)
                    for link, receipt, _ in steps[edit.path]
                    if link.lenses
                ]
            is_covered = edit.path not in self._gaps and not self._why_off
            file = BranchFile(
                path=edit.path,
                status=edit.status,
                risk_level=levels[edit.path],
                covered=is_covered,
                ground=self._judgement.grounds.get(edit.path) if is_covered else None,
                reason=self._reason(edit, steps[edit.path], was_read=bool(readings)),
                lenses=max((reading.lenses for reading in readings), default=0),
                reviewers=_public_names([name for reading in readings for name in reading.reviewers]),
                one_reader=any(reading.one_reader for reading in readings),
            )
            files.append(file)
        return files

    def _readings_without_receipt(self) -> dict[str, list[_Reading]]:
        """By path: who has read the file as it is now, in a review that need not have passed."""
        readings: dict[str, list[_Reading]] = defaultdict(list)
        for last, *_ in self._history.reviews:
            if not is_answered(last):
                continue
            grounds = grounds_of(last)
            for edit in filter(self._history.is_present, last.plan.uncovered.edits):
                stretch = grounds.of(edit)
                if stretch and stretch.lenses:
                    readings[edit.path].append(
                        _Reading(stretch.lenses, reviewers_of(last), has_one_reader(last))
                    )
        return readings

    def _reason(self, edit: Edit, steps: list[ReceiptLink], was_read: bool) -> str:
        if self._why_off:
            return "no receipt counts while review is off"
        gap = self._gaps.get(edit.path)
        if gap and was_read and not any(found.path == edit.path for found in self._blockers):
            return "not covered: its review has not passed"
        if gap:
            return f"not covered: {gap.reason}"
        if not steps:
            return "needs no review"
        return "covered: " + ", then ".join(dict.fromkeys(_GROUND_WORDS[step.link.why] for step in steps))

    def _outcome(self, open_blockers: int) -> Outcome:
        if self._why_off:
            return Outcome.DISABLED
        if not self._change.edits:
            return Outcome.NOTHING_TO_REVIEW
        if open_blockers:
            return Outcome.CHANGES_REQUESTED
        if self._gaps:
            return Outcome.PENDING
        return outcome_of_links([step.link for step in self._steps])

    def _message(self, outcome: Outcome, files: list[BranchFile], open_blockers: int) -> str:
        match outcome:
            case Outcome.DISABLED:
                return f"{self._why_off} This record of past reviews vouches for nothing."
            case Outcome.NOTHING_TO_REVIEW:
                return "The branch changes nothing."
            case Outcome.CHANGES_REQUESTED:
                return f"{count(open_blockers, 'blocker')} open."
            case Outcome.PENDING:
                return f"No receipt covers {some(self._gaps)}."
            case Outcome.PASSED:
                return "Low risk, and the built-in checks found no blocker."
            case Outcome.CHECKED:
                unread = [file.path for file in files if file.ground is Ground.CHECKED]
                return f"No blocker is open, but no model read all of {some(unread)}."
        return "Receipts cover every file that needs one, and no blocker is open."


def _public_names(reviewers: list[str]) -> list[str]:
    return list(dict.fromkeys(map(reported.public_name, reviewers)))


def _without_local_paths(found: Finding, repo: Repo) -> Finding:
    """A failed check quotes its output, which is full of the author's folders."""
    if found.source != "check":
        return found
    return replace(found, quote=found.quote.replace(repo.root, ".").replace(os.path.expanduser("~"), "~"))
