"""A pushed branch leaves nothing unpublished to compare. That must not pass for a reviewed branch."""

from rdd.app.gate import delivery_of
from rdd.app.reviewing.frozen_change import FrozenChange
from rdd.git.freeze import freeze
from rdd.git.receipt_refs import remotes
from rdd.model.advice import Action, Refusal
from rdd.model.change import Scope
from rdd.review import gates


def review_of_pushed_work(change: FrozenChange) -> Action | None:
    """The review of all this branch since the default one, if receipts do not cover that."""
    scope = change.scope
    base = _base_of_whole_branch(change) if scope == Scope(committed_only=scope.committed_only) else None
    if not base:
        return None
    whole = Scope(base_ref=base, committed_only=scope.committed_only)
    try:
        branch = FrozenChange(change.snapshot, freeze(change.snapshot, whole), whole, change.ledger)
        is_covered = not gates.judge(delivery_of(branch), strict=False).gaps
    except Refusal:  # too large, or a shallow clone: that review will say which
        is_covered = False
    return None if is_covered else Action("review", **whole.options)


def _base_of_whole_branch(change: FrozenChange) -> str | None:
    """None where the change that was compared is the whole branch already."""
    frozen, refs = change.frozen, change.frozen.refs
    if refs.on_default:
        awaits_first_push = frozen.head and not refs.remote_branches and remotes(change.repo)
        return change.repo.empty_tree if awaits_first_push else None
    is_pushed = frozen.base.published or (refs.upstream and refs.upstream.remote)
    if not is_pushed or not refs.default or refs.default.oid == frozen.base.commit:
        return None
    return refs.default.name
