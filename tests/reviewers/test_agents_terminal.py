"""An agent that runs commands in a terminal is still no person, and nothing waits for its answer."""

import json
import os

import pytest
from models import blocker

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
GEMINI = {"GEMINI_CLI": "1"}


def test_neither_json_nor_an_agents_terminal_is_asked_for_consent(login, model):
    login.rdd("config", "set", "max_model_runs", "1")
    as_json = login.at_terminal("review", "--json")
    assert json.loads(as_json.text[as_json.text.index('{"schema"') :])["outcome"] == "awaiting_consent"
    as_text = login.at_terminal("review", env=GEMINI)
    assert "--consent" in as_text.text and "[y/N]" not in as_text.text
    assert model.calls == []


def test_an_agents_terminal_dismisses_nothing(login, model):
    model.finds(blocker("if user.password_hash != hash_password(password):"))
    [finding] = login.rdd("review", "--consent", "granted").findings
    refused = login.at_terminal("review", "dismiss", finding["id"], "--reason", "Fine.", env=GEMINI)
    assert refused.exit_code == 3 and "Gemini CLI" in refused.text and "--relayed" in refused.text
    assert login.rdd("review", "status").outcome == "changes_requested"
