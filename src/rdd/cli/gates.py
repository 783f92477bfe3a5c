"""The gates."""

import os
import sys

from msgspec.structs import replace

from rdd import reviewers
from rdd.advice import Choice, Command, Refusal
from rdd.change import Scope
from rdd.cli import ask
from rdd.cli.reviewing import BASE_REF, disabled, model_choices, wishes_of
from rdd.cli.tree import Call, arg, command, conflicting_flags, flag
from rdd.git import deliveries
from rdd.git.freeze import BaseRule, freeze
from rdd.git.snapshot import Snapshot
from rdd.reply import Line, Reply, refused
from rdd.report.review import LEVEL_STYLES
from rdd.review import gates
from rdd.review.coverage import accepts
from rdd.review.subject import Subject
from rdd.store.reviews import Store
from rdd.store.switch import Switch
from rdd.text import count, some

GATES = ("post-apply", "pre-commit", "pre-push", "pre-pr", "release")
_MOST_LISTED = 20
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
        with Snapshot(call.repo) as snapshot, Store(call.repo) as store:
            subjects = [
                Subject(snapshot, freeze(snapshot, scope, rule), scope, store)
                for scope, rule in _deliveries(call, snapshot)
            ]
            return _report(call, subjects)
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
    if ours := os.environ.get("PRE_COMMIT_TO_REF"):  # pre-commit has read the lines itself
        return [(ours, "")]
    first = b"" if sys.stdin.isatty() else ask.read_within(_SECONDS_FOR_REF_LINES)
    return deliveries.pushed_refs(first + sys.stdin.buffer.read()) if first else None


def _report(call: Call, subjects: list[Subject]) -> Reply:
    judged = []
    hints: list[Choice] = []
    for subject in subjects:
        verdict = gates.judge(subject, call.strict)
        if verdict.gaps and subject.scope.of_commits and subject.policy.signers:
            verdict, hints = _with_shared(subject, call.strict)
        judged.append((subject, verdict))
    gaps = [gap for _, verdict in judged for gap in verdict.gaps]
    left_out = [path for _, verdict in judged for path in verdict.left_out]
    files = [{"path": edit.path, "status": edit.status} for subject in subjects for edit in subject.edits]
    compared = "; ".join(subject.frozen.compared for subject in subjects) or "nothing"
    receipts = {receipt.review: receipt for _, verdict in judged for _, receipt in verdict.steps}
    message = "receipts cover every file that needs one." if receipts else "no file needs a review."
    if gaps:
        message = f"{count(len(gaps), 'file')} of {len(files):,} without a receipt."
    outcome = "uncovered" if gaps else "covered"
    mark = ("! uncovered", "bold yellow") if gaps else ("✓ covered", "bold green")
    lines: list[Line] = [[(f"Compared {compared}. ", "dim"), mark, f": {message}"]]
    lines += [
        [
            "  ",
            (gap.path, "bold"),
            " ",
            (f"({gap.risk_level})", LEVEL_STYLES[gap.risk_level]),
            f": {gap.reason}",
        ]
        for gap in gaps[:_MOST_LISTED]
    ]
    lines += [f"  and {len(gaps) - _MOST_LISTED:,} more, which --json lists"] * (len(gaps) > _MOST_LISTED)
    lines += [f"Reviewed with it, but left out of this delivery: {some(left_out)}."] * bool(left_out)
    fields = {
        "gate": call.gate,
        "delivery": "managed",
        "compared": compared,
        "message": message,
        "files": files,
        "uncovered": [gap.path for gap in gaps],
        "gaps": gaps,
        "left_out": left_out,
        "receipts": list(receipts.values()),
        "model_runs": 0,
    }
    reply = Reply(outcome, lines, fields, int(bool(gaps) and call.strict))
    for subject, verdict in [pair for pair in judged if pair[1].gaps][:1]:
        advise(reply, call, subject, verdict.gaps)
        reply.choices += hints
    return reply


def _with_shared(subject: Subject, strict: bool) -> tuple[gates.Verdict, list[Choice]]:
    from rdd.git.shelf import usual_remote
    from rdd.review import sharing

    shared = sharing.Shared(subject.snapshot, subject.policy.signers)
    verdict = gates.judge(subject, strict, shared)
    if shared.rejected:
        note = " (a shared receipt was set aside: edited, or not signed by a key in the policy)"
        verdict.gaps = [replace(gap, reason=gap.reason + note) for gap in verdict.gaps]
    remote = usual_remote(subject.repo)
    if shared.blobs or not remote:
        return verdict, []
    fetch = Command("fetch", remote, f"{sharing.REFS}*:{sharing.REFS}*", program="git")
    return verdict, [Choice("If a teammate reviewed it, fetch the shared receipts", fetch)]


def advise(reply: Reply, call: Call, subject: Subject, gaps: list[gates.Gap]) -> None:
    """Name a review that takes exactly this delivery, by a reviewer whose word will count."""
    flags = _scope_for(call, subject).flags
    strict = subject.policy.strict
    if weak := list(dict.fromkeys(id for gap in gaps for id in gap.dismissals if call.strict)):
        verbs = {
            "terminal": ("dismiss", "Confirm {} yourself, at a terminal"),
            "signed": ("authorize", "A maintainer signs for {}"),
        }
        reply.choices = [
            Choice(label.format(id), Command("review", verb, id))
            for kind, (verb, label) in verbs.items()
            if kind in strict.dismissals
            for id in weak
        ]
        reply.needs, reply.next = ("person", None) if reply.choices else ("edit", Command("review", *flags))
        return
    accepted = strict.reviewers if call.strict else None
    usual = wishes_of(call).reviewer or "builtin"
    enough = usual != "builtin" or all(gap.risk_level != "high" for gap in gaps)
    if enough and (accepts(accepted, usual) or all(gap.risk_level == "low" for gap in gaps)):
        reply.next = Command("review", *flags)
        return
    names = (
        reviewers.found()
        if accepted is None
        else [name for name in accepted if name not in ("builtin", "host", "command")]
    )
    reply.choices = model_choices(flags, names)
    reply.needs, reply.next = (
        (None, Command("review", "start", *flags)) if accepts(accepted, "host") else ("person", None)
    )


def _scope_for(call: Call, subject: Subject) -> Scope:
    scope, frozen = subject.scope, subject.frozen
    if scope.tip and frozen.head == frozen.status.head:
        scope = replace(scope, tip=None)
    if scope.base_ref or not (call.gate in ("pre-pr", "release") or subject.scope.tip):
        return scope
    if frozen.base.commit == subject.repo.empty_tree:
        return replace(scope, base_ref=frozen.base.commit)
    return scope if " " in frozen.base.name else replace(scope, base_ref=frozen.base.name)
