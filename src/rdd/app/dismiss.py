"""The ways out of a review that will not pass: dismiss a finding, sign for that, or give up."""

from collections.abc import Callable
from typing import NamedTuple

from rdd.app import review
from rdd.app.known_secrets import known_secrets
from rdd.app.reviewing.frozen_change import frozen_change
from rdd.app.reviewing.options import ReviewOptions
from rdd.app.reviewing.result import ReviewStatus
from rdd.app.reviewing.round_store import refresh_dismissals
from rdd.app.reviewing.stored_rounds import conclude, find_round, stored_content
from rdd.git.repo import Repo
from rdd.model.advice import Action, Again, Choice, Refusal
from rdd.model.change import Scope
from rdd.model.finding import Finding
from rdd.model.receipt import NO_REASON, Authorization, Dismissal
from rdd.model.round import Round
from rdd.review.admission import tidy
from rdd.review.findings import findings_of
from rdd.sharing import authorization, signatures
from rdd.store.reviews import KEPT_ROUNDS, Store
from rdd.store.switch import Switch


class Decision(NamedTuple):
    """A person's yes to a dismissal."""

    reason: str
    authorization: Authorization


class Dismissing(NamedTuple):
    round: Round
    finding: Finding
    status: ReviewStatus | None  # None if the person said no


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
) -> Dismissing:
    Switch(repo).require_on()
    with Store(repo) as store:
        round, found = _find(store, finding_id)
        decision = decide(found)
        status = _record(round, found, decision, "", store, options) if decision else None
    return Dismissing(round, found, status)


def dismiss_signed(
    repo: Repo, finding_id: str, token: str, reason: str, options: ReviewOptions
) -> ReviewStatus:
    Switch(repo).require_on()
    with Store(repo) as store:
        round, found = _find(store, finding_id)
        signer = _verify(
            repo, token, authorization.Grant("dismiss", found.id, round.plan.change.key), options
        )
        return _record(round, found, Decision(reason, "signed"), signer, store, options)


def authorize(repo: Repo, finding_id: str, change: str | None, key_file: str | None) -> Signature:
    """With `change`, the finding is taken on trust: the maintainer's clone has no review of it."""
    Switch(repo).require_on()
    found = None
    if not change:
        with Store(repo) as store:
            round, found = _find(store, finding_id)
        finding_id, change = found.id, round.plan.change.key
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


def abandon(repo: Repo, review_id: str | None) -> Round | None:
    """None if no review is under way."""
    Switch(repo).require_on()
    with Store(repo) as store:
        round = find_round(store, review_id)
        if not round or round.receipt:
            return None
        with store.write() as writer:
            writer.abandon(round.id)
    return round


def _find(store: Store, prefix: str) -> tuple[Round, Finding]:
    """In the newest round that has it, and in this worktree first."""
    for round in (*store.latest(KEPT_ROUNDS), *store.latest(KEPT_ROUNDS, here=False)):
        refresh_dismissals(round, store)
        matching = [found for found in findings_of(round) if found.id.startswith(prefix)]
        if len(matching) == 1 and prefix:
            return round, matching[0]
        if matching:
            break
    message = f"{prefix!r} does not name exactly one finding of a recent review."
    raise Refusal("unknown_finding", message, next=Action("review status"))


def _record(
    round: Round, found: Finding, decision: Decision, signer: str, store: Store, options: ReviewOptions
) -> ReviewStatus:
    change = round.plan.change
    secrets = known_secrets(store.repo, change.base, change.head, stored_content(store).files(change.edits))
    reason = tidy(secrets.redact(decision.reason)) or NO_REASON  # a shared receipt carries it
    with store.write() as writer:
        writer.dismiss(
            Dismissal(found.id, found.path, found.side, found.digest, reason, decision.authorization, signer)
        )
    status = conclude(round, store, options)
    if round.plan.uncovered.edits:
        return status
    # The round only carried a finding on code outside the change. Receipts say where the change stands.
    return review.status(store.repo, round.plan.change.scope, options)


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
