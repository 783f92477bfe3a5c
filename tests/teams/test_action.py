"""action.yml's own shell steps, on checkouts like those that actions/checkout makes."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
import yaml
from harness import Place, sealed_environment
from models import ORDINARY

ROOT = Path(__file__).parents[2]
BUILTIN = {"flags": ("--reviewer", "builtin"), "outcome": "checked"}
pytestmark = pytest.mark.skipif(os.name == "nt", reason="the runner's bash is not on the sealed PATH")


def job(team, name, tip, head_repository, install=False):
    """The trial merge of a pull request, one commit deep, with no branch and no receipt."""
    runner = Place(team.folder / name / "work", sealed_environment(team.folder / name))
    runner.git("init", "--quiet", "--template=")
    runner.git("remote", "add", "origin", team.origin.as_uri())
    runner.git(
        "fetch", "--quiet", "--no-tags", "--depth=1", "origin", "+refs/pull/1/merge:refs/remotes/pull/1/merge"
    )
    runner.git("checkout", "--quiet", "--detach", "refs/remotes/pull/1/merge")
    assert runner.git("rev-parse", "--is-shallow-repository") == "true"
    context = {
        "github.base_ref": "main",
        "github.event.repository.default_branch": "main",
        "github.event.repository.clone_url": team.origin.as_uri(),
        "github.event.pull_request.head.sha": tip,
        "github.event.pull_request.head.repo.clone_url": head_repository.as_uri(),
        "steps.python.outputs.python-path": sys.executable,
    }

    def value(expression):
        names = re.fullmatch(r"\$\{\{ (.+) \}\}", expression)[1].split(" || ")
        return next(context[name] for name in names if name in context)

    runner.env |= {"RUNNER_TEMP": runner.env["TMPDIR"], "GITHUB_ACTION_PATH": str(ROOT), "CI": "true"}
    if install:  # with the user's own package index, and no other rdd in reach
        runner.env = (
            os.environ | runner.env | {"HOME": str(Path.home()), "PATH": str(team.folder / name / "bin")}
        )
        del runner.env["XDG_CONFIG_HOME"]
        assert not shutil.which("rdd", path=runner.env["PATH"])
    before, log = runner.git("rev-parse", "HEAD"), ""
    for step in yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]:
        if "run" in step and (install or step["name"] != "Install rdd"):
            env = {name: value(expression) for name, expression in step["env"].items()}
            done = runner.run(
                "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"], env=env, timeout=600
            )
            log += done.stdout + done.stderr
            assert done.returncode == 0 or step["name"] == "Run the gate", log
    assert runner.git("rev-parse", "HEAD") == before and not runner.git("status", "--porcelain")
    assert len(runner.git("worktree", "list").splitlines()) == 1
    return done.returncode, log


def open_pull_request(team, author):
    """Main moves on in the same file, so the trial merge holds bytes that nobody reviewed."""
    team.publish({"shapes.py": f"UNIT = 1\n\n\n{ORDINARY}"})
    team.admin.git("fetch", "--quiet", author.path, "HEAD")
    team.admin.git("merge", "--quiet", "--no-edit", "FETCH_HEAD")
    team.admin.git("push", "--quiet", team.origin, "HEAD:refs/pull/1/merge", "HEAD^2:refs/pull/1/head")
    return author.git("rev-parse", "HEAD")


@pytest.mark.parametrize("install", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_pull_request_fails_until_its_receipts_are_shared(team, install):
    team.publish({"shapes.py": ORDINARY})
    author = team.clone("author")
    team.propose(
        author, {"shapes.py": ORDINARY.replace("2, 3", "4, 5"), "::error::x.py": ORDINARY}, **BUILTIN
    )
    tip = open_pull_request(team, author)
    status, log = job(team, "first", tip, team.origin)
    before, paused, after = re.fullmatch(r"(.*)::stop-commands::(\S+)\n(.*)::\2::\n(.*)", log, re.S).group(
        1, 3, 4
    )
    assert status == 1 and "::error::x.py" in paused and "x.py" not in before + after
    assert "rdd review share" in after
    team.share(author)
    status, log = job(team, "second", tip, team.origin, install)
    assert status == 0 and "✓ covered" in log, log


def test_the_receipts_of_a_fork_are_read_from_the_fork(team):
    team.publish({"shapes.py": ORDINARY})
    fork, author = team.folder / "fork.git", team.clone("author")
    author.git("clone", "--quiet", "--bare", "--template=", team.origin, fork)
    author.git("remote", "set-url", "origin", fork)
    team.propose(author, {"shapes.py": ORDINARY.replace("2, 3", "4, 5")}, **BUILTIN)
    team.share(author)
    assert team.admin.git("ls-remote", team.origin, "refs/rdd/*", "topic") == ""
    tip = open_pull_request(team, author)
    status, log = job(team, "first", tip, fork)
    assert status == 0, log
    status, log = job(team, "second", tip, team.folder / "deleted.git")
    assert status == 1 and "The fork could not be read" in log
