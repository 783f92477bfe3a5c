"""The one lens of a medium change can make it high risk, and that level holds."""

import json

from models import ORDINARY, blocker

QUOTE = "return width * height"
NOTE = {"path": "shapes.py", "quote": QUOTE, "reason": "The area bounds an upload."}
CLEAN = {"inspected": True, "findings": []}


def gate(place, name="post-apply"):
    return place.rdd("review", "validate", "--gate", name, "--strict")


def test_the_first_lens_is_kept_and_the_other_three_run(repo, model):
    repo.write("shapes.py", ORDINARY)
    model.script(lens=CLEAN | {"security": NOTE})
    result = repo.rdd("review")
    assert (result.outcome, result.risk_level, result.model_runs) == ("approved", "high", 4)
    assert len({call["lens"] for call in model.calls}) == 4
    assert "Three more lenses" in result.stderr
    assert (result.risk_evidence[0]["rule"], result.risk_evidence[0]["line"]) == ("lens-security", 2)
    repo.write("README.md", "Other words.\n")
    assert gate(repo).receipts[0]["raised"][0]["path"] == "shapes.py"


def test_a_quote_that_is_not_in_the_change_raises_nothing(repo, model):
    repo.commit({"shapes.py": ORDINARY})
    repo.write("shapes.py", ORDINARY + "print(area(4, 5))\n")
    model.script(lens=CLEAN | {"security": NOTE})
    assert ((result := repo.rdd("review")).risk_level, result.model_runs) == ("medium", 1)


def test_it_holds_while_the_host_has_lenses_left_whatever_receipt_there_was(repo):
    repo.write("shapes.py", ORDINARY)
    assert repo.rdd("review").outcome == "checked"
    assert repo.rdd("review", "validate", "--gate", "post-apply").outcome == "covered"
    asked = repo.follow(repo.rdd("review", "start"))
    raised = repo.follow(asked, stdin=json.dumps(CLEAN | {"security": NOTE}))
    assert (raised.risk_level, len(raised.requests)) == ("high", 3)
    assert (repo.rdd("review", "status").risk_level, gate(repo).gaps[0]["risk_level"]) == ("high", "high")
    assert "touches security" in repo.rdd("hook", "stop").message
    repo.rdd("review", "abandon")
    repo.write("shapes.py", "import os\n" + ORDINARY)
    assert (repo.rdd("review", "--reviewer", "builtin").risk_level, gate(repo).outcome) == (
        "high",
        "uncovered",
    )


def test_it_holds_through_a_correction_that_rewrites_its_line(repo, model):
    repo.write("shapes.py", ORDINARY)
    model.script(lens={"inspected": True, "findings": [blocker(QUOTE, 2, "shapes.py")], "security": NOTE})
    assert repo.rdd("review").model_runs == 5
    repo.write("shapes.py", ORDINARY.replace("width * height", "abs(width) * height"))
    fixed = repo.rdd("review")
    assert (fixed.outcome, fixed.risk_level, fixed.model_runs) == ("approved", "high", 1)
    assert gate(repo).outcome == "covered"
