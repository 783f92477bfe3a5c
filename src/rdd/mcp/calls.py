"""Each tool call runs the real command as a child.

So nothing that a command does can reach the server's own stdin or stdout, calls run side by side, and
one that is cancelled ends as it would on Ctrl-C.
"""

import asyncio
import json
import os
import sys
from collections.abc import Callable, Iterable
from functools import cached_property
from subprocess import DEVNULL, PIPE, Popen

from rdd.mcp.offers import OFFERS
from rdd.mcp.tool import Definition, Json, Tool
from rdd.model.advice import Refusal
from rdd.model.reply import refused
from rdd.report.invocation import Invocation
from rdd.report.output import as_object
from rdd.report.step import MCP_CALL, STEP_FIELD
from rdd.support.caller import ANY_AGENT

ArgumentsOf = Callable[[str], Iterable[Definition]]  # by a command's name

_LACKS_VARIABLES = (
    "This ran in rdd's MCP server. Codex and Gemini CLI start such servers without your API keys, and "
    "Codex without OPENAI_BASE_URL too. If the reviewer takes one of those from a variable, "
    "run next_action in the shell, which has them."
)


class Toolbox:
    def __init__(self, program: list[str], folder: str, arguments_of: ArgumentsOf) -> None:
        # By its full path: Windows looks for a bare name in the project's folder first.
        self._launcher = program if len(program) > 1 else [os.path.abspath(sys.argv[0])]
        self._folder = folder
        self._arguments_of = arguments_of
        self._running: set[Popen[bytes]] = set()

    @cached_property
    def tools(self) -> dict[str, Tool]:
        return {_tool_name(offer.command): Tool(offer, self._arguments_of(offer.command)) for offer in OFFERS}

    async def call(self, name: str, arguments: Json, agent: str | None) -> Json:
        """The command's JSON reply, with `next_tool`. It never raises a refusal."""
        try:
            tool = self._tool(name)
            given = tool.checked(arguments)
            reply = await self._run(tool, given, agent)
        except Refusal as refusal:
            no_step = {"next_action": None, "next_argv": None, "next_tool": None}
            return as_object(refused(refusal), Invocation([])) | no_step
        step = reply.pop(STEP_FIELD, None)
        if reply["error"] and reply["error"]["code"] == "reviewer_login":
            reply["error"]["message"] += f"\n{_LACKS_VARIABLES}"
        return reply | {"next_tool": self._next_tool(step, tool, given) if step else None}

    def stop(self) -> None:
        for child in self._running:
            child.terminate()

    def _tool(self, name: str) -> Tool:
        if name not in self.tools:
            message = f"There is no tool {name!r}. The tools are {', '.join(self.tools)}."
            raise Refusal("usage", message, needs="edit")
        return self.tools[name]

    async def _run(self, tool: Tool, given: Json, agent: str | None) -> Json:
        argv = [*self._launcher, *tool.words(given, self._folder)]
        env = os.environ | {MCP_CALL: "1"}
        if agent:  # most agents mark their shell commands, but not their servers
            env[ANY_AGENT] = agent
        try:
            child = Popen(argv, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=env)
        except (OSError, ValueError) as error:
            message = f"rdd could not be run with these values: {error}."
            raise Refusal("io_failed", message, needs="world") from None
        self._running.add(child)
        try:
            stdin = given.get("result", "").encode(errors="replace")
            printed, _ = await asyncio.to_thread(child.communicate, stdin)
        finally:
            child.terminate()  # does nothing to one that has ended
            self._running.remove(child)
        try:
            reply: Json = json.loads(printed)
        except ValueError:
            name = _tool_name(tool.offer.command)
            message = f"rdd was stopped before it could answer (exit {child.returncode}). Call {name} again."
            raise Refusal("interrupted", message) from None
        return reply

    def _next_tool(self, step: Json, called: Tool, given: Json) -> Json | None:
        """The call that takes a step of `report.step`, if a tool can."""
        if step["command"] is None:
            tool, kept = called, called.without(given, step["without"])
        elif _tool_name(step["command"]) in self.tools:
            tool = self.tools[_tool_name(step["command"])]
            kept = {"cwd": given["cwd"]} if "cwd" in given else {}
        else:
            return None
        added = tool.from_advice(step["arguments"])
        if added is None:
            return None
        return {"name": _tool_name(tool.offer.command), "arguments": kept | added}


def _tool_name(command: str) -> str:
    return command.replace(" ", "_")
