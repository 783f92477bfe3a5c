"""`rdd hook`, for the help and for --json. Agents take the short way, through `rdd.hooks.entry`."""

from rdd.agents.interface import Moment
from rdd.cli.tree import Call, arg, command
from rdd.hooks.entry import respond
from rdd.model.reply import Reply

_AGENT = arg(
    "--agent",
    default="claude",
    type=str.lower,
    metavar="NAME",
    help="whose format to answer in: an agent as for install (default: claude); any other gets claude's",
)


@command("hook session-start", _AGENT)
def session_start(call: Call) -> Reply:
    """Give a new session the task under way and the notes that matter."""
    return _reply(Moment.SESSION_START, call, "context")


@command("hook stop", _AGENT)
def stop(call: Call) -> Reply:
    """Tell the agent, once, that its medium- or high-risk work is unreviewed."""
    return _reply(Moment.STOP, call, "nudged")


@command("hook pre-tool", _AGENT)
def pre_tool(call: Call) -> Reply:
    """Deny a write outside the paths of the started task."""
    return _reply(Moment.PRE_TOOL, call, "denied")


def _reply(moment: Moment, call: Call, outcome: str) -> Reply:
    message, response, failure = respond(moment, call.agent, call.cwd)
    fields = {"message": message or None, "response": response, "failure": failure}
    return Reply(outcome if message else "silent", fields=fields)
