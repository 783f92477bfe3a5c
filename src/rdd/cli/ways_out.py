"""The ways out of a review that will not pass."""

import re

from rdd.cli import ask
from rdd.cli.reviewing import WHICH_REVIEW, wishes_of
from rdd.cli.share import KEY, key_of
from rdd.cli.standing import reply_for
from rdd.cli.tree import Call, arg, command, conflicting_flags, wrong_usage
from rdd.git.freeze import freeze
from rdd.git.snapshot import Snapshot
from rdd.model.advice import Again, Choice, Command, Refusal
from rdd.model.change import Scope
from rdd.model.finding import Finding
from rdd.model.records import Authorization, Dismissal, Review
from rdd.model.reply import Reply
from rdd.report.output import notice
from rdd.report.review import fields, place
from rdd.review import authorization, lifecycle, round_store, signatures, stored
from rdd.review.admission import tidy
from rdd.review.rules import load_policy
from rdd.store import repair as repairing
from rdd.store.reviews import KEPT_ROUNDS, Store
from rdd.store.switch import Switch
from rdd.support.text import count

FINDING = arg("finding", metavar="ID", type=str.lower, help="the finding's id, or the start of it")
_AUTHORIZED = "Authorized by a maintainer."


@command(
    "review dismiss",
    FINDING,
    arg("--reason", metavar="TEXT", help="why it does not apply; a terminal asks for it"),
    ask.RELAYED,
    arg("--maintainer-authorization", metavar="TOKEN", help="from `rdd review authorize`"),
)
def dismiss(call: Call) -> Reply:
    """Set a finding aside, for as long as its code stays the same. A person decides this."""
    token = call.maintainer_authorization
    if token is not None and call.relayed:
        raise conflicting_flags(
            "--maintainer-authorization", "--relayed", "a decision is recorded as one kind"
        )
    Switch(call.repo).require_on()
    with Store(call.repo) as store:
        review, found = _find(store, call.finding)
        signer = _maintainer(call, review, found, token) if token is not None else ""
        reason = (call.reason or "").strip() or (_AUTHORIZED if signer else "")
        if ask.at_terminal() and not (signer or call.relayed):
            notice(f"{place(found.path, found.line)}: {found.claim}")
            reason = reason or ask.ask("Why does it not apply?")
        if not reason and not ask.at_terminal():
            stated = Again("--reason", "The user says that it does not apply.", without=("--reason",))
            raise Refusal(
                "reason_required",
                "A dismissal needs a reason, for the receipt.",
                choices=[Choice("If there is no better one", stated)],
                exit_code=2,
            )
        how: Authorization | None = "signed" if signer else None
        if reason and not how:
            how = ask.persons_decision(call, f"Dismiss {found.id}?")
        if not how:
            return Reply(
                "declined", [f"{found.id} was not dismissed."], fields(review), exit_code=int(found.blocks)
            )
        dismissal = Dismissal(found.id, found.path, found.side, found.digest, tidy(reason), how, signer)
        with store.write() as writer:
            writer.dismiss(dismissal)
        return reply_for(stored.settle(review, store), wishes_of(call))


def _find(store: Store, prefix: str) -> tuple[Review, Finding]:
    """In the newest round that has it, and in this worktree first."""
    for review in (*store.latest(KEPT_ROUNDS), *store.latest(KEPT_ROUNDS, here=False)):
        round_store.refresh_dismissals(review, store)
        matching = [found for found in lifecycle.findings(review) if found.id.startswith(prefix)]
        if len(matching) == 1 and prefix:
            return review, matching[0]
        if matching:
            break
    message = f"{prefix!r} does not name exactly one finding of a recent review."
    raise Refusal("unknown_finding", message, next=Command("review", "status"))


def _maintainers(call: Call) -> list[str]:
    with Snapshot(call.repo) as snapshot:
        return load_policy(snapshot, freeze(snapshot, Scope(committed_only=True))).maintainers


