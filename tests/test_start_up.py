"""Most tests fork a warm process. These show that a fork answers as a new process does."""

import os
import subprocess
import sys

import harness
import pytest
from harness import SCRIPTS

from rdd.cli import tree

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, every call starts a process")


def both_ways(place, monkeypatch, *words, **options):
    answers = []
    for fork in (True, False):
        monkeypatch.setattr(harness, "FORK_RDD", fork)
        done = place.run("rdd", *words, **options)
        answers.append((done.returncode, done.stdout, done.stderr))
    return answers


def test_each_command_finds_its_modules_in_a_new_process(folder, monkeypatch):
    """A fork has every module imported already, which would hide a missing or circular import."""
    for name in [*tree.GROUPS, *tree.ELSEWHERE]:
        forked, started = both_ways(folder, monkeypatch, *name.split(), "--help")
        assert forked == started


@pytest.mark.parametrize(
    "words", [["review", "assess"], ["review", "validate", "--gate", "post-apply"], ["revíew"], ["mcp"]]
)
def test_a_fork_gives_the_same_output_and_exit_code(login, monkeypatch, words):
    forked, started = both_ways(login.at(login.path / "auth"), monkeypatch, *words)
    assert forked == started


def test_a_fork_hands_on_its_own_environment_and_keeps_nothing_of_an_earlier_call(login, model):
    for _ in range(3):
        login.rdd("review", "assess", env={"EARLIER": "1"})
    login.rdd("review", env={"LATER": "é"})
    seen = model.calls[0]["env"]
    assert (seen["LATER"], seen.get("EARLIER"), seen["HOME"]) == ("é", None, str(login.home))


def test_a_fork_that_takes_too_long_is_ended(login, model):
    model.script(wait=["risk"])
    with pytest.raises(subprocess.TimeoutExpired):
        login.rdd("review", timeout=0.5)
    model.release()
    assert login.rdd("review").outcome == "approved"


@pytest.mark.cold
def test_the_mark_starts_a_new_process(login):
    parent = login.write("../parent", "")
    reviewer = login.write("../reviewer", f"#!/bin/sh\ncat /proc/$PPID/cmdline > '{parent}'\n")
    reviewer.chmod(0o755)
    login.rdd("review", env={"RDD_REVIEWER": f"command:{reviewer}"})
    assert os.fsencode(SCRIPTS / "rdd") in parent.read_bytes()


@pytest.mark.parametrize("words", [["review", "assess"], ["review", "validate", "--gate", "pre-commit"]])
def test_the_everyday_commands_load_nothing_heavy_that_they_do_not_use(login, words):
    def imported(*argv):
        listing = login.run(*argv, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        return {line.rpartition("|")[2].strip() for line in listing.splitlines()}

    login.git("add", "--all")
    ours = imported("rdd", *words) - imported("python", "-c", "pass")
    assert "rdd.risk.code" in ours
    assert not ours & {"hashlib", "tempfile", "json", "pathlib", "dataclasses", "rdd.prompts.wording"}
