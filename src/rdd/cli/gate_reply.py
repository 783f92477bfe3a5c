"""A gate's reply: the files that lack a receipt, and the review that would give them one."""

from msgspec.structs import replace

from rdd import reviewers
from rdd.cli.reviewing import wishes_of
from rdd.cli.standing import model_choices
from rdd.cli.tree import Call
from rdd.git.freeze import Frozen
from rdd.git.snapshot import Snapshot
from rdd.model.advice import Choice, Command
from rdd.model.change import Scope
from rdd.model.reply import Line, Reply
from rdd.report.review import LEVEL_STYLES
from rdd.review import gates
from rdd.review.coverage import accepts
from rdd.review.frozen_change import FrozenChange
from rdd.store.reviews import Store
from rdd.support.text import count, some

_MOST_LISTED = 20


def gate_reply(call: Call, snapshot: Snapshot, deliveries: list[tuple[Frozen, Scope]]) -> Reply:
    with Store(call.repo) as store:
        return _report(call, [FrozenChange(snapshot, frozen, scope, store) for frozen, scope in deliveries])


def _report(call: Call, subjects: list[FrozenChange]) -> Reply:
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
        _advise(reply, call, subject, verdict.gaps)
        reply.choices += hints
    return reply


def _with_shared(subject: FrozenChange, strict: bool) -> tuple[gates.Verdict, list[Choice]]:
    from rdd.git.receipt_refs import usual_remote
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


def _advise(reply: Reply, call: Call, subject: FrozenChange, gaps: list[gates.Gap]) -> None:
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


def _scope_for(call: Call, subject: FrozenChange) -> Scope:
    scope, frozen = subject.scope, subject.frozen
    if scope.tip and frozen.head == frozen.status.head:
        scope = replace(scope, tip=None)
    if scope.base_ref or not (call.gate in ("pre-pr", "release") or subject.scope.tip):
        return scope
    if frozen.base.commit == subject.repo.empty_tree:
        return replace(scope, base_ref=frozen.base.commit)
    return scope if " " in frozen.base.name else replace(scope, base_ref=frozen.base.name)
