import os
import shutil
import sys

import pytest
from agents.stories import lived_in
from harness import files_under

SERVER = """
import json, sys
for request in map(json.loads, sys.stdin):
    if "id" in request:
        hello = {"protocolVersion": "2025-06-18", "serverInfo": {"name": "mine", "version": "1"}}
        ping = {"name": "ping", "inputSchema": {"type": "object"}}
        tools = {"capabilities": {"tools": {}}, "tools": [ping]}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": hello | tools}), flush=True)
"""


def failed(result):
    return [check["name"] for check in result.checks if check["status"] == "failed"]


def test_doctor_tries_the_parts_changes_nothing_and_names_a_fix_that_works(repo, home):
    lived_in(home)
    repo.rdd("install", "--agent", "claude")
    shutil.rmtree(home.path / ".claude/skills")
    before = files_under(home.path, repo.path)
    result = repo.rdd("doctor")
    assert files_under(home.path, repo.path) == before
    assert (result.outcome, result.exit_code, failed(result)) == ("unhealthy", 1, ["user files"])
    tried = {check["name"] for check in result.checks if check["status"] == "ok"}
    assert {"memory", "user hooks for Claude Code", "user MCP server rdd"} <= tried
    assert repo.follow(result).outcome == "synced"
    assert "gemini" in repo.choose(result, "gemini").agents
    assert repo.rdd("doctor").outcome == "healthy"


@pytest.mark.slow
def test_doctor_starts_the_users_own_servers(folder, home):
    script = home.write("server.py", SERVER).as_posix()
    flags = {"good": f"python {script}", "dies": "python -c pass", "gone": "no-such-server"}
    folder.rdd("install", "--agent", "pi", *(f"--mcp={name}={how}" for name, how in flags.items()))
    result = folder.rdd("doctor")
    assert failed(result) == ["user MCP server dies", "user MCP server gone"]
    assert "offers 1 tool" in result.stdout and result.needs == "world"


def test_doctor_passes_on_the_repair_of_a_damaged_memory(folder, home):
    folder.rdd("memory", "save", "--personal", "prefers tabs")
    for file in (home.path / ".local/share/rdd").iterdir():
        file.write_bytes(b"not a database" * 100)
    result = folder.rdd("doctor")
    assert failed(result) == ["your notes"]
    assert folder.follow(result).exit_code == 0
    assert folder.rdd("doctor").outcome == "healthy"


@pytest.mark.skipif(os.name == "nt", reason="the PATH is laid out differently")
def test_doctor_names_the_folder_to_add_to_the_path(folder):
    without = folder.env["PATH"].split(os.pathsep)[0]
    result = folder.rdd("doctor", env={"PATH": without})
    assert failed(result) == ["rdd"]
    named = result.checks[0]["detail"].split("add ")[1].split(" to your")[0]
    assert named == os.path.dirname(sys.executable)
    assert folder.rdd("doctor", env={"PATH": f"{without}:{named}"}).outcome == "healthy"


def test_doctor_reads_the_policy_in_the_working_tree(published):
    published.write(".rdd/policy.toml", "[strict]\nreviewrs = []\n")
    result = published.rdd("doctor")
    assert failed(result) == ["the policy"] and result.needs == "edit" and "reviewrs" in result.stdout
    published.write(".rdd/policy.toml", "\ufeff[strict]\r\n")
    assert published.follow(result).outcome == "healthy"


def test_doctor_says_why_the_parser_does_not_load(repo, home):
    home.write("broken/tree_sitter.py", "raise ImportError('not built for this platform')")
    repo.write("app.py", "x = 1\n")
    result = repo.rdd("doctor", env={"PYTHONPATH": str(home.path / "broken")})
    assert failed(result) == ["parser"] and "not built" in result.stdout
