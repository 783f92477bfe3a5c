"""What to do next, from each outcome. Every command here must work as it is printed."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from rdd import reviewers
from rdd.app.reviewing.options import ReviewOptions, reviewers_by_role, usual_model, usual_reviewer
from rdd.model.advice import Action, Again, Choice, Command
from rdd.model.change import Scope
from rdd.model.finding import SECRET_IN_HISTORY
from rdd.model.job import ALL_LENSES, Job
from rdd.model.outcome import Outcome
from rdd.model.reviewer import HOST
from rdd.review.checks import NOT_RUN_AGAIN, OTHER_WORK
from rdd.review.unreadable import UNREADABLE

if TYPE_CHECKING:  # a gate needs none of it
    from rdd.review.status import Review

_MOST_DISMISSALS_OFFERED = 10


class NextStep(Struct, frozen=True):
    needs: str | None = None  # what must happen before `next` helps
    next: Command | None = None  # safe for an agent to run
    choices: tuple[Choice, ...] = ()  # a person's to decide

    def with_choices(self, *choices: Choice) -> NextStep:
        return replace(self, choices=(*self.choices, *choices))


def next_step(review: Review, options: ReviewOptions, undo_secrets: Command | None = None) -> NextStep:
    step = _from_outcome(review, options)
    if undo_secrets and any(found.rule == SECRET_IN_HISTORY for found in review.status.blockers):
        undo = Choice("Take back the commits with the secret, and keep your files", undo_secrets)
        step = replace(step, choices=(undo, *step.choices))
    if any(check.untrusted for check in review.status.checks):
        trusting = Action("review", **_same_review(review, options), trust=True)
        who = "If you trust" if options.for_person else "If the user trusts"
        step = step.with_choices(Choice(f"{who} the policy's checks, run them in this clone", trusting))
    return step


def review_again(review: Review, options: ReviewOptions, scope: Scope | None = None) -> Action:
    flags = _same_review(review, options, scope)
    if review.change.reviewer.is_host or flags.get("reviewer") == HOST.name:
        return Action("review start", **(scope or review.change.scope).options)
    return Action("review", **flags)


def next_host_step(review: Review, options: ReviewOptions) -> NextStep:
    waiting = review.jobs.ready
    if not waiting:
        return NextStep(next=Action("review finalize", review=review.change.review))
    one_by_one = NextStep("results", context_command(review, waiting[0], options))
    together = review.jobs.next_joined
    if not together:
        return one_by_one
    label = "With no sub-agents, read it once for all the lenses instead"
    return one_by_one.with_choices(Choice(label, context_command(review, together, options)))


def context_command(review: Review, job: Job, options: ReviewOptions) -> Action:
    """Agents cut long output short, so they are led through pages. A program gets the prompt whole."""
    in_pages = options.from_agent or job.lens == ALL_LENSES
    return job_command("context", review, job, page=1 if in_pages else None)


def job_command(verb: str, review: Review, job: Job, page: int | None = None, new: bool = False) -> Action:
    """`verb` is `context` or `submit`."""
    which: dict[str, object] = {"lens": job.lens} if job.lens else {"role": job.role}
    if job.lens and len(review.jobs.parts) > 1:
        which["part"] = job.part
    which |= {"new": new, "page": page, "review": review.change.review}
    if verb == "submit":  # a late reply must not land on newer code
        which |= {"change": review.change.key[:8], "input": "-"}
    return Action(f"review {verb}", **which)


def reviewer_choices(scope: Scope, names: list[str]) -> list[Choice]:
    return [
        Choice(f"Have {name} read it", Action("review", **scope.options, reviewer=name)) for name in names
    ]


def hosted_choice(scope: Scope, options: ReviewOptions) -> Choice:
    label = "Have the calling agent read it"
    if options.for_person:
        label = "Have your coding agent read it, by asking it to run"
    return Choice(label, Action("review start", **scope.options))


def _from_outcome(review: Review, options: ReviewOptions) -> NextStep:
    match review.status.outcome:
        case Outcome.AWAITING_RESULTS:
            return next_host_step(review, options)
        case Outcome.PENDING:
            return NextStep(next=review_again(review, options))
        case Outcome.AWAITING_CONSENT:
            # The user may say so in a shell of their own, where no reviewer is implied.
            implied = (
                ("--reviewer", HOST.name) if review.change.reviewer.is_host and not options.reviewer else ()
            )
            yes = Choice("Yes, review it", Again(*implied, "--consent", "granted", without=("--consent",)))
            no = Choice("No, not this time", Again("--consent", "declined", without=("--consent",)))
            return NextStep("person", None, (yes, no))
        case Outcome.CHECKED if review.status.risk_level == "high":
            return NextStep(choices=_every_reader(review.change.scope, options))
        case Outcome.CHANGES_REQUESTED if review.change.scope.typed_as == "commit":
            return NextStep("edit", _review_of_its_fix(review, options), _dismissals(review, options))
        case Outcome.CHANGES_REQUESTED if _keeps_a_check_from_running(review):
            return _let_the_check_run(review, options).with_choices(*_dismissals(review, options))
        case Outcome.CHANGES_REQUESTED:
            is_edited_already = review.jobs.ready and review.status.model_blockers
            needs = None if is_edited_already else "edit"
            again, dismissals = review_again(review, options), _dismissals(review, options)
            if again.name == "review start" and _is_no_host(review, options):
                return _for_a_blocker_that_an_agent_found(review, options, needs).with_choices(*dismissals)
            return NextStep(needs, again, dismissals)
        case Outcome.ESCALATED:
            recover = Action("review recover", **_same_review(review, options))
            afresh = Choice("Review the change afresh; the open findings come along", recover)
            leave = Choice("Give up this review", Action("review abandon", review=review.change.review))
            return NextStep("person", None, (afresh, *_dismissals(review, options), leave))
    return NextStep()


def _keeps_a_check_from_running(review: Review) -> bool:
    """A check runs only where the change is the whole working tree."""
    is_held_up = any(f"{NOT_RUN_AGAIN}: {OTHER_WORK}" in one.detail for one in review.status.checks)
    needs_no_other_edit = all(found.source == "check" for found in review.status.blockers)
    return is_held_up and bool(review.change.scope.paths or (review.change.worktree and needs_no_other_edit))


def _let_the_check_run(review: Review, options: ReviewOptions) -> NextStep:
    scope = review.change.scope
    if scope.paths:  # the cure may lie outside them
        return NextStep(next=review_again(review, options, replace(scope, paths=())))
    return NextStep("person", None, (stash_choice(scope),))


def stash_choice(scope: Scope) -> Choice:
    keep = ["--keep-index"] if scope.projection == "staged" else []
    label = "The checks run in the working tree, so put its other work aside, and run this again"
    stash = Command("stash", "push", "--include-untracked", *keep, program="git")
    return Choice(f"{label}; `git stash pop` brings it back", stash)


def _every_reader(scope: Scope, options: ReviewOptions) -> tuple[Choice, ...]:
    return (*reviewer_choices(scope, reviewers.found()), hosted_choice(scope, options))


def _is_no_host(review: Review, options: ReviewOptions) -> bool:
    """Whether a person reads this, who has not taken the calling agent's part."""
    if options.reviewer == HOST.name:
        return False
    return options.at_terminal or (options.for_person and not review.change.reviewer.is_host)


