"""A reviewer for each role, and what a yes is a yes to."""

import json
import os

import pytest
from models import BUGGY_LOGIN, LOGIN, Model

needs_a_terminal = pytest.mark.skipif(os.name == "nt", reason="there is no pty on Windows")


def test_each_role_has_its_own_reviewer_unless_a_flag_names_one(login, model, tmp_path):
    refuter = Model(tmp_path / "refuter")
    login.rdd("config", "set", "refuter_reviewer", refuter.name)
    login.rdd("config", "set", "risk_model", "large")
    login.write("auth/login.py", BUGGY_LOGIN)
    asked = login.rdd("review", "--consent", "relay")
    assert f"{model.name} (risk, reliability" in asked.question
    assert f"{refuter.name} (refuter)" in asked.question
    blocked = login.choose(asked, "granted")
    assert (blocked.outcome, blocked.reviewers) == ("changes_requested", [model.name, refuter.name])
    assert [call["role"] for call in refuter.calls] == ["refuter"] and model.prompts("refuter") == []
    assert [call["lens"] for call in model.calls if call["env"].get("RDD_MODEL") == "large"] == ["risk"]

    login.write("auth/login.py", LOGIN + "another(BUG)\n")
    named = login.rdd("review", "recover", "--reviewer", model.name)
    assert len(refuter.calls) == 1 and len(model.prompts("refuter")) == 1
    assert model.name in named.next_argv


def test_a_role_takes_only_a_reviewer_that_rdd_runs(repo):
    assert repo.rdd("config", "set", "risk_reviewer", "Host").code == "usage"
    assert "counts only once" in repo.rdd_text("config", "set", "risk_reviewer", "codex").stdout


def test_a_repository_cannot_supply_a_roles_program(login, model):
    login.write("tools/ask", "#!/bin/sh\n").chmod(0o755)
    settings = login.rdd("config", "get").path
    login.write(settings, 'refuter_reviewer = "command:tools/ask"\n')
    assert (login.rdd("review").code, model.calls) == ("reviewer_missing", [])


def test_parallel_runs_is_how_many_are_under_way(login, model):
    login.rdd("config", "set", "parallel_runs", "1")
    model.script(fail=["risk"])
    assert login.rdd("review").code == "reviewer_failed"
    assert [call["lens"] for call in model.calls] == ["risk"]


def test_a_missing_reviewer_is_named_before_consent_is_asked(login):
    assert login.rdd("review", "--reviewer", "claude", "--consent", "relay").code == "reviewer_missing"


@needs_a_terminal
def test_a_yes_to_a_costly_review_is_for_that_review_alone(login, model):
    login.rdd("config", "set", "max_model_runs", "1")
    assert "approved" in login.at_terminal("review", answers=[("Go ahead?", "y\n")]).stdout
    login.write("shapes.py", "print(2 * 3)\n")
    asked = login.at_terminal("review", answers=[("from now on in this clone?", "n\n")])
    assert "declined" in asked.stdout and "Three more lenses" in asked.stdout


def test_a_role_that_strict_does_not_accept_is_not_paid_again_and_again(repo, model):
    repo.commit({".rdd/policy.toml": f"[strict]\nreviewers = [{json.dumps(model.name)}]\n"})
    repo.rdd("config", "set", "risk_reviewer", Model(model.folder.with_name("other")).name)
    repo.write("auth/login.py", LOGIN)
    assert [repo.rdd("review").model_runs for _ in range(2)] == [4, 0]
    assert repo.rdd("review", "--reviewer", model.name).model_runs == 1  # the lens that was the other's
    assert repo.rdd("review", "validate", "--gate", "post-apply", "--strict").outcome == "covered"
