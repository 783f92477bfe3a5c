"""`rdd review prove`."""

from rdd.app import proofs as app
from rdd.cli.tree import Call, command
from rdd.cli.ways_out import FINDING
from rdd.config import settings
from rdd.model.advice import Action
from rdd.model.change import Scope, lines_of
from rdd.model.reply import Line, Reply
from rdd.report import proofs
from rdd.report.labels import place

_VERDICTS = {
    "wrong": ("✗ wrong", "bold red", "the failure still happens in the working tree."),
    "right": ("✓ right", "bold green", "the failure does not happen in the working tree."),
    "broken": ("! broken", "bold yellow", "it says neither right nor wrong, so it shows nothing."),
}


@command("review prove", FINDING)
def prove(call: Call) -> Reply:
    """Print a finding's proof, and run it in the sandbox on the working tree. Exits 1 if it says wrong."""
    found, proof, run, why_not_run, scope = app.prove(call.repo, call.finding, settings.load())
    lines: list[Line] = [[(place(found.path, found.line), "bold"), f"  {found.claim}"], ""]
    for title, text in proofs.parts(proof, run.output if run else ""):
        lines += [[(title, "dim")], *(f"  {line}" for line in lines_of(text)), ""]
    fields = {"finding": found.id, "proof": proof, "output": run.output if run else None, "model_runs": 0}
    if not run:
        lines.append(f"Not run. {why_not_run}")
        lines.append("It is a model's code: read it before you save it and run it yourself.")
        return Reply("not_run", lines, fields | {"message": why_not_run})
    mark, style, meaning = _VERDICTS[run.said]
    lines.append([(mark, style), f": {meaning}"])
    # It ran on the working tree, which a review of commits or of the index would not see.
    again = Action(
        "review", **Scope(base_ref=None if scope.tip else scope.base_ref, paths=scope.paths).options
    )
    reply = Reply(run.said, lines, fields | {"message": meaning}, next=again)
    if run.said == "wrong":
        reply.exit_code, reply.needs = 1, "edit"
    return reply
