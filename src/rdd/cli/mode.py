"""The kill switch."""

from rdd.cli.tree import Call, arg, command
from rdd.model.reply import Line, Reply
from rdd.store.switch import Switch

SCOPE = arg(
    "--scope", choices=("global", "clone"), default="global", help="all your repositories, or this clone"
)


@command("review mode status", arg(SCOPE[0][0], **SCOPE[1] | {"help": "no matter: both are shown"}))
def status(call: Call) -> Reply:
    """Show whether review is on, and what decided that. Read-only."""
    return _state(Switch(call.repo_if_any), "Review is on.")


@command("review mode enable", SCOPE)
def enable(call: Call) -> Reply:
    """Switch review on. A clone can only take back its own off."""
    return _state(_flip(call, on=True), "Review is on. Work that has no receipt will now be judged.")


@command("review mode disable", SCOPE)
def disable(call: Call) -> Reply:
    """Switch review off: nothing is asked, and no receipt is written."""
    reply = _state(_flip(call, on=False), "")
    reply.choices = []
    return reply


def _flip(call: Call, on: bool) -> Switch:
    repo = call.repo if call.scope == "clone" else call.repo_if_any
    Switch(repo).set(call.scope, on)
    return Switch(repo)


def _state(switch: Switch, when_on: str) -> Reply:
    message = f"{switch.reason} It stays off while either scope says so." if switch.off_in else when_on
    lines: list[Line] = [message]
    fields = {
        "effective": "off" if switch.off_in else "on",
        "source": switch.source,
        "off_in": switch.off_in,
        "message": message,
    }
    return Reply("disabled" if switch.off_in else "enabled", lines, fields, choices=switch.ways_on)
