"""A blocker follows its code, and closes only when that is gone or a validator saw the fix."""

import pytest
from models import ORDINARY, blocker

FAULTY = "def height(rows):\n    return BUG(rows) * 3\n"
GUARD = "def check(rows):\n    limit(rows)\n    count(rows)\n"


def gate(place, name="post-apply"):
    return place.rdd("review", "validate", "--gate", name, "--strict")


def open_blockers(result):
    blockers = [found for found in result.findings if found["severity"] == "blocker"]
    return [(found["id"], found["path"]) for found in blockers if found["state"] == "open"]


@pytest.fixture
def blocked(published, model):
    published.commit({"shapes.py": ORDINARY})
    published.git("push", "--quiet")
    published.git("switch", "--quiet", "--create", "feature")
    published.write("sizes.py", FAULTY)
    result = published.rdd("review")
    assert (result.outcome, result.model_runs) == ("changes_requested", 2)
    return result.findings[0]["id"]


def test_through_a_rename_which_costs_no_run_and_no_correction(published, model, blocked):
    (published.path / "sizes.py").rename(published.path / "measures.py")
    renamed = published.rdd("review")
    assert (open_blockers(renamed), renamed.model_runs) == ([(blocked, "measures.py")], 0)
    published.write("measures.py", FAULTY.replace("BUG", "len"))
    assert ((fixed := published.rdd("review")).outcome, fixed.model_runs) == ("approved", 1)
    assert gate(published).outcome == "covered"


def test_into_another_file_on_another_branch(published, model, blocked):
    published.rdd("review", "abandon")
    (published.path / "sizes.py").unlink()
    published.git("switch", "--quiet", "--create", "other")
    published.commit({"shapes.py": ORDINARY + FAULTY})
    assert open_blockers(published.rdd("review", "--reviewer", "builtin")) == [(blocked, "shapes.py")]
    assert blocked in gate(published, "pre-pr").gaps[0]["reason"]


def test_past_a_push_where_its_fix_still_costs_one_run(published, model, blocked):
    published.commit()
    published.git("push", "--quiet", "--set-upstream", "origin", "feature")
    for command in (["review"], ["review", "status"]):
        assert open_blockers(published.rdd(*command)) == [(blocked, "sizes.py")]
    for name in ("post-apply", "pre-push", "pre-pr"):
        assert blocked in gate(published, name).gaps[0]["reason"]
    assert blocked in published.rdd("hook", "stop").message
    published.commit({"sizes.py": FAULTY.replace("BUG", "len")})
    assert ((fixed := published.rdd("review")).outcome, fixed.model_runs) == ("approved", 1)
    assert gate(published, "pre-pr").outcome == gate(published, "pre-push").outcome == "covered"


def test_onto_the_default_branch_without_holding_up_other_branches(published, model):
    published.write("sizes.py", FAULTY)
    id = published.rdd("review").findings[0]["id"]
    published.commit()
    published.git("push", "--quiet")
    named = published.rdd("review")
    assert (named.outcome, open_blockers(named), named.files) == ("changes_requested", [(id, "sizes.py")], [])
    assert gate(published).uncovered == ["sizes.py"]
    published.git("switch", "--quiet", "--create", "other")
    assert published.rdd("review").outcome == "nothing_to_review"
    published.git("switch", "--quiet", "main")
    published.write("sizes.py", FAULTY.replace("BUG", "len"))
    assert (published.rdd("review").outcome, gate(published).outcome) == ("approved", "covered")


def test_it_closes_when_a_reviewed_file_loses_the_bad_line_again(repo, model):
    repo.write("shapes.py", ORDINARY)
    repo.rdd("review")
    repo.write("shapes.py", ORDINARY + "total = BUG\n")
    assert repo.rdd("review").outcome == "changes_requested"
    repo.write("shapes.py", ORDINARY)
    assert ((result := repo.rdd("review")).outcome, result.model_runs) == ("approved", 0)
    repo.write("shapes.py", ORDINARY + "".join(f"value_{number} = 1\n" for number in range(30)))
    assert ((result := repo.rdd("review")).outcome, result.findings) == ("approved", [])


