"""The hooks as agents really start them: through a shell, with input that is not always tidy."""

import json
import os
import shutil
import subprocess

import pytest
from agents.stories import parsed
from harness import SCRIPTS

from rdd.agents import shell_words
from rdd.agents.interface import Moment
from rdd.hooks import dialects

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs sh")
POWERSHELL = shutil.which("pwsh")


def hooks_in(place, file):
    entries = [entry for event in parsed(place, file)["hooks"].values() for entry in event]
    return [hook for entry in entries for hook in entry.get("hooks", [entry])]


def test_a_hook_answers_though_its_pipe_stays_open_and_has_two_boms(repo):
    repo.rdd("memory", "save", "Amounts are in cents")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    argv = [SCRIPTS / "rdd", "hook", "session-start"]
    with subprocess.Popen(argv, cwd=repo.home, env=repo.env, **pipes) as hook:
        hook.stdin.write(("\ufeff\ufeff" + json.dumps({"cwd": str(repo.path)})).encode())
        hook.stdin.flush()
        assert hook.wait(timeout=60) == 0  # with its input still open
        assert b"in cents" in hook.stdout.read()


def test_every_hook_has_a_timeout_and_none_that_can_deny_fails_without_rdd(repo):
    agents = ("claude", "copilot", "gemini", "codex", "cursor", "qwen")
    repo.rdd("install", "--scope", "project", "--component", "hooks", *(f"--agent={name}" for name in agents))
    timeouts = {
        ".claude/settings.json": 30,
        ".github/hooks/rdd.json": 30,
        ".gemini/settings.json": 30_000,
        ".codex/hooks.json": 30,
        ".cursor/hooks.json": 30,
        ".qwen/settings.json": 30_000,
    }
    for file, timeout in timeouts.items():
        assert [hook["timeout"] for hook in hooks_in(repo, file)] == [timeout] * 3
    without_rdd = {"PATH": repo.env["PATH"].split(os.pathsep)[0]}
    assert repo.run("sh", "-c", "rdd", env=without_rdd).returncode == 127
    for file in list(timeouts)[:3]:
        for hook in hooks_in(repo, file):
            assert repo.run("sh", "-c", hook["command"], env=without_rdd).returncode == 0


@pytest.mark.parametrize(
    "shell",
    [
        ["sh", "-c"],
        ["bash", "-c"],
        pytest.param(
            [POWERSHELL, "-NoProfile", "-Command"],
            marks=pytest.mark.skipif(not POWERSHELL, reason="needs PowerShell on the PATH"),
        ),
    ],
    ids=["sh", "bash", "pwsh"],
)
def test_a_program_runs_whatever_its_folder_is_called(folder, shell):
    names = ["plain", "Ann Lee", "O'Neil (x86)", "a$b `c` !d", "José & co; #1", "O’Neil “x”"]
    programs = [folder.write(f"{name}/rdd", '#!/bin/sh\necho "ran $1"\n') for name in names]
    for program in programs:
        program.chmod(0o755)
    line = "; ".join(
        f"{shell_words.program(str(program))} {number}" for number, program in enumerate(programs)
    )
    done = folder.run(*shell, line, env={"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"})
    assert done.stdout.splitlines() == [f"ran {number}" for number in range(len(names))], done.stderr


def test_a_windows_path_does_not_start_with_a_quote():
    assert shell_words.program("C:/Users/Ann Lee/rdd.exe") == 'C:"/Users/Ann Lee/rdd.exe"'


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("create_file", {"filePath": "a.py"}),
        ("multi_replace_string_in_file", {"replacements": [{"filePath": "a.py"}]}),
        ("editFiles", {"files": ["a.py"]}),
        ("Edit", "*** Begin Patch\n*** Update File: a.py\n*** End Patch"),
    ],
)
def test_copilots_write_tools(tmp_path, tool, given):
    found = dialects.written_paths({"tool_name": tool, "tool_input": given}, str(tmp_path))
    assert found == [str(tmp_path / "a.py")]


def test_copilots_answers_suit_both_the_cli_and_vs_code_and_kimi_is_stopped_by_a_denial():
    def answer(agent, moment):
        return dialects.response(moment, dialects.caller(agent, {}), "why")

    for moment in Moment:
        top_level = answer("copilot", moment)
        nested = top_level.pop("hookSpecificOutput")
        assert nested.pop("hookEventName") and nested == top_level and "why" in nested.values()
    assert answer("kimi", Moment.STOP)["hookSpecificOutput"]["permissionDecision"] == "deny"
