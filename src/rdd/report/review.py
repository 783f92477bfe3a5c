"""A review's standing, for people and for programs."""

from collections.abc import Sequence
from typing import Any

from rdd.model.change import FileChange, lines_of
from rdd.model.finding import Finding
from rdd.model.records import Review
from rdd.model.reply import Line
from rdd.review import lifecycle
from rdd.review.admission import digest
from rdd.review.driver import ReviewStatus
from rdd.reviewers.interface import Answer
from rdd.support.secrets import redact
from rdd.support.text import count, some

LEVEL_STYLES = {"low": "green", "medium": "yellow", "high": "bold red"}
_SEVERITY_STYLES = {"blocker": "bold red", "warning": "yellow", "suggestion": "blue"}
_MARKS = {
    "passed": ("✓", "green"),
    "checked": ("✓", "yellow"),
    "approved": ("✓", "green"),
    "changes_requested": ("✗", "red"),
    "escalated": ("✗", "red"),
}
_MOST_EVIDENCE, _MOST_FINDINGS, _MOST_CODE = 5, 30, 200


def fields(review: Review, answers: Sequence[Answer] = ()) -> dict[str, Any]:
    return {
        "review": review.id or None,
        "change": review.key or None,
        "compared": review.compared,
        "risk_level": review.level,
        "selected_lenses": review.lenses,
        "risk_evidence": review.evidence,
        "files": [{"path": edit.path, "status": edit.status} for edit in review.files],
        "findings": lifecycle.findings(review),
        "reviewers": lifecycle.reviewers(review),
        "self_reported": "host" in lifecycle.reviewers(review),
        "checks": review.checks,
        "dismissals": list(review.dismissals.values()),
        "model_runs": len(answers),
        "tokens": _tokens(answers),
    }


def standing_fields(standing: ReviewStatus, answers: Sequence[Answer]) -> dict[str, Any]:
    unread = {file.path: file.unread for file in standing.files if file.unread}
    extra = {"message": summary(standing), "unread": unread, "question": standing.question or None}
    return fields(standing.review, answers) | extra


def _tokens(answers: Sequence[Answer]) -> dict[str, int] | None:
    if all(answer.input_tokens is None for answer in answers):
        return None
    return {
        "input": sum(answer.input_tokens or 0 for answer in answers),
        "output": sum(answer.output_tokens or 0 for answer in answers),
    }


def lines(
    standing: ReviewStatus, answers: Sequence[Answer], introduced: bool = False, explain: bool = False
) -> list[Line]:
    """`introduced`: the terminal has the heading already. `explain`: give the evidence at any level."""
    review = standing.review
    mark, colour = _MARKS.get(standing.outcome, ("•", "cyan"))
    verdict: Line = [
        (f"{mark} {standing.outcome.replace('_', ' ')}", f"bold {colour}"),
        f": {summary(standing)}",
    ]
    details = [*_findings(lifecycle.findings(review), standing.files), *_notes(standing)]
    quiet = standing.outcome in ("passed", "nothing_to_review") or not review.vouched
    if quiet and not details and not (explain and review.evidence):
        return [[_compared(review), " ", *verdict]]
    heading = [] if introduced else introduction(review, everything=explain)
    return [*heading, *details, *([""] if details else []), verdict, *_cost(answers)]


def _compared(review: Review) -> tuple[str, str]:
    files = f" ({count(len(review.files), 'file')})" if review.files else ""
    return f"Compared {review.compared}{files}.", "dim"


def introduction(review: Review, everything: bool = False) -> list[Line]:
    lenses = (
        f", for {count(len(review.lenses), 'lens', 'lenses')}: {', '.join(review.lenses)}"
        if review.lenses
        else ""
    )
    heading: list[Line] = [
        [_compared(review)],
        [(f"{review.level.capitalize()} risk", LEVEL_STYLES[review.level]), lenses],
    ]
    evidence = [found for found in review.evidence if everything or found.level == review.level]
    most = 4 * _MOST_EVIDENCE if everything else _MOST_EVIDENCE if review.level == "high" else 1
    heading += [
        ["  ", (place(found.path, found.line), "bold"), f"  {found.reason}"] for found in evidence[:most]
    ]
    return heading


def place(path: str, line: int) -> str:
    return f"{path}:{line}" if line else path


