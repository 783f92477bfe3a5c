"""The ways out of a review that will not pass: dismiss a finding, sign for that, or give up."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from rdd.app import review
from rdd.app.host import conclude
from rdd.app.known_secrets import known_secrets
from rdd.app.reviewing.frozen_change import frozen_change
from rdd.app.reviewing.open_review import as_it_was_frozen, last_change
from rdd.app.reviewing.options import ReviewOptions
from rdd.app.reviewing.result import ReviewResult
from rdd.git.repo import Repo
from rdd.model.advice import Action, Again, Choice, Refusal
from rdd.model.change import Scope
from rdd.model.facts import Change, Ending, Status
from rdd.model.finding import Finding
from rdd.model.receipt import NO_REASON, Authorization, Dismissal
from rdd.review.admission import tidy
from rdd.review.dismissals import dismissed
from rdd.sharing import authorization, signatures
from rdd.store.ledger import Ledger
from rdd.store.switch import Switch

_MOST_SEARCHED = 50


class Decision(NamedTuple):
    """A person's yes to a dismissal."""

    reason: str
    authorization: Authorization


class Told(NamedTuple):
    """A finding, where a review last told of it."""

    change: Change
    status: Status
    finding: Finding


class Signature(NamedTuple):
    """A maintainer's, on the dismissal of one finding."""

    token: str
    finding_id: str
    change: str
    public_key: str
    is_listed: bool  # in the policy's `maintainers`
    finding: Finding | None  # None if it was reviewed in another clone
    ask_another: list[Choice]


def dismiss(
    repo: Repo, finding_id: str, decide: Callable[[Finding], Decision | None], options: ReviewOptions
) -> tuple[Told, ReviewResult | None]:
    """There is no result if the person said no."""
    Switch(repo).require_on()
    with Ledger(repo) as ledger:
        told = find_finding(ledger, finding_id)
        decision = decide(told.finding)
        return told, _record(told, decision, "", ledger, options) if decision else None


def dismiss_signed(
    repo: Repo, finding_id: str, token: str, reason: str, options: ReviewOptions
) -> ReviewResult:
    Switch(repo).require_on()
    with Ledger(repo) as ledger:
        told = find_finding(ledger, finding_id)
        grant = authorization.Grant("dismiss", told.finding.id, told.change.key)
        return _record(
            told, Decision(reason, "signed"), _verify(repo, token, grant, options), ledger, options
        )


def authorize(repo: Repo, finding_id: str, change: str | None, key_file: str | None) -> Signature:
    """With `change`, the finding is taken on trust: the maintainer's clone has no review of it."""
    Switch(repo).require_on()
    found = None
    if not change:
        with Ledger(repo) as ledger:
            told = find_finding(ledger, finding_id)
        found, finding_id, change = told.finding, told.finding.id, told.change.key
    maintainers = _maintainers(repo)
    grant = authorization.Grant("dismiss", finding_id, change)
    ask_a_maintainer = [_ask_a_maintainer(grant)] if maintainers else []
    try:
        token, public_key = authorization.issue(grant, signatures.find_key(repo, key_file, maintainers))
    except Refusal as refusal:  # an author needs no key to ask
        refusal.choices[:0] = ask_a_maintainer
        raise
    is_listed = signatures.is_listed(public_key, maintainers)
    ask_another = ask_a_maintainer if found else []
    return Signature(token, finding_id, change, public_key, is_listed, found, ask_another)


def abandon(repo: Repo, review_id: str | None) -> tuple[Change, Status] | None:
    """None if no review is under way."""
    Switch(repo).require_on()
    with Ledger(repo) as ledger:
        change = last_change(ledger, review_id)
        told = ledger.find(Status, 1, review=change.review) if change else []
        if not change or not told or told[0].outcome.earns_receipt:
            return None
        with ledger.write() as writer:
            writer.add(Ending(is_abandoned=True, review=change.review))
    return change, told[0]


def find_finding(ledger: Ledger, prefix: str) -> Told:
    """In the newest review that has it, and in this worktree first."""
    ids = ledger.labels([Status], "finding", prefix, 2) if prefix else []
    candidates = []
    for status in ledger.find(Status, _MOST_SEARCHED, finding=ids if len(ids) == 1 else []):
        [found] = [found for found in status.findings if found.id == ids[0]][:1]
        changes = [one for one in ledger.find(Change, key=status.key) if one.review == status.review]
        candidates += [Told(change, status, found) for change in changes[-1:]]
    if not candidates:
        message = f"{prefix!r} does not name exactly one finding of a recent review."
        raise Refusal("unknown_finding", message, next=Action("review status"))
    here = ledger.repo.worktree_name
    return max(candidates, key=lambda told: (told.change.worktree == here, told.status.serial))


def _record(
    told: Told, decision: Decision, signer: str, ledger: Ledger, options: ReviewOptions
) -> ReviewResult:
    found = told.finding
    with as_it_was_frozen(told.change, ledger, options) as work:
        secrets = known_secrets(ledger.repo, told.change.base, told.change.head, work.code.files)
        reason = tidy(secrets.redact(decision.reason)) or NO_REASON  # a shared receipt carries it
        dismissal = Dismissal(
            found.id, found.path, found.side, found.digest, reason, decision.authorization, signer
        )
        facts = [dismissed(found, dismissal, work.code)]
        if work.has_its_content:
            result = conclude(work, work.record(lambda: facts))
        else:
            work.add(lambda: facts)
            result = review.status(ledger.repo, told.change.scope, options)
    if signer or told.change.scope.of_commits:  # a signature is for that frozen change, and no other
        return result
    return _for_the_present_code(dismissal, told.change, ledger.repo, options) or result


def _for_the_present_code(
    dismissal: Dismissal, then: Change, repo: Repo, options: ReviewOptions
) -> ReviewResult | None:
    """`status` also shows a blocker in code that no review has met yet, and the person means it there."""
    with suppress(Refusal), frozen_change(repo, then.scope) as frozen:
        work, _ = review.open_review(frozen, options)
        blockers = work.evaluate().status.blockers if work.change.key != then.key else []
        facts = [dismissed(found, dismissal, work.code) for found in blockers if found.id == dismissal.id]
        if facts:
            work.add(lambda: facts)
            return review.status(repo, then.scope, options)
    return None


def _maintainers(repo: Repo) -> list[str]:
    with frozen_change(repo, Scope(committed_only=True)) as change:
        return change.policy.maintainers


def _verify(repo: Repo, token: str, grant: authorization.Grant, options: ReviewOptions) -> str:
    """The fingerprint of the maintainer who signed."""
    maintainers = _maintainers(repo)
    try:
        return authorization.verify(token, grant, maintainers)
    except authorization.Invalid as problem:
        relayed = [] if options.at_terminal else ["--relayed"]
        unsigned = Again(*relayed, without=("--maintainer-authorization",))
        choices = [Choice("Dismiss it unsigned, and have it recorded as that", unsigned)]
        if maintainers:
            choices.insert(0, _ask_a_maintainer(grant))
        message = f"The authorization {problem}. Nothing was recorded."
        raise Refusal("authorization_invalid", message, choices=choices) from None


def _ask_a_maintainer(grant: authorization.Grant) -> Choice:
    sign = Action("review authorize", {"finding": grant.finding}, change=grant.change)
    return Choice("A listed maintainer signs it, in any clone", sign)
