"""A review's status, for people and for programs."""

from collections.abc import Sequence
from typing import Any

from rdd.app.reviewing.options import ReviewOptions
from rdd.app.reviewing.result import ReviewStatus
from rdd.app.reviewing.way_on import WayOn, job_command
from rdd.model.finding import Finding
from rdd.model.job import VALIDATOR, titles
from rdd.model.outcome import Outcome
from rdd.model.reply import Line, Reply, Span
from rdd.model.reviewer import HOST
from rdd.model.risk import worth_showing
from rdd.model.round import Round
from rdd.report import left_out
from rdd.report.findings import finding_lines
from rdd.report.labels import LEVEL_STYLES, place
from rdd.review.findings import findings_of, model_blockers, open_blockers
from rdd.review.jobs import has_one_reader, pending_jobs, reviewers_of
from rdd.review.together import next_joined_job
from rdd.reviewers.interface import Answer
from rdd.support.text import count, some

_MARKS = {
    Outcome.PASSED: ("✓", "green"),
    Outcome.CHECKED: ("✓", "yellow"),
    Outcome.APPROVED: ("✓", "green"),
    Outcome.CHANGES_REQUESTED: ("✗", "red"),
    Outcome.ESCALATED: ("✗", "red"),
}
_MOST_EVIDENCE = {"low": 1, "medium": 1, "high": 5}
_MOST_EVIDENCE_ON_REQUEST = 20


def status_reply(
    status: ReviewStatus,
    options: ReviewOptions,
    answers: Sequence[Answer] = (),
    *,
    with_heading: bool = True,
    all_evidence: bool = False,
) -> Reply:
    lines = _lines(status, answers, with_heading, all_evidence)
    reply = Reply(status.outcome, lines, _status_fields(status, answers), _exit_code(status, options))
    return with_way_on(reply, left_out.way_on(status))


def with_way_on(reply: Reply, way_on: WayOn) -> Reply:
    reply.needs, reply.next, reply.choices = way_on.needs, way_on.next, list(way_on.choices)
    return reply


def with_risk(reply: Reply, round: Round) -> Reply:
    reply.fields |= round_fields(round)
    reply.lines[:0] = heading(round, all_evidence=True)
    return reply


def _exit_code(status: ReviewStatus, options: ReviewOptions) -> int:
    if (status.outcome.is_blocked or status.outcome is Outcome.DECLINED) and open_blockers(status.round):
        return 1
    if status.outcome is Outcome.AWAITING_CONSENT and options.consent != "relay":
        return 3  # a script that did not ask for the question must not take this for success
    return 0


def round_fields(round: Round, answers: Sequence[Answer] = ()) -> dict[str, Any]:
    change, risk = round.plan.change, round.plan.uncovered
    return {
        "review": round.id or None,
        "change": change.key or None,
        "compared": change.compared,
        "risk_level": risk.level,
        "selected_lenses": risk.lenses,
        "risk_evidence": risk.evidence,
        "files": [{"path": edit.path, "status": edit.status} for edit in change.edits],
        "findings": findings_of(round),
        "reviewers": reviewers_of(round),
        "self_reported": HOST.name in reviewers_of(round),
        "one_reader": has_one_reader(round),
        "checks": round.results.checks,
        "dismissals": list(round.results.dismissals.values()),
        "model_runs": len(answers),
        "tokens": _tokens(answers),
    }


def _status_fields(status: ReviewStatus, answers: Sequence[Answer]) -> dict[str, Any]:
    round = status.round
    fields = round_fields(round, answers) | {
        "message": _summary(status),
        "unread": {file.path: file.unread for file in status.files if file.unread},
        "findings": _findings(status),
        "untracked": left_out.untracked(status),
        "question": status.question or None,
    }
    if status.outcome is Outcome.AWAITING_RESULTS:
        fields["requests"] = [
            job._asdict() | {verb: job_command(verb, round, job) for verb in ("context", "submit")}
            for job in pending_jobs(round)
        ]
        together = next_joined_job(round)
        fields["together"] = together and together._asdict() | {
            "context": job_command("context", round, together, page=1),
            "submit": job_command("submit", round, together),
        }
    return fields


def _findings(status: ReviewStatus) -> list[Finding]:
    return [status.secrets.redact_all(found) for found in findings_of(status.round)]


def _tokens(answers: Sequence[Answer]) -> dict[str, int] | None:
    if all(answer.input_tokens is None for answer in answers):
        return None
    return {
        "input": sum(answer.input_tokens or 0 for answer in answers),
        "output": sum(answer.output_tokens or 0 for answer in answers),
    }


def _lines(
    status: ReviewStatus, answers: Sequence[Answer], with_heading: bool, all_evidence: bool
) -> list[Line]:
    round, outcome = status.round, status.outcome
    mark, colour = _MARKS.get(outcome, ("•", "cyan"))
    verdict: list[str | Span] = [
        (f"{mark} {outcome.replace('_', ' ')}", f"bold {colour}"),
        f": {_summary(status)}",
    ]
    files = [*status.files, *status.unchanged_files]
    details = [*finding_lines(_findings(status), files, status.secrets), *_notes(status)]
    details += left_out.notes(status)
    needed_no_review = (
        outcome in (Outcome.PASSED, Outcome.NOTHING_TO_REVIEW) or not round.plan.uncovered.edits
    )
    explains_risk = all_evidence and round.plan.uncovered.evidence
    if needed_no_review and not details and not explains_risk:
        return [[_compared(round), " ", *verdict]]
    lines = heading(round, all_evidence) if with_heading else []
    if details:
        lines += [*details, ""]
    return [*lines, verdict, *_cost(answers)]


