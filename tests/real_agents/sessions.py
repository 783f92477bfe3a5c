"""Run each agent for one turn in its default sandbox and approval mode, as a person who says yes when asked.

An agent that asks has no way to do so in its plain headless mode. So those are driven as an editor drives
them, over the protocol that carries their questions. The project's folder is trusted, as a person is asked
to do at the first start.
"""

import json
import re
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager

from real_agents.install import BIN

MOST_SECONDS = 600
TYPING_SECONDS = 15  # an agent starts its MCP servers while the person types, and ACP does not say when


class Wire:
    """Lines of JSON, to and from an agent."""

    def __init__(self, process, errors):
        self.process, self.errors = process, errors
        self.questions = []  # each request for approval, as text
        self._last_id = 0

    def send(self, **message):
        self.process.stdin.write(json.dumps(message) + "\n")
        self.process.stdin.flush()

    def messages(self):
        for line in self.process.stdout:
            if line.startswith("{"):
                yield json.loads(line)
        self.errors.seek(0)
        raise AssertionError(f"The agent ended early: {self.errors.read()[-3000:]}")

    def request(self, method, say_yes, **params):
        """A JSON-RPC call. `say_yes` answers what the agent asks meanwhile."""
        self._last_id += 1
        self.send(jsonrpc="2.0", id=self._last_id, method=method, params=params)
        reply = self.until(lambda got: "method" not in got and got.get("id") == self._last_id, say_yes)
        assert "result" in reply, reply
        return reply["result"]

    def until(self, is_wanted, say_yes):
        for message in self.messages():
            if is_wanted(message):
                return message
            if "method" in message and "id" in message:
                if re.search("approval|permission|elicitation", message["method"], re.IGNORECASE):
                    self.questions.append(json.dumps(message["params"]))
                self.send(jsonrpc="2.0", id=message["id"], result=say_yes(message))
        return None


@contextmanager
def started(repo, program, *words):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        tempfile.TemporaryFile("w+") as errors,
        subprocess.Popen(
            [BIN / program, *words], cwd=repo.path, env=repo.env, encoding="utf-8", stderr=errors, **pipes
        ) as process,
    ):
        watchdog = threading.Timer(MOST_SECONDS, process.terminate)
        watchdog.start()
        try:
            yield Wire(process, errors)
        finally:
            watchdog.cancel()
            process.terminate()


def claude(repo, prompt):
    streams = ("--input-format", "stream-json", "--output-format", "stream-json", "--verbose")
    with started(repo, "claude", "--print", *streams, "--permission-prompt-tool", "stdio") as wire:
        wire.send(type="user", message={"role": "user", "content": prompt})
        for message in wire.messages():
            if message["type"] == "result":
                break
            if message["type"] == "control_request":
                wire.questions.append(json.dumps(message["request"]))
                yes = {"behavior": "allow", "updatedInput": message["request"]["input"]}
                response = {"subtype": "success", "request_id": message["request_id"], "response": yes}
                wire.send(type="control_response", response=response)
        return wire.questions


def codex(repo, prompt):
    def say_yes(question):
        if "elicitation" in question["method"]:  # about an MCP tool
            return {"action": "accept", "content": {}}
        return {"decision": "accept"}

    def has_started_a_server(message):
        return (
            "mcpServer/startupStatus" in message.get("method", "")
            and message["params"]["status"] != "starting"
        )

    config = repo.home / ".codex/config.toml"
    with config.open("a") as file:
        file.write(f'\n[projects.{json.dumps(str(repo.path))}]\ntrust_level = "trusted"\n')
    with started(repo, "codex", "app-server") as wire:
        wire.request("initialize", say_yes, clientInfo={"name": "tests", "version": "1"})
        wire.send(method="initialized")
        thread = wire.request("thread/start", say_yes, cwd=str(repo.path), model="gpt-5.5")
        if "[mcp_servers." in config.read_text():  # it starts while a person types
            wire.until(has_started_a_server, say_yes)
        wire.request("turn/start", say_yes, threadId=thread["thread"]["id"], input=[_text(prompt)])
        wire.until(lambda message: message.get("method") == "turn/completed", say_yes)
        return wire.questions


def over_acp(*argv):
    def say_yes(question):
        if question["method"] != "session/request_permission":
            return {}
        [once, *_] = [option for option in question["params"]["options"] if option["kind"] == "allow_once"]
        return {"outcome": {"outcome": "selected", "optionId": once["optionId"]}}

    def talk(repo, prompt):
        repo.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
        with started(repo, *argv) as wire:
            wire.request("initialize", say_yes, protocolVersion=1, clientCapabilities={})
            session = wire.request("session/new", say_yes, cwd=str(repo.path), mcpServers=[])
            time.sleep(TYPING_SECONDS)
            wire.request("session/prompt", say_yes, sessionId=session["sessionId"], prompt=[_text(prompt)])
            return wire.questions

    return talk


def never_asking(*argv):
    def talk(repo, prompt):
        done = repo.run(*argv, stdin=prompt, timeout=MOST_SECONDS)
        assert done.returncode == 0, done.stdout + done.stderr
        return []

    return talk


def _text(prompt):
    return {"type": "text", "text": prompt}


# Each takes a repository and a prompt, and returns what the person was asked to approve.
TALK = {
    "claude": claude,
    "codex": codex,
    "opencode": never_asking("opencode", "run", "--title", "x"),
    "pi": never_asking("pi", "--print"),
    "gemini": over_acp("gemini", "--acp"),
    "copilot": over_acp("copilot", "--acp"),
    "qwen": over_acp("qwen", "--acp"),
    "kilo": over_acp("kilo", "acp"),
}
