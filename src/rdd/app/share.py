"""Sign a branch's receipts into a git ref, so that a gate in another clone can see them."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from rdd.app.gate import delivery_of
from rdd.app.reviewing.frozen_change import FrozenChange
from rdd.app.reviewing.next_step import NextStep
from rdd.git import deliveries, receipt_refs
from rdd.git.freeze import freeze
from rdd.git.repo import Repo
from rdd.git.snapshot import Snapshot
from rdd.model.advice import Action, Again, Choice, Command, Refusal
from rdd.model.change import Edit, Scope, Version
from rdd.model.facts import Change, Status, Withdrawn
from rdd.model.receipt import Step, Withdrawal
from rdd.model.risk import raises_among
from rdd.review import gates, lines
from rdd.review.checks import checks_of, failures
from rdd.review.coverage import Standard, cover, strict_standard
from rdd.review.dismissals import dismissals_of
from rdd.review.steps import Receipts
from rdd.sharing import receipts, signatures
from rdd.store.ledger import Ledger
from rdd.store.switch import Switch

_MOST_EARLIER_VERSIONS = 50
_File = tuple[str, Version | None]  # a path, and its version; None where it is deleted


class ShareOptions(NamedTuple):
    key_file: str | None = None
    remote: str | None = None
    base_ref: str | None = None


class Shared(NamedTuple):
    ref: str
    paths: list[str]
    withdrawn: list[str]  # the files whose earlier receipts no longer count
    public_key: str
    is_listed: bool  # in the policy's `signers`
    unreachable_remote: str | None
    uncovered: list[str]  # the files that a strict gate elsewhere will still name
    next_step: NextStep


class NothingToShare(NamedTuple):
    next_step: NextStep


def share(repo: Repo, options: ShareOptions) -> Shared | NothingToShare:
    Switch(repo).require_on()
    if options.remote and options.remote not in receipt_refs.remotes(repo):
        message = f"--remote {options.remote} is not a remote here."
        raise Refusal("usage", message, next=Again(without=("--remote",)), exit_code=2)
    with Snapshot(repo) as snapshot, Ledger(repo) as ledger:
        committed = _branch(snapshot, ledger, Scope(base_ref=options.base_ref, committed_only=True))
        working = _branch(snapshot, ledger, Scope(base_ref=options.base_ref))
        signers = committed.policy.signers
        faulted: set[_File] = set()
        for change in (committed, working):
            faulted.update(_faulted_versions(change))
            faulted.update(_underrated_versions(change, receipts.SharedReceipts(snapshot, signers)))
        if not faulted and not _worth_sharing([committed, working], faulted):
            return NothingToShare(_way_to_a_receipt(working, options))
        remote = options.remote or receipt_refs.push_remote(repo, committed.frozen.status.branch)
        is_reachable = not remote or receipt_refs.fetch(repo, remote, receipts.refspec(remote))
        fetched = receipts.SharedReceipts(snapshot, signers)
        _take_in_withdrawals([committed, working], fetched)
        steps, withdrawals = _worth_sharing([committed, working], faulted), _withdrawals(faulted, fetched)
        if not steps and not withdrawals:
            return NothingToShare(_way_to_a_receipt(working, options))
        key = signatures.find_key(repo, options.key_file, signers)
        ref, public_key = receipts.write(repo, steps, withdrawals, key, remote)
        gaps = gates.judge(
            delivery_of(committed, receipts.SharedReceipts(snapshot, signers), strict=True), strict=True
        ).gaps
    return Shared(
        ref=ref,
        paths=sorted({step.link.edit.path for step in steps}),
        withdrawn=sorted({withdrawal.path for withdrawal in withdrawals}),
        public_key=public_key,
        is_listed=signatures.is_listed(public_key, signers),
        unreachable_remote=None if is_reachable else remote,
        uncovered=[gap.path for gap in gaps],
        next_step=_way_to_publish(ref, remote, bool(gaps), options),
    )


def _branch(snapshot: Snapshot, ledger: Ledger, scope: Scope) -> FrozenChange:
    frozen = freeze(snapshot, scope, deliveries.since_default_branch(snapshot))
    return FrozenChange(snapshot, frozen, scope, ledger)


def _faulted_versions(change: FrozenChange) -> Iterator[_File]:
    """The files that carry an open blocker, and their earlier versions that already held its line."""
    present = {edit.path: edit for edit in change.edits}
    for blocker in (one for one in delivery_of(change).findings if one.finding.blocks):
        found = blocker.finding
        seen = {blocker.history.finding.digest, *(carrier.digest for carrier in blocker.history.carriers)}
        if found.digest not in seen:  # no model here has judged that line, which may be a teammate's fix
            continue
        for path in {found.path, *(carrier.path for carrier in blocker.history.carriers if carrier.is_cause)}:
            if path in present:
                yield path, present[path].after
        if found.path in present and found.side == "new":
            for step in Receipts(change.ledger).recent(found.path, _MOST_EARLIER_VERSIONS):
                version = step.link.edit.after
                since_base = change.cache.file(Edit(present[found.path].before, version)) if version else None
                if since_base and ("new", found.digest) in lines.changed(since_base):
                    yield found.path, version


def _underrated_versions(change: FrozenChange, shared: receipts.SharedReceipts) -> Iterator[_File]:
    """Files that a lens has made high risk since they were shared, and that four lenses have yet to read."""
    raised = {one.path for one in raises_among(change.cache.assess(change.edits).evidence)}
    edits = [edit for edit in change.edits if edit.path in raised]
    rest = cover(edits, [Receipts(change.ledger), shared], change.cache, Standard()).rest
    yield from ((edit.path, edit.after) for edit in edits if edit.path in rest)


def _withdrawals(faulted: set[_File], shared: receipts.SharedReceipts) -> list[Withdrawal]:
    withdrawals = []
    for path, version in sorted(faulted, key=repr):
        written = [step.receipt for step in shared.leading_to(path, version)]
        if written:  # by their own time and not ours, since clocks differ
            time, reviews = max(one.created for one in written), sorted({one.review for one in written})
            withdrawals.append(Withdrawal(path, version, time, reviews))
    return withdrawals


def _take_in_withdrawals(changes: list[FrozenChange], shared: receipts.SharedReceipts) -> None:
    """What a teammate has withdrawn no longer counts here either, so the next review reads it again."""
    ledger = changes[0].ledger
    own = Receipts(ledger)
    # A file may have had another name, or another base, when it was shared.
    steps = [step for change in changes for step in _needed_by_a_gate(change)]
    paths = {edit.path for change in changes for edit in change.edits}
    steps += [step for path in paths for step in own.recent(path, _MOST_EARLIER_VERSIONS)]
    versions = {(step.link.edit.path, step.link.edit.after) for step in steps}
    known = [one.withdrawal for one in ledger.find(Withdrawn, path=[path for path, _ in versions])]
    for withdrawal in (one for version in versions for one in shared.withdrawals(*version)):
        if withdrawal not in known:
            known.append(withdrawal)
            with ledger.write() as writer:
                writer.add(Withdrawn(withdrawal))


def _worth_sharing(changes: list[FrozenChange], faulted: set[_File]) -> list[Step]:
    steps = [_with_present_checks(step, change) for change in changes for step in _needed_by_a_gate(change)]
    steps = [step for step in steps if (step.link.edit.path, step.link.edit.after) not in faulted]
    return list({msgspec.json.encode((step.link, step.receipt)): step for step in steps}.values())


def _needed_by_a_gate(change: FrozenChange) -> list[Step]:
    """With every link that leads up to them: a teammate's receipts may cover only the first stretch."""
    own = Receipts(change.ledger)
    steps = [step for edit in change.edits for step in own.leading_to(edit.path, edit.after)]
    for standard in (Standard(), strict_standard(change.policy)):
        steps += cover(change.edits, [own], change.cache, standard).steps
    seen = {edit.before for edit in change.edits}
    for step in steps:  # the list grows on the way
        start = step.link.edit.before
        if start and start not in seen:
            seen.add(start)
            steps += own.leading_to(start.path, start)
    return steps


