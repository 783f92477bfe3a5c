"""`rdd review`, and the commands that share its frozen change.

Each imports most of its code once git has begun to look at the files.
"""

from rdd.cli.reviewing import REVIEWER, RUNNING, options_of
from rdd.cli.scope import SCOPE, scope_of
from rdd.cli.tree import Call, TypedPath, arg, command, conflicting_flags
from rdd.git.status import start_status_for
from rdd.model.advice import Refusal
from rdd.model.reply import Reply, refused
from rdd.model.reviewer import HOST
from rdd.report.switch import disabled_reply
from rdd.store.switch import Switch


@command("review", *SCOPE, *REVIEWER, *RUNNING)
def review(call: Call) -> Reply:
    """Review what is not yet published. Run it again to resume, or after a fix."""
    switch = Switch(call.repo_if_any)
    return disabled_reply(switch) if switch.off_in else _review(call)


@command("review start", *SCOPE, *REVIEWER, *RUNNING)
def start(call: Call) -> Reply:
    """Begin a review whose lenses the calling agent runs itself."""
    if call.reviewer and call.reviewer.lower() != HOST.name:
        raise conflicting_flags("start", "--reviewer", "it makes the calling agent the reviewer")
    call.reviewer = HOST.name
    return _review(call)


@command("review recover", *SCOPE, *REVIEWER, *RUNNING)
def recover(call: Call) -> Reply:
    """Review a blocked change afresh. Its open findings come along."""
    return _review(call, afresh=True)


def _review(call: Call, afresh: bool = False) -> Reply:
    scope, options, repo = scope_of(call), options_of(call), call.repo
    start_status_for(repo, scope)
    from rdd.app import review as app
    from rdd.cli.watcher import Watcher
    from rdd.report import review as report

    watcher = Watcher(as_json=call.json)
    try:
        status = app.review(repo, scope, options, watcher, afresh=afresh)
    except Refusal as refusal:
        reply = refused(refusal)
        reply.fields = {"model_runs": len(watcher.answers)}
        return reply
    return report.status_reply(status, options, watcher.answers, with_heading=not watcher.has_shown_heading)


@command(
    "review assess",
    *SCOPE,
    *REVIEWER,
    arg("--policy", type=TypedPath, metavar="FILE", help="try this policy instead"),
)
def assess(call: Call) -> Reply:
    """Show the risk, its evidence and the lenses. Read-only, and it works when review is off."""
    scope, options, switch = scope_of(call), options_of(call), Switch(call.repo)
    start_status_for(call.repo, scope)
    from rdd.app import review as app
    from rdd.report import review as report

    if switch.off_in:
        return report.with_risk(disabled_reply(switch), *app.risk_alone(call.repo, scope, call.policy))
    return report.status_reply(app.status(call.repo, scope, options, call.policy), options, all_evidence=True)


@command("review status", *SCOPE, *REVIEWER)
def status(call: Call) -> Reply:
    """Show where this change stands, and the next step. Read-only."""
    scope, options, switch = scope_of(call), options_of(call), Switch(call.repo)
    if switch.off_in:
        return disabled_reply(switch)
    start_status_for(call.repo, scope)
    from rdd.app import review as app
    from rdd.report import review as report

    return report.status_reply(app.status(call.repo, scope, options), options)
