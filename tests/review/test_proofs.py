"""A blocker's proof: its states, what it decides in a correction, and how it is shown."""

import json
import shutil
from pathlib import Path

import pytest
from models import blocker

BEFORE = "def total(prices):\n    return sum(prices)\n\n\ndef count(prices):\n    return len(prices)\n"
BUGGY = BEFORE.replace("sum(prices)", "sum(set(prices))")
FIXED = BEFORE.replace("sum(prices)", "sum(prices, 0)")
LOOKS_FIXED = BEFORE.replace("sum(prices)", "sum(dict.fromkeys(prices))")


def proof(wrong_if="prices.total([5, 5]) == 5", path="proof.py"):
    verdict = "print('PROOF:', 'WRONG' if bad else 'RIGHT')\nraise SystemExit(bad)\n"
    text = f"import prices\nbad = {wrong_if}\n{verdict}"
    return {"path": path, "text": text, "run": ["python3", path]}


def finds(model, its_proof, *others, replacement=None, **script):
    found = blocker("return sum(set(prices))", 2, "prices.py", proof=its_proof, replacement=replacement)
    reply = {"inspected": True, "summary": "Read it.", "findings": [found, *others]}
    model.script(lens=reply, **script)


@pytest.fixture
def unsandboxed(repo):
    repo.commit({"prices.py": BEFORE})
    repo.write("prices.py", BUGGY)
    return repo


@pytest.fixture
def shop(needs_sandbox, unsandboxed):
    (unsandboxed.home.parent / "bin/bwrap").symlink_to(shutil.which("bwrap"))
    return unsandboxed


def state(result):
    return result.findings[0]["proof"]["state"]


@pytest.mark.parametrize(
    ("wrong_if", "expected"),
    [
        ("prices.total([5, 5]) == 5", "proved"),
        ("prices.total([5, 5]) == 5 or prices.missing", "reproduced"),
        ("prices.count([]) == 0", "fails_before_too"),
        ("prices.total([1, 2]) != 3", "not_reproduced"),
        ("prices.missing", "broken"),
    ],
)
def test_the_state_follows_both_runs_and_the_refuter_still_judges(shop, model, wrong_if, expected):
    finds(model, proof(wrong_if))
    result = shop.rdd("review")
    assert (result.outcome, state(result)) == ("changes_requested", expected)
    assert wrong_if in model.prompts("refuter")[0]
    assert expected in model.prompts("refuter")[0].split("THE PROOF OF")[1]
    assert shop.git("status", "--short") == "M prices.py"


def test_a_proved_blocker_can_be_refuted_as_intended(shop, model):
    finds(model, proof(), refuter="refuted")
    assert shop.rdd("review").outcome == "approved"


def test_the_lens_is_asked_for_a_proof_and_told_the_toolchain(shop, model):
    shop.rdd("review")
    assert "PROOF: WRONG" in model.prompts()[0]
    assert "as `python3`" in model.prompts()[0]


def test_the_setting_stops_both_the_asking_and_the_running(shop, model):
    shop.rdd("config", "set", "proofs", "false")
    finds(model, proof())
    assert state(shop.rdd("review")) == "not_run"
    assert "PROOF: WRONG" not in model.prompts()[0]


def test_without_a_sandbox_a_proof_is_shown_and_never_run(unsandboxed, model, tmp_path):
    trace = tmp_path / "ran"
    finds(model, proof(f"open({str(trace)!r}, 'w')"))
    result = unsandboxed.rdd("review")
    assert (result.outcome, state(result)) == ("changes_requested", "not_run")
    shown = unsandboxed.rdd_text("review", "prove", result.findings[0]["id"])
    assert "import prices" in shown.text
    assert "bubblewrap" in shown.text
    assert not trace.exists()


def test_the_refuter_may_mend_a_broken_proof(shop, model):
    finds(model, proof("prices.missing"), fail=["refuter"])
    shop.rdd("review")
    id = model.calls[-1]["ids"][0]
    verdict = {"id": id, "verdict": "stands", "reason": "A set drops repeats.", "proof": proof()}
    finds(model, None, refuter={"verdicts": [verdict]})
    assert state(shop.rdd("review")) == "proved"


@pytest.mark.parametrize(
    ("replacement", "cures"), [("return sum(prices)", True), ("return max(prices)", False)]
)
def test_a_replacement_is_tried(shop, model, replacement, cures):
    finds(model, proof(), replacement=replacement)
    assert shop.rdd("review").findings[0]["proof"]["replacement_turns_it_right"] is cures


def test_a_fix_that_fails_its_proof_costs_no_model_run_and_the_real_fix_follows(shop, model):
    finds(model, proof(), validator="fixed")
    shop.rdd("review")
    runs = len(model.calls)
    shop.write("prices.py", LOOKS_FIXED)
    for _ in range(2):  # asking again is no second try
        held = shop.rdd("review")
        assert (held.outcome, len(model.calls)) == ("changes_requested", runs)
    assert "still says wrong" in shop.rdd_text("review").text
    shop.write("prices.py", FIXED)
    assert shop.rdd("review").outcome == "approved"
    assert [call["role"] for call in model.calls[runs:]] == ["validator"]
    assert "on the corrected code: right" in model.prompts("validator")[0]


