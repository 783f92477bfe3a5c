"""`rdd review`, and the commands that share its frozen change.

What they need after the freeze is imported while git works: see `loading`.
"""

from rdd.cli.reviewing import REVIEWER, RUNNING, SCOPE, disabled, scope_of, subject_of, wishes_of
from rdd.cli.tree import Call, arg, command, conflicting_flags
from rdd.model.advice import Refusal
from rdd.model.reply import Reply, refused
from rdd.reviewers.interface import Answer
from rdd.store.switch import Switch


@command("review", *SCOPE, *REVIEWER, *RUNNING)
def review(call: Call) -> Reply:
    """Review what is not yet published. Run it again to resume, or after a fix."""
    switch = Switch(call.repo_if_any)
    return disabled(switch) if switch.off_in else _advance(call)


@command("review start", *SCOPE, *REVIEWER, *RUNNING)
def start(call: Call) -> Reply:
    """Begin a review whose lenses the calling agent runs itself."""
    if (call.reviewer or "host").lower() != "host":
        raise conflicting_flags("start", "--reviewer", "it makes the calling agent the reviewer")
    call.reviewer = "host"
    return _advance(call)


@command("review recover", *SCOPE, *REVIEWER, *RUNNING)
def recover(call: Call) -> Reply:
    """Review a blocked change afresh. Its open findings come along."""
    return _advance(call, afresh=True)


def _advance(call: Call, afresh: bool = False) -> Reply:
    scope, wishes = scope_of(call), wishes_of(call)
    Switch(call.repo).require_on()
    answers: list[Answer] = []
    try:
        with subject_of(call, scope) as subject:
            from rdd.cli import standing

            return standing.advance(subject, wishes, answers, call.json, afresh)
    except Refusal as refusal:
        reply = refused(refusal)
        reply.fields = {"model_runs": len(answers)}
        return reply


@command("review assess", *SCOPE, *REVIEWER, arg("--policy", metavar="FILE", help="try this policy instead"))
def assess(call: Call) -> Reply:
    """Show the risk, its evidence and the lenses. Read-only, and it works when review is off."""
    scope, wishes, switch = scope_of(call), wishes_of(call), Switch(call.repo)
    with subject_of(call, scope, call.policy) as subject:
        from rdd.cli import standing

        if switch.off_in:  # receipts are not consulted: an old one must not pass for approval
            return standing.with_risk(disabled(switch), subject)
        return standing.look(subject, wishes, explain=True)


@command("review status", *SCOPE, *REVIEWER)
def status(call: Call) -> Reply:
    """Show where this change stands, and the next step. Read-only."""
    scope, wishes, switch = scope_of(call), wishes_of(call), Switch(call.repo)
    if switch.off_in:
        return disabled(switch)
    with subject_of(call, scope) as subject:
        from rdd.cli import standing

        return standing.look(subject, wishes)
