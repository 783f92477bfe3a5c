"""A gate: do receipts cover a delivery? No model is called, and nothing is written."""

from enum import StrEnum

from msgspec import Struct, field
from msgspec.structs import replace

from rdd import reviewers
from rdd.app.reviewing import tracking
from rdd.app.reviewing.frozen_change import FrozenChange
from rdd.app.reviewing.options import usual_options
from rdd.app.reviewing.way_on import WayOn, reviewer_choices
from rdd.git import deliveries
from rdd.git.freeze import BaseRule, freeze
from rdd.git.repo import Repo
from rdd.git.snapshot import Snapshot
from rdd.model.advice import Action, Choice, Command
from rdd.model.change import Edit, Scope, Version
from rdd.model.receipt import Receipt
from rdd.model.reviewer import BUILTIN, HOST
from rdd.review import gates
from rdd.review.coverage import LinkSource, accepts
from rdd.store.reviews import Store


class Gate(StrEnum):
    POST_APPLY = "post-apply"
    PRE_COMMIT = "pre-commit"
    PRE_PUSH = "pre-push"
    PRE_PR = "pre-pr"
    RELEASE = "release"


class GateOptions(Struct, frozen=True, kw_only=True):
    gate: Gate
    strict: bool = False
    base_ref: str | None = None
    # From a pre-push hook: each commit to push, and what the remote has in its place.
    pushed: list[tuple[str, str]] | None = None


class GateResult(Struct, kw_only=True):
    compared: list[str] = []  # one for each delivery: a push can have several
    edits: list[Edit] = []
    gaps: list[gates.Gap] = []
    left_out: list[str] = []
    receipts: dict[str, Receipt] = {}  # by review
    way_on: WayOn = field(default_factory=WayOn)


def check_gate(repo: Repo, options: GateOptions) -> GateResult:
    result = GateResult()
    with Snapshot(repo) as snapshot, Store(repo) as store:
        for scope, base_rule in _deliveries(snapshot, options):
            change = FrozenChange(snapshot, freeze(snapshot, scope, base_rule), scope, store)
            judgement, hints = _judge(change, options.strict)
            if judgement.gaps and not result.gaps:
                way = _way_on(change, judgement.gaps, options)
                result.way_on = way._replace(choices=(*way.choices, *hints))
            result.compared.append(change.frozen.compared)
            result.edits += change.edits
            result.gaps += judgement.gaps
            result.left_out += _left_out(change)
            result.receipts |= {step.receipt.review: step.receipt for step in judgement.steps}
    return result


def delivery_of(change: FrozenChange, shared: LinkSource | None = None) -> gates.Delivery:
    sources: list[LinkSource] = [change.store, shared] if shared else [change.store]
    blockers = [blocker.finding for blocker in tracking.standing_blockers(change)]
    return gates.Delivery(change.edits, change.cache, sources, blockers, change.store.dismissals)


def _deliveries(snapshot: Snapshot, options: GateOptions) -> list[tuple[Scope, BaseRule | None]]:
    committed = Scope(base_ref=options.base_ref, committed_only=True)
    match options.gate:
        case Gate.PRE_COMMIT:
            return [(Scope("staged"), None)]
        case Gate.PRE_PUSH if options.pushed is not None:
            # A tag may name a blob, which delivers no change.
            commits = snapshot.objects.info(f"{ours}^{{commit}}" for ours, _ in options.pushed)
            return [
                (replace(committed, tip=ours), deliveries.since_published(snapshot, theirs))
                for ours, theirs in dict.fromkeys(options.pushed)
                if f"{ours}^{{commit}}" in commits
            ]
        case Gate.PRE_PUSH:
            return [(committed, None)]
        case Gate.PRE_PR:
            return [(committed, deliveries.since_default_branch(snapshot))]
        case Gate.RELEASE:
            return [(committed, deliveries.since_last_tag(snapshot))]
        case Gate.POST_APPLY:
            return [(Scope(base_ref=options.base_ref), None)]


