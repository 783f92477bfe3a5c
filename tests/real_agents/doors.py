"""How a model reaches rdd inside each agent: through its shell tool, or through its MCP tools.

A model's turn is written as a generator. It yields each tool call, and is sent what the agent shows it of
the result, so whatever the agent cuts or cancels is missing here too.
"""

import json
import re
import shlex

from real_agents.mock_model import Say, Use


def play(model, turn):
    """Script `model` to take `turn`. The list that this returns gets the turn's value, or its error."""
    ending, calls = [], []

    def answer(seen):
        is_an_aside = not seen.tools or len(seen.results) != len(calls)  # such as finding a title
        if ending or is_an_aside:
            return Say("done")
        try:
            calls.append(turn.send(seen.results[-1] if calls else None))
        except StopIteration as stop:
            ending.append(stop.value)
        except Exception as error:
            ending.append(error)
        return Say("done") if ending else calls[-1]

    model.script(answer)
    return ending


def reply_in(shown):
    """rdd's JSON reply, among what an agent puts around it."""
    wrapped = re.search(r'\{"content":', shown)  # Pi shows the whole result of an MCP call
    if wrapped:
        shown = json.JSONDecoder().raw_decode(shown, wrapped.start())[0]["content"][0]["text"]
    start = re.search(r'\{\s*"schema"', shown)
    assert start, shown[:2000]
    return json.JSONDecoder().raw_decode(shown, start.start())[0]


class Shell:
    def __init__(self, agent, milliseconds):
        self.agent, self.milliseconds = agent, milliseconds
        self.needs_approval = False

    def review(self):
        return (yield from self.run(["rdd", "review"]))

    def start(self):
        return (yield from self.run(["rdd", "review", "start"]))

    def follow(self, reply, answer=None):
        return (yield from self.run(reply["next_argv"], answer))

    def read_together(self, started):
        """The pages as the model saw them, and a reply whose next step is the submit command."""
        pages, argv = [], started["together"]["context"]["argv"]
        while "context" in argv:
            pages.append((yield from self._shown(shlex.join(argv))))
            next_steps = re.findall(r"^Next: (.*)", pages[-1], re.MULTILINE)
            assert next_steps, pages[-1][-1500:]
            argv = shlex.split(next_steps[-1])
        return pages, {"next_argv": argv}

    def run(self, argv, stdin=None):
        command = shlex.join([*argv, "--json"])
        if stdin:
            command += f" <<'EOF'\n{stdin}\nEOF"
        reply = reply_in((yield from self._shown(command)))
        if "require_escalated" in (reply["error"] or {}).get("message", "") and not self.needs_approval:
            self.needs_approval = True
            return (yield from self.run(argv, stdin))
        return reply

    def _shown(self, command):
        if self.agent == "codex":
            return (yield from self._in_codex(command))
        tool, waiting = {
            "claude": ("Bash", {"timeout": self.milliseconds}),
            "opencode": ("bash", {"timeout": self.milliseconds}),
            "kilo": ("bash", {"timeout": self.milliseconds, "description": "Review"}),
            "pi": ("bash", {}),
            "gemini": ("run_shell_command", {}),
            "qwen": ("run_shell_command", {"timeout": self.milliseconds}),
            "copilot": ("bash", {"initial_wait": self.milliseconds // 1000, "description": "Review"}),
        }[self.agent]
        return (yield Use(tool, {"command": command, **waiting}))

    def _in_codex(self, command):
        arguments = {"cmd": command, "login": False}  # a login shell would drop the test's PATH
        if self.needs_approval:
            arguments |= {"sandbox_permissions": "require_escalated", "justification": "rdd writes to .git"}
        shown = yield Use("exec_command", arguments)
        while True:
            running = re.search(r"running with session ID (\d+)", shown[:300])
            if not running:
                return shown
            shown = yield Use("write_stdin", {"session_id": int(running[1]), "yield_time_ms": 30_000})


class Tools:
    def __init__(self, agent):
        self.agent = agent

    def review(self):
        return (yield from self.call("review", {}))

    def start(self):
        return (yield from self.call("review_start", {}))

    def follow(self, reply, answer=None):
        step = reply["next_tool"]
        return (
            yield from self.call(step["name"], step["arguments"] | ({"result": answer} if answer else {}))
        )

    def read_together(self, started):
        assert started["next_tool"]["arguments"]["page"] == 1  # the server knows this client for an agent
        replies = [(yield from self.call("review_context", {"lens": "all", "page": 1}))]
        while replies[-1]["next_tool"]["name"] == "review_context":
            replies.append((yield from self.follow(replies[-1])))
        return [reply["prompt"] for reply in replies], replies[-1]

    def call(self, tool, arguments):
        script = f"return await tools.mcp__rdd__{tool}({json.dumps(arguments)})"
        use = {
            "claude": Use(f"mcp__rdd__{tool}", arguments),
            "codex": Use(tool, arguments, namespace="mcp__rdd"),
            "opencode": Use(f"rdd_{tool}", arguments),
            "kilo": Use(f"rdd_{tool}", arguments),
            "pi": Use("codemode", {"code": script}),
            "gemini": Use(f"mcp_rdd_{tool}", arguments),
            "qwen": Use("tool_call", {"name": f"mcp__rdd__{tool}", "arguments": arguments}),
            "copilot": Use(f"rdd-{tool}", arguments),
        }[self.agent]
        return reply_in((yield use))
