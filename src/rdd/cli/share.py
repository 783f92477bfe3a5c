"""Share receipts, so that a gate in another clone can see them."""

from rdd.advice import Choice, Command
from rdd.change import Scope
from rdd.cli.gates import advise
from rdd.cli.reviewing import BASE_REF
from rdd.cli.tree import Call, arg, command
from rdd.git import deliveries
from rdd.git.freeze import freeze
from rdd.git.snapshot import Snapshot
from rdd.reply import Line, Reply
from rdd.review import gates
from rdd.review.subject import Subject
from rdd.store.reviews import Store
from rdd.store.switch import Switch
from rdd.text import count, some


@command(
    "review share",
    arg("--key", metavar="FILE", help="your SSH key (default: git's user.signingkey, then ~/.ssh)"),
    arg("--remote", metavar="NAME", help="where you will push (default: origin)"),
    BASE_REF,
)
def share(call: Call) -> Reply:
    """Sign the receipts for this branch, put them in a ref of their own, and print the push command."""
    from rdd.git.shelf import usual_remote
    from rdd.review import sharing, signatures

    Switch(call.repo).require_on()
    with Snapshot(call.repo) as snapshot, Store(call.repo) as store:
        rule = deliveries.since_default_branch(snapshot)
        scopes = (Scope(base_ref=call.base_ref, committed_only=True), Scope(base_ref=call.base_ref))
        subjects = [Subject(snapshot, freeze(snapshot, scope, rule), scope, store) for scope in scopes]
        steps = [step for subject in subjects for step in gates.shareable(subject)]
        gaps = gates.judge(subjects[1], strict=False).gaps
        if not steps:
            reply = Reply("nothing_to_share", ["No receipt here is about this branch's change."])
            if gaps:
                call.gate, call.strict = "pre-pr", False
                advise(reply, call, subjects[1], gaps)
            return reply
    remote = call.remote or usual_remote(call.repo)
    ref, listed = sharing.share(
        call.repo, steps, signatures.find_key(call.repo, call.key), remote, subjects[0].policy.signers
    )
    paths = sorted({link.edit.path for link, _ in steps})
    lines: list[Line] = [f"Signed the receipts for {count(len(paths), 'file')} into {ref}."]
    lines += [f"Still without a receipt: {some(gap.path for gap in gaps)}."] * bool(gaps)
    lines += [
        "The policy does not list this key under `signers`, so gates will not accept them until it does."
    ] * (not listed)
    push = [Choice("Publish them", Command("push", remote, ref, program="git"))] if remote else []
    return Reply(
        "shared",
        lines,
        {"ref": ref, "files": paths, "listed": listed},
        needs="person" if push else None,
        choices=push,
    )
