"""The stdio server: the protocol's side of listing and calling tools."""

import asyncio
import json
import os
import re
import signal
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from rdd import __version__
from rdd.mcp.calls import ArgumentsOf, Toolbox
from rdd.mcp.tool import Json, Tool

_INSTRUCTIONS = (
    "Search memory before you work something out again; save what the next session should know. "
    "To review a change, call review and follow each result's next_tool, after doing what its "
    "`needs` asks for. `choices` are for the user to decide: pass them on."
)
_SECONDS_BETWEEN_PROGRESS = 2
_AGENT_NAME = re.compile(
    r"\bpi\b|claude|codex|opencode|gemini|copilot|qwen|kilo|cursor|visual studio code|kimi|kiro|windsurf"
    r"|antigravity|trae|openclaw|hermes|devin|goose|junie|\b(?:zed|cline|roo|amp|warp|crush)\b"
)


def serve(program: list[str], folder: str, arguments_of: ArgumentsOf) -> None:
    toolbox = Toolbox(program, folder, arguments_of)

    def leave(*_: object) -> None:
        toolbox.stop()
        os._exit(0)  # an orderly exit would wait for the SDK's thread, which waits for stdin

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), leave)
    asyncio.run(_serve(toolbox))


async def _serve(toolbox: Toolbox) -> None:
    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listed(name, tool) for name, tool in toolbox.tools.items()])

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        reporting = asyncio.create_task(_report_progress(context))
        try:
            return _result(await toolbox.call(params.name, params.arguments or {}, _agent_behind(context)))
        finally:
            reporting.cancel()

    server: Server[Any] = Server(
        "rdd",
        version=__version__,
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


def _listed(name: str, tool: Tool) -> types.Tool:
    effect = tool.offer.effect
    hints = types.ToolAnnotations(read_only_hint=effect == "reads", destructive_hint=effect == "replaces")
    return types.Tool(
        name=name, description=tool.offer.description, input_schema=tool.schema(), annotations=hints
    )


def _agent_behind(context: ServerRequestContext[Any]) -> str | None:
    """The client's name, if it is a coding agent and not somebody's own program."""
    handshake = context.session.client_params
    name = handshake.client_info.name if handshake else ""
    return next(iter(_AGENT_NAME.findall(name.lower())), None)


async def _report_progress(context: ServerRequestContext[Any]) -> None:
    """opencode and Pi cancel a call after 60 s of silence, and a lens can take longer."""
    seconds = 0
    while True:
        await asyncio.sleep(_SECONDS_BETWEEN_PROGRESS)
        seconds += _SECONDS_BETWEEN_PROGRESS
        await context.session.report_progress(seconds, message=f"rdd has been at work for {seconds} s")


def _result(reply: Json) -> types.CallToolResult:
    # Some agents show the model only the text, so it holds the same value.
    text = json.dumps(reply, ensure_ascii=False).encode(errors="replace").decode()
    # Pi shows the model both, and would cut a full page that came twice. Every agent shows a lone text.
    is_one_of_many_pages = reply.get("page") and reply["pages"] > 1
    return types.CallToolResult(
        content=[types.TextContent(text=text)],
        structured_content=None if is_one_of_many_pages else json.loads(text),
        is_error=bool(reply["error"]),
    )
