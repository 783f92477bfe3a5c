"""Share receipts, so that a gate in another clone can see them."""

import os

from rdd.cli.reviewing import BASE_REF
from rdd.cli.tree import Call, arg, command, wrong_usage
from rdd.git import deliveries, receipt_refs
from rdd.git.freeze import freeze
from rdd.git.snapshot import Snapshot
from rdd.model.advice import Again, Choice, Command
from rdd.model.change import Scope
from rdd.model.reply import Line, Reply
from rdd.review import gates, sharing, signatures
from rdd.review.frozen_change import FrozenChange
from rdd.store.reviews import Store
from rdd.store.switch import Switch
from rdd.support.text import count, some

KEY = arg("--key", metavar="FILE", help="your SSH key (default: git's user.signingkey, then ~/.ssh)")


def key_of(call: Call, listed: list[str]) -> str:
    named = call.key and os.path.join(call.cwd or "", os.path.expanduser(call.key))
    return signatures.find_key(call.repo, named, listed)


@command(
    "review share",
    KEY,
    arg("--remote", metavar="NAME", help="where you will push (default: where git pushes this branch)"),
    BASE_REF,
)
def share(call: Call) -> Reply:
    """Sign the receipts for this branch, put them in a ref of their own, and print the push command."""
    repo = call.repo
    Switch(repo).require_on()
    if call.remote and call.remote not in receipt_refs.remotes(repo):
        raise wrong_usage(f"--remote {call.remote} is not a remote here.", Again(without=("--remote",)))
    with Snapshot(repo) as snapshot, Store(repo) as store:
        rule = deliveries.since_default_branch(snapshot)
        scopes = (Scope(base_ref=call.base_ref, committed_only=True), Scope(base_ref=call.base_ref))
        committed, working = (
            FrozenChange(snapshot, freeze(snapshot, one, rule), one, store) for one in scopes
        )
        steps = sharing.worth_sharing([committed, working])
        if not steps:
            return _nothing_to_share(call, working)
        signers = committed.policy.signers
        key = key_of(call, signers)
        remote = call.remote or receipt_refs.push_remote(repo, committed.frozen.status.branch)
        reached = not remote or receipt_refs.fetch(repo, remote, sharing.refspec(remote))
        ref, public_key = sharing.share(repo, steps, key, remote)
        gaps = gates.judge(committed, strict=True, shared=sharing.Shared(snapshot, signers)).gaps
    paths, listed = sorted({link.edit.path for link, _ in steps}), signatures.is_listed(public_key, signers)
    uncovered = [gap.path for gap in gaps]
    lines: list[Line] = [f"Signed the receipts for {count(len(paths), 'file')} into {ref}."]
    if not listed:
        lines += ["They count once the default branch's .rdd/policy.toml has this key in `signers`:"]
        lines += [f'  "{public_key}"']
    if not reached:
        lines.append(f"{remote} could not be reached. If it refuses the push, share again to merge.")
    fields = {"ref": ref, "files": paths, "listed": listed, "public_key": public_key, "uncovered": uncovered}
    reply = Reply("shared", lines, fields)
    if gaps:
        lines.append(f"A strict gate still finds these uncovered: {some(uncovered)}.")
        base = ("--base-ref", call.base_ref) if call.base_ref else ()
        reply.next = Command("review", "validate", "--gate", "pre-pr", "--strict", *base)
    if remote:
        reply.choices = [Choice("Publish them", Command("push", remote, ref, program="git"))]
        reply.needs = None if gaps else "person"
    return reply


def _nothing_to_share(call: Call, subject: FrozenChange) -> Reply:
    reply = Reply("nothing_to_share", ["No receipt here is about this branch's change."])
    last = next(iter(subject.store.latest(1)), None)
    if gates.judge(subject, strict=False).gaps:
        # Of the whole branch: once it is pushed, a plain review has nothing left to read.
        default = subject.frozen.refs.default
        base = call.base_ref or (default.name if default else None)
        reply.next = Command("review", *Scope(base_ref=base).flags)
    elif last and subject.store.receipt(last.serial) and not (call.base_ref or subject.edits):
        label = "If the default branch has your last reviewed work already, share its receipts"
        reply.choices = [Choice(label, Again("--base-ref", last.base))]
    return reply