def test_a_second_fix_that_fails_its_proof_escalates_and_a_way_on_is_left(shop, model):
    finds(model, proof(), validator="fixed")
    shop.rdd("review")
    runs = len(model.calls)
    shop.write("prices.py", LOOKS_FIXED)
    shop.rdd("review")
    shop.write("prices.py", LOOKS_FIXED.replace("dict.fromkeys", "frozenset"))
    escalated = shop.rdd("review")
    assert (escalated.outcome, len(model.calls)) == ("escalated", runs)
    model.script(validator="fixed")
    shop.write("prices.py", FIXED)
    assert shop.choose(escalated, "recover").outcome == "approved"


def test_a_proof_that_turns_right_does_not_close_the_blocker_alone(shop, model):
    finds(model, proof(), validator="open")
    shop.rdd("review")
    shop.write("prices.py", BEFORE.replace("sum(prices)", "10"))
    assert shop.rdd("review").outcome == "escalated"


def test_a_step_that_fixes_one_of_two_proved_blockers_goes_on(shop, model):
    shop.write("prices.py", BUGGY.replace("len(prices)", "len(set(prices))"))
    second = blocker("return len(set(prices))", 6, "prices.py", proof=proof("prices.count([5, 5]) == 1"))
    finds(model, proof(), second, validator="fixed")
    shop.rdd("review")
    shop.write("prices.py", FIXED.replace("len(prices)", "len(set(prices))"))
    step = shop.rdd("review")
    assert [(found["line"], found["state"]) for found in step.findings] == [(6, "open"), (2, "fixed")]
    shop.write("prices.py", FIXED)
    assert shop.rdd("review").outcome == "approved"


def test_a_host_s_proof_runs_before_its_refuter_reads_it(shop):
    shop.rdd("review", "start")
    found = blocker("return sum(set(prices))", 2, "prices.py", proof=proof())
    shop.hand_in({"inspected": True, "summary": "Read it.", "findings": [found]}, "--lens", "all")
    prompt = shop.rdd_text("review", "context", "--role", "refuter").text
    assert "proved" in prompt.split("THE PROOF OF")[1]


def test_prove_runs_on_the_working_tree_and_asks_no_model(shop, model):
    finds(model, proof())
    id = shop.rdd("review").findings[0]["id"]
    runs = len(model.calls)
    wrong = shop.rdd("review", "prove", id)
    assert (wrong.outcome, wrong.exit_code) == ("wrong", 1)
    shop.write("prices.py", FIXED)
    right = shop.rdd("review", "prove", id)
    assert (right.outcome, right.exit_code, len(model.calls)) == ("right", 0, runs)


def test_prove_says_when_there_is_no_proof(unsandboxed, model):
    finds(model, {"path": "proof.py"})
    id = unsandboxed.rdd("review").findings[0]["id"]
    assert (
        unsandboxed.follow(unsandboxed.refusal("no_proof", "review", "prove", id)).outcome
        == "changes_requested"
    )


def test_gates_and_status_run_no_proof(shop, model):
    finds(model, proof())
    shop.rdd("review")
    shop.write("prices.py", LOOKS_FIXED)
    shop.git("add", "--all")
    spy = shop.home.parent / "bin/bwrap"
    spy.unlink()
    spy.write_text('#!/bin/sh\n: >"$0.ran"\n')
    spy.chmod(0o755)
    shop.rdd("review", "status")
    assert shop.rdd("review", "validate", "--gate", "pre-commit").outcome == "uncovered"
    assert not Path(f"{spy}.ran").exists()
    shop.rdd("review")
    assert Path(f"{spy}.ran").exists()


def test_proved_blockers_come_first_and_every_report_has_the_proof_as_text(shop, model):
    shop.write("prices.py", BUGGY + "\n\nLIMIT = 3\n")
    marked = proof("prices.total([5, 5]) == 5 and '</details><script>```' != ''")
    unproved = blocker("LIMIT = 3", 9, "prices.py")
    model.script(
        lens={
            "inspected": True,
            "summary": "Read it.",
            "findings": [unproved, blocker("return sum(set(prices))", 2, "prices.py", proof=marked)],
        }
    )
    assert [found["line"] for found in shop.rdd("review").findings] == [2, 9]

    def show(*words):
        return shop.rdd_text("review", "show", *words).stdout

    assert "Proved" in show()
    assert "import prices" not in show()
    assert "import prices" in show("--proofs")
    assert "<script>```" not in show("--format", "html")
    assert "&lt;script&gt;```" in show("--format", "html")
    assert "<details><summary>The proof</summary>" in show("--format", "markdown")
    assert "\n````text\nimport prices" in show("--format", "markdown")
    results = json.loads(show("--format", "sarif"))["runs"][0]["results"]
    assert results[0]["properties"]["proof"] == "proved"
