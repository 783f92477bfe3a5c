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
from rdd.app.judged_files import recall
from rdd.app.reported import ReportedCode
from rdd.app.reviewing.frozen_change import FrozenChange
from rdd.app.reviewing.next_step import NextStep
from rdd.git import bases, deliveries
from rdd.git.bases import Base
from rdd.git.freeze import BaseRule, freeze
from rdd.git.refs import Refs
from rdd.git.repo import Repo
from rdd.git.snapshot import Snapshot
from rdd.model.change import Edit, Scope
from rdd.model.finding import Finding
from rdd.model.outcome import Outcome
from rdd.model.receipt import Dismissal, Ground, Step
from rdd.model.risk import Evidence, Level, raises_among
from rdd.review import gates
from rdd.review.checks import checks_of
from rdd.review.receipts import outcome_of
from rdd.review.steps import Readings, Steps
from rdd.store.ledger import Ledger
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
    next_step: NextStep  # while it is pending, to the review that is missing


def report_on_branch(repo: Repo, scope: Scope) -> Branch:
    """Unless `scope` names a base, the branch is all that it holds since it left the default branch."""
    with Snapshot(repo) as snapshot, Ledger(repo) as ledger:
        frozen = freeze(snapshot, scope, _base_rule(snapshot))
        if frozen.base.is_guess:
            raise bases.too_shallow("the commit where this branch starts")
        change = FrozenChange(snapshot, frozen, scope, ledger)
        recall(repo, frozen.files)
        reporter = _Reporter(change)
        report = change.secrets.redact_all(reported.redacted(reporter.report()))
        next_step = reporter.next_step() if report.outcome is Outcome.PENDING else NextStep()
    code = reported.reported_code(frozen.files, reporter.unchanged, report.findings, change.secrets)
    return Branch(report, code, next_step)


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
        delivery = delivery_of(change, _shared_receipts(change))
        judgement = gates.judge(delivery, strict=False)
        self._blockers = [one.finding for one in delivery.findings if one.finding.blocks]
        self._readings = Readings(change.ledger, {one.finding.id for one in delivery.findings}, None, [])
        self._judgement = judgement
        self._steps = judgement.steps
        self._gaps = {gap.path: gap for gap in judgement.gaps}
        self._history = BranchHistory(change, self._steps, delivery.findings)
        findings, self._dismissals = self._history.findings()
        self._findings = [_without_local_paths(found, change.repo) for found in findings]
        frozen = change.frozen
        self.unchanged = reported.unchanged_files(change.repo, frozen.base.commit, frozen.files, findings)

    def report(self) -> BranchReport:
        change, reviews = self._change, self._history.reviews
        raises = [one for step in self._steps for one in step.receipt.raised]
        raises += [one for review in reviews for one in raises_among(review.last.evidence)]
        assessment = change.cache.assess(change.edits).raised_by(raises)
        files = self._files(assessment.levels)
        findings = self._findings
        open_blockers = sum(found.blocks for found in findings)
        outcome = self._outcome(open_blockers)
        entries = [entry_of(review, is_off=bool(self._why_off)) for review in reviews]
        own = {entry.review for entry in entries}
        summaries = dict.fromkeys(summary for review in reviews for summary in review.summaries)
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
            dismissals=self._dismissals,
            checks=self._checks(),
            files=files,
            reviews=[replace(entry, reviewers=_public_names(entry.reviewers)) for entry in entries],
            shared={one.review: one.signer for _, one, _ in self._steps if one.review not in own},
            compared=change.frozen.compared,
            head=change.frozen.head,
        )

    def next_step(self) -> NextStep:
        """What a gate would advise. It names the base, because a plain review leaves out what is pushed."""
        scope, frozen = self._change.scope, self._change.frozen
        if not scope.base_ref and scope.projection != "staged":
            scope = replace(scope, base_ref=frozen.base.revision or None)
        return gate_advice.next_step(gate_advice.Judged(self._change, scope, self._judgement), strict=False)

    def _checks(self) -> dict[str, str]:
        """The last word on each."""
        statuses = {name: status for step in self._steps for name, status in step.receipt.checks.items()}
        for review in self._history.reviews:
            statuses |= {check.name: check.status for check in review.last.checks}
        statuses |= dict.fromkeys(self._judgement.checks_not_run, "not run")
        runs = checks_of(self._change.subject)
        return statuses | {run.result.name: run.result.status for run in runs}

    def _files(self, levels: dict[str, Level]) -> list[BranchFile]:
        steps: dict[str, list[Step]] = defaultdict(list)
        for step in self._steps:
            steps[step.link.edit.path].append(step)
        files = []
        for edit in self._change.edits:
            # A review need not have passed to have read the file as it is now.
            known = (
                self._readings.leading_to(edit.path, edit.after)
                if edit.path in self._gaps
                else steps[edit.path]
            )
            readings = [step for step in known if step.link.lenses]
            is_covered = edit.path not in self._gaps and not self._why_off
            file = BranchFile(
                path=edit.path,
                status=edit.status,
                risk_level=levels[edit.path],
                covered=is_covered,
                ground=self._judgement.grounds.get(edit.path) if is_covered else None,
                reason=self._reason(edit, steps[edit.path], was_read=bool(readings)),
                lenses=max((reading.link.lenses for reading in readings), default=0),
                reviewers=_public_names([name for reading in readings for name in reading.receipt.reviewers]),
                one_reader=any(reading.receipt.one_reader for reading in readings),
            )
            files.append(file)
        return files

    def _reason(self, edit: Edit, steps: list[Step], was_read: bool) -> str:
        if self._why_off:
            return "no receipt counts while review is off"
        gap = self._gaps.get(edit.path)
        if gap and was_read and not any(found.path == edit.path for found in self._blockers):
            return "not covered: its review has not passed"
        if gap:
            return f"not covered: {gap.reason}"
        if not steps:
            return "needs no review"
        return "covered: " + ", then ".join(dict.fromkeys(_GROUND_WORDS[step.link.ground] for step in steps))

    def _outcome(self, open_blockers: int) -> Outcome:
        if self._why_off:
            return Outcome.DISABLED
        if not self._change.edits:
            return Outcome.NOTHING_TO_REVIEW
        if open_blockers:
            return Outcome.CHANGES_REQUESTED
        if self._gaps:
            return Outcome.PENDING
        return outcome_of([step.link for step in self._steps])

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


def _shared_receipts(change: FrozenChange) -> Steps | None:
    if not change.policy.signers:
        return None
    from rdd.sharing.receipts import SharedReceipts

    return SharedReceipts(change.snapshot, change.policy.signers)


def _public_names(reviewers: list[str]) -> list[str]:
    return list(dict.fromkeys(map(reported.public_name, reviewers)))


def _without_local_paths(found: Finding, repo: Repo) -> Finding:
    """A failed check quotes its output, which is full of the author's folders."""
    if found.source != "check":
        return found
    return replace(found, quote=found.quote.replace(repo.root, ".").replace(os.path.expanduser("~"), "~"))