def _judge(change: FrozenChange, strict: bool) -> tuple[gates.Judgement, list[Choice]]:
    """Shared receipts are read only where the clone's own leave a gap."""
    judgement = gates.judge(delivery_of(change), strict)
    if not (judgement.gaps and change.scope.of_commits and change.policy.signers):
        return judgement, []
    from rdd.git.receipt_refs import usual_remote
    from rdd.sharing.receipts import REFS, SharedReceipts

    shared = SharedReceipts(change.snapshot, change.policy.signers)
    judgement = gates.judge(delivery_of(change, shared), strict)
    if shared.rejected:
        note = " (a shared receipt was set aside: edited, or not signed by a key in the policy)"
        judgement.gaps = [replace(gap, reason=gap.reason + note) for gap in judgement.gaps]
    remote = usual_remote(change.repo)
    if shared.blobs or not remote:
        return judgement, []
    fetch = Command("fetch", remote, f"{REFS}*:{REFS}*", program="git")
    return judgement, [Choice("If a teammate reviewed it, fetch the shared receipts", fetch)]


def _way_on(change: FrozenChange, gaps: list[gates.Gap], options: GateOptions) -> WayOn:
    """Name a review that takes exactly this delivery, by a reviewer whose word will count."""
    scope = _scope_of_delivery(change, options.gate)
    weak_dismissals = list(dict.fromkeys(id for gap in gaps for id in gap.dismissals))
    if weak_dismissals and options.strict:
        return _dismiss_properly(change, weak_dismissals, scope)
    accepted = change.policy.strict.reviewers if options.strict else None
    usual = usual_options().reviewer or BUILTIN.name
    levels = {gap.risk_level for gap in gaps}
    is_capable = usual != BUILTIN.name or "high" not in levels
    if is_capable and (accepts(accepted, usual) or levels == {"low"}):
        return WayOn(next=Action("review", **scope.options))
    if accepted is None:
        names = reviewers.found()
    else:
        names = [name for name in accepted if name not in (BUILTIN.name, HOST.name, "command")]
    choices = tuple(reviewer_choices(scope, names))
    if accepts(accepted, HOST.name):
        return WayOn(None, Action("review start", **scope.options), choices)
    return WayOn("person", None, choices)


def _dismiss_properly(change: FrozenChange, ids: list[str], scope: Scope) -> WayOn:
    accepted = change.policy.strict.dismissals
    choices = []
    if "terminal" in accepted:
        choices += [
            Choice(f"Confirm {id} yourself, at a terminal", Action("review dismiss", {"finding": id}))
            for id in ids
        ]
    if "signed" in accepted:
        choices += [
            Choice(f"A maintainer signs for {id}", Action("review authorize", {"finding": id})) for id in ids
        ]
    if choices:
        return WayOn("person", None, tuple(choices))
    return WayOn("edit", Action("review", **scope.options))


def _scope_of_delivery(change: FrozenChange, gate: Gate) -> Scope:
    """The scope with which `rdd review` compares what the gate did."""
    scope, frozen = change.scope, change.frozen
    if scope.tip and frozen.head == frozen.status.head:
        scope = replace(scope, tip=None)
    has_own_base_rule = gate in (Gate.PRE_PR, Gate.RELEASE) or change.scope.tip
    if scope.base_ref or not has_own_base_rule:
        return scope
    if frozen.base.commit == change.repo.empty_tree:
        return replace(scope, base_ref=frozen.base.commit)
    is_revision = " " not in frozen.base.name
    return replace(scope, base_ref=frozen.base.name) if is_revision else scope


def _left_out(change: FrozenChange) -> list[str]:
    """Files of the last review that this delivery has as they were before it."""
    last = next(iter(change.store.latest(1)), None)
    if not last or not last.receipt or last.plan.change.branch != change.record.branch:
        return []
    delivered = {edit.path for edit in change.edits}
    others = [edit for edit in last.plan.change.edits if edit.path not in delivered]
    if len(others) == len(last.plan.change.edits):
        return []  # it was about other work
    base = change.frozen.base.commit
    in_base = change.snapshot.objects.info(f"{base}:{edit.path}" for edit in others)

    def is_in_base(version: Version | None, path: str) -> bool:
        info = in_base.get(f"{base}:{path}")
        if version and version.path == path:
            return bool(info and info.oid == version.oid)
        return info is None

    return [
        edit.path
        for edit in others
        if is_in_base(edit.before, edit.path) and not is_in_base(edit.after, edit.path)
    ]
