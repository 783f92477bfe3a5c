"""A gate's result, for people and for programs."""

from rdd.app.gate import GateOptions, GateResult
from rdd.model.reply import Line, Reply
from rdd.report.review import LEVEL_STYLES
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
        "left_out": result.left_out,
        "receipts": list(result.receipts.values()),
        "model_runs": 0,
    }
    mark = ("! uncovered", "bold yellow") if result.gaps else ("✓ covered", "bold green")
    return Reply(
        "uncovered" if result.gaps else "covered",
        [[(f"Compared {compared}. ", "dim"), mark, f": {message}"], *_details(result)],
        fields,
        exit_code=1 if result.gaps and options.strict else 0,
        needs=result.way_on.needs,
        next=result.way_on.next,
        choices=list(result.way_on.choices),
    )


def _message(result: GateResult) -> str:
    if result.gaps:
        return f"{count(len(result.gaps), 'file')} of {len(result.edits):,} without a receipt."
    return "receipts cover every file that needs one." if result.receipts else "no file needs a review."


def _details(result: GateResult) -> list[Line]:
    lines: list[Line] = []
    for gap in result.gaps[:_MOST_LISTED]:
        level = (f"({gap.risk_level})", LEVEL_STYLES[gap.risk_level])
        lines.append(["  ", (gap.path, "bold"), " ", level, f": {gap.reason}"])
    if len(result.gaps) > _MOST_LISTED:
        lines.append(f"  and {len(result.gaps) - _MOST_LISTED:,} more, which --json lists")
    if result.left_out:
        lines.append(f"Reviewed with it, but left out of this delivery: {some(result.left_out)}.")
    return lines
