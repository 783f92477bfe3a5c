"""Sign a branch's receipts into a git ref, so that a gate in another clone can see them."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from rdd.app.gate import delivery_of
from rdd.app.reviewing import tracking
from rdd.app.reviewing.frozen_change import FrozenChange
from rdd.app.reviewing.way_on import WayOn
from rdd.git import deliveries, receipt_refs
from rdd.git.freeze import freeze
from rdd.git.repo import Repo
from rdd.git.snapshot import Snapshot
from rdd.model.advice import Action, Again, Choice, Command, Refusal
from rdd.model.change import Edit, Scope, Version
from rdd.model.receipt import ReceiptLink
from rdd.review import gates, lines
from rdd.review.coverage import Standard, cover
from rdd.review.raised_risk import raises_among
from rdd.sharing import receipts, signatures
from rdd.store.reviews import Store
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
    way_on: WayOn


class NothingToShare(NamedTuple):
    way_on: WayOn


def share(repo: Repo, options: ShareOptions) -> Shared | NothingToShare:
    Switch(repo).require_on()
    if options.remote and options.remote not in receipt_refs.remotes(repo):
        message = f"--remote {options.remote} is not a remote here."
        raise Refusal("usage", message, next=Again(without=("--remote",)), exit_code=2)
    with Snapshot(repo) as snapshot, Store(repo) as store:
        committed = _branch(snapshot, store, Scope(base_ref=options.base_ref, committed_only=True))
        working = _branch(snapshot, store, Scope(base_ref=options.base_ref))
        signers = committed.policy.signers
        faulted: set[_File] = set()
        for change in (committed, working):
            faulted.update(_faulted_versions(change))
            faulted.update(_underrated_versions(change, receipts.SharedReceipts(snapshot, signers)))
        steps = _worth_sharing([committed, working], store, faulted)
        if not steps and not faulted:
            return NothingToShare(_way_to_a_receipt(working, options))
        remote = options.remote or receipt_refs.push_remote(repo, committed.frozen.status.branch)
        is_reachable = not remote or receipt_refs.fetch(repo, remote, receipts.refspec(remote))
        withdrawals = _withdrawals(faulted, receipts.SharedReceipts(snapshot, signers))
        if not steps and not withdrawals:
            return NothingToShare(_way_to_a_receipt(working, options))
        key = signatures.find_key(repo, options.key_file, signers)
        ref, public_key = receipts.write(repo, steps, withdrawals, key, remote)
        gaps = gates.judge(
            delivery_of(committed, receipts.SharedReceipts(snapshot, signers)), strict=True
        ).gaps
    return Shared(
        ref=ref,
        paths=sorted({step.link.edit.path for step in steps}),
        withdrawn=sorted({withdrawal.path for withdrawal in withdrawals}),
        public_key=public_key,
        is_listed=signatures.is_listed(public_key, signers),
        unreachable_remote=None if is_reachable else remote,
        uncovered=[gap.path for gap in gaps],
        way_on=_way_to_publish(ref, remote, bool(gaps), options),
    )


def _branch(snapshot: Snapshot, store: Store, scope: Scope) -> FrozenChange:
    frozen = freeze(snapshot, scope, deliveries.since_default_branch(snapshot))
    return FrozenChange(snapshot, frozen, scope, store)


def _faulted_versions(change: FrozenChange) -> Iterator[_File]:
    """The files that carry an open blocker, and their earlier versions that already held its line."""
    present = {edit.path: edit for edit in change.edits}
    for blocker in tracking.standing_blockers(change):
        found = blocker.finding
        for path in (found.path, *(edit.path for edit in blocker.tracked.other_files)):
            if path in present:
                yield path, present[path].after
        if found.path in present and found.side == "new":
            for step in change.store.recent_links(found.path, _MOST_EARLIER_VERSIONS):
                version = step.link.edit.after
                since_base = change.cache.file(Edit(present[found.path].before, version)) if version else None
                if since_base and lines.changed_numbers(since_base, "new", found.digest):
                    yield found.path, version


def _underrated_versions(change: FrozenChange, shared: receipts.SharedReceipts) -> Iterator[_File]:
    """Files that a lens has made high risk since they were shared, and that four lenses have yet to read."""
    raised = {one.path for one in raises_among(change.cache.assess(change.edits).evidence)}
    edits = [edit for edit in change.edits if edit.path in raised]
    covered = cover(edits, [change.store, shared], change.cache, Standard()).trails
    yield from ((edit.path, edit.after) for edit in edits if edit.path not in covered)


def _withdrawals(faulted: set[_File], shared: receipts.SharedReceipts) -> list[receipts.Withdrawal]:
    withdrawals = []
    for path, version in sorted(faulted, key=repr):
        written = [step.receipt.created for step in shared.links_to(path, version)]
        if written:  # by their own time and not ours, since clocks differ
            withdrawals.append(receipts.Withdrawal(path, version, max(written)))
    return withdrawals


def _worth_sharing(changes: list[FrozenChange], store: Store, faulted: set[_File]) -> list[ReceiptLink]:
    """With every link that leads up to them: a teammate's receipts may cover only the first stretch."""
    steps = [step for change in changes for step in gates.shareable(delivery_of(change))]
    seen = {edit.before for change in changes for edit in change.edits}
    for step in steps:  # the list grows on the way
        start = step.link.edit.before
        if start and start not in seen:
            seen.add(start)
            steps += store.links_to(start.path, start)
    steps = [step for step in steps if (step.link.edit.path, step.link.edit.after) not in faulted]
    return list({msgspec.json.encode((step.link, step.receipt)): step for step in steps}.values())


def _way_to_publish(ref: str, remote: str | None, has_gaps: bool, options: ShareOptions) -> WayOn:
    choices = (Choice("Publish them", Command("push", remote, ref, program="git")),) if remote else ()
    if has_gaps:
        gate = Action("review validate", gate="pre-pr", strict=True, base_ref=options.base_ref)
        return WayOn(None, gate, choices)
    return WayOn("person" if remote else None, None, choices)


def _way_to_a_receipt(change: FrozenChange, options: ShareOptions) -> WayOn:
    if gates.judge(delivery_of(change), strict=False).gaps:
        # Of the whole branch: once it is pushed, a plain review has nothing left to read.
        default = change.frozen.refs.default
        return WayOn(next=Action("review", base_ref=options.base_ref or (default and default.name)))
    last = next(iter(change.store.latest(1)), None)
    if last and last.receipt and not options.base_ref and not change.edits:
        label = "If the default branch has your last reviewed work already, share its receipts"
        return WayOn(choices=(Choice(label, Again("--base-ref", last.plan.change.base)),))
    return WayOn()
