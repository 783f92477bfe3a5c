"""A gate: do receipts cover a delivery? No model is called, and nothing is written."""

from msgspec import Struct, field
from msgspec.structs import replace

from rdd.app.delivered_secrets import find_secrets
from rdd.app.gate_advice import Judged, next_step, with_own_default_branch
from rdd.app.reviewing import committed_blockers
from rdd.app.reviewing.frozen_change import FrozenChange
from rdd.app.reviewing.next_step import NextStep
from rdd.git import bases, deliveries
from rdd.git.deliveries import Push
from rdd.git.freeze import BaseRule, freeze
from rdd.git.names import for_git
from rdd.git.repo import Repo
from rdd.git.snapshot import Snapshot
from rdd.model.advice import Action, Choice, Refusal
from rdd.model.change import Edit, Scope, Version
from rdd.model.facts import Change, Status
from rdd.model.finding import Finding
from rdd.model.gate import Gate
from rdd.model.receipt import REFS, Ground, Receipt
from rdd.review import gates
from rdd.review.blockers import findings_in
from rdd.review.steps import Receipts, Steps
from rdd.store.ledger import Ledger

_MOST_OTHER_BRANCHES_JUDGED = 5


class Pushing(Struct, frozen=True):
    """What a pre-push hook was told."""

    refs: list[Push]
    remote: str = ""
    may_be_more: bool = False  # the hook's runner passes on only the first ref


class GateOptions(Struct, frozen=True, kw_only=True):
    gate: Gate
    strict: bool = False
    base_ref: str | None = None
    pushing: Pushing | None = None


class GateResult(Struct, kw_only=True):
    compared: list[str] = []  # one for each delivery: a push can have several
    edits: list[Edit] = []
    gaps: list[gates.Gap] = []
    secrets: list[Finding] = []  # in its files or its commits
    left_out: list[str] = []
    grounds: dict[str, Ground] = {}  # why each of the other files passes
    checks_not_run: list[str] = []
    other_branches: list[str] = []  # not covered, and perhaps in this push too
    receipts: dict[str, Receipt] = {}  # by review
    next_step: NextStep = field(default_factory=NextStep)

    @property
    def is_covered(self) -> bool:
        return not self.gaps and not self.secrets


def check_gate(repo: Repo, options: GateOptions) -> GateResult:
    result = GateResult()
    with Snapshot(repo) as snapshot, Ledger(repo) as ledger:
        changes = [
            _frozen_delivery(snapshot, ledger, scope, base_rule, options.gate)
            for scope, base_rule in _deliveries(snapshot, options)
        ]
        for change in changes:
            _add(result, _judge(change, options), options)
        if changes and options.pushing and options.pushing.may_be_more:
            _name_other_branches(result, changes[0], options)
    return result


def delivery_of(change: FrozenChange, shared: Steps | None = None, strict: bool = False) -> gates.Delivery:
    own = Receipts(change.ledger)
    # The next commit is no delivery of the ones before it.
    in_base = [] if change.scope.projection == "staged" else committed_blockers.blockers_in_base(change)
    accepted = change.policy.strict.reviewers if strict else None
    findings = findings_in(change.subject, carried=in_base, accepted=accepted)
    sources: list[Steps] = [own, shared] if shared else [own]
    return gates.Delivery(change.subject, sources, findings)


def _deliveries(snapshot: Snapshot, options: GateOptions) -> list[tuple[Scope, BaseRule | None]]:
    committed = Scope(base_ref=options.base_ref, committed_only=True)
    match options.gate:
        case Gate.PRE_COMMIT:
            return [(Scope("staged"), None)]
        case Gate.PRE_PUSH if options.pushing:
            remote = options.pushing.remote
            tips = {push: _tip_of(snapshot, push) for push in options.pushing.refs}
            return [
                (replace(committed, tip=tip), deliveries.of_push(snapshot, push, remote))
                for push, tip in tips.items()
                if tip
            ]
        case Gate.PRE_PUSH:
            return [(committed, deliveries.of_plain_push(snapshot))]
        case Gate.PRE_PR:
            return [(committed, deliveries.of_pull_request(snapshot))]
        case Gate.RELEASE:
            return [(committed, deliveries.since_last_tag(snapshot))]
        case Gate.POST_APPLY:
            return [(Scope(base_ref=options.base_ref), None)]


def _tip_of(snapshot: Snapshot, push: Push) -> str | None:
    """The branch's name where that finds the pushed commit. None for a tag on a blob: it is no change."""
    branch = push.source.removeprefix("refs/heads/")
    by_hash, by_name = (f"{for_git(name)}^{{commit}}" for name in (push.ours, branch or push.ours))
    found = snapshot.objects.info([by_hash, by_name])
    if by_hash not in found:
        return None
    return branch if branch and found.get(by_name) == found[by_hash] else push.ours


