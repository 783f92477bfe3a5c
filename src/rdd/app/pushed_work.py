"""A pushed branch leaves nothing unpublished to compare. That must not pass for a reviewed branch."""

from rdd.app.gate import delivery_of
from rdd.app.reviewing.frozen_change import FrozenChange
from rdd.git.freeze import freeze
from rdd.model.advice import Action, Refusal
from rdd.model.change import Scope
from rdd.review import gates


def review_of_pushed_work(change: FrozenChange) -> Action | None:
    """The review of all this branch since the default one, if receipts do not cover that."""
    scope, refs = change.scope, change.frozen.refs
    if scope != Scope(committed_only=scope.committed_only) or not refs.upstream or not refs.upstream.remote:
        return None
    default = refs.default
    if not default or refs.on_default or default.oid == change.frozen.base.commit:
        return None
    whole = Scope(base_ref=default.name, committed_only=scope.committed_only)
    try:
        branch = FrozenChange(change.snapshot, freeze(change.snapshot, whole), whole, change.store)
        is_covered = not gates.judge(delivery_of(branch), strict=False).gaps
    except Refusal:  # too large, or a shallow clone: that review will say which
        is_covered = False
    return None if is_covered else Action("review", **whole.options)