def _compared(round: Round) -> Span:
    change = round.plan.change
    files = f" ({count(len(change.edits), 'file')})" if change.edits else ""
    return f"Compared {change.compared}{files}.", "dim"


def heading(round: Round, all_evidence: bool = False) -> list[Line]:
    """What was compared, its risk, and why."""
    risk = round.plan.uncovered
    lenses = (
        f", for {count(len(risk.lenses), 'lens', 'lenses')}: {', '.join(risk.lenses)}" if risk.lenses else ""
    )
    telling = worth_showing(risk.evidence)
    if all_evidence:
        evidence = telling[:_MOST_EVIDENCE_ON_REQUEST]
    else:
        evidence = [found for found in telling if found.level == risk.level][: _MOST_EVIDENCE[risk.level]]
    lines: list[Line] = [
        [_compared(round)],
        [(f"{risk.level.capitalize()} risk", LEVEL_STYLES[risk.level]), lenses],
    ]
    for found in evidence:
        lines.append(["  ", (place(found.path, found.line), "bold"), f"  {found.reason}"])
    return lines


def _summary(status: ReviewStatus) -> str:
    round = status.round
    waiting = pending_jobs(round)
    if status.outcome.earns_receipt:
        earlier = "" if round.plan.uncovered.edits else "receipts cover all of it; "
        return earlier + _why_it_passes(status)
    if status.outcome.is_blocked:
        return f"{count(len(open_blockers(round)), 'blocker')} open.{_what_is_left(status)}"
    match status.outcome:
        case Outcome.NOTHING_TO_REVIEW if status.has_unreviewed_pushed_work:
            return "all is pushed, but no receipt covers some of this branch."
        case Outcome.NOTHING_TO_REVIEW if status.edited_submodules:
            return (
                f"all the work is inside {some(status.edited_submodules)}, which needs a review of its own."
            )
        case Outcome.NOTHING_TO_REVIEW if status.untracked:
            return f"nothing has changed but {some(status.untracked)}, which git does not track."
        case Outcome.NOTHING_TO_REVIEW if status.round.plan.change.scope.paths:
            return "nothing has changed there. --path narrows a change, and does not review unchanged code."
        case Outcome.NOTHING_TO_REVIEW:
            return "the change is empty."
        case Outcome.AWAITING_RESULTS if waiting:
            return f"the calling agent reviews it. Still to come: {titles(waiting)}."
        case Outcome.AWAITING_RESULTS:
            return "all results are in."
        case Outcome.AWAITING_CONSENT:
            return status.question
        case Outcome.PENDING:
            return "this change needs a review."
    return "nothing was approved, and no receipt was written."


def _why_it_passes(status: ReviewStatus) -> str:
    uncovered = status.round.plan.uncovered
    if status.outcome is Outcome.PASSED:
        new = "what is new is " if status.covered_files and uncovered.edits else ""
        return f"{new}low risk, and the built-in checks found no blocker."
    if status.outcome is Outcome.CHECKED:
        more = " High risk needs one before a gate counts it as covered." if uncovered.level == "high" else ""
        return f"the built-in checks found no blocker. No model read this change.{more}"
    names = [f"{name} (self-reported)" if name == HOST.name else name for name in reviewers_of(status.round)]
    together = " as one reader for all lenses" if has_one_reader(status.round) else ""
    return f"read by {', '.join(names)}{together}, and no blocker is open."


def _what_is_left(status: ReviewStatus) -> str:
    correction = status.round.plan.correction
    if status.outcome is Outcome.ESCALATED:
        why = correction.why_refused or "The one correction did not clear the review."
        return f" {why} A person must choose."
    if VALIDATOR in pending_jobs(status.round):
        return " The code has changed since, and a model has yet to confirm the fix."
    scope = status.round.plan.change.scope
    if scope.typed_as == "commit":
        return " A commit cannot change, so a fix is new work on a branch that has it."
    budget = (
        f" You have one correction, of up to {correction.budget} lines."
        if model_blockers(status.round)
        else ""
    )
    if scope.of_commits:
        return f"{budget} Commit the fix: only commits are compared."
    if scope.projection == "staged":
        return f"{budget} Stage the fix with `git add`: only the index is compared."
    return budget


def _notes(status: ReviewStatus) -> list[Line]:
    uncovered = status.round.plan.uncovered
    notes = []
    for check in status.round.results.checks:  # a failed one is among the findings
        if check.status == "passed":
            notes.append(f"Check {check.name} passed.")
        elif check.status == "not run":
            notes.append(f"Check {check.name} not run: {check.detail}.")
    unread = [file.path for file in status.files if file.unread]
    if uncovered.level != "low" and unread:
        notes.append(f"Named but not read (binary, over 2 MiB, in Git LFS, or a submodule): {some(unread)}.")
    if uncovered.level != "low" and uncovered.edits and status.covered_files:
        notes.append(f"Not read again: {count(status.covered_files, 'file')} that receipts cover.")
    if status.has_moved_on:
        notes.append("This is about the frozen change. The working tree has changed since.")
    return [[(note, "dim")] for note in notes]


def _cost(answers: Sequence[Answer]) -> list[Line]:
    if not answers:
        return []
    tokens = _tokens(answers)
    used = f", {tokens['input']:,} tokens in and {tokens['output']:,} out" if tokens else ""
    return [[(f"Cost: {count(len(answers), 'model run')}{used}.", "dim")]]