def _frozen_delivery(
    snapshot: Snapshot, ledger: Ledger, scope: Scope, base_rule: BaseRule | None, gate: Gate
) -> FrozenChange:
    frozen = freeze(snapshot, scope, base_rule)
    if frozen.base.is_guess:
        raise bases.too_shallow("the commit where this work left what is published")
    change = FrozenChange(snapshot, frozen, scope, ledger)
    if gate in (Gate.POST_APPLY, Gate.PRE_PUSH):
        committed_blockers.reach_back(change)
    return change


def _judge(change: FrozenChange, options: GateOptions) -> Judged:
    judgement = gates.judge(delivery_of(change, strict=options.strict), options.strict)
    judged = Judged(change, _scope_for_review(change, options.gate), judgement)
    # Shared receipts are read only where the clone's own leave a gap.
    if judgement.gaps and change.scope.of_commits and change.policy.signers:
        from rdd.sharing.receipts import SharedReceipts

        shared = SharedReceipts(change.snapshot, change.policy.signers)
        judged.judgement = gates.judge(delivery_of(change, shared, options.strict), options.strict)
        judged.has_shared_receipts = bool(shared.blobs)
        if shared.rejected:
            _note(judged, "a shared receipt was set aside: edited, or not signed by a key in the policy")
    elif (
        judgement.gaps
        and options.strict
        and change.scope.of_commits
        and change.repo.ask("for-each-ref", "--count=1", REFS)
    ):
        _note(
            judged, "shared receipts count once the default branch's policy lists their key under `signers`"
        )
    find_secrets(judged, options.strict, with_history=options.gate in (Gate.PRE_PUSH, Gate.PRE_PR))
    return judged


def _note(judged: Judged, note: str) -> None:
    judged.judgement.gaps = [replace(gap, reason=f"{gap.reason} ({note})") for gap in judged.judgement.gaps]


def _add(result: GateResult, judged: Judged, options: GateOptions) -> None:
    """The way on is that of the first delivery that fails."""
    change, judgement = judged.change, judged.judgement
    if result.is_covered and not judged.is_covered:
        result.next_step = next_step(judged, options.strict)
        if options.gate is Gate.PRE_PR:
            result.next_step = with_own_default_branch(result.next_step, change)
    result.compared.append(change.frozen.compared)
    result.edits += change.edits
    result.gaps += judgement.gaps
    result.grounds |= judgement.grounds
    result.secrets += judged.secrets
    result.left_out += _left_out(change)
    result.checks_not_run = list(dict.fromkeys([*result.checks_not_run, *judgement.checks_not_run]))
    result.receipts |= {step.receipt.review: step.receipt for step in judgement.steps}


def _name_other_branches(result: GateResult, pushed: FrozenChange, options: GateOptions) -> None:
    """Any branch with unpushed commits may be in this push too. One that is not judged is named."""
    snapshot, refs = pushed.snapshot, pushed.frozen.refs
    remote = options.pushing.remote if options.pushing else ""
    others = deliveries.unpushed_branches(pushed.repo, refs)
    for number, branch in enumerate(ref for ref in others if ref.oid != pushed.frozen.head):
        if number >= _MOST_OTHER_BRANCHES_JUDGED:
            result.other_branches.append(branch.name)
            continue
        base_rule = deliveries.of_push(snapshot, Push(branch.oid, target=branch.branch), remote)
        try:
            change = _frozen_delivery(
                snapshot, pushed.ledger, Scope(tip=branch.name), base_rule, options.gate
            )
        except Refusal:
            result.other_branches.append(branch.name)
            continue
        judged = _judge(change, options)
        if not judged.is_covered:
            result.other_branches.append(branch.name)
            review = Choice(
                f"If you push {branch.name} too, review it", Action("review", **judged.scope.options)
            )
            result.next_step = result.next_step.with_choices(review)


def _scope_for_review(change: FrozenChange, gate: Gate) -> Scope:
    """The scope with which `rdd review` compares what the gate did."""
    scope, frozen = change.scope, change.frozen
    if scope.tip and frozen.is_own_work:
        scope = replace(scope, tip=None)
    if scope.base_ref or gate in (Gate.POST_APPLY, Gate.PRE_COMMIT):
        return scope
    return replace(scope, base_ref=frozen.base.revision or None)


def _left_out(change: FrozenChange) -> list[str]:
    """Files of the last review that this delivery has as they were before it."""
    last = next(iter(change.ledger.find(Change, 1, worktree=change.repo.worktree_name)), None)
    if not last or last.branch != change.record.branch or last.key == change.record.key:
        return []
    if not any(told.outcome.earns_receipt for told in change.ledger.find(Status, 1, key=last.key)):
        return []
    delivered = {edit.path for edit in change.edits}
    others = [edit for edit in last.edits if edit.path not in delivered]
    if len(others) == len(last.edits):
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
