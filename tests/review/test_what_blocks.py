"""A blocker counts however it was quoted, stays for as long as its cause, and stops no other work."""

import os

import pytest
from models import blocker

CHART = "def width(n):\n    return n * 2\n"
GUARDED = (
    "def erase(user, target):\n    if not user.is_admin:\n        raise Denied(user)\n    target.delete()\n"
)
FIND = """

def find(items, key):
    for item in items:
        if item == key:
            return item
    return None
"""


def says(model, *findings, **others):
    """Every lens."""
    model.script(lens={"inspected": True, "findings": list(findings)}, **others)


def gate(place, name="pre-pr"):
    return place.rdd("review", "validate", "--gate", name, "--strict").outcome


def states(result):
    return sorted((found["severity"], found["state"]) for found in result.findings if found["rule"] == "")


@pytest.fixture
def topic(published):
    """On a new branch, with `chart.py` and its caller on the remote's `main`."""
    published.commit({"chart.py": CHART, "app.py": "from chart import width\nprint(width(2))\n"})
    published.commit({"views.py": GUARDED})
    published.git("push", "--quiet")
    published.git("switch", "--quiet", "--create", "topic")
    return published


@pytest.mark.parametrize(("line", "quote"), [(2, "delete it, with no check"), (99, "no check"), (0, "")])
def test_a_misquoted_blocker_goes_to_the_refuter_and_holds_on_any_branch(topic, model, line, quote):
    topic.write("views.py", "def erase(user, target):\n    target.delete()\n")
    says(model, blocker(quote, line, "views.py"))
    assert topic.rdd("review").outcome == "changes_requested"
    assert len(model.prompts("refuter")) == 1
    topic.git("switch", "--quiet", "--create", "other")
    topic.commit({"more.py": "size = 1\n"})
    assert topic.rdd("review", "--reviewer", "builtin").outcome == "changes_requested"


def test_a_blocker_in_a_file_that_nobody_knows_makes_the_reply_unreadable(topic, model):
    topic.write("chart.py", CHART.replace("2", "3"))
    says(model, blocker("no such line", 2, "nowhere.py"))
    assert topic.rdd("review").code == "reply_unreadable"
    assert gate(topic, "post-apply") == "uncovered"


def a_lock_file(place):
    lock = '{"packages": {"node_modules/a": {\n"resolved": "https://%s.example.test/a/-/a-1.tgz"}}}\n'
    place.commit({"package-lock.json": lock % "packages"})
    place.git("push", "--quiet", "origin", "HEAD:main")
    place.commit({"package-lock.json": lock % "elsewhere"})
    return "package-lock.json"


def a_submodule(place):
    (place.path / "lib").mkdir()
    place.git("update-index", "--add", "--cacheinfo", f"160000,{place.git('rev-parse', 'HEAD')},lib")
    place.git("commit", "--quiet", "--message", "pin")
    return "lib"


def a_mode(place):
    place.git("config", "core.fileMode", "false")
    place.git("update-index", "--chmod=+x", "chart.py")
    place.git("commit", "--quiet", "--message", "run it")
    return "chart.py"


def a_deletion(place):
    place.git("rm", "--quiet", "chart.py")
    place.commit()
    return "chart.py"


@pytest.mark.parametrize("change", [a_lock_file, a_submodule, a_mode, a_deletion])
def test_a_blocker_with_no_line_to_quote_blocks_its_file_until_that_is_taken_back(topic, model, change):
    path = change(topic)
    says(model, blocker(f'FILE "{path}"', 1, path))
    assert topic.rdd("review").outcome == "changes_requested"
    says(model)
    topic.git("push", "--quiet", "--set-upstream", "origin", "topic")
    assert topic.rdd("review", "status").outcome == "changes_requested"
    assert gate(topic) == "uncovered"
    topic.git("revert", "--no-edit", "HEAD")
    assert topic.rdd("review").exit_code == 0
    assert gate(topic) == "covered"


def test_a_blocker_that_a_rename_causes_outlives_a_push_and_another_branch(topic, model):
    topic.git("mv", "chart.py", "plot.py")
    topic.commit()
    says(model, blocker("from chart import width", 1, "app.py"))
    assert topic.rdd("review").outcome == "changes_requested"
    topic.git("push", "--quiet", "--set-upstream", "origin", "topic")
    assert topic.rdd("review", "status").outcome == "changes_requested"
    topic.git("switch", "--quiet", "--create", "other")
    topic.commit({"more.py": "size = 1\n"})
    assert topic.rdd("review", "--reviewer", "builtin").outcome == "changes_requested"


