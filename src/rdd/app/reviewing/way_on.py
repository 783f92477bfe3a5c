"""What to do next, from each outcome. Every command here must work as it is printed."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from rdd import reviewers
from rdd.app.reviewing.options import ReviewOptions, reviewers_by_role, usual_model, usual_reviewer
from rdd.model.advice import Action, Again, Choice, Command
from rdd.model.change import Scope
from rdd.model.job import ALL_LENSES, Job
from rdd.model.outcome import Outcome
from rdd.model.reviewer import BUILTIN, HOST
from rdd.model.round import Round
from rdd.review.findings import model_blockers, open_blockers
from rdd.review.grounds import UNREADABLE
from rdd.review.jobs import pending_jobs, reviewers_of
from rdd.review.together import next_joined_job

_MOST_DISMISSALS_OFFERED = 10


class WayOn(Struct, frozen=True):
    needs: str | None = None  # what must happen before `next` helps
    next: Command | None = None  # safe for an agent to run
    choices: tuple[Choice, ...] = ()  # a person's to decide


def way_on(
    round: Round, outcome: Outcome, options: ReviewOptions, undo_secrets: Command | None = None
) -> WayOn:
    way = _from_outcome(round, outcome, options)
    choices = list(way.choices)
    if undo_secrets:
        choices.insert(0, Choice("Take back the commits with the secret, and keep your files", undo_secrets))
    if any(check.untrusted for check in round.results.checks):
        trusting = Action("review", **_same_review(round, options), trust=True)
        choices.append(Choice("Trust the policy's checks in this clone, and run them", trusting))
    return replace(way, choices=tuple(choices))


def review_again(round: Round, options: ReviewOptions) -> Action:
    if round.reviewer.is_host:
        return Action("review start", **round.plan.change.scope.options)
    return Action("review", **_same_review(round, options))


def next_host_step(round: Round, options: ReviewOptions) -> WayOn:
    waiting = pending_jobs(round)
    if not waiting:
        return WayOn(next=Action("review finalize", review=round.id))
    one_by_one = WayOn("results", context_command(round, waiting[0], options))
    together = next_joined_job(round)
    if not together:
        return one_by_one
    label = "With no sub-agents, read it once for all the lenses instead"
    return replace(one_by_one, choices=(Choice(label, context_command(round, together, options)),))


def context_command(round: Round, job: Job, options: ReviewOptions) -> Action:
    """Agents cut long output short, so they are led through pages. A program gets the prompt whole."""
    in_pages = options.from_agent or job.lens == ALL_LENSES
    return job_command("context", round, job, page=1 if in_pages else None)


def job_command(verb: str, round: Round, job: Job, page: int | None = None) -> Action:
    """`verb` is `context` or `submit`."""
    which: dict[str, object] = {"lens": job.lens} if job.lens else {"role": job.role}
    if job.lens and round.plan.reading.parts > 1:
        which["part"] = job.part
    reply = "-" if verb == "submit" else None
    return Action(f"review {verb}", **which, page=page, review=round.id, input=reply)


def reviewer_choices(scope: Scope, names: list[str]) -> list[Choice]:
    return [
        Choice(f"Have {name} read it", Action("review", **scope.options, reviewer=name)) for name in names
    ]


def _from_outcome(round: Round, outcome: Outcome, options: ReviewOptions) -> WayOn:
    match outcome:
        case Outcome.AWAITING_RESULTS:
            return next_host_step(round, options)
        case Outcome.PENDING:
            return WayOn(next=review_again(round, options))
        case Outcome.AWAITING_CONSENT:
            yes = Choice("Yes, review it", Again("--consent", "granted", without=("--consent",)))
            no = Choice("No, not this time", Again("--consent", "declined", without=("--consent",)))
            return WayOn("person", None, (yes, no))
        case Outcome.CHECKED if round.plan.uncovered.level == "high":
            scope = round.plan.change.scope
            hosted = Choice("Have the calling agent read it", Action("review start", **scope.options))
            return WayOn(choices=(*reviewer_choices(scope, reviewers.found()), hosted))
        case Outcome.CHANGES_REQUESTED if round.plan.change.scope.typed_as == "commit":
            return WayOn("edit", _review_of_its_fix(round, options), _dismissals(round, options))
        case Outcome.CHANGES_REQUESTED:
            is_edited_already = round.plan.inherited.findings and pending_jobs(round)
            needs = None if is_edited_already else "edit"
            return WayOn(needs, review_again(round, options), _dismissals(round, options))
        case Outcome.ESCALATED:
            recover = Action("review recover", **_same_review(round, options))
            afresh = Choice("Review the change afresh; the open findings come along", recover)
            leave = Choice("Give up this review", Action("review abandon", review=round.id))
            return WayOn("person", None, (afresh, *_dismissals(round, options), leave))
    return WayOn()


def _review_of_its_fix(round: Round, options: ReviewOptions) -> Action:
    """A commit cannot change, so asking about it again would never see a fix."""
    change = round.plan.change
    is_checked_out = bool(change.worktree)
    scope = Scope(base_ref=change.base if is_checked_out else None, paths=change.scope.paths)
    return review_again(
        replace(round, plan=replace(round.plan, change=replace(change, scope=scope))), options
    )


def _dismissals(round: Round, options: ReviewOptions) -> tuple[Choice, ...]:
    """A terminal asks for the reason. An agent fills in the user's words, or leaves it empty."""
    relayed: dict[str, Any] = {} if options.at_terminal else {"relayed": True, "reason": ""}
    choices = []
    for found in open_blockers(round)[:_MOST_DISMISSALS_OFFERED]:
        label = (
            f"Accept {found.path} unread"
            if found.rule == UNREADABLE
            else f"If {found.id} is wrong, dismiss it"
        )
        if relayed:
            label += ", with the user's own reason if they gave one"
        choices.append(Choice(label, Action("review dismiss", {"finding": found.id}, **relayed)))
    return tuple(choices)


def _same_review(round: Round, options: ReviewOptions) -> dict[str, Any]:
    """The flags that keep this review's scope and reviewer, where those are not the user's defaults."""
    flags: dict[str, Any] = dict(round.plan.change.scope.options)
    name, model = round.reviewer.name, round.reviewer.model
    if round.reviewer.is_builtin:
        model = None
        if model_blockers(round):  # only a model can confirm their fix
            name = next(reversed(reviewers_of(round)), HOST.name)
    usual = usual_reviewer(options.settings)
    overrules_roles = options.is_reviewer_flagged and bool(reviewers_by_role(options.settings))
    if name != (usual or BUILTIN.name) or overrules_roles:
        flags["reviewer"] = name
    if model and ("reviewer" in flags or model != usual_model(options.settings, usual)):
        flags["model"] = model
    if options.timeout:
        flags["timeout"] = f"{options.timeout:g}"
    return flags
