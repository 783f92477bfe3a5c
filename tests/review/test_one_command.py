"""The main job: `rdd review`."""

import json
import os

import pytest
from harness import files_under
from models import BUGGY_LOGIN, LOGIN, ORDINARY, blocker

LENSES = ["risk", "reliability", "resilience", "readability"]
CLEAN = json.dumps({"inspected": True, "summary": "Fine.", "findings": []})


@pytest.mark.parametrize("lines", [1, 1000])
@pytest.mark.cold
def test_prose_passes_with_no_model_and_one_line(repo, model, lines):
    repo.write("docs/guide.md", "".join(f"Sentence number {number}.\n" for number in range(lines)))
    text = repo.rdd_text("review")
    assert (text.exit_code, len(text.stdout.splitlines()), text.stderr) == (0, 1, "")
    result = repo.rdd("review")
    assert (result.outcome, result.risk_level, result.selected_lenses) == ("passed", "low", [])
    assert model.calls == []


@pytest.mark.cold
def test_login_code_gets_four_lenses_and_is_never_paid_for_twice(login, model):
    first = login.rdd("review")
    assert (first.outcome, first.exit_code, first.model_runs) == ("approved", 0, 4)
    assert (first.risk_level, first.selected_lenses, first.next_action) == ("high", LENSES, None)
    assert first.risk_evidence[0]["path"] == "auth/login.py"
    assert sorted(call["lens"] for call in model.calls) == sorted(LENSES)
    again = login.rdd("review")
    assert (again.outcome, again.model_runs, again.review) == ("approved", 0, first.review)
    assert login.rdd("review", "status").outcome == "approved"


def test_the_lenses_run_at_the_same_time(login, model):
    model.script(wait=LENSES)
    running = login.start("review")
    model.await_calls(4)
    model.release()
    assert running().outcome == "approved"


def test_ordinary_code_gets_one_lens(repo, model):
    repo.write("shapes.py", ORDINARY)
    result = repo.rdd("review")
    assert (result.outcome, result.risk_level, result.model_runs) == ("approved", "medium", 1)


@pytest.mark.parametrize(
    ("verdict", "outcome", "state", "exit_code"),
    [
        ("stands", "changes_requested", "open", 1),
        ("unsure", "changes_requested", "open", 1),
        ("refuted", "approved", "refuted", 0),
    ],
)
def test_the_refuter_decides_whether_a_blocker_stands(login, model, verdict, outcome, state, exit_code):
    model.finds(blocker("user.password_hash != hash_password(password)"), refuter=verdict)
    result = login.rdd("review")
    assert (result.outcome, result.exit_code, result.model_runs) == (outcome, exit_code, 5)
    assert [found["state"] for found in result.findings] == [state]
    assert model.calls[-1]["ids"] == [result.findings[0]["id"]]
    model.script()
    assert (login.rdd("review").outcome, len(model.calls)) == (outcome, 5)


@pytest.mark.cold
def test_a_finding_is_shown_with_its_code_and_fix_and_no_colour_when_piped(login, model):
    model.finds(blocker("user.password_hash != hash_password(password)"))
    text = login.rdd_text("review").stdout
    assert text.startswith("Compared the working tree against HEAD")
    assert "    5 │     if user.password_hash != hash_password(password):" in text
    assert "Fix: Use compare_digest." in text and "5 model runs" in text and "\x1b" not in text


@pytest.mark.cold
def test_without_a_reviewer_it_says_that_no_model_read_it_and_naming_one_upgrades(login, model):
    del login.env["RDD_REVIEWER"]
    checked = login.rdd("review")
    assert (checked.outcome, checked.model_runs) == ("checked", 0)
    assert "No model read" in login.rdd_text("review").stdout
    assert login.choose(checked, "start").outcome == "awaiting_results"
    upgraded = login.rdd("review", "--reviewer", model.name)
    assert (upgraded.outcome, upgraded.model_runs) == ("approved", 4)
    assert login.rdd("review").outcome == "approved"


@pytest.mark.cold
def test_an_empty_change(repo):
    assert repo.rdd("review").outcome == "nothing_to_review"
    assert not (repo.path / ".git/rdd").exists()


@pytest.mark.cold
def test_the_agent_drives_it_by_next_argv_alone_from_another_folder(login, tmp_path):
    login.write("auth/login.py", BUGGY_LOGIN)
    elsewhere = login.at(tmp_path / "some where")

    def drive(result, verdict):
        while result.outcome == "awaiting_results":
            reply = ""
            if "submit" in result.next_argv:
                assert "BUG" in result.prompt
                verdicts = [{"id": id, "verdict": verdict} for id in result.finding_ids]
                findings = [blocker("or BUG", 7)] if result.lens == "risk" else []
                reply = json.dumps({"inspected": True, "findings": findings, "verdicts": verdicts})
            result = elsewhere.follow(result, stdin=reply)
        return result

    blocked = drive(elsewhere.rdd("review", "start", "--cwd", "../work"), "stands")
    assert (blocked.outcome, blocked.needs, blocked.exit_code) == ("changes_requested", "edit", 1)
    login.write("auth/login.py", LOGIN)
    done = drive(elsewhere.follow(blocked), "fixed")
    assert (done.outcome, done.reviewers, done.self_reported) == ("approved", ["host"], True)
    assert login.rdd("review", "validate", "--gate", "post-apply").outcome == "covered"


