"""The gates."""

import os
import sys

from msgspec.structs import replace

from rdd.cli import ask
from rdd.cli.reviewing import BASE_REF, disabled, loading
from rdd.cli.tree import Call, arg, command, conflicting_flags, flag
from rdd.git import deliveries
from rdd.git.freeze import BaseRule, freeze
from rdd.git.snapshot import Snapshot
from rdd.model.advice import Refusal
from rdd.model.change import Scope
from rdd.model.reply import Reply, refused
from rdd.store.switch import Switch

GATES = ("post-apply", "pre-commit", "pre-push", "pre-pr", "release")
_SECONDS_FOR_REF_LINES = 0.3  # git has written them before Python starts; an agent's idle pipe never will


@command(
    "review validate",
    arg("--gate", required=True, choices=GATES, help="which delivery"),
    flag("--strict", "exit 1 if it is not covered, and accept only what the policy does"),
    BASE_REF,
    arg("hook", nargs="*", metavar="REMOTE", help="what git passes to a pre-push hook"),
)
def validate(call: Call) -> Reply:
    """Say whether receipts cover a delivery. No model is called, and it exits 0 unless --strict."""
    if call.gate == "pre-commit" and call.base_ref:
        raise conflicting_flags("--gate pre-commit", "--base-ref", "the index is compared with HEAD alone")
    switch = Switch(call.repo)
    if switch.off_in:
        reply = disabled(switch)
        reply.fields |= {"gate": call.gate, "delivery": "unmanaged", "uncovered": []}
        return reply
    try:
        with Snapshot(call.repo) as snapshot:
            with loading("rdd.cli.gate_reply", "rdd.risk.judge"):
                frozen = [
                    (freeze(snapshot, scope, rule), scope) for scope, rule in _deliveries(call, snapshot)
                ]
            from rdd.cli.gate_reply import gate_reply

            return gate_reply(call, snapshot, frozen)
    except Refusal as refusal:
        if not call.strict and refusal.code != "unknown_revision":
            refusal.exit_code = 0  # a gate that only informs never holds up a commit
        return refused(refusal)


def _deliveries(call: Call, snapshot: Snapshot) -> list[tuple[Scope, BaseRule | None]]:
    committed = Scope(base_ref=call.base_ref, committed_only=True)
    match call.gate:
        case "pre-commit":
            return [(Scope("staged"), None)]
        case "pre-push" if (pushed := _being_pushed()) is not None:
            commits = snapshot.objects.info(
                f"{ours}^{{commit}}" for ours, _ in pushed
            )  # a tag may name a blob
            return [
                (replace(committed, tip=ours), deliveries.since_published(snapshot, theirs))
                for ours, theirs in dict.fromkeys(pushed)
                if f"{ours}^{{commit}}" in commits
            ]
        case "pre-push":
            return [(committed, None)]
        case "pre-pr":
            return [(committed, deliveries.since_default_branch(snapshot))]
        case "release":
            return [(committed, deliveries.since_last_tag(snapshot))]
    return [(Scope(base_ref=call.base_ref), None)]


def _being_pushed() -> list[tuple[str, str]] | None:
    """None where this is no hook."""
    # pre-commit has read the lines itself. Of a history with no published part, it names only the ref.
    if ours := os.environ.get("PRE_COMMIT_TO_REF") or os.environ.get("PRE_COMMIT_LOCAL_BRANCH"):
        return [(ours, "")] * deliveries.is_delivery(os.environ.get("PRE_COMMIT_REMOTE_BRANCH", ""))
    first = b"" if sys.stdin.isatty() else ask.read_within(_SECONDS_FOR_REF_LINES)
    return deliveries.pushed_refs(first + sys.stdin.buffer.read()) if first else None
