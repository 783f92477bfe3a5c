"""A reply's next step as values. A command hands them to the MCP server that ran it, for `next_tool`."""

from typing import Any

from rdd.model.advice import Action, Again, Command

MCP_CALL = "RDD_MCP_CALL"  # the variable by which the server asks for them
STEP_FIELD = "next_step"  # the field of the reply that then holds them


def step_of(command: Command | None) -> dict[str, Any] | None:
    """A `command` of None stands for the same call again, `without` some of its flags."""
    if isinstance(command, Action):
        return {"command": command.name, "arguments": command.arguments, "without": []}
    if isinstance(command, Again) and command.arguments is not None:
        return {"command": None, "arguments": command.arguments, "without": command.without}
    return None
