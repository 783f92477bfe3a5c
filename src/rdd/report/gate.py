"""A gate's result, for people and for programs."""

from rdd.app.gate import GateOptions, GateResult
from rdd.model.reply import Line, Reply
from rdd.report.grounds import ground_lines
from rdd.report.labels import LEVEL_STYLES, place
from rdd.support.text import count, some

_MOST_LISTED = 20


def gate_reply(result: GateResult, options: GateOptions) -> Reply:
    compared = "; ".join(result.compared) or "nothing"
    message = _message(result)
    fields = {
        "gate": options.gate,
        "delivery": "managed",
        "compared": compared,
        "message": message,
        "files": [{"path": edit.path, "status": edit.status} for edit in result.edits],
        "uncovered": [gap.path for gap in result.gaps],
        "gaps": result.gaps,
        "findings": result.secrets,
        "left_out": result.left_out,
        "grounds": result.grounds,
        "checks_not_run": result.checks_not_run,
        "other_branches": result.other_branches,
        "receipts": list(result.receipts.values()),
        "model_runs": 0,
    }
    mark = ("✓ covered", "bold green") if result.is_covered else ("! uncovered", "bold yellow")
    return Reply(
        "covered" if result.is_covered else "uncovered",
        [[(f"Compared {compared}. ", "dim"), mark, f": {message}"], *_details(result)],
        fields,
        exit_code=1 if options.strict and not result.is_covered else 0,
        needs=result.next_step.needs,
        next=result.next_step.next,
        choices=list(result.next_step.choices),
    )


def _message(result: GateResult) -> str:
    if result.secrets:
        paths = some(dict.fromkeys(found.path for found in result.secrets))
        return f"it holds {count(len(result.secrets), 'secret')}, in {paths}."
    if result.gaps:
        delivered = {edit.path for edit in result.edits}
        total = len(result.edits) + len({gap.path for gap in result.gaps} - delivered)
        return f"{count(len(result.gaps), 'file')} of {total:,} without a receipt."
    return "receipts cover every file that needs one." if result.receipts else "no file needs a review."


def _details(result: GateResult) -> list[Line]:
    lines: list[Line] = []
    for found in result.secrets[:_MOST_LISTED]:
        lines.append(["  ", (place(found.path, found.line), "bold"), f": {found.claim}"])
    if len(result.secrets) > _MOST_LISTED:
        lines.append(f"  and {count(len(result.secrets) - _MOST_LISTED, 'more secret')}, which --json lists")
    for gap in result.gaps[:_MOST_LISTED]:
        level = (f"({gap.risk_level})", LEVEL_STYLES[gap.risk_level])
        lines.append(["  ", (gap.path, "bold"), " ", level, f": {gap.reason}"])
    if len(result.gaps) > _MOST_LISTED:
        lines.append(f"  and {len(result.gaps) - _MOST_LISTED:,} more, which --json lists")
    lines += ground_lines(result.grounds)
    if result.checks_not_run:
        lines.append(f"The policy's checks that never ran on this: {some(result.checks_not_run)}.")
    if result.other_branches:
        lines.append(
            "pre-commit passes on only the first ref of a push. "
            f"If this one also holds {some(result.other_branches)}, that is not covered."
        )
    if result.left_out:
        lines.append(f"Reviewed with it, but left out of this delivery: {some(result.left_out)}.")
    return lines