def test_a_blocker_on_a_short_line_does_not_come_back_for_its_twins(topic, model):
    topic.write("chart.py", CHART + "\n\ndef height(n):\n    return None\n")
    says(model, blocker("return None", 6, "chart.py"))
    assert topic.rdd("review").outcome == "changes_requested"
    says(model)
    topic.git("switch", "--quiet", "--create", "theirs")
    topic.commit()
    topic.git("switch", "--quiet", "--create", "mine", "main")
    topic.commit({"chart.py": CHART + FIND})
    assert (topic.rdd("review").outcome, gate(topic)) == ("approved", "covered")
    topic.git("switch", "--quiet", "theirs")
    topic.commit({"chart.py": CHART + "\n\ndef height(n):\n    return n * 3\n"})
    assert topic.rdd("review").outcome == "approved"
    topic.git("push", "--quiet", "origin", "HEAD:main")
    topic.commit({"chart.py": topic.read("chart.py") + FIND})
    assert topic.rdd("review", "--reviewer", "builtin").outcome == "checked"


def test_overlapping_quotes_with_one_claim_are_one_finding(login, model):
    line, above = "raise PermissionError", "if user.password_hash != hash_password(password):\n"
    replies = {"risk": blocker(line, 6), "reliability": blocker(above + line, 5)}
    model.script(**{lens: {"inspected": True, "findings": [found]} for lens, found in replies.items()})
    assert states(login.rdd("review")) == [("blocker", "open")]


@pytest.mark.parametrize(
    "hide",
    ["    size = BUG(n)  # it is fine\n", "    size  =  BUG(n)\n", "    size = BUG(\n        n\n    )\n"],
    ids=["a comment", "spacing", "wrapping"],
)
@pytest.mark.parametrize("branch", ["topic", "other"])
def test_an_edit_that_only_hides_the_blocked_line_closes_nothing(topic, model, hide, branch):
    topic.write("chart.py", "def width(n):\n    size = BUG(n)\n    return size\n")
    assert topic.rdd("review").outcome == "changes_requested"
    topic.git("checkout", "--quiet", "-B", branch)
    topic.commit({"chart.py": f"def width(n):\n{hide}    return size\n"})
    assert topic.rdd("review").outcome in ("changes_requested", "escalated")
    assert gate(topic) == "uncovered"


@pytest.mark.parametrize("detour", ["rewritten", "renamed", "moved"])
def test_going_back_to_the_blocked_code_reopens_a_blocker_that_was_deleted_elsewhere(topic, model, detour):
    good, bad = (
        "def height(n):\n    size = n * 3\n    return size\n",
        "    size = BUG(size, scale)\n    return",
    )
    blocked = good.replace("    return", bad)
    topic.write("new.py", blocked)
    assert topic.rdd("review").outcome == "changes_requested"
    path = {"rewritten": "new.py", "renamed": "newer.py", "moved": "chart.py"}[detour]
    (topic.path / "new.py").unlink()
    kept = CHART if detour == "moved" else ""
    topic.write(path, kept + (blocked.replace("scale", "0") if detour == "rewritten" else blocked))
    topic.rdd("review")
    topic.rdd("review", "recover")
    topic.write(path, kept + good)
    assert topic.rdd("review").outcome == "approved"
    topic.git("stash", "--quiet", "--include-untracked")
    topic.write("new.py", blocked)
    assert topic.rdd("review").outcome == "changes_requested"


def test_a_fix_that_came_with_a_changelog_is_undone_without_it(topic, model):
    topic.write("new.py", "def height(n):\n    return BUG(n) * 3\n")
    topic.rdd("review")
    topic.write("chart.py", CHART.replace("2", "9"))
    topic.write("CHANGELOG.md", "Fixed.\n")
    model.script(validator="fixed")
    assert topic.rdd("review").outcome == "approved"
    model.script()
    topic.commit({"chart.py": CHART})
    assert gate(topic) == "uncovered"
    assert topic.rdd("review", "status").outcome == "changes_requested"


def test_a_blocker_at_the_caller_stays_when_only_an_innocent_file_is_taken_back(topic, model):
    topic.write("chart.py", CHART.replace("n * 2", "None"))
    topic.write("sizes.py", "from chart import width\nsmall = width(1)\n")
    says(model, blocker("from chart import width", 1, "app.py"))
    assert topic.rdd("review").outcome == "changes_requested"
    (topic.path / "sizes.py").unlink()
    topic.git("switch", "--quiet", "--create", "other")
    assert topic.rdd("review").outcome == "changes_requested"