def _with_present_checks(step: Step, change: FrozenChange) -> Step:
    """They may have run again since the receipt was written, as after a rebase."""
    tree = change.record.tree
    runs = [run for run in checks_of(change.subject) if run.tree == tree]
    if not runs:
        return step
    checks = {run.result.name: str(run.result.status) for run in runs}
    dismissals = {one.id: one for one in step.receipt.dismissals}
    dismissals |= dismissals_of(failures(runs), change.code, change.ledger)
    receipt = replace(step.receipt, checks=checks, tree=tree, dismissals=list(dismissals.values()))
    return step._replace(receipt=receipt)


def _way_to_publish(ref: str, remote: str | None, has_gaps: bool, options: ShareOptions) -> NextStep:
    choices = (Choice("Publish them", Command("push", remote, ref, program="git")),) if remote else ()
    if has_gaps:
        gate = Action("review validate", gate="pre-pr", strict=True, base_ref=options.base_ref)
        return NextStep(None, gate, choices)
    return NextStep("person" if remote else None, None, choices)


def _way_to_a_receipt(change: FrozenChange, options: ShareOptions) -> NextStep:
    if gates.judge(delivery_of(change), strict=False).gaps:
        # Of the whole branch: once it is pushed, a plain review has nothing left to read.
        default = change.frozen.refs.default
        return NextStep(next=Action("review", base_ref=options.base_ref or (default and default.name)))
    last = next(iter(change.ledger.find(Change, 1, worktree=change.repo.worktree_name)), None)
    has_passed = last and any(
        told.outcome.earns_receipt for told in change.ledger.find(Status, 1, key=last.key)
    )
    if last and has_passed and not options.base_ref and not change.edits:
        label = "If the default branch has your last reviewed work already, share its receipts"
        return NextStep(choices=(Choice(label, Again("--base-ref", last.base)),))
    return NextStep()
