"""`rdd review log`, and what `rdd review show` says in every format."""

import json
import sqlite3
from contextlib import closing

from harness import files_under
from models import BUGGY_LOGIN, LOGIN, ORDINARY, blocker

from rdd.git.repo import find
from rdd.store.ledger import Ledger

FORMATS = ("text", "json", "markdown", "sarif", "html")
CLEAN = json.dumps({"inspected": True, "findings": []})


def every_format(place, *words):
    shown = {name: place.rdd_text("review", "show", *words, "--format", name) for name in FORMATS}
    assert {(result.exit_code, result.stderr) for result in shown.values()} == {(0, "")}
    return {name: result.stdout for name, result in shown.items()}


def test_with_no_review_nothing_is_created_and_the_advice_makes_one(login):
    before = files_under(login.path, login.home)
    assert login.rdd("review", "log").reviews == []
    refused = login.refusal("no_review", "review", "show")
    assert files_under(login.path, login.home) == before and not (login.path / ".git/rdd").exists()
    login.follow(refused)
    shown = login.rdd("review", "show")
    assert shown.outcome == "checked" and "No model read" in shown.message


def test_a_correction_is_one_row_and_the_newest_review_comes_first(login, model):
    login.write("auth/login.py", BUGGY_LOGIN)
    first = login.rdd("review").review
    [row] = login.rdd("review", "log").reviews
    assert (row["outcome"], row["open_blockers"]) == ("changes_requested", 1)
    login.write("auth/login.py", LOGIN)
    login.rdd("review")
    login.commit()
    login.write("shapes.py", ORDINARY)
    second = login.rdd("review").review
    before = files_under(login.path, login.home)

    assert [(row["review"], row["rounds"]) for row in login.rdd("review", "log").reviews] == [
        (second, ["approved"]),
        (first, ["changes_requested", "approved"]),
    ]
    *rows, totals = login.rdd_text("review", "log").stdout.splitlines()
    assert [row[:8] for row in rows] == [second, first] and "characters sent" in totals
    limited = login.rdd("review", "log", "--limit", "1")
    assert (len(limited.reviews), limited.more) == (1, True)
    assert login.rdd("review", "log", "--limit", "0").code == "usage"
    assert login.rdd("review", "show").review == second
    older = login.rdd("review", "show", first[:6].upper())
    assert (older.outcome, [found["state"] for found in older.findings]) == ("approved", ["fixed"])
    listed = login.follow(login.refusal("no_review", "review", "show", "nonsense"))
    assert len(listed.reviews) == 2
    assert files_under(login.path, login.home) == before


def test_the_receipt_is_in_every_format_and_in_none_while_review_is_off(repo):
    repo.commit({".rdd/policy.toml": '[[check]]\nname = "unit"\nrun = "true"\n'})
    repo.write("shapes.py", ORDINARY)
    step = repo.rdd("review", "start")
    said = json.dumps({"inspected": True, "findings": [blocker("width * height", 2, "shapes.py")]})
    while step.outcome == "awaiting_results":
        verdicts = [{"id": id, "verdict": "stands"} for id in step.json.get("finding_ids", [])]
        step = repo.follow(step, stdin=json.dumps({"verdicts": verdicts}) if verdicts else said)
    repo.rdd("review", "dismiss", step.findings[0]["id"], "--relayed", "--reason", "Nothing is secret here")

    shown = every_format(repo)
    parsed = json.loads(shown.pop("json"))
    assert parsed == repo.rdd("review", "show").json
    assert (parsed["outcome"], parsed["self_reported"]) == ("approved", True)
    assert parsed["receipt"]["checks"] == {"unit": "not run"}
    assert parsed["receipt"]["dismissals"][0]["authorization"] == "relayed"
    [dismissed] = json.loads(shown["sarif"])["runs"][0]["results"]
    assert (dismissed["properties"]["severity"], dismissed["level"]) == ("blocker", "note")
    for text in shown.values():
        assert "host (self-reported)" in text and "unit: not run" in text
        assert "relayed by an agent: Nothing is secret here" in text

    repo.rdd("review", "mode", "disable")
    off = [
        *every_format(repo).values(),
        repo.rdd("review", "log").stdout,
        repo.rdd_text("review", "log").stdout,
    ]
    for text in off:
        assert "disabled" in text and "approved" not in text.lower().replace(
            ".approved,", ""
        )  # a style's name


def test_results_without_a_receipt_are_no_approval(repo):
    repo.write("shapes.py", ORDINARY)
    asked = repo.follow(repo.rdd("review", "start"))
    submitted = repo.follow(asked, stdin=CLEAN)
    unfinished = repo.rdd("review", "show")
    assert (unfinished.outcome, unfinished.receipt) == ("awaiting_results", None)
    assert repo.rdd("review", "log").reviews[0]["outcome"] == "awaiting_results"
    sarif = json.loads(repo.rdd("review", "show", "--format", "SARIF").document)
    assert sarif["runs"][0]["invocations"][0]["executionSuccessful"] is False
    repo.follow(submitted)
    assert repo.rdd("review", "show").outcome == "approved"


def test_a_review_whose_content_was_dropped_keeps_its_findings(login, model, monkeypatch):
    model.finds(blocker("user.password_hash !=", severity="warning"))
    change = login.rdd("review").change
    monkeypatch.setattr("os.environ", login.env)
    with Ledger(find(str(login.path))) as ledger, ledger.write() as writer:
        writer.drop_content(change)  # as the ledger does once a hundred newer changes have come
    shown = every_format(login)
    assert json.loads(shown["json"])["files"][0]["unread"] == "dropped"
    assert all("It leaks through timing." in text and "approved" in text for text in shown.values())
    assert all("no longer kept" in shown[name] for name in ("text", "markdown", "html"))


def test_a_receipt_whose_review_a_repair_lost_is_still_listed_and_shown(login, model):
    login.write("auth/login.py", BUGGY_LOGIN)
    review = login.rdd("review").review
    login.write("auth/login.py", LOGIN)
    fixed = login.rdd("review").change
    with closing(sqlite3.connect(login.path / ".git/rdd/reviews.sqlite3")) as database, database:
        database.execute(
            "UPDATE facts SET body = x'00' WHERE kind IN ('Change', 'Status') AND instr(body, ?)",
            [fixed.encode()],
        )
    assert login.follow(login.refusal("store_damaged", "review", "log")).outcome == "repaired"
    [row] = login.rdd("review", "log").reviews
    assert (row["review"], row["outcome"], row["risk_level"]) == (review, "approved", None)
    assert all("only its receipt" in text for text in every_format(login, review).values())