def test_a_stash_takes_the_blocker_along_and_brings_it_back_at_no_cost(topic, model):
    topic.write("chart.py", CHART.replace("2", "BUG"))
    topic.rdd("review")
    topic.git("stash", "--quiet")
    topic.commit({"more.py": "size = 1\n"})
    assert topic.rdd("review").outcome == "approved"
    topic.git("push", "--quiet", "--set-upstream", "origin", "topic")
    topic.git("stash", "pop", "--quiet")
    calls = len(model.calls)
    assert topic.rdd("review").outcome == "changes_requested"
    assert len(model.calls) == calls


# Dismissals


def dismiss(place, result):
    return place.rdd("review", "dismiss", result.findings[0]["id"], "--relayed", "--reason", "It is meant.")


MEAN = """def mean(items):
    size = len(items) or 1
    return sum(items) / size


def other():
    return 1
"""


@pytest.mark.parametrize(
    ("dismissed", "edit", "outcome"),
    [
        ("suggestion", ("return 1", "return 2"), "changes_requested"),
        ("suggestion", (" or 1", ""), "changes_requested"),
        ("blocker", (" or 1", ""), "changes_requested"),
        ("blocker", ("return 1", "return 2"), "approved"),
    ],
)
def test_a_dismissal_holds_for_its_severity_while_its_function_is_unchanged(
    topic, model, dismissed, edit, outcome
):
    topic.write("mean.py", MEAN)
    says(model, blocker("return sum(items) / size", 3, "mean.py", severity=dismissed))
    assert dismiss(topic, topic.rdd("review")).outcome == "approved"
    topic.commit({"mean.py": MEAN.replace(*edit)})
    says(
        model,
        blocker("return sum(items) / size", 3, "mean.py", claim="It divides by zero."),
        validator="open",
    )
    assert (topic.rdd("review").outcome == "approved") == (outcome == "approved")


def test_a_dismissal_outlives_a_rename_a_comment_and_a_rebase(topic, model):
    topic.write("mean.py", MEAN)
    says(model, blocker("return sum(items) / size", 3, "mean.py"))
    dismiss(topic, topic.rdd("review"))
    says(model, validator="open")
    (topic.path / "mean.py").unlink()
    topic.commit({"average.py": MEAN.replace("    size", "    # Never zero.\n    size")})
    assert topic.rdd("review").outcome == "approved"


def test_a_dismissal_of_one_line_is_no_word_on_its_twin(topic, model):
    topic.write("run.py", "first = load()\nsave(first, force=True)\n")
    says(model, blocker("save(first, force=True)", 2, "run.py"))
    dismiss(topic, topic.rdd("review"))
    topic.commit({"run.py": topic.read("run.py") + "first = None\nsave(first, force=True)\n"})
    says(model, blocker("save(first, force=True)", 4, "run.py", claim="It saves nothing over the data."))
    assert topic.rdd("review").outcome == "changes_requested"


@pytest.mark.parametrize(
    ("claim", "outcome"), [("It is too wide.", "approved"), ("None.", "changes_requested")]
)
@pytest.mark.parametrize(
    ("path", "quote"),
    [("app.py", "print(width(2))"), ("run.py", "run(limit)")],
    ids=["a caller", "no function"],
)
def test_a_dismissal_whose_cause_may_lie_elsewhere_holds_only_for_its_claim(
    topic, model, path, quote, claim, outcome
):
    topic.commit({"chart.py": CHART.replace("2", "9"), "run.py": "limit = 9\nrun(limit)\n"})
    says(model, blocker(quote, 2, path, claim="It is too wide."))
    dismiss(topic, topic.rdd("review"))
    topic.commit({"chart.py": CHART.replace("2", "None"), "run.py": "limit = None\nrun(limit)\n"})
    says(model, blocker(quote, 2, path, claim=claim))
    assert topic.rdd("review").outcome == outcome


def test_a_receipt_keeps_the_dismissal_of_a_review_that_was_given_up(topic, model):
    topic.write("a.py", "height = BUG(3)\n")
    topic.write("b.py", "depth = BUG(5)\n")
    dismiss(topic, topic.rdd("review"))
    topic.rdd("review", "recover")
    (topic.path / "b.py").unlink()
    assert [topic.rdd("review", *verb).outcome for verb in ([], ["status"])] == ["approved"] * 2


# The correction


def verdicts(result, **words):
    """By the stem of each finding's file."""
    said = {one["id"]: words[one["path"].removesuffix(".py")] for one in result.findings if not one["rule"]}
    return {"verdicts": [{"id": id, "verdict": word, "reason": "I looked."} for id, word in said.items()]}