def _for_a_blocker_that_an_agent_found(review: Review, options: ReviewOptions, needs: str | None) -> NextStep:
    """Only a model can confirm its fix, and a person cannot take that agent's place."""
    scope = review.change.scope
    if needs:
        return NextStep(needs, Action("review", **scope.options))
    return NextStep("person", None, _every_reader(scope, options))


def _review_of_its_fix(review: Review, options: ReviewOptions) -> Action:
    """A commit cannot change, so asking about it again would never see a fix."""
    change = review.change
    is_checked_out = bool(change.worktree)
    scope = Scope(base_ref=change.base if is_checked_out else None, paths=change.scope.paths)
    return review_again(review, options, scope)


def _dismissals(review: Review, options: ReviewOptions) -> tuple[Choice, ...]:
    """A terminal asks for the reason. An agent fills in the user's words, or leaves it empty."""
    relayed: dict[str, Any] = {} if options.for_person else {"relayed": True, "reason": ""}
    choices = []
    for found in review.status.blockers[:_MOST_DISMISSALS_OFFERED]:
        label = (
            f"Accept {found.path} unread"
            if found.rule == UNREADABLE
            else f"If {found.id} is wrong, dismiss it"
        )
        if relayed:
            label += ", with the user's own reason if they gave one"
        choices.append(Choice(label, Action("review dismiss", {"finding": found.id}, **relayed)))
    return tuple(choices)


def _same_review(review: Review, options: ReviewOptions, scope: Scope | None = None) -> dict[str, Any]:
    """The flags that keep this review's scope and reviewer, where those are not the user's defaults."""
    flags: dict[str, Any] = dict((scope or review.change.scope).options)
    name, model = review.change.reviewer.name, review.change.reviewer.model
    if review.change.reviewer.is_builtin:
        model = None
        finders = [one.history.claims[0].reviewer for one in review.findings if one.finding.blocks]
        if finders:  # only a model can confirm their fix
            name = finders[-1] or HOST.name
    usual = usual_reviewer(options.settings)
    overrules_roles = options.is_reviewer_flagged and bool(reviewers_by_role(options.settings))
    if name != (usual or options.unnamed_reviewer) or overrules_roles:
        flags["reviewer"] = name
    if model and ("reviewer" in flags or model != usual_model(options.settings, usual)):
        flags["model"] = model
    if options.timeout:
        flags["timeout"] = f"{options.timeout:g}"
    return flags
