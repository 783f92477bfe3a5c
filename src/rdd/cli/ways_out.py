"""The commands that lead out of a review that will not pass."""

import re

from rdd.app import dismiss as app
from rdd.app.repair import repair as repair_store
from rdd.cli import ask
from rdd.cli.reviewing import KEY, WHICH_REVIEW, options_of
from rdd.cli.tree import Call, arg, command, conflicting_flags, wrong_usage
from rdd.model.advice import Action, Again, Choice, Command, Refusal
from rdd.model.finding import Finding
from rdd.model.outcome import Outcome
from rdd.model.reply import Line, Reply
from rdd.report.labels import place
from rdd.report.output import notice
from rdd.report.review import review_fields, status_reply
from rdd.support.text import count

FINDING = arg("finding", metavar="ID", type=str.lower, help="the finding's id, or the start of it")


@command(
    "review dismiss",
    FINDING,
    arg(
        "--reason",
        metavar="TEXT",
        help="why it does not apply, in the person's own words; empty if they gave none",
    ),
    ask.RELAYED,
    arg("--maintainer-authorization", metavar="TOKEN", help="from `rdd review authorize`"),
)
def dismiss(call: Call) -> Reply:
    """Set a finding aside, for as long as its code stays the same. A person decides this."""
    token, reason, options = call.maintainer_authorization, (call.reason or "").strip(), options_of(call)
    if token is not None:
        if call.relayed:
            raise conflicting_flags(
                "--maintainer-authorization", "--relayed", "a decision is recorded as one kind"
            )
        signed = app.dismiss_signed(call.repo, call.finding, token, reason, options)
        return status_reply(signed, options)
    told, status = app.dismiss(call.repo, call.finding, lambda found: _decide(call, found, reason), options)
    if status:
        return status_reply(status, options)
    found = told.finding
    said: list[Line] = [f"{found.id} was not dismissed."]
    return Reply(
        Outcome.DECLINED, said, review_fields(told.change, told.status), exit_code=1 if found.blocks else 0
    )


def _decide(call: Call, found: Finding, reason: str) -> app.Decision | None:
    if ask.at_terminal() and not call.relayed:
        notice(f"{place(found.path, found.line)}: {found.claim}")
        reason = reason or ask.ask("Why does it not apply?")
        if not reason and call.reason is None:
            return None
    elif call.reason is None:
        raise Refusal(
            "reason_required",
            "Give the person's own words with --reason, for the receipt.",
            choices=[Choice("If they gave no reason, have the record say so", Again("--reason", ""))],
            exit_code=2,
        )
    authorization = ask.persons_decision(call, f"Dismiss {found.id}?")
    return app.Decision(reason, authorization) if authorization else None


@command(
    "review authorize",
    FINDING,
    arg("--change", metavar="HASH", help="the frozen change, if it was reviewed in another clone"),
    arg("--reason", metavar="TEXT", default="", help="why it does not apply"),
    KEY,
)
def authorize(call: Call) -> Reply:
    """As a maintainer, sign the dismissal of one finding on one frozen change."""
    change = (call.change or "").lower()
    if change and not re.fullmatch(r"[0-9a-f]{8} [0-9a-f]{64}", f"{call.finding} {change}"):
        raise wrong_usage(
            "With --change, give the whole id and the whole hash.", Again(without=("--change",))
        )
    signed = app.authorize(call.repo, call.finding, change, call.key)
    fields = {
        "token": signed.token,
        "finding": signed.finding_id,
        "change": signed.change,
        "listed": signed.is_listed,
        "public_key": signed.public_key,
    }
    choices = _after_signing(signed, call.reason)
    return Reply("authorized", _signature_lines(signed), fields, needs="person", choices=choices)


def _signature_lines(signed: app.Signature) -> list[Line]:
    lines: list[Line] = [
        f"Signed: the dismissal of {signed.finding_id}, on this state of the change and no other."
    ]
    if signed.finding:
        lines.append(f"  {place(signed.finding.path, signed.finding.line)}: {signed.finding.claim}")
    else:
        lines.append("Hand it over only if the author's report shows this finding under this change.")
    if not signed.is_listed:
        lines.append("It counts once the default branch's .rdd/policy.toml has this key in `maintainers`:")
        lines.append(f'  "{signed.public_key}"')
    return lines


def _after_signing(signed: app.Signature, reason: str) -> list[Choice]:
    if signed.ask_another and not signed.is_listed:
        return signed.ask_another
    words = ("dismiss", signed.finding_id, f"--reason={reason}", "--maintainer-authorization", signed.token)
    label = "The author presents it" if signed.is_listed else "After that, the author presents it"
    return [Choice(label, Command("review", *words))]


@command("review abandon", WHICH_REVIEW)
def abandon(call: Call) -> Reply:
    """Give up a review. Nothing is claimed, and its open findings stay with their code."""
    abandoned = app.abandon(call.repo, call.review)
    if not abandoned:
        said = "No review is under way, so there is nothing to abandon."
        return Reply(Outcome.NOTHING_TO_REVIEW, [said], {"review": None})
    change, status = abandoned
    said = f"Review {change.review} is abandoned. Nothing was approved."
    blockers = len(status.blockers)
    if blockers:
        said += f" The next review of this code will bring back {count(blockers, 'open blocker')}."
    return Reply(Outcome.ABANDONED, [said], review_fields(change, status))


@command("review repair")
def repair(call: Call) -> Reply:
    """Rebuild a damaged store from what can still be read. The damaged file is kept."""
    salvage = repair_store(call.repo)
    if not salvage:
        return Reply("sound", ["The review store is sound."])
    lines: list[Line] = [
        f"Rebuilt the review store, with {count(salvage.receipts, 'receipt')} saved.",
        f"The damaged file is kept as {salvage.kept_as}",
    ]
    return Reply("repaired", lines, salvage._asdict(), next=Action("review status"))
