import json

import pytest

from rdd.hooks.dialects import written_paths

CONTRACT = (
    'goal = "Parse dates"\n[[phase]]\nname = "parser"\npaths = ["parser/**"]\nverify = ["git --version"]\n'
)
PATCH = (
    "*** Begin Patch\r\n*** Add File: a b.py\r\n+*** Add File: quoted.py\r\n*** Update File: b.py\r\n"
    "*** Move to: c.py\r\n@@\r\n *** Delete File: context.py\r\n*** Delete File: d.py\r\n*** End Patch"
)
PATCHED = ["a b.py", "b.py", "c.py", "d.py"]


@pytest.mark.parametrize(
    ("tool", "given", "paths"),
    [
        ("Write", {"file_path": "a.py", "content": PATCH}, ["a.py"]),
        ("MultiEdit", {"file_path": "src/../a.py", "edits": []}, ["a.py"]),
        ("NotebookEdit", {"notebook_path": "a.ipynb"}, ["a.ipynb"]),
        ("write_file", {"file_path": "a.py"}, ["a.py"]),
        ("replace", {"file_path": "a.py"}, ["a.py"]),
        ("edit", {"filePath": "a.py"}, ["a.py"]),
        ("write", {"path": "a.py"}, ["a.py"]),
        ("Delete", {"path": "a.py"}, ["a.py"]),
        ("apply_patch", {"command": PATCH}, PATCHED),
        ("patch", {"patchText": PATCH}, PATCHED),
        ("ApplyPatch", PATCH, PATCHED),
        ("Bash", {"command": f"apply_patch <<'EOF'\n{PATCH}\nEOF"}, PATCHED),
        ("Bash", {"command": f"cat <<'EOF'\n{PATCH}\nEOF"}, []),
        ("Read", {"file_path": "a.py"}, []),
    ],
)
def test_the_paths_that_a_tool_would_write(tmp_path, tool, given, paths):
    found = written_paths({"tool_name": tool, "tool_input": given}, str(tmp_path))
    assert found == [str(tmp_path / path) for path in paths]


def test_a_started_task_is_mentioned_and_its_paths_are_kept_to(repo):
    def write(path, agent="claude"):
        payload = {"cwd": str(repo.path), "tool_name": "Write", "tool_input": {"file_path": path}}
        result = repo.rdd_text("hook", "pre-tool", "--agent", agent, stdin=json.dumps(payload))
        assert (result.exit_code, result.stderr) == (0, "")
        return json.loads(result.stdout or "null")

    repo.commit({".rdd/tasks/dates.toml": CONTRACT})
    assert write("server.py") is None
    assert repo.rdd("hook", "session-start").outcome == "silent"
    assert repo.rdd("task", "start", "dates", "--trust").outcome == "started"

    assert (write("parser/iso.py"), write("parser/iso.py", "cursor")) == (None, {})
    denial = write("server.py")["hookSpecificOutput"]
    reason = denial["permissionDecisionReason"]
    assert (denial["hookEventName"], denial["permissionDecision"]) == ("PreToolUse", "deny")
    assert "parser/**" in reason
    assert write("server.py", "gemini") == {"decision": "deny", "reason": reason}
    assert write("server.py", "cursor") == {
        "permission": "deny",
        "user_message": reason,
        "agent_message": reason,
    }

    (repo.home / ".local/share/rdd").mkdir(parents=True, exist_ok=True)
    (repo.home / ".local/share/rdd/memory.sqlite").write_text("a damaged memory must not hide the task" * 50)
    assert "Parse dates" in repo.rdd("hook", "session-start").message
