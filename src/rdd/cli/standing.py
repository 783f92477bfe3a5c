"""The reply to a review command: where the change stands, and the ways on."""

from collections.abc import Sequence

from rdd import reviewers
from rdd.cli.ask import at_terminal
from rdd.cli.reviewing import wishes_of
from rdd.cli.tree import Call
from rdd.cli.watcher import Watcher
from rdd.config.settings import ReviewOptions
from rdd.model.advice import Again, Choice, Command
from rdd.model.records import Review
from rdd.model.reply import Reply
from rdd.report import review as report
from rdd.review import driver, lifecycle
from rdd.review.driver import ReviewStatus
from rdd.review.frozen_change import FrozenChange
from rdd.reviewers.interface import Answer


def advance(
    subject: FrozenChange, wishes: ReviewOptions, answers: list[Answer], as_json: bool, afresh: bool
) -> Reply:
    """`answers` gets each model run as it ends, so that a refusal can still say what was paid for."""
    watcher = Watcher(answers, as_json)
    subject.reach_back()
    standing = driver.advance(subject, wishes, watcher, afresh)
    return reply_for(standing, wishes, answers, introduced=watcher.introduced)


def look(subject: FrozenChange, wishes: ReviewOptions, explain: bool = False) -> Reply:
    subject.reach_back()
    return reply_for(driver.look(subject, wishes), wishes, explain=explain)


def with_risk(reply: Reply, subject: FrozenChange) -> Reply:
    risk = driver.risk_alone(subject)
    reply.fields |= report.fields(risk)
    reply.lines[:0] = report.introduction(risk, everything=True)
    return reply


def model_choices(flags: list[str], names: Sequence[str]) -> list[Choice]:
    return [Choice(f"Have {name} read it", Command("review", *flags, "--reviewer", name)) for name in names]


def reply_for(
    standing: ReviewStatus,
    wishes: ReviewOptions,
    answers: Sequence[Answer] = (),
    *,
    introduced: bool = False,
    explain: bool = False,
) -> Reply:
    review, outcome = standing.review, standing.outcome
    flags = [*review.scope.flags, *_reviewer_flags(review, wishes)]
    needs, next, offered = lifecycle.next_step(review, outcome, flags, at_terminal())
    choices = list(offered)
    if standing.moved_on:
        next = lifecycle.next_step(review, "pending", flags, False).next
    if outcome == "awaiting_consent":
        needs = "person"
        answering = (("Yes, review it", "granted"), ("No, not this time", "declined"))
        choices = [
            Choice(label, Again("--consent", word, without=("--consent",))) for label, word in answering
        ]
    if outcome == "checked" and review.level == "high":
        choices = model_choices(review.scope.flags, reviewers.found())
        choices.append(
            Choice("Have the calling agent read it", Command("review", "start", *review.scope.flags))
        )
    if any(check.untrusted for check in review.checks):
        choices.append(
            Choice(
                "Trust the policy's checks in this clone, and run them", Command("review", *flags, "--trust")
            )
        )
    blocked = outcome in (*lifecycle.BLOCKING, "declined") and any(
        found.blocks for found in lifecycle.findings(review)
    )
    unfinished = outcome == "awaiting_consent" and wishes.consent != "relay"
    fields = report.standing_fields(standing, answers)
    if outcome == "awaiting_results":
        fields["requests"] = [
            job._asdict() | {verb: lifecycle.job_command(verb, review, job) for verb in ("context", "submit")}
            for job in lifecycle.pending(review)
        ]
    lines = report.lines(standing, answers, introduced, explain)
    return Reply(outcome, lines, fields, 1 if blocked else 3 if unfinished else 0, needs, next, choices)


def _reviewer_flags(review: Review, wishes: ReviewOptions) -> list[str]:
    """What it takes to go on with this review's reviewer, beyond the user's defaults."""
    reviewer = review.reviewer
    if reviewer == "builtin" and lifecycle.model_blockers(review):  # only a model can confirm their fix
        reviewer = next(reversed(lifecycle.reviewers(review)), "host")
    usual = wishes_of(Call())
    flags = [] if reviewer == (usual.reviewer or "builtin") else ["--reviewer", reviewer]
    if review.model and reviewer == review.reviewer != "builtin" and (flags or review.model != usual.model):
        flags += ["--model", review.model]
    return flags + (["--timeout", f"{wishes.timeout:g}"] if wishes.timeout else [])