def test_it_reopens_when_any_working_part_of_its_fix_is_undone(published, model, blocked):
    model.script(validator="fixed", lens={"inspected": True, "findings": []})
    published.write("guard.py", "# Rows are bounded here.\n" + GUARD)
    published.write("tests/test_guard.py", "assert check\n")
    assert published.rdd("review").outcome == "approved"
    published.write("guard.py", GUARD)
    (published.path / "tests/test_guard.py").unlink()
    assert (published.rdd("review").outcome, gate(published).outcome) == ("passed", "covered")
    published.write("guard.py", GUARD.replace("    limit(rows)\n", ""))
    assert open_blockers(published.rdd("review", "--reviewer", "builtin")) == [(blocked, "sizes.py")]
    model.script(validator="open", lens={"inspected": True, "findings": []})
    assert published.rdd("review").outcome == "changes_requested"
    published.write("guard.py", GUARD)
    assert gate(published).outcome == "covered"


def test_one_on_an_unchanged_line_stays_while_its_cause_does(repo, model):
    repo.commit({"shapes.py": ORDINARY})
    broken = ORDINARY.replace("width, height", "width, height, depth")
    repo.write("shapes.py", broken)
    model.script(lens={"inspected": True, "findings": [blocker("print(area(2, 3))", path="shapes.py")]})
    id = repo.rdd("review").findings[0]["id"]
    repo.git("switch", "--quiet", "--create", "other")
    repo.write("shapes.py", "import os\n" + broken)
    assert open_blockers(repo.rdd("review", "--reviewer", "builtin")) == [(id, "shapes.py")]
    repo.write("shapes.py", "import os\n" + ORDINARY)
    assert repo.rdd("review", "--reviewer", "builtin").outcome == "checked"


def test_a_remark_on_the_same_line_does_not_hide_its_fix(published, model, blocked):
    published.write("sizes.py", FAULTY.replace("    return", "    limit(rows)\n    return"))
    remark = blocker("return BUG(rows) * 3", 3, "sizes.py", severity="warning")
    model.script(validator={"verdicts": [{"id": blocked, "verdict": "fixed"}], "findings": [remark]})
    result = published.rdd("review")
    assert [(found["severity"], found["state"]) for found in result.findings] == [
        ("warning", "open"),
        ("blocker", "fixed"),
    ]
    assert (result.outcome, gate(published).outcome) == ("approved", "covered")


def test_a_refutation_on_one_branch_does_not_close_it_on_another(published, model):
    published.git("switch", "--quiet", "--create", "guarded")
    published.commit({"sizes.py": FAULTY, "guard.py": GUARD})
    model.script(refuter="refuted")
    assert published.rdd("review").outcome == "approved"
    published.git("switch", "--quiet", "--create", "bare", "main")
    published.commit({"sizes.py": FAULTY + "rows = []\n"})
    model.script(lens={"inspected": True, "findings": [blocker("return BUG(rows) * 3", 2, "sizes.py")]})
    id = published.rdd("review", "--base-ref", "main", "--path", "sizes.py").findings[0]["id"]
    published.git("switch", "--quiet", "guarded")
    assert (published.rdd("review").outcome, gate(published).outcome) == ("approved", "covered")
    published.git("switch", "--quiet", "bare")
    assert id in gate(published).gaps[0]["reason"]


@pytest.mark.parametrize("branch", ["main", "feature"])
def test_a_fix_that_is_reviewed_and_then_discarded_closes_nothing(published, model, branch):
    published.git("switch", "--quiet", "--force-create", branch)
    published.write("sizes.py", FAULTY)
    id = published.rdd("review").findings[0]["id"]
    published.commit()
    published.git("push", "--quiet", "--set-upstream", "origin", branch)
    published.write("sizes.py", FAULTY.replace("BUG", "len"))
    assert published.rdd("review").outcome == "approved"
    published.git("restore", "sizes.py")
    assert open_blockers(published.rdd("review", "status")) == [(id, "sizes.py")]
    assert gate(published, "pre-push").uncovered == ["sizes.py"]


def test_advice_fits_the_scope_that_was_asked_for(published, model, blocked):
    published.git("add", "--all")
    staged = published.rdd("review", "--projection", "staged")
    assert staged.compared.startswith("the index") and "git add" in staged.message
    published.commit()
    assert "Commit the fix" in published.rdd("review", "--committed-only").message
    plain, commit = published.rdd("review"), published.rdd("review", "--commit", "HEAD")
    assert plain.compared.startswith("the working tree") and len(model.calls) == 2
    published.commit({"sizes.py": FAULTY + "rows = []\n"})
    assert open_blockers(published.follow(commit)) == [(blocked, "sizes.py")]