@pytest.mark.parametrize(("second", "outcome"), [("fixed", "approved"), ("open", "escalated")])
def test_a_correction_may_come_in_steps_that_each_close_a_blocker(topic, model, second, outcome):
    topic.write("a.py", "def height(n):\n    return BUG(n) * 3\n")
    topic.write("b.py", "def depth(n):\n    return BUG(n) * 5\n")
    blocked = topic.rdd("review")
    topic.write("a.py", "def height(n):\n    return n * 3\n")
    model.script(validator=verdicts(blocked, a="fixed", b="open"))
    assert topic.rdd("review").outcome == "changes_requested"
    topic.write("b.py", "def depth(n):\n    return n * 5\n")
    model.script(validator=second)
    assert topic.rdd("review").outcome == outcome
    assert [call["role"] for call in model.calls] == ["lens", "refuter", "validator", "validator"]


def test_the_steps_of_a_correction_share_one_budget(topic, model):
    topic.write("a.py", "height = BUG(3)\n")
    topic.write("b.py", "depth = BUG(5)\n")
    blocked = topic.rdd("review")
    model.script(validator=verdicts(blocked, a="fixed", b="open"))
    for name, outcome in (("a", "changes_requested"), ("b", "escalated")):
        topic.write(f"{name}.py", "".join(f"{name}_{number} = {number}\n" for number in range(12)))
        assert topic.rdd("review").outcome == outcome


@pytest.mark.skipif(os.name == "nt", reason="needs a file's mode")
def test_a_new_mode_can_be_the_fix(topic, model):
    script = topic.write("run.sh", "#!/bin/sh\nexec ./serve\n")
    says(model, blocker("#!/bin/sh", 1, "run.sh", claim="It is not executable."))
    assert topic.rdd("review").outcome == "changes_requested"
    says(model)
    script.chmod(0o755)
    assert topic.rdd("review").outcome == "approved"
    script.chmod(0o644)
    assert topic.rdd("review").outcome == "changes_requested"


def test_a_rename_can_be_the_fix_of_a_blocker_on_a_whole_file(topic, model):
    topic.write("0002_add.sql", "ALTER TABLE users ADD nickname TEXT;\n")
    says(model, blocker("", 0, "0002_add.sql", claim="Another migration has this number."))
    assert topic.rdd("review").outcome == "changes_requested"
    says(model)
    (topic.path / "0002_add.sql").rename(topic.path / "0003_add.sql")
    assert topic.rdd("review").outcome == "approved"


def test_a_fix_in_another_file_is_judged_on_a_new_branch_too(topic, model):
    topic.commit({"new.py": "height = BUG(3)\n"})
    topic.rdd("review")
    topic.git("switch", "--quiet", "--create", "fix")
    topic.commit({"chart.py": CHART.replace("2", "9")})
    model.script(lens={"inspected": True, "findings": []}, validator="fixed")
    assert (topic.rdd("review").outcome, gate(topic)) == ("approved", "covered")


def test_the_validator_judges_open_warnings_too(topic, model):
    topic.write("mean.py", MEAN)
    warning = blocker("size = len(items) or 1", 2, "mean.py", severity="warning", claim="None raises.")
    says(model, blocker("return sum(items) / size", 3, "mean.py"), warning)
    topic.rdd("review")
    topic.write("mean.py", MEAN.replace("/ size", "// size"))
    assert states(topic.rdd("review")) == [("blocker", "fixed"), ("warning", "fixed")]


@pytest.mark.parametrize("how", ["rebase", "merge"])
def test_a_conflict_with_the_default_branch_does_not_spend_the_correction(topic, model, how):
    long = "".join(f"size_{number} = {number}\n" for number in range(30))
    topic.commit({"chart.py": f"import json\n{CHART}{long}last = BUG\n"})
    assert topic.rdd("review").outcome == "changes_requested"
    topic.git("switch", "--quiet", "main")
    topic.commit({"chart.py": f"import re\n{CHART}"})
    topic.git("push", "--quiet")
    topic.git("switch", "--quiet", "topic")
    assert topic.run("git", how, "main").returncode
    topic.write("chart.py", f"import re\nimport json\n{CHART}{long}last = BUG\n")
    topic.git("add", "--all")
    topic.git(how, "--continue", env={"GIT_EDITOR": "true"})
    assert topic.rdd("review").outcome == "changes_requested"
    topic.commit({"chart.py": topic.read("chart.py").replace("BUG", "0")})
    assert (topic.rdd("review").outcome, gate(topic)) == ("approved", "covered")


