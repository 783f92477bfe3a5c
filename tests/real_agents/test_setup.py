"""Each real agent, talking to a mock model, picks up what `rdd install` wrote."""

import json
import re

import pytest
from real_agents.mock_model import Raw, Say, Use

pytestmark = pytest.mark.real_agents

# With the trust that a person would give by hand.
RUN = {
    "claude": "claude --print --permission-mode acceptEdits --allowedTools mcp__rdd",
    "codex": "codex exec --trust --dangerously-bypass-hook-trust --sandbox workspace-write -m gpt-5.5 "
    "-c mcp_optional_startup_grace_ms=0 -",  # or it waits only a second for the server
    "opencode": "opencode run --title x",
    "pi": "pi --print --approve",
    "gemini": "gemini --approval-mode yolo",
}
TRUSTED = {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
NOTE = "Invoices are rounded half to even."
RISKY = "import subprocess\n\ndef run(words):\n    subprocess.run(words, shell=True)\n"
TASK = 'goal = "A parser"\n[[phase]]\nname = "parse"\npaths = ["parser/**"]\nverify = ["true"]\n'
SERVER = """
import os, sys
from mcp.server import MCPServer
server = MCPServer("mine")
server.tool(name="ping")(lambda: "pong")
open(sys.argv[1], "w").write(os.environ.get("GREETING", ""))
server.run()
"""


def codex_calls(namespace, name, arguments):
    item = {"type": "function_call", "call_id": "1", "namespace": namespace, "name": name}
    events = [
        {"type": "response.output_item.done", "item": item | {"arguments": json.dumps(arguments)}},
        {"type": "response.completed", "response": {"id": "1"}},
    ]
    return [f"data: {json.dumps(event)}\n\n".encode() for event in events]


QUERY = {"text": "invoices"}
SEARCH = {
    "claude": Use("mcp__rdd__memory_search", QUERY),
    "codex": Raw(codex_calls("mcp__rdd", "memory_search", QUERY)),
    "opencode": Use("rdd_memory_search", QUERY),
    "pi": Use("codemode", {"code": f"return await tools.mcp__rdd__memory_search({json.dumps(QUERY)})"}),
    "gemini": Use("mcp_rdd_memory_search", QUERY),
}
every_agent = pytest.mark.parametrize("name", RUN)
both_scopes = pytest.mark.parametrize("scope", ["user", "project"])


def talk(repo, name, env=None):
    done = repo.run(*RUN[name].split(), stdin="Say hello.", env=TRUSTED | (env or {}))
    assert done.returncode == 0, done.stdout + done.stderr


def write(name, path):
    patch = f"*** Begin Patch\n*** Add File: {path}\n+x = 1\n*** End Patch\n"
    return {
        "claude": Use("Write", {"file_path": str(path), "content": "x = 1\n"}),
        "codex": Use("exec_command", {"cmd": f"apply_patch <<'EOF'\n{patch}EOF\n"}),
        "opencode": Use("write", {"filePath": str(path), "content": "x = 1\n"}),
        "pi": Use("write", {"path": str(path), "content": "x = 1\n"}),
        "gemini": Use("write_file", {"file_path": str(path), "content": "x = 1\n"}),
    }[name]


@every_agent
@both_scopes
def test_instructions_skills_and_memory_reach_the_model_and_the_server_connects(repo, agents, name, scope):
    repo.commit({"AGENTS.md": "The team's own rule.\n"})
    installed = repo.rdd("install", "--agent", name, "--scope", scope, "--persona", "mentor")
    if name == "codex":
        assert repo.choose(installed, "codex mcp add rdd").exit_code == 0
        again = repo.rdd("install", "--agent", name, "--scope", scope)
        assert not any("mcp add" in choice["command"] for choice in again.choices)
    repo.rdd("memory", "save", NOTE)
    agents.script(SEARCH[name], Say("done"))
    talk(repo, name)
    request = agents.requests[0]
    assert request.text.count("patient senior colleague") == 1
    assert ("The team's own rule." in request.text) == (name != "gemini")  # as without rdd
    assert re.search(r"rdd-root-cause(/SKILL.md|: Find why)", request.text)
    assert request.text.count(NOTE) == 1
    assert agents.requests[-1].text.count(NOTE) > 1, agents.requests[-1].text[-1500:]
    if name == "codex":
        assert repo.run("codex", "mcp", "remove", "rdd").returncode == 0
        assert repo.rdd("install", "--agent", name, "--scope", scope).choices


@pytest.mark.parametrize("name", ["claude", "opencode", "pi", "gemini"])
def test_the_users_own_server_starts_with_its_variable(repo, agents, name):
    home = repo.at(repo.home)
    args = json.dumps([str(home.write("server.py", SERVER)), str(home.path / "greeting")])
    declared = f'[servers.mine]\ncommand = "python"\nargs = {args}\nenv = {{GREETING = "${{HELLO}}"}}'
    home.write(".config/rdd/mcp.toml", declared)
    repo.rdd("install", "--agent", name, "--component", "mcp")
    agents.script(SEARCH[name], Say("done"))  # Pi connects only when a tool is needed
    talk(repo, name, env={"HELLO": "hi"})
    assert home.read("greeting") == "hi"


@pytest.mark.parametrize("name", ["claude", "codex", "pi", "gemini"])  # `opencode run` ends without waiting
def test_the_stop_hook_nudges_once_of_the_sessions_own_work(repo, agents, name):
    def work_meanwhile(seen):
        repo.write("run.py", RISKY)
        return Say("done")

    repo.rdd("install", "--agent", name, "--component", "hooks")
    repo.write("earlier.py", RISKY)
    agents.script(work_meanwhile, Say("done"))
    talk(repo, name)
    assert ["rdd review" in request.text for request in agents.requests] == [False, True]
    assert "- run.py" in agents.requests[1].text and "- earlier.py" not in agents.requests[1].text


@every_agent
def test_a_write_outside_the_task_is_denied_and_one_inside_is_not(repo, agents, name):
    repo.rdd("install", "--agent", name, "--component", "hooks")
    repo.commit({".rdd/tasks/parser.toml": TASK})
    assert repo.rdd("task", "start", "parser", "--trust", "--relayed").exit_code == 0
    outside, inside = repo.path / "server.py", repo.path / "parser" / "parse.py"
    agents.script(write(name, outside), write(name, inside), Say("done"))
    talk(repo, name)
    assert inside.exists() and not outside.exists()
    assert agents.requests[1].text.count("parser/**") > agents.requests[0].text.count("parser/**")


@every_agent
def test_a_teammate_without_rdd_is_not_blocked(repo, agents, name):
    repo.rdd("install", "--agent", name, "--scope", "project")
    path = [folder for folder in repo.env["PATH"].split(":") if not (repo.path / folder / "rdd").exists()]
    agents.script(write(name, repo.path / "new.py"), Say("done"))
    talk(repo, name, env={"PATH": ":".join(path)})
    assert (repo.path / "new.py").exists() and len(agents.requests) == 2
