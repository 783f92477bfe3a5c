"""The gates."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING

from rdd.cli.scope import BASE_REF
from rdd.cli.tree import Call, arg, command, conflicting_flags, flag
from rdd.git.names import as_text
from rdd.git.status import start_status_for
from rdd.model.advice import Refusal
from rdd.model.change import Scope
from rdd.model.gate import Gate
from rdd.model.reply import Reply, refused
from rdd.report.switch import disabled_reply
from rdd.store.switch import Switch

if TYPE_CHECKING:
    from rdd.app.gate import Pushing

_SECONDS_FOR_REF_LINES = 0.3  # git has written them before Python starts; an agent's idle pipe never will


@command(
    "review validate",
    arg("--gate", required=True, choices=[gate.value for gate in Gate], help="which delivery"),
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
        reply = disabled_reply(switch)
        reply.fields |= {"gate": call.gate, "delivery": "unmanaged", "uncovered": []}
        return reply
    gate = Gate(call.gate)
    if gate is Gate.PRE_COMMIT:
        start_status_for(call.repo, Scope("staged"))
    from rdd.app.gate import GateOptions, check_gate
    from rdd.report.gate import gate_reply

    pushing = _pushing(call) if gate is Gate.PRE_PUSH else None
    options = GateOptions(gate=gate, strict=call.strict, base_ref=call.base_ref, pushing=pushing)
    try:
        return gate_reply(check_gate(call.repo, options), options)
    except Refusal as refusal:
        if not call.strict and refusal.code != "unknown_revision":
            refusal.exit_code = 0  # a gate that only informs never holds up a commit
        return refused(refusal)


def _pushing(call: Call) -> Pushing | None:
    """None where this is no hook."""
    from rdd.app.gate import Pushing
    from rdd.cli import ask
    from rdd.git import deliveries

    # pre-commit has read git's lines itself. Of a history with no published part, it names only the ref.
    source = as_text(os.environ.get("PRE_COMMIT_LOCAL_BRANCH", ""))
    ours = os.environ.get("PRE_COMMIT_TO_REF") or source
    if ours:
        target = as_text(os.environ.get("PRE_COMMIT_REMOTE_BRANCH", ""))
        refs = [deliveries.Push(ours, target=target, source=source)] if deliveries.is_delivery(target) else []
        return Pushing(refs, as_text(os.environ.get("PRE_COMMIT_REMOTE_NAME", "")), may_be_more=True)
    first = b"" if sys.stdin.isatty() else ask.read_within(_SECONDS_FOR_REF_LINES)
    lines = deliveries.pushed_refs(first + sys.stdin.buffer.read()) if first else None
    return None if lines is None else Pushing(lines, as_text(next(iter(call.hook), "")))
