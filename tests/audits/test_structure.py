"""No dead code, the layers hold, and the switch guards every write."""

import ast
import subprocess
from pathlib import Path

import pytest
from harness import SCRIPTS, files_under
from models import BUGGY_LOGIN, LOGIN

from rdd.cli import tree

ROOT = Path(__file__).parents[2]
REVIEW_COMMANDS = [found for found in tree.definitions("review") if not found.name.startswith("review mode")]


@pytest.mark.parametrize("tool", [["vulture"], ["lint-imports", "--no-cache"]], ids=lambda words: words[0])
def test_static_audit(tool):
    done = subprocess.run([SCRIPTS / tool[0], *tool[1:]], cwd=ROOT, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr


def test_only_the_git_package_starts_git():
    def starts_git(node):
        return isinstance(node, ast.List) and node.elts and getattr(node.elts[0], "value", None) == "git"

    sources = (ROOT / "src/rdd").rglob("*.py")
    folders = {
        path.parent.name for path in sources if any(map(starts_git, ast.walk(ast.parse(path.read_bytes()))))
    }
    assert folders == {"git"}


def test_no_review_command_writes_while_the_switch_is_off(login, model):
    """Each command is tried where there is work for it: a blocker, a fix, and a validator to come."""
    login.write("auth/login.py", BUGGY_LOGIN)
    finding = login.rdd("review").findings[0]["id"]
    login.write("auth/login.py", LOGIN)
    assert login.rdd("review", "start").outcome == "awaiting_results"
    login.rdd("review", "mode", "disable")
    before = files_under(login.path)
    outcomes = {}
    for definition in REVIEW_COMMANDS:
        words = definition.name.split()
        for names, options in definition.arguments:
            if options.get("required"):
                words += [names[0], options.get("choices", ["-"])[0]]
            elif not names[0].startswith("-") and "nargs" not in options:
                words.append(finding)
        result = login.rdd(*words)
        outcomes[definition.name] = result.code or result.exit_code
        assert files_under(login.path) == before, definition.name
        assert result.outcome != "approved"
    assert set(outcomes.values()) == {0, "review_disabled"}, outcomes
    assert len(model.calls) == 5
