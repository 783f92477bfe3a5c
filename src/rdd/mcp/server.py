"""The stdio server. Each call runs the real command as a child.

So nothing that a command does can reach the server's own stdin or stdout, calls run side by side, and
one that is cancelled ends as it would on Ctrl-C.
"""

import asyncio
import json
import os
import signal
import sys
from subprocess import DEVNULL, PIPE, Popen
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from rdd import __version__
from rdd.mcp.tools import TOOLS, as_tool_call
from rdd.mcp.wrapper import Json
from rdd.model.advice import Refusal
from rdd.model.reply import refused
from rdd.report.invocation import Invocation
from rdd.report.output import as_object

_INSTRUCTIONS = (
    "Search memory before you work something out again; save what the next session should know. "
    "To review a change, call review_start and follow each result's next_tool, after doing what its "
    "`needs` asks for. `choices` are for the user to decide: pass them on."
)
_running: set[Popen[bytes]] = set()


def serve(program: list[str], folder: str) -> None:
    async def list_tools(*_: object) -> types.ListToolsResult:
        listed = [
            types.Tool(
                name=name,
                description=tool.description,
                input_schema=tool.schema(),
                annotations=types.ToolAnnotations(
                    read_only_hint=tool.effect == "reads",
                    destructive_hint=tool.effect == "replaces",
                ),
            )
            for name, tool in TOOLS.items()
        ]
        return types.ListToolsResult(tools=listed)

    async def call_tool(_: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            reply = await _call(program, folder, params.name, params.arguments or {})
        except Refusal as refusal:
            reply = as_object(refused(refusal), Invocation([])) | {"next_action": None, "next_argv": None}
        # Some agents show the model only the text, so it holds the same value.
        text = json.dumps(reply, ensure_ascii=False).encode(errors="replace").decode()
        return types.CallToolResult(
            content=[types.TextContent(text=text)],
            structured_content=json.loads(text),
            is_error=bool(reply["error"]),
        )

    async def run() -> None:
        server: Server[Any] = Server(
            "rdd",
            version=__version__,
            instructions=_INSTRUCTIONS,
            on_list_tools=list_tools,
            on_call_tool=call_tool,
        )
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), _leave)
    asyncio.run(run())


def _leave(*_: object) -> None:
    """An orderly exit would wait for the SDK's thread, which waits for stdin."""
    for child in _running:
        child.terminate()
    os._exit(0)


async def _call(program: list[str], folder: str, name: str, arguments: Json) -> Json:
    if name not in TOOLS:
        raise Refusal("usage", f"There is no tool {name!r}. The tools are {', '.join(TOOLS)}.", needs="edit")
    words, stdin = TOOLS[name].command_line(arguments, folder)
    # By its full path: Windows looks for a bare name in the project's folder first.
    launcher = program if len(program) > 1 else [os.path.abspath(sys.argv[0])]
    try:
        child = Popen([*launcher, *words], stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
    except (OSError, ValueError) as error:
        message = f"rdd could not be run with these values: {error}."
        raise Refusal("io_failed", message, needs="world") from None
    _running.add(child)
    try:
        printed, _ = await asyncio.to_thread(child.communicate, stdin)
    finally:
        child.terminate()  # does nothing to one that has ended
        _running.remove(child)
    try:
        reply: Json = json.loads(printed)
    except ValueError:
        message = f"rdd was stopped before it could answer (exit {child.returncode}). Call {name} again."
        raise Refusal("interrupted", message) from None
    return reply | {"next_tool": as_tool_call(reply["next_argv"] or [], program)}
