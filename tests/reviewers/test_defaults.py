"""Who reads a change when no reviewer is named, and advice that fits whoever gets it."""

import os

import pytest
from models import LOGIN, LOGIN_BEFORE, blocker
from reviewers.changes import QUIET, login_change, ordinary_change
from reviewers.test_agents import stand_in

AGENT = {"CLAUDECODE": "1"}
QUOTE = "if user.password_hash != hash_password(password):"
posix = pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal and a #! line")


def has_claude(repo):
    stand_in(repo, "claude", f"import json; print(json.dumps({{'result': {QUIET!r}}}))")


def test_an_agent_is_led_to_approved_and_a_program_gets_checked(repo):
    ordinary_change(repo)
    assert repo.rdd("review").outcome == "checked"
    repo.env |= AGENT
    assert repo.rdd("review", "status").outcome == "pending"
    prompt = repo.follow(repo.rdd("review"))
    result = repo.follow(repo.follow(prompt, stdin=QUIET))
    assert (result.outcome, result.self_reported) == ("approved", True)


def test_an_agent_is_asked_nothing_for_prose_and_keeps_a_reviewer_that_was_named(repo):
    repo.env |= AGENT
    repo.write("NOTES.md", "Some words.\n")
    assert repo.rdd("review").outcome == "passed"
    ordinary_change(repo)
    assert repo.follow(repo.rdd("review", "status", "--reviewer", "builtin")).outcome == "checked"
    repo.rdd("config", "set", "reviewer", "builtin")
    assert repo.rdd("review").outcome == "checked"


def test_a_gate_leads_an_agent_to_its_own_review_and_lets_a_person_choose(repo):
    login_change(repo)
    gate = ("review", "validate", "--gate", "post-apply")
    assert repo.follow(repo.rdd(*gate, env=AGENT), env=AGENT).outcome == "awaiting_results"
    text = repo.rdd_text(*gate).text
    assert "your coding agent" in text and "Next:" not in text


@posix
def test_a_person_is_offered_the_reviewers_for_what_an_agent_left_unread(repo):
    has_claude(repo)
    ordinary_change(repo)
    assert repo.rdd("review", env=AGENT).outcome == "awaiting_results"
    screen = repo.at_terminal("review", answers=[("number or name", "1\n"), ("[y/N]", "y\n")])
    assert "approved" in screen.text and "read by claude" in screen.text


@posix
def test_install_offers_the_reviewers_until_one_is_named(repo):
    has_claude(repo)
    ordinary_change(repo)
    repo.at_terminal("install", "--agent", "claude", answers=[("[y/N]", "y\n"), ("name none", "\n")])
    installed = repo.rdd("install", "--agent", "claude")
    assert repo.choose(installed, "reviewer claude").outcome == "saved"
    assert repo.rdd("install", "--agent", "claude").choices == []
    repo.rdd("config", "unset", "reviewer")
    repo.at_terminal("install", "--agent", "claude", answers=[("name none", "claude\n")])
    assert repo.rdd("review").reviewers == ["claude"]


@pytest.fixture
def blocked_by_an_agent(repo):
    repo.commit({"auth/login.py": LOGIN_BEFORE})
    repo.write("auth/login.py", LOGIN)
    repo.rdd("review", "start")
    repo.hand_in({"inspected": True, "findings": [blocker(QUOTE)]}, "--lens", "all")
    [id] = repo.rdd("review", "context", "--role", "refuter").finding_ids
    repo.hand_in({"verdicts": [{"id": id, "verdict": "stands", "reason": "It does."}]}, "--role", "refuter")
    assert repo.rdd("review", "finalize").outcome == "changes_requested"
    return repo


def test_piped_text_words_a_dismissal_for_a_person(blocked_by_an_agent):
    repo = blocked_by_an_agent
    for_person, for_agent = repo.rdd_text("review").text, repo.rdd_text("review", env=AGENT).text
    assert "review dismiss" in for_person and "--relayed" not in for_person and "user's" not in for_person
    assert "--relayed" in for_agent


@posix
def test_a_person_who_fixes_an_agents_blocker_is_not_sent_to_answer_prompts(blocked_by_an_agent):
    repo = blocked_by_an_agent
    has_claude(repo)
    assert "review start" not in repo.at_terminal("review").text
    repo.write("auth/login.py", LOGIN.replace(QUOTE, "if not is_same(user.password_hash, password):"))
    text = repo.at_terminal("review", answers=[("number or name", "\n")]).text
    assert "rdd review --reviewer claude" in text and "your coding agent" in text
