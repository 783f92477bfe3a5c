"""What to do about a delivery that a gate does not let pass. Every command must work as it is printed."""

from contextlib import suppress

from msgspec import Struct

from rdd import reviewers
from rdd.app.reviewing.frozen_change import FrozenChange
from rdd.app.reviewing.next_step import NextStep, hosted_choice, reviewer_choices, stash_choice
from rdd.app.reviewing.options import usual_options
from rdd.git.names import for_git
from rdd.model.advice import Action, Again, Choice, Command, Refusal
from rdd.model.change import Scope
from rdd.model.facts import Change
from rdd.model.finding import Finding
from rdd.model.receipt import REFS
from rdd.model.reviewer import BUILTIN, HOST
from rdd.review import gates
from rdd.review.steps import accepts
from rdd.store.ledger import Ledger


class Judged(Struct):
    """One delivery, and all that a gate found out about it."""

    change: FrozenChange
    scope: Scope  # with which `rdd review` compares the same
    judgement: gates.Judgement
    has_shared_receipts: bool | None = None  # None if they were not looked for
    secrets: list[Finding] = []
    weakly_dismissed_secrets: list[str] = []
    undo_secrets: Command | None = None

    @property
    def is_covered(self) -> bool:
        return not self.judgement.gaps and not self.secrets


def next_step(judged: Judged, strict: bool) -> NextStep:
    if judged.secrets:  # first, because taking commits back changes what is delivered
        return _remove_secrets(judged)
    gaps = judged.judgement.gaps
    weak_dismissals = list(dict.fromkeys(id for gap in gaps for id in gap.dismissals))
    if weak_dismissals and strict:
        way = _dismiss_properly(judged, weak_dismissals)
    elif judged.judgement.lacks_only_checks:
        way = _run_checks(judged)
    else:
        way = _review(judged, strict)
    return way.with_choices(*_get_shared_receipts(judged))


def with_own_default_branch(way: NextStep, change: FrozenChange) -> NextStep:
    """Not every fork sends its pull requests back: some only follow the project that they came from."""
    refs = change.frozen.refs
    if change.scope.base_ref or not refs.forked_from or not refs.default or refs.default == refs.forked_from:
        return way
    own = Choice(f"If the pull request goes to {refs.default.name}", Again("--base-ref", refs.default.name))
    return way.with_choices(own)


def _review(judged: Judged, strict: bool) -> NextStep:
    """Name a review that takes exactly this delivery, by a reviewer whose word will count."""
    scope = judged.scope
    accepted = judged.change.policy.strict.reviewers if strict else None
    options = usual_options()
    usual = options.reviewer or options.unnamed_reviewer
    levels = {gap.risk_level for gap in judged.judgement.gaps}
    takes_checked = not strict or judged.change.policy.strict.accepts_checked
    is_capable = usual != BUILTIN.name or levels == {"low"} or (takes_checked and "high" not in levels)
    if is_capable and (accepts(accepted, usual) or levels == {"low"}):
        return NextStep(next=Action("review", **scope.options))
    if accepted is None:
        names = reviewers.found()
    else:
        names = [name for name in accepted if name not in (BUILTIN.name, HOST.name, "command")]
    choices = tuple(reviewer_choices(scope, names))
    if not accepts(accepted, HOST.name):
        return NextStep("person", None, choices)
    if options.for_person:
        return NextStep("person", None, (*choices, hosted_choice(scope, options)))
    return NextStep(None, Action("review start", **scope.options), choices)


def _run_checks(judged: Judged) -> NextStep:
    from rdd.app.reviewing.policy_checks import differences
    from rdd.store import trust

    change = judged.change
    if not change.frozen.is_own_work:
        return _check_out(judged, "The checks run in the working tree, so check it out")
    if differences(change):
        return NextStep("person", None, (stash_choice(judged.scope),))
    if not trust.untrusted(change.repo, [check.run for check in change.policy.check]):
        return NextStep(next=Action("review", **judged.scope.options))
    trusting = Action("review", **judged.scope.options, trust=True)
    return NextStep(
        "person", None, (Choice("Trust the policy's checks in this clone, and run them", trusting),)
    )


def _remove_secrets(judged: Judged) -> NextStep:
    if judged.undo_secrets:
        undo = Choice("Take back those commits and keep your files, then commit again", judged.undo_secrets)
        way = NextStep("person", None, (undo,))
    elif judged.change.frozen.is_own_work:  # the review says how to remove it, and lets a person dismiss it
        way = NextStep("edit", Action("review", **judged.scope.options))
    else:
        way = _check_out(judged, "Check it out, to take back those commits")
    if judged.weakly_dismissed_secrets:
        dismissals = _dismiss_properly(judged, judged.weakly_dismissed_secrets).choices
    elif way.next:
        dismissals = ()
    else:
        review = Action("review", **judged.scope.options)
        dismissals = (Choice("If it is no secret, a review lets you dismiss it", review),)
    return way.with_choices(*dismissals)


def _check_out(judged: Judged, label: str) -> NextStep:
    frozen = judged.change.frozen
    branches = [ref.branch for ref in frozen.refs.local_branches if ref.name == judged.scope.tip]
    target = [for_git(branches[0])] if branches else ["--detach", frozen.head]
    return NextStep("person", None, (Choice(label, Command("switch", *target, program="git")),))


def _dismiss_properly(judged: Judged, ids: list[str]) -> NextStep:
    """A finding can be dismissed only in the clone that reviewed it."""
    accepted = judged.change.policy.strict.dismissals
    changes = _changes_with(judged.change.ledger, ids)
    choices = []
    if "terminal" in accepted:
        for id in changes:
            dismiss = Action("review dismiss", {"finding": id})
            choices.append(Choice(f"Confirm {id} yourself, at a terminal", dismiss))
    if "signed" in accepted:
        for id, change in changes.items():
            authorize = Action("review authorize", {"finding": id}, change=change)
            choices.append(Choice(f"A maintainer signs for {id}, in any clone", authorize))
    if choices:
        return NextStep("person", None, tuple(choices))
    return NextStep("edit", Action("review", **judged.scope.options))


def _changes_with(ledger: Ledger, ids: list[str]) -> dict[str, str]:
    """The key of the change in which `dismiss` will look each finding up."""
    from rdd.app.dismiss import find_finding

    keys = {}
    for id in ids:
        with suppress(Refusal):
            keys[id] = find_finding(ledger, id).change.key
    return keys


def _get_shared_receipts(judged: Judged) -> list[Choice]:
    if judged.has_shared_receipts is None:
        return []
    from rdd.git.receipt_refs import usual_remote

    change = judged.change
    remote = usual_remote(change.repo)
    if not remote:
        return []
    choices = []
    if not judged.has_shared_receipts:
        fetch = Command("fetch", remote, f"{REFS}*:{REFS}*", program="git")
        choices.append(Choice("If a teammate reviewed it, fetch the shared receipts", fetch))
    if not change.ledger.find(Change, 1):  # nobody works here, so this is CI
        # Shared receipts hold no code, so only the author's clone can carry them over a rebase.
        label = "If it was reviewed or rebased and not shared since, its author shares, in their clone"
        choices.append(Choice(label, Action("review share")))
    return choices