def _maintainer(call: Call, review: Review, found: Finding, token: str) -> str:
    maintainers = _maintainers(call)
    try:
        return authorization.verify(token, authorization.Grant("dismiss", found.id, review.key), maintainers)
    except authorization.Invalid as problem:
        unsigned = Again(
            *([] if ask.at_terminal() else ["--relayed"]), without=("--maintainer-authorization",)
        )
        choices = [Choice("Dismiss it unsigned, and have it recorded as that", unsigned)]
        if maintainers:
            choices.insert(0, _ask_a_maintainer(found.id, review.key))
        raise Refusal(
            "authorization_invalid", f"The authorization {problem}. Nothing was recorded.", choices=choices
        ) from None


def _ask_a_maintainer(finding: str, change: str) -> Choice:
    sign = Command("review", "authorize", finding, "--change", change)
    return Choice("A listed maintainer signs it, in any clone", sign)


@command(
    "review authorize",
    FINDING,
    arg("--change", metavar="HASH", help="the frozen change, if it was reviewed in another clone"),
    arg("--reason", metavar="TEXT", default=_AUTHORIZED, help="why it does not apply"),
    KEY,
)
def authorize(call: Call) -> Reply:
    """As a maintainer, sign the dismissal of one finding on one frozen change."""
    Switch(call.repo).require_on()
    finding, change = call.finding, (call.change or "").lower()
    about = "Hand it over only if the author's report shows this finding under this change."
    if not change:
        with Store(call.repo) as store:
            review, found = _find(store, finding)
        finding, change = found.id, review.key
        about = f"  {place(found.path, found.line)}: {found.claim}"
    elif not re.fullmatch(r"[0-9a-f]{8} [0-9a-f]{64}", f"{finding} {change}"):
        raise wrong_usage(
            "With --change, give the whole id and the whole hash.", Again(without=("--change",))
        )
    maintainers = _maintainers(call)
    grant = authorization.Grant("dismiss", finding, change)
    another = [_ask_a_maintainer(finding, change)] if maintainers and not call.change else []
    try:
        token, public_key = authorization.issue(grant, key_of(call, maintainers))
    except Refusal as refusal:  # an author needs no key to ask
        refusal.choices[:0] = another
        raise
    listed = signatures.is_listed(public_key, maintainers)
    reply = Reply(
        "authorized",
        [f"Signed: the dismissal of {finding}, on this state of the change and no other.", about],
        {"token": token, "finding": finding, "change": change, "listed": listed, "public_key": public_key},
        needs="person",
    )
    if not listed:
        reply.lines += ["It counts once the default branch's .rdd/policy.toml has this key in `maintainers`:"]
        reply.lines += [f'  "{public_key}"']
    if another and not listed:
        reply.choices = another
    else:
        words = ("dismiss", finding, f"--reason={call.reason}", "--maintainer-authorization", token)
        label = "The author presents it" if listed else "After that, the author presents it"
        reply.choices = [Choice(label, Command("review", *words))]
    return reply


@command("review abandon", WHICH_REVIEW)
def abandon(call: Call) -> Reply:
    """Give up a review. Nothing is claimed, and its open findings stay with their code."""
    Switch(call.repo).require_on()
    with Store(call.repo) as store:
        review = stored.find_round(store, call.review)
        if not review or store.receipt(review.serial):
            return Reply(
                "nothing_to_review",
                ["No review is under way, so there is nothing to abandon."],
                {"review": None},
            )
        with store.write() as writer:
            writer.end(review.id)
    staying = sum(found.blocks for found in lifecycle.findings(review))
    note = (
        f" The next review of this code will bring back {count(staying, 'open blocker')}." if staying else ""
    )
    return Reply(
        "abandoned", [f"Review {review.id} is abandoned. Nothing was approved.{note}"], fields(review)
    )


@command("review repair")
def repair(call: Call) -> Reply:
    """Rebuild a damaged store from what can still be read. The damaged file is kept."""
    Switch(call.repo).require_on()
    if not (salvage := repairing.repair(call.repo)):
        return Reply("sound", ["The review store is sound."])
    lines = [
        f"Rebuilt the review store, with {count(salvage.receipts, 'receipt')} saved.",
        f"The damaged file is kept as {salvage.kept_as}",
    ]
    return Reply("repaired", list(lines), salvage._asdict(), next=Command("review", "status"))
