"""What the review commands share: their flags, the frozen subject, and the reply."""

import argparse
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rdd import reviewers, settings
from rdd.advice import Again, Choice, Command
from rdd.change import Scope
from rdd.cli.ask import at_terminal
from rdd.cli.tree import Call, arg, conflicting_flags, flag
from rdd.git.freeze import freeze
from rdd.git.snapshot import Snapshot
from rdd.records import Review
from rdd.reply import Reply
from rdd.report import review as report
from rdd.review import lifecycle
from rdd.review.driver import Standing, Wishes
from rdd.review.subject import Subject
from rdd.reviewers.interface import Answer
from rdd.store.reviews import Store
from rdd.store.switch import Switch


def seconds(text: str) -> float:
    if not 0 < float(text) <= 86_400:
        raise argparse.ArgumentTypeError("must be more than 0 and at most 86400")
    return float(text)


BASE_REF = arg("--base-ref", metavar="REF", help="compare with the merge base of REF and HEAD")
SCOPE = (
    arg(
        "--projection",
        choices=("workspace", "staged"),
        default="workspace",
        help="staged: the index against HEAD",
    ),
    BASE_REF,
    flag("--committed-only", "leave out uncommitted work"),
    arg("--tip", metavar="REF", help="take this commit in place of HEAD, and no uncommitted work"),
)
REVIEWER = (
    arg("--reviewer", metavar="NAME", help=f"{', '.join(reviewers.NAMES)}, or command: and a program"),
    arg("--model", help="the reviewer's model"),
)
RUNNING = (
    arg("--timeout", type=seconds, metavar="SECONDS", help="for each model run"),
    arg(
        "--consent",
        choices=("granted", "declined", "relay"),
        help="answer ahead, or get the question to pass on",
    ),
    flag("--trust", "trust the policy's check commands, as they now read, in this clone"),
)
WHICH_REVIEW = arg("--review", metavar="ID", help="which review (default: the last one in this worktree)")


def scope_of(call: Call) -> Scope:
    scope = Scope(call.projection, call.base_ref, call.committed_only, call.tip)
    if scope.projection == "staged" and (others := scope.flags[2:]):
        raise conflicting_flags("--projection staged", others[0], "the index is compared with HEAD alone")
    return scope


def usual_reviewer(config: settings.Settings) -> str | None:
    if named := os.environ.get("RDD_REVIEWER", "").strip() or config.reviewer:
        return reviewers.canonical(named)
    return None


def wishes_of(call: Call) -> Wishes:
    config = settings.load()
    given = vars(call)
    reviewer = reviewers.canonical(call.reviewer) if given.get("reviewer") else usual_reviewer(config)
    if given.get("model") and reviewer in (None, "builtin"):
        raise conflicting_flags("The builtin reviewer", "--model", "it calls no model")
    # A model's name means something only to the reviewer that it was set for.
    fits = not config.reviewer or reviewer == reviewers.canonical(config.reviewer)
    model = given.get("model") or (config.model if fits else None)
    return Wishes(
        config, reviewer, model, given.get("timeout"), given.get("consent"), given.get("trust", False)
    )


@contextmanager
def subject_of(call: Call, scope: Scope, trial_policy: str | None = None) -> Iterator[Subject]:
    with Snapshot(call.repo) as snapshot, Store(call.repo) as store:
        yield Subject(snapshot, freeze(snapshot, scope), scope, store, trial_policy)


def disabled(switch: Switch) -> Reply:
    fields: dict[str, object] = {
        "review": None,
        "risk_level": None,
        "selected_lenses": [],
        "risk_evidence": [],
        "files": [],
    }
    return Reply(
        "disabled",
        [[("• disabled", "bold cyan"), f": {switch.reason}"]],
        {**fields, "findings": [], "model_runs": 0, "message": switch.reason, "source": switch.source},
    )


def model_choices(flags: list[str], names: Sequence[str]) -> list[Choice]:
    return [Choice(f"Have {name} read it", Command("review", *flags, "--reviewer", name)) for name in names]


def reply_for(
    standing: Standing,
    wishes: Wishes,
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


def _reviewer_flags(review: Review, wishes: Wishes) -> list[str]:
    """What it takes to go on with this review's reviewer, beyond the user's defaults."""
    reviewer = review.reviewer
    if reviewer == "builtin" and lifecycle.model_blockers(review):  # only a model can confirm their fix
        reviewer = next(reversed(lifecycle.reviewers(review)), "host")
    usual = wishes_of(Call())
    flags = [] if reviewer == (usual.reviewer or "builtin") else ["--reviewer", reviewer]
    if review.model and reviewer == review.reviewer != "builtin" and (flags or review.model != usual.model):
        flags += ["--model", review.model]
    return flags + (["--timeout", f"{wishes.timeout:g}"] if wishes.timeout else [])
