"""A review's result, for people and for programs."""

from collections.abc import Sequence
from typing import Any

from rdd.app.reviewing.next_step import job_command
from rdd.app.reviewing.options import ReviewOptions
from rdd.app.reviewing.result import ReviewResult
from rdd.model.cost import total
from rdd.model.facts import Change, Status
from rdd.model.finding import Finding
from rdd.model.job import VALIDATOR, titles
from rdd.model.outcome import Outcome
from rdd.model.reply import Line, Reply, Span
from rdd.model.reviewer import HOST
from rdd.model.risk import worth_showing
from rdd.report import left_out
from rdd.report.labels import LEVEL_STYLES, place, spent
from rdd.report.next_step import with_next_step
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
    result: ReviewResult,
    options: ReviewOptions,
    answers: Sequence[Answer] = (),
    *,
    with_heading: bool = True,
    all_evidence: bool = False,
) -> Reply:
    lines = _lines(result, answers, with_heading, all_evidence)
    reply = Reply(result.outcome, lines, _status_fields(result, answers), _exit_code(result, options))
    return with_next_step(reply, left_out.next_step(result))


def with_risk(reply: Reply, change: Change, status: Status) -> Reply:
    reply.fields |= review_fields(change, status)
    reply.lines[:0] = heading(change, status, all_evidence=True)
    return reply


def _exit_code(result: ReviewResult, options: ReviewOptions) -> int:
    if (result.outcome.is_blocked or result.outcome is Outcome.DECLINED) and result.review.status.blockers:
        return 1
    if result.outcome is Outcome.AWAITING_CONSENT and options.consent != "relay":
        return 3  # a script that did not ask for the question must not take this for success
    return 0


def review_fields(change: Change, status: Status, answers: Sequence[Answer] = ()) -> dict[str, Any]:
    usage = total(answer.usage for answer in answers)
    return {
        "review": status.review or None,
        "change": change.key or None,
        "compared": change.compared,
        "risk_level": status.risk_level,
        "selected_lenses": status.lenses,
        "risk_evidence": status.evidence,
        "files": [{"path": edit.path, "status": edit.status} for edit in change.edits],
        "findings": status.findings,
        "reviewers": status.reviewers,
        "self_reported": HOST.name in status.reviewers,
        "one_reader": status.one_reader,
        "checks": status.checks,
        "dismissals": status.dismissals,
        "model_runs": len(answers),
        "tokens": usage.tokens,
        "usage": usage,
    }


def _status_fields(result: ReviewResult, answers: Sequence[Answer]) -> dict[str, Any]:
    review = result.review
    fields = review_fields(review.change, review.status, answers) | {
        "message": _summary(result),
        "unread": {file.path: file.unread for file in result.files if file.unread},
        "findings": _findings(result),
        "untracked": left_out.untracked(result),
        "question": result.question or None,
        "estimate": result.estimate,
    }
    if review.change.reviewer.is_host:
        fields["usage"] = result.fetched
    if result.outcome is Outcome.AWAITING_RESULTS:
        fields["requests"] = [
            job._asdict() | {verb: job_command(verb, review, job) for verb in ("context", "submit")}
            for job in review.jobs.ready
        ]
        together = review.jobs.next_joined
        fields["together"] = together and together._asdict() | {
            "context": job_command("context", review, together, page=1),
            "submit": job_command("submit", review, together),
        }
    return fields


def _findings(result: ReviewResult) -> list[Finding]:
    return [result.secrets.redact_all(found) for found in result.review.status.findings]


def _finding_lines(result: ReviewResult) -> list[Line]:
    if not result.review.status.findings:
        return []
    from rdd.report.findings import finding_lines  # most reviews find nothing

    return finding_lines(_findings(result), [*result.files, *result.unchanged_files], result.secrets)


def _lines(
    result: ReviewResult, answers: Sequence[Answer], with_heading: bool, all_evidence: bool
) -> list[Line]:
    review, outcome = result.review, result.outcome
    mark, colour = _MARKS.get(outcome, ("•", "cyan"))
    verdict: list[str | Span] = [
        (f"{mark} {outcome.replace('_', ' ')}", f"bold {colour}"),
        f": {_summary(result)}",
    ]
    details = [*_finding_lines(result), *_notes(result), *left_out.notes(result)]
    needed_no_review = outcome in (Outcome.PASSED, Outcome.NOTHING_TO_REVIEW) or not review.new_files
    explains_risk = all_evidence and review.status.evidence
    if needed_no_review and not details and not explains_risk:
        return [[_compared(review.change), " ", *verdict]]
    lines = heading(review.change, review.status, all_evidence) if with_heading else []
    if details:
        lines += [*details, ""]
    return [*lines, verdict, *_cost(result, answers)]


def _compared(change: Change) -> Span:
    files = f" ({count(len(change.edits), 'file')})" if change.edits else ""
    return f"Compared {change.compared}{files}.", "dim"