def summary(standing: ReviewStatus) -> str:
    review, outcome = standing.review, standing.outcome
    blockers = count(sum(found.blocks for found in lifecycle.findings(review)), "blocker")
    names = [f"{name} (self-reported)" if name == "host" else name for name in lifecycle.reviewers(review)]
    waiting = lifecycle.pending(review)
    earlier = "" if review.vouched else "receipts cover all of it; "
    match outcome:
        case "nothing_to_review":
            return "the change is empty."
        case "passed":
            new = "what is new is " if standing.covered and review.vouched else ""
            return f"{earlier}{new}low risk, and the built-in checks found no blocker."
        case "checked":
            more = (
                " High risk needs one before a gate counts it as covered." if review.level == "high" else ""
            )
            return f"{earlier}the built-in checks found no blocker. No model read this change.{more}"
        case "approved":
            return f"{earlier}read by {', '.join(names)}, and no blocker is open."
        case "changes_requested" if lifecycle.VALIDATOR in waiting:
            return f"{blockers} open. The code has changed since, and a model has yet to confirm the fix."
        case "changes_requested" if lifecycle.model_blockers(review):
            return f"{blockers} open. You have one correction, of up to {review.budget} lines."
        case "changes_requested":
            return f"{blockers} open."
        case "escalated":
            why = review.held or "The one correction did not clear the review."
            return f"{blockers} open. {why} A person must choose."
        case "awaiting_results" if waiting:
            return f"the calling agent reviews it. Still to come: {lifecycle.named(waiting)}."
        case "awaiting_results":
            return "all results are in."
        case "awaiting_consent":
            return standing.question
        case "pending":
            return "this change needs a review."
    return "nothing was approved, and no receipt was written."


def _notes(standing: ReviewStatus) -> list[Line]:
    review = standing.review
    notes = [
        f"Check {check.name} {check.status}{f': {check.detail}' if check.status == 'not run' else ''}."
        for check in review.checks
        if check.status != "failed"
    ]
    if review.level != "low" and (unread := [file.path for file in standing.files if file.unread]):
        notes.append(f"Named but not read (binary, over 2 MiB, or a submodule): {some(unread)}.")
    if review.level != "low" and review.vouched and standing.covered:
        notes.append(f"Not read again: {count(standing.covered, 'file')} that receipts cover.")
    if standing.moved_on:
        notes.append("This is about the frozen change. The working tree has changed since.")
    return [[(note, "dim")] for note in notes]


def _findings(findings: list[Finding], files: list[FileChange]) -> list[Line]:
    by_path = {file.path: file for file in files}
    shown: list[Line] = []
    for found in findings[:_MOST_FINDINGS]:
        where = place(found.path, found.line) + (" (removed)" if found.side == "old" else "")
        label = (f"  {found.id} · {found.rule or found.source}", "dim")
        if found.state in ("open", "unanchored"):
            kind = found.severity if found.state == "open" else "unanchored"
            shown += ["", [(kind, _SEVERITY_STYLES.get(kind, "magenta")), " ", (where, "bold"), label]]
            shown += _body(found, by_path.get(found.path))
        else:
            shown.append(
                [(f"{found.state} ", "green"), where, label, (f"  {found.reason}"[:_MOST_CODE], "dim")]
            )
    if len(findings) > _MOST_FINDINGS:
        shown.append(f"And {len(findings) - _MOST_FINDINGS:,} more, which --json lists.")
    return shown


def _body(found: Finding, file: FileChange | None) -> list[Line]:
    source = file.lines(found.side) if file else []
    code: list[Line] = [[("      │ ", "dim"), line[:_MOST_CODE]] for line in found.quote.split("\n")[-30:]]
    if file and 0 < found.line <= len(source) and digest(source[found.line - 1]) == found.digest:
        safe = lines_of(redact(file.new_text if found.side == "new" else file.old_text))
        last = found.line + min(found.quote.count("\n"), 5)
        code = [
            [
                (f"{number:5} │ ", "dim"),
                (safe[number - 1][:_MOST_CODE], "" if found.line <= number <= last else "dim"),
            ]
            for number in range(max(found.line - 1, 1), min(last + 1, len(safe)) + 1)
        ]
    words = [found.claim, *(f"Also: {claim}" for claim in found.also[:3])]
    words += [f"Judged: {found.reason}"] * bool(found.reason)
    words += ["Its quote is not in the change, so it does not block."] * (found.state == "unanchored")
    said: list[Line] = [f"  {line}" for text in words for line in text.split("\n")]
    first, *rest = found.fix.split("\n")
    fix: list[Line] = (
        [[("  Fix: ", "green"), first], *(f"       {line}" for line in rest)] if found.fix else []
    )
    return [*code, *said, *fix]


def _cost(answers: Sequence[Answer]) -> list[Line]:
    tokens = _tokens(answers)
    used = f", {tokens['input']:,} tokens in and {tokens['output']:,} out" if tokens else ""
    return [[(f"Cost: {count(len(answers), 'model run')}{used}.", "dim")]] if answers else []
