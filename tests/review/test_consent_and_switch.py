"""When a person is asked, and what off means."""

import json
import os

import pytest
from harness import files_under
from models import BUGGY_LOGIN, LOGIN, ORDINARY

terminal = pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
LENSES = ["risk", "reliability", "resilience", "readability"]
GATES = ["post-apply", "pre-commit", "pre-push", "pre-pr", "release"]


def mode(place, *words):
    result = place.rdd("review", "mode", *words)
    return result.effective, result.source


@terminal
def test_a_terminal_asks_once_per_clone_and_shows_the_cost(login, model):
    refused = login.at_terminal("review", answers=[("[y/N]", "n\n")])
    assert "4 model runs" in refused.text and "declined" in refused.text and model.calls == []
    screen = login.at_terminal("review", answers=[("[y/N]", "y\n")]).text
    assert "approved" in screen and "\x1b[" in screen and all(lens in screen for lens in LENSES)
    login.write("shapes.py", ORDINARY)
    screen = login.at_terminal("review", env={"NO_COLOR": "1"}).text
    assert "approved" in screen and "[y/N]" not in screen and "\x1b" not in screen


@terminal
def test_low_risk_and_ci_never_ask_and_silence_is_a_no(repo, model):
    repo.write("README.md", "Words.\n")
    assert "passed" in repo.at_terminal("review").text
    repo.write("shapes.py", ORDINARY)
    repo.rdd("config", "set", "question_timeout", "0.1")
    assert "declined" in repo.at_terminal("review").text and model.calls == []
    assert "approved" in repo.at_terminal("review", env={"CI": "1"}).text


@terminal
def test_the_first_review_offers_the_reviewers_that_it_finds_and_remembers(login):
    reply = json.dumps({"result": json.dumps({"inspected": True, "findings": []}), "is_error": False})
    login.write("../bin/claude", f"#!/bin/sh\ncat > /dev/null\nprintf '%s' '{reply}'\n").chmod(0o755)
    assert login.rdd("review").outcome == "checked"  # found, but not named
    login.write("auth/login.py", LOGIN + "\nlogin(1, 2)\n")
    screen = login.at_terminal("review", answers=[("1. claude", "1\n"), ("[y/N]", "y\n")]).text
    assert "read by claude" in screen
    assert login.rdd_text("config", "get", "reviewer").stdout.strip() == "claude"


def test_consent_can_be_answered_ahead_or_relayed(login, model):
    assert login.rdd("review", "--consent", "declined").outcome == "declined"
    asked = login.rdd("review", "--consent", "relay")
    assert (asked.outcome, asked.next_action, "4 model runs" in asked.question) == (
        "awaiting_consent",
        None,
        True,
    )
    assert (login.choose(asked, "declined").outcome, model.calls) == ("declined", [])
    granted = login.choose(asked, "granted")
    assert (granted.outcome, granted.stderr) == ("approved", "")


def test_without_a_terminal_a_named_reviewer_runs_with_one_line_of_notice(login, model):
    assert len(login.rdd("review").stderr.splitlines()) == 1


def test_on_by_default_and_asking_writes_nothing(repo):
    before = files_under(repo.path, repo.home)
    assert mode(repo, "status") == mode(repo, "enable", "--scope", "clone") == ("on", "default")
    assert files_under(repo.path, repo.home) == before


def test_any_off_wins_and_a_clone_switches_only_itself(repo, tmp_path):
    linked, clone = repo.at(tmp_path / "linked"), repo.at(tmp_path / "clone")
    repo.git("worktree", "add", "--quiet", "-b", "side", linked.path)
    assert mode(repo, "disable", "--scope", "clone") == mode(linked, "status") == ("off", "clone")
    clone.git("clone", "--quiet", repo.path, ".")
    assert mode(clone, "status") == ("on", "default")
    assert mode(repo.at(tmp_path / "nowhere"), "disable") == ("off", "global")
    still_off = linked.rdd("review", "mode", "enable", "--scope", "clone")
    assert (still_off.effective, still_off.source) == ("off", "global")
    assert "will now be judged" in linked.choose(still_off, "global").message
    assert mode(repo, "status")[0] == "on"


def test_concurrent_switches_lose_no_update(repo):
    switches = [
        repo.start("review", "mode", "disable", "--scope", scope) for scope in ("global", "clone") * 3
    ]
    assert [switch().exit_code for switch in switches] == [0] * 6
    assert repo.rdd("review", "mode", "status").off_in == ["global", "clone"]


def test_off_means_off_even_with_old_receipts_and_strict(login, model):
    assert login.rdd("review").outcome == "approved"
    mode(login, "disable")
    for words in ([], ["status"], ["assess"], *(["validate", "--gate", gate, "--strict"] for gate in GATES)):
        result = login.rdd("review", *words)
        assert (result.outcome, result.exit_code, result.next_action) == ("disabled", 0, None)
    assert result.delivery == "unmanaged"
    assert login.rdd("review", "assess").risk_level == "high"


def test_off_between_start_and_finalize(login):
    login.rdd("review", "start")
    for lens in LENSES:
        login.hand_in({"inspected": True, "findings": []}, "--lens", lens)
    mode(login, "disable")
    assert login.choose(login.refusal("review_disabled", "review", "finalize"), "enable").effective == "on"
    assert login.rdd("review", "validate", "--gate", "post-apply").outcome == "uncovered"
    assert login.rdd("review", "finalize").outcome == "approved"


def test_off_while_the_reviewers_are_running(login, model):
    model.script(wait=LENSES)
    running = login.start("review")
    model.await_calls(4)
    mode(login, "disable", "--scope", "clone")
    model.release()
    assert running().code == "review_disabled"
    mode(login, "enable", "--scope", "clone")
    assert login.rdd("review", "validate", "--gate", "post-apply").outcome == "uncovered"


def test_work_done_while_off_is_no_overgrown_correction(login, model):
    login.write("auth/login.py", BUGGY_LOGIN)
    assert login.rdd("review").outcome == "changes_requested"
    mode(login, "disable")
    login.write("auth/login.py", LOGIN + "".join(f"value_{number} = 1\n" for number in range(50)))
    mode(login, "enable")
    assert login.rdd("review").outcome == "approved"