def heading(change: Change, risk: Status, all_evidence: bool = False) -> list[Line]:
    """What was compared, its risk, and why."""
    lenses = (
        f", for {count(len(risk.lenses), 'lens', 'lenses')}: {', '.join(risk.lenses)}" if risk.lenses else ""
    )
    telling = worth_showing(risk.evidence)
    if all_evidence:
        evidence = telling[:_MOST_EVIDENCE_ON_REQUEST]
    else:
        evidence = [found for found in telling if found.level == risk.risk_level][
            : _MOST_EVIDENCE[risk.risk_level]
        ]
    lines: list[Line] = [
        [_compared(change)],
        [(f"{risk.risk_level.capitalize()} risk", LEVEL_STYLES[risk.risk_level]), lenses],
    ]
    for found in evidence:
        lines.append(["  ", (place(found.path, found.line), "bold"), f"  {found.reason}"])
    return lines


def _summary(result: ReviewResult) -> str:
    review = result.review
    waiting = review.jobs.ready
    if result.outcome.earns_receipt:
        earlier = "" if review.new_files else "receipts cover all of it; "
        return earlier + _why_it_passes(result)
    if result.outcome.is_blocked:
        return f"{count(len(review.status.blockers), 'blocker')} open.{_what_is_left(result)}"
    match result.outcome:
        case Outcome.NOTHING_TO_REVIEW if result.has_unreviewed_pushed_work:
            return "all is pushed, but no receipt covers some of this branch."
        case Outcome.NOTHING_TO_REVIEW if result.edited_submodules:
            return (
                f"all the work is inside {some(result.edited_submodules)}, which needs a review of its own."
            )
        case Outcome.NOTHING_TO_REVIEW if result.untracked:
            return f"nothing has changed but {some(result.untracked)}, which git does not track."
        case Outcome.NOTHING_TO_REVIEW if result.review.change.scope.paths:
            return "nothing has changed there. --path narrows a change, and does not review unchanged code."
        case Outcome.NOTHING_TO_REVIEW:
            return "the change is empty."
        case Outcome.AWAITING_RESULTS if waiting:
            return f"the calling agent reviews it. Still to come: {titles(waiting)}."
        case Outcome.AWAITING_RESULTS:
            return "every answer is in, and the verdict is one step away."
        case Outcome.AWAITING_CONSENT:
            return result.question
        case Outcome.PENDING:
            return "this change needs a review."
    return "nothing was approved, and no receipt was written."


def _why_it_passes(result: ReviewResult) -> str:
    review = result.review
    if result.outcome is Outcome.PASSED:
        new = "what is new is " if review.covered_files and review.new_files else ""
        return f"{new}low risk, and the built-in checks found no blocker."
    if result.outcome is Outcome.CHECKED:
        more = (
            " High risk needs one before a gate counts it as covered."
            if review.status.risk_level == "high"
            else ""
        )
        return f"the built-in checks found no blocker. No model read this change.{more}"
    names = [
        f"{name} (self-reported)" if name == HOST.name else name for name in result.review.status.reviewers
    ]
    if not names:
        return "a person accepted what cannot be read, and no blocker is open."
    together = " as one reader for all lenses" if result.review.status.one_reader else ""
    return f"read by {', '.join(names)}{together}, and no blocker is open."


def _what_is_left(result: ReviewResult) -> str:
    correction = result.review.correction
    if result.outcome is Outcome.ESCALATED:
        why = correction.why_escalated
        return f" {why} A person must choose."
    if correction.is_held_by_a_proof:
        return " A proof still says wrong, so no model was asked. A second such edit escalates."
    if VALIDATOR in result.review.jobs.ready:
        return " The code has changed since, and a model has yet to confirm the fix."
    scope = result.review.change.scope
    if scope.typed_as == "commit":
        return " A commit cannot change, so a fix is new work on a branch that has it."
    budget = f" You have one correction, of up to {correction.budget_left} lines."
    if correction.has_begun:
        budget = f" The correction may go on, for up to {count(correction.budget_left, 'more line')}."
    if not result.review.status.model_blockers:
        budget = ""
    if scope.of_commits:
        return f"{budget} Commit the fix: only commits are compared."
    if scope.projection == "staged":
        return f"{budget} Stage the fix with `git add`: only the index is compared."
    return budget


def _notes(result: ReviewResult) -> list[Line]:
    review = result.review
    notes = []
    for check in result.review.status.checks:  # a failed one is among the findings
        if check.status == "passed":
            notes.append(f"Check {check.name} passed.")
        elif check.status == "not run":
            notes.append(f"Check {check.name} not run: {check.detail}.")
    unread = [file.path for file in result.files if file.unread]
    if review.status.risk_level != "low" and unread:
        notes.append(f"Named but not read (binary, over 2 MiB, in Git LFS, or a submodule): {some(unread)}.")
    if review.status.risk_level != "low" and review.new_files and review.covered_files:
        notes.append(f"Not read again: {count(review.covered_files, 'file')} that receipts cover.")
    if result.has_moved_on:
        notes.append("This is about the frozen change. The working tree has changed since.")
    return [[(note, "dim")] for note in notes]


def _cost(result: ReviewResult, answers: Sequence[Answer]) -> list[Line]:
    expected = result.estimate
    if answers:
        said = f"Cost: {count(len(answers), 'model run')}, {spent(total(one.usage for one in answers))}."
    elif result.outcome is Outcome.PENDING and expected.model_runs:
        said = f"Estimate: {count(expected.model_runs, 'model run')}, about {expected.tokens:,} tokens."
    else:
        return []
    return [[(said, "dim")]]
