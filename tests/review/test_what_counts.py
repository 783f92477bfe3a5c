"""A receipt rests on prompts that reached their reader, and on checks that ran on this very tree."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from models import ORDINARY, blocker
from stories import on_main

CLEAN = json.dumps({"inspected": True, "summary": "Read it.", "findings": []})
TOKEN = "ghp_" + "Zx81kQm4Vt7LpR2wYc9HbN3sJd6FgA0uEo5T"
BUGGY = "def height(n):\n    return BUG(n) * 3\n"


def gate(place, name="pre-pr"):
    return place.rdd("review", "validate", "--gate", name, "--strict")


@pytest.mark.parametrize("pages", [[], ["1"], ["2"]])
def test_a_host_that_lacks_a_page_is_sent_to_fetch_it(topic, pages):
    topic.commit({"long.py": "".join(f"size_{number} = width * {number} + 1\n" for number in range(900))})
    topic.rdd("review", "start")
    for page in pages:
        topic.rdd("review", "context", "--page", page)
    reply = topic.rdd("review", "submit", "--input", "-", stdin=CLEAN)
    assert (reply.code, topic.rdd("review", "finalize").code) == ("not_requested", "results_missing")
    assert gate(topic).outcome == "uncovered"
    while "submit" not in reply.next_argv:
        reply = topic.follow(reply)
    assert topic.follow(topic.follow(reply, stdin=CLEAN)).outcome == "approved"


@pytest.mark.parametrize("refetched", [False, True])
def test_a_late_reply_does_not_land_on_newer_code(topic, model, refetched):
    topic.write("new.py", BUGGY)
    found = topic.rdd("review").findings[0]
    topic.write("new.py", BUGGY.replace("BUG(n)", "n"))
    asked = topic.follow(topic.rdd("review", "start"))
    topic.write("new.py", BUGGY.replace("BUG", "never_seen"))
    newer = topic.rdd("review", "start")
    if refetched:
        topic.follow(newer)
    fixed = json.dumps({"verdicts": [{"id": found["id"], "verdict": "fixed", "reason": "It multiplies."}]})
    assert topic.follow(asked, stdin=fixed).code == "not_requested"
    assert topic.rdd("review", "finalize").outcome != "approved"


def test_a_host_tells_the_refuter_that_it_has_disproved_its_own_finding(login):
    login.rdd("review", "start")
    claim = {"inspected": True, "findings": [blocker("user.password_hash != hash_password(password)")]}
    [found] = login.hand_in(claim, "--lens", "risk").findings
    doubt = {"id": found["id"], "verdict": "refuted", "reason": "The hash is salted for each try."}
    for lens in ("reliability", "resilience", "readability"):
        login.hand_in({"inspected": True, "findings": [], "verdicts": [doubt]}, "--lens", lens)
    assert login.rdd("review", "finalize").outcome == "awaiting_results"
    assert doubt["reason"] in login.rdd("review", "context", "--role", "refuter").prompt


def test_recovering_from_a_hosts_review_uses_the_reviewer_that_is_named(topic, model):
    topic.write("new.py", BUGGY)
    topic.rdd("review")
    topic.write("new.py", "".join(f"size_{number} = {number}\n" for number in range(30)))
    assert topic.rdd("review", "start").outcome == "escalated"
    assert topic.rdd("review", "recover").outcome == "approved"


def test_an_intent_and_a_branchs_report_outlive_a_review_with_no_model(topic, model):
    topic.commit({"new.py": ORDINARY, "CHANGES.md": "- Add area.\n"})
    assert topic.rdd("review", "--reviewer", "builtin", "--intent", "Measure the zebra").outcome == "checked"
    assert topic.rdd("review").outcome == "approved"
    assert "Measure the zebra" in model.prompts()[0]
    assert topic.rdd("review", "show", "--branch").outcome == "approved"


@pytest.mark.parametrize("accepting", ['checked = "accepted"', 'reviewers = ["builtin"]', ""])
def test_strict_takes_checked_only_where_the_policy_does(topic, model, accepting):
    on_main(topic, {".rdd/policy.toml": f"[strict]\n{accepting}\n"})
    topic.commit({"new.py": ORDINARY})
    topic.rdd("review", "--reviewer", "builtin")
    judged = gate(topic)
    assert (judged.outcome == "covered") == bool(accepting)
    if not accepting:
        assert topic.follow(judged).outcome == "approved"


def test_a_workflow_that_is_named_like_a_lock_file_is_read(topic, model):
    topic.commit(
        {".github/workflows/pnpm-lock.yaml": "on: push\njobs:\n  a:\n    steps:\n      - run: ./BUG.sh\n"}
    )
    assert topic.rdd("review").outcome == "changes_requested"


def test_a_gate_takes_the_four_lenses_that_followed_a_check_with_no_model(topic, model):
    topic.commit({"new.py": ORDINARY})
    topic.rdd("review", "--reviewer", "builtin")
    security = {"path": "new.py", "quote": "return width * height", "reason": "It sizes a buffer."}
    model.script(lens={"inspected": True, "findings": [], "security": security})
    assert topic.rdd("review").risk_level == "high"
    model.script()
    topic.commit({"new.py": ORDINARY + "print(area(4, 5))\n"})
    assert (topic.rdd("review").outcome, len(model.calls)) == ("approved", 5)
    assert topic.rdd("review", "validate", "--gate", "pre-pr").uncovered == []


def test_the_later_of_two_steps_is_covered_once_the_earlier_is_merged(topic, model):
    steps = "".join(f"size_{number} = {number}\n" for number in range(9))
    on_main(topic, {"sizes.py": steps})
    for text in (f"{steps}one = 1\n", f"{steps}one = 1\n".replace("= 4", "= 44")):
        topic.commit({"sizes.py": text})
        topic.rdd("review")
    topic.git("switch", "--quiet", "main")
    topic.git("merge", "--quiet", "topic~")
    on_main(topic, {"sizes.py": f"zero = 0\n{steps}one = 1\n"})
    assert gate(topic).outcome == "covered"


def test_a_rename_beside_blocked_work_is_read_like_any_other(topic, model):
    on_main(topic, {"util.py": ORDINARY})
    topic.write("README.md", f"# Project\nUse it.\n{TOKEN}\n")
    assert topic.rdd("review", "--reviewer", "builtin").outcome == "changes_requested"
    topic.write("README.md", "# Project\nUse it.\n")
    topic.git("mv", "util.py", "helpers.py")
    assert topic.rdd("review", "--reviewer", "builtin").outcome == "checked"
    assert (topic.rdd("review").outcome, len(model.calls)) == ("approved", 1)


def test_strict_takes_no_refutation_from_a_reviewer_that_it_does_not_accept(topic, model):
    on_main(topic, {".rdd/policy.toml": '[strict]\nreviewers = ["command"]\n'})
    topic.commit({"new.py": ORDINARY})
    assert topic.rdd("review").outcome == "approved"
    topic.git("switch", "--quiet", "--create", "wider")
    topic.commit({"caller.py": "size = area(1, 2)\n"})
    topic.rdd("review", "start")
    claim = {"inspected": True, "findings": [blocker("return width * height", 2, "new.py")]}
    [found] = topic.hand_in(claim, "--lens", "all").findings
    verdict = {"id": found["id"], "verdict": "refuted", "reason": "Both sides are numbers."}
    topic.hand_in({"verdicts": [verdict]}, "--role", "refuter")
    topic.rdd("review", "finalize")
    topic.git("switch", "--quiet", "topic")
    assert topic.rdd("review", "validate", "--gate", "pre-pr").outcome == "covered"
    judged = gate(topic)
    assert judged.outcome == "uncovered"
    model.script(refuter="refuted", validator="fixed")
    assert topic.follow(judged).outcome == "approved"
    assert gate(topic).outcome == "covered"


# Checks


def checking(place, command, files=None, strict='checks = "required"'):
    policy = f"[[check]]\nname = 'unit'\nrun = '{command}'\n[strict]\n{strict}\n"
    on_main(place, {".rdd/policy.toml": policy, **(files or {})})


def test_a_check_that_passed_before_a_rebase_runs_again_and_no_model_does(topic, model):
    checking(topic, "git grep -q cents money.py", {"money.py": "cents = 100\n"})
    topic.commit({"mean.py": "from money import cents\n"})
    assert topic.rdd("review", "--trust").outcome == "approved"
    for text, outcome in (("pence = 100\n", "changes_requested"), ("cents = 1\n", "approved")):
        on_main(topic, {"money.py": text})
        judged = gate(topic)
        assert (judged.outcome, topic.rdd("review", "status").outcome != "approved") == ("uncovered", True)
        assert topic.follow(judged).outcome == outcome
    assert (gate(topic).outcome, len(model.calls)) == ("covered", 1)


@pytest.mark.parametrize("by_product", ["junit.xml", "README.md"])
def test_a_failure_counts_whatever_files_it_left_behind(topic, model, by_product):
    checking(topic, f"echo report > {by_product} && git grep -q absent new.py", strict="")
    topic.commit({"new.py": ORDINARY})
    assert topic.rdd("review", "--trust").outcome == "changes_requested"
    assert topic.rdd("review").outcome == "changes_requested"
    assert gate(topic).outcome == "uncovered"


def test_a_failure_is_not_cured_by_an_edit_after_which_the_check_cannot_run(topic, model):
    checking(topic, "git grep -q absent new.py", strict="")
    topic.commit({"new.py": ORDINARY})
    topic.rdd("review", "--trust")
    topic.commit({"new.py": ORDINARY + "print(1)\n"})
    topic.write("scratch.py", "size = 1\n")
    assert topic.rdd("review", "--committed-only").outcome == "changes_requested"


def test_a_failed_check_runs_again_when_only_prose_is_left_of_the_change(topic, model):
    checking(topic, "git grep -q cents money.py", {"money.py": "cents = 100\n"}, strict="")
    topic.write("README.md", "# Project\nIt counts money.\n")
    topic.write("money.py", "pence = 100\n")
    blocked = topic.rdd("review", "--trust")
    assert blocked.outcome == "changes_requested"
    topic.git("checkout", "money.py")
    assert topic.follow(blocked).outcome == "passed"


# The clone


@pytest.mark.parametrize("transfer", [shutil.copytree, shutil.move])
def test_a_clone_that_is_copied_or_moved_has_its_last_review(topic, model, tmp_path, transfer):
    topic.write("new.py", BUGGY)
    blocked = topic.rdd("review")
    there = topic.at(transfer(topic.path, tmp_path / "elsewhere"))
    shown = there.rdd("review", "show")
    assert (shown.review, shown.outcome) == (blocked.review, "changes_requested")
    there.write("new.py", BUGGY.replace("BUG(n)", "n"))
    assert there.rdd("review").outcome == "approved"
    assert model.calls[-1]["role"] == "validator"


@pytest.mark.parametrize(("text", "outcome"), [("n", "approved"), ("BUG(n, 1)", "changes_requested")])
def test_a_blocked_review_whose_content_was_dropped_reads_the_file_again(topic, model, text, outcome):
    topic.write("new.py", BUGGY)
    topic.rdd("review")
    with closing(sqlite3.connect(topic.path / ".git/rdd/reviews.sqlite3")) as store:
        store.executescript("DELETE FROM blobs; DELETE FROM held_blobs; DELETE FROM held")
    assert topic.rdd("review", "show").outcome == "changes_requested"
    topic.commit({"new.py": BUGGY.replace("BUG(n)", text)})
    assert topic.rdd("review").outcome.replace("escalated", "changes_requested") == outcome
    assert (gate(topic).outcome == "covered") == (outcome == "approved")