@pytest.mark.parametrize("narrowly", [("--path", "a.py"), ("--projection", "staged")])
def test_widening_the_scope_does_not_spend_the_correction(topic, model, narrowly):
    topic.write("a.py", "height = BUG(3)\n")
    topic.git("add", "a.py")
    topic.write("b.py", "depth = 5\n")
    assert topic.rdd("review", *narrowly).outcome == "changes_requested"
    assert topic.rdd("review").outcome == "changes_requested"
    assert "depth = 5" in model.prompts()[-1]
    topic.write("a.py", "height = 3\n")
    assert topic.rdd("review").outcome == "approved"


def test_a_clean_rebase_costs_no_run_and_its_lines_are_no_part_of_the_correction(topic, model):
    topic.commit({"chart.py": f"{CHART}last = BUG\n"})
    topic.rdd("review")
    long = "".join(f"size_{number} = {number}\n" for number in range(30))
    topic.git("switch", "--quiet", "main")
    topic.commit({"chart.py": long + CHART})
    topic.git("push", "--quiet")
    topic.git("rebase", "--quiet", "main", "topic")
    assert topic.rdd("review").outcome == "changes_requested"
    topic.commit({"chart.py": f"{long}{CHART}last = 0\n"})
    assert (topic.rdd("review").outcome, gate(topic)) == ("approved", "covered")
    assert [call["role"] for call in model.calls] == ["lens", "refuter", "validator"]


def test_a_review_of_other_paths_leaves_the_correction_alone(topic, model):
    topic.commit({"a.py": "height = BUG(3)\n", "b.py": "depth = 5\n"})
    blocked = topic.rdd("review")
    assert topic.rdd("review", "--path", "b.py").outcome == "approved"
    topic.write("a.py", "height = 3\n")
    fixed = topic.rdd("review")
    assert (fixed.outcome, fixed.review) == ("approved", blocked.review)
    assert [call["role"] for call in model.calls] == ["lens", "refuter", "validator"]


def test_a_step_that_cures_a_builtin_finding_has_closed_a_blocker(topic, model):
    topic.write("a.py", "height = BUG(3)\n")
    topic.write("b.py", f'key = "ghp_{"Zx9Qw3Er7Ty1" * 3}"\n')
    topic.rdd("review")
    topic.write("b.py", "key = load_key()\n")
    model.script(validator="open")
    assert topic.rdd("review").outcome == "changes_requested"


# What a fix consists of

DIVIDES = "def mean(items):\n    log(items)\n    return sum(items) / len(items)\n"
GUARD = '    require(items, "there must be items")\n'
GUARDS = DIVIDES.replace("    return", f"{GUARD}    return")


def fix(place, model, before, after):
    place.commit({"mean.py": before})
    says(model, blocker("sum(items) / len(items)", 3, "mean.py"))
    assert place.rdd("review").outcome == "changes_requested"
    says(model)
    place.commit({"mean.py": after})
    assert place.rdd("review").outcome == "approved"


def without_a_model(place):
    return place.rdd("review", "--reviewer", "builtin").outcome


def test_a_fix_goes_along_to_another_file(topic, model):
    fix(topic, model, DIVIDES, GUARDS)
    topic.git("mv", "mean.py", "average.py")
    assert without_a_model(topic) == "checked"


def test_a_fix_that_is_taken_out_after_it_was_merged_reopens_its_blocker(topic, model):
    fix(topic, model, DIVIDES, GUARDS)
    topic.git("push", "--quiet", "origin", "HEAD:main")
    topic.git("switch", "--quiet", "--create", "later")
    topic.commit({"mean.py": DIVIDES})
    assert without_a_model(topic) == "changes_requested"


def test_a_fix_that_only_moves_a_line_holds_until_that_is_moved_back(topic, model):
    fix(topic, model, DIVIDES + GUARD, GUARDS)
    topic.commit({"mean.py": GUARDS + "size = 1\n"})
    assert without_a_model(topic) == "checked"
    topic.commit({"mean.py": DIVIDES + GUARD + "size = 1\n"})
    assert without_a_model(topic) == "changes_requested"


def test_a_merge_in_a_project_with_no_remote_brings_the_blocker_along(repo, model):
    repo.git("switch", "--quiet", "--create", "topic")
    repo.commit({"a.py": "height = BUG(3)\n"})
    repo.rdd("review")
    repo.git("switch", "--quiet", "main")
    repo.git("merge", "--quiet", "topic")
    assert repo.rdd("review", "status").outcome == "changes_requested"
