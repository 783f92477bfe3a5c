import json

import pytest
from harness import Place

PARSER = "def parse(text):\n    return text.split(',')\n"
TEST = "from parser import parse\n\n\ndef test_commas():\n    assert parse('a,b') == ['a', 'b']\n"
PYPROJECT = '[project]\nname = "parser"\ndependencies = []\n[tool.pytest.ini_options]\npythonpath = ["src"]\n'


class Project(Place):
    """A small parser with one test, and a way to write contracts about it."""

    parser, test = PARSER, TEST

    def plan(self, *phases, name="parser"):
        text = 'goal = "Parse semicolons too"\nnon_goals = ["No network code"]\n'
        for phase in phases or [{}]:
            usual = {"name": "core", "paths": ["src/parser.py", "tests/**"], "verify": ["true"]}
            text += "[[phase]]\n"
            text += "".join(f"{key} = {json.dumps(value)}\n" for key, value in (usual | phase).items())
        self.write(f".rdd/tasks/{name}.toml", text)

    def begin(self, *phases, name="parser"):
        self.plan(*phases, name=name)
        started = self.rdd("task", "start", name, "--trust")
        assert started.outcome == "started", started
        return started

    def worktree(self, name):
        self.git("worktree", "add", "--quiet", "-b", name, self.path.parent / name)
        return self.at(self.path.parent / name)

    def breaches(self):
        checked = self.rdd("task", "check")
        assert checked.exit_code == bool(checked.breaches), checked
        return [breach["dependency"] or breach["path"] for breach in checked.breaches]

    def states(self):
        return {phase["name"]: phase["state"] for phase in self.rdd("task", "status").tasks[0]["phases"]}


@pytest.fixture
def project(repo):
    repo.commit({"src/parser.py": PARSER, "tests/test_parser.py": TEST, "pyproject.toml": PYPROJECT})
    repo.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    return Project(repo.path, repo.env)
