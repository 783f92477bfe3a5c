"""The policy's check commands."""

import json
import os
import sys

import pytest
from models import LOGIN, LOGIN_BEFORE

PASSES_ONCE_READY = """import pathlib, sys
with open("../runs", "a") as runs:
    runs.write("x")
sys.exit(0 if pathlib.Path("../ready").exists() else "the database is down")
"""


def with_check(repo, script=PASSES_ONCE_READY, timeout=60):
    run = json.dumps(f'"{sys.executable}" check.py')
    policy = f'[[check]]\nname = "tests"\nrun = {run}\ntimeout = {timeout}\n'
    repo.commit({"auth/login.py": LOGIN_BEFORE, "check.py": script, ".rdd/policy.toml": policy})
    repo.write("auth/login.py", LOGIN)


def statuses(result):
    return [check["status"] for check in result.checks]


def test_a_check_runs_only_once_trusted_and_its_failure_clears_when_it_passes(repo, model):
    with_check(repo)
    untrusted = repo.rdd("review")
    assert (untrusted.outcome, statuses(untrusted)) == ("approved", ["not run"])
    assert not (repo.path / "../runs").exists()
    failed = repo.choose(untrusted, "--trust")
    assert (failed.outcome, failed.model_runs) == ("changes_requested", 0)
    assert "the database is down" in failed.findings[0]["quote"]
    assert repo.rdd("review", "validate", "--gate", "post-apply").outcome == "uncovered"
    repo.write("../ready", "")
    passed = repo.follow(failed)
    assert (passed.outcome, statuses(passed), passed.findings, len(model.calls)) == (
        "approved",
        ["passed"],
        [],
        4,
    )
    assert repo.rdd("review", "validate", "--gate", "post-apply").receipts[0]["checks"] == {"tests": "passed"}
    repo.rdd("review")
    assert repo.read("../runs") == "xx"


def test_the_lenses_get_the_results_and_a_changed_command_needs_new_trust(repo, model):
    with_check(repo)
    repo.rdd("review", "--trust")
    assert "the database is down" in model.prompts()[0]
    repo.commit({".rdd/policy.toml": repo.read(".rdd/policy.toml").replace("check.py", "check.py --more")})
    repo.write("shapes.py", "a = 1\n")
    assert statuses(repo.rdd("review")) == ["not run"]


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_check_counts_only_on_the_frozen_change(repo, when):
    with_check(repo, "open('left-behind.py', 'w')\n")
    repo.git("add", "--all")
    if when == "before":
        repo.write("unstaged.py", "a = 1\n")
    result = repo.rdd("review", "--trust", "--projection", "staged")
    assert statuses(result) == ["not run"]
    assert (repo.path / "left-behind.py").exists() == (when == "after")


def test_a_check_that_hangs_is_stopped_and_prose_runs_none(repo):
    with_check(repo, "import time\ntime.sleep(600)\n", timeout=0.3)
    assert statuses(repo.rdd("review", "--trust")) == ["failed"]
    repo.write("auth/login.py", LOGIN_BEFORE)
    repo.write("README.md", "Words.\n")
    assert (result := repo.rdd("review")).outcome == "passed" and result.checks == []


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_terminal_shows_the_command_and_asks(repo):
    with_check(repo)
    screen = repo.at_terminal("review", answers=[("[y/N]", "y\n")]).text
    assert "check.py" in screen.split("[y/N]")[0] and "the database is down" in screen
