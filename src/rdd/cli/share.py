"""`rdd review share`"""

from rdd.app import share as app
from rdd.cli.reviewing import KEY
from rdd.cli.scope import BASE_REF
from rdd.cli.tree import Call, arg, command
from rdd.model.reply import Line, Reply
from rdd.report.next_step import with_next_step
from rdd.support.text import count, some


@command(
    "review share",
    KEY,
    arg("--remote", metavar="NAME", help="where you will push (default: where git pushes this branch)"),
    BASE_REF,
)
def share(call: Call) -> Reply:
    """Sign the receipts for this branch, put them in a ref of their own, and print the push command."""
    result = app.share(call.repo, app.ShareOptions(call.key, call.remote, call.base_ref))
    if isinstance(result, app.NothingToShare):
        reply = Reply("nothing_to_share", ["No receipt here is about this branch's change."])
        return with_next_step(reply, result.next_step)
    fields = {
        "ref": result.ref,
        "files": result.paths,
        "withdrawn": result.withdrawn,
        "listed": result.is_listed,
        "public_key": result.public_key,
        "uncovered": result.uncovered,
    }
    return with_next_step(Reply("shared", _lines(result), fields), result.next_step)


def _lines(shared: app.Shared) -> list[Line]:
    lines: list[Line] = []
    if shared.paths:
        lines.append(f"Signed the receipts for {count(len(shared.paths), 'file')} into {shared.ref}.")
    if shared.withdrawn:
        lines.append(
            f"Withdrew the shared receipts for {some(shared.withdrawn)}: a later review found fault."
        )
    if not shared.is_listed:
        lines.append("They count once the default branch's .rdd/policy.toml has this key in `signers`:")
        lines.append(f'  "{shared.public_key}"')
    if shared.unreachable_remote:
        remote = shared.unreachable_remote
        lines.append(f"{remote} could not be reached. If it refuses the push, share again to merge.")
    if shared.uncovered:
        lines.append(f"A strict gate still finds these uncovered: {some(shared.uncovered)}.")
    return lines