def test_the_agent_reads_the_frozen_change_whatever_happens_to_the_tree(login):
    login.rdd("review", "start")
    login.write("auth/login.py", "something = 'else'\n")
    login.git("gc", "--prune=now", "--quiet")
    for lens in LENSES:
        assert "password_hash !=" in login.rdd_text("review", "context", "--lens", lens).stdout
        last = login.rdd("review", "submit", "--lens", lens, "--input", "-", stdin=CLEAN)
    done = login.follow(last)
    assert done.outcome == "approved"
    assert login.rdd("review", "validate", "--gate", "post-apply").outcome == "uncovered"
    assert login.follow(done).outcome == "awaiting_results"


def test_steps_out_of_order_each_name_the_right_one(login):
    started = login.follow(login.refusal("no_review", "review", "finalize"))
    assert [request["lens"] for request in started.requests] == LENSES
    assert login.follow(login.refusal("results_missing", "review", "finalize")).lens == "risk"
    asked = login.follow(login.refusal("not_requested", "review", "context", "--role", "refuter"))
    rejected = login.refusal("reply_unreadable", *asked.next_argv[1:], stdin="I cannot read the diff.")
    assert login.follow(rejected, stdin=CLEAN).exit_code == 0
    reply = login.home / "reply.json"
    reply.write_bytes(b"\xef\xbb\xbf" + CLEAN.encode() + b"\r\n")
    for lens in LENSES[1:]:
        login.rdd("review", "context", "--lens", lens)
        login.rdd("review", "submit", "--lens", lens.upper(), "--input", reply)
    assert login.follow(login.rdd("review", "status")).outcome == "approved"


def test_a_second_submission_cannot_drop_a_blocker(login):
    login.rdd("review", "start")
    login.rdd("review", "context", "--lens", "risk")
    submit = ("review", "submit", "--lens", "risk", "--input", "-")
    login.rdd(*submit, stdin=json.dumps({"inspected": True, "findings": [blocker("password_hash !=")]}))
    assert len(login.rdd(*submit, stdin=CLEAN).findings) == 1


def test_the_repository_is_left_byte_for_byte(login, model):
    login.write("new.py", ORDINARY)
    login.write("staged.py", ORDINARY)
    login.git("add", "staged.py")
    os.utime(login.path / "README.md")  # git would like to refresh the index now
    before = files_under(login.path, login.home, login.home.parent / "tmp")
    for words in (["assess"], ["status"], ["mode", "status"], ["validate", "--gate", "post-apply"]):
        assert login.rdd("review", *words).exit_code == 0
    assert files_under(login.path, login.home, login.home.parent / "tmp") == before
    assert login.rdd("review").outcome == "approved"
    after = files_under(login.path, login.home, login.home.parent / "tmp")
    assert {path: data for path, data in after.items() if ".git/rdd/" not in path.as_posix()} == before


@pytest.mark.parametrize(
    "words",
    [
        ["--projection", "staged", "--base-ref", "main"],
        ["--projection", "staged", "--committed-only"],
        ["--model", "large"],
        ["start", "--reviewer", "claude"],
        ["validate", "--gate", "pre-commit", "--base-ref", "main"],
    ],
)
def test_conflicting_flags_name_the_cause_and_a_command_without_it(login, words):
    result = login.refusal("conflicting_flags", "review", *words)
    assert result.exit_code == 2
    assert login.follow(result).exit_code == 0


@pytest.mark.parametrize(
    "words", [["revew"], ["review", "mode", "sideways"], ["review", "--nope"], ["review", "--cwd", "absent"]]
)
def test_wrong_usage_is_one_json_object_with_a_way_on(repo, words):
    result = repo.refusal("usage", *words)
    assert result.exit_code == 2
    assert repo.follow(result).exit_code == 0


@pytest.mark.cold
def test_a_failed_lens_keeps_the_finished_ones(login, model):
    model.script(fail=["resilience"])
    failed = login.rdd("review")
    assert (failed.outcome, failed.exit_code) == ("refused", 3)
    assert login.rdd("review", "validate", "--gate", "post-apply").outcome == "uncovered"
    model.script()
    resumed = login.follow(failed)
    assert (resumed.outcome, resumed.model_runs) == ("approved", 1)


def test_changing_the_reviewer_keeps_results_and_open_findings(login, model):
    model.finds(blocker("password_hash !="), fail=["readability"])
    login.rdd("review")
    assert login.rdd("review", "--reviewer", "builtin").outcome == "changes_requested"
    started = login.rdd("review", "start")
    assert [request["lens"] for request in started.requests] == ["readability"]
    assert [found["state"] for found in started.findings] == ["open"]
