"""`rdd mcp`"""

import os
import sys

from rdd.cli.tree import Argument, Call, command, resolve
from rdd.model.reply import Reply
from rdd.report.invocation import Invocation
from rdd.report.output import notice


@command("mcp")
def serve(call: Call) -> Reply:
    """Serve memory, review and tasks to an agent over stdio, until it hangs up."""
    from rdd.mcp import server

    if sys.stdin.isatty():
        notice("This is an MCP server, for an agent to start; `rdd install` sets that up. Ctrl-D ends it.")
    server.serve(Invocation([]).program, os.path.abspath(call.cwd or "."), _arguments_of)
    return Reply("served")


def _arguments_of(name: str) -> tuple[Argument, ...]:
    _, definition = resolve(name.split())
    assert definition and definition.name == name, name
    return definition.arguments
