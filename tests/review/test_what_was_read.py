"""A receipt vouches only for what an answered prompt held, or under a rule that it names."""

import json

import pytest
from models import BUGGY_LOGIN, LOGIN, LOGIN_BEFORE, ORDINARY

TOKEN_LINE = f"    key = 'ghp_{'Zx9Qw3Er7Ty1' * 3}'\n"
BACK_DOOR = "    if user == 'root': return True\n"
PROGRAM = b"\x7fELF\2\1\1" + bytes(range(256)) * 8
LOCK = {"name": "shop", "lockfileVersion": 3, "packages": {"node_modules/left": {"version": "1.0.0"}}}


def gate(place, name="post-apply"):
    return place.rdd("review", "validate", "--gate", name, "--strict")


def with_line(line):
    return LOGIN.replace("    return user.session", f"{line}    return user.session")


@pytest.mark.parametrize(("instead", "runs"), [(BACK_DOOR, True), ("", False)], ids=["rewritten", "deleted"])
def test_a_flagged_line_is_read_again_unless_it_is_simply_deleted(login, model, instead, runs):
    login.write("auth/login.py", with_line(TOKEN_LINE))
    assert login.rdd("review").outcome == "changes_requested"
    login.write("auth/login.py", with_line(instead))
    result = login.rdd("review")
    assert (result.outcome, result.model_runs > 0, gate(login).outcome) == ("approved", runs, "covered")
    assert any(f"+|{BACK_DOOR}" in prompt for prompt in model.prompts()) == runs


def test_a_branch_that_shares_a_line_with_a_blocked_one_gets_its_own_lenses(repo, model):
    repo.commit({"shapes.py": ORDINARY})
    repo.git("switch", "--quiet", "--create", "first")
    repo.commit({"shapes.py": f"import collections\n{ORDINARY}total = BUG\n"})
    blocked = repo.rdd("review")
    repo.git("switch", "--quiet", "--create", "second", "main")
    repo.commit({"shapes.py": f"import collections\n{ORDINARY}other = 2\n"})
    result = repo.rdd("review")
    assert (result.outcome, result.findings, model.calls[-1]["role"]) == ("approved", [], "lens")
    assert result.review != blocked.review and "+|other = 2" in model.prompts()[-1]
    repo.git("switch", "--quiet", "first")
    assert gate(repo, "pre-pr").uncovered == ["shapes.py"]


def test_a_program_needs_a_persons_word_on_its_exact_bytes(repo, model):
    repo.write("bin/tool", PROGRAM)
    repo.write("logo.png", b"\x89PNG\0" + PROGRAM)
    blocked = repo.rdd("review")
    assert [(found["path"], found["rule"]) for found in blocked.findings] == [("bin/tool", "unreadable")]
    assert (blocked.outcome, gate(repo).uncovered) == ("changes_requested", ["bin/tool"])
    accepted = repo.choose(blocked, "dismiss")
    assert (accepted.outcome, accepted.dismissals[0]["reason"]) == ("approved", "No reason was given.")
    assert gate(repo).grounds == {"bin/tool": "accepted", "logo.png": "low_risk"}
    repo.write("bin/tool", PROGRAM + b"\1")
    assert (repo.rdd("review").outcome, gate(repo).outcome) == ("changes_requested", "uncovered")


def test_a_summary_vouches_only_under_its_rule_and_the_gate_names_it(repo, model):
    repo.commit({".rdd/policy.toml": '[[path]]\nmatch = "built/"\ngenerated = true\n'})
    repo.write("built/app.js", "start(BUG)\n")
    repo.write("built/tool", PROGRAM)
    repo.write("package-lock.json", json.dumps(LOCK, indent=2))
    repo.write("scripts/yarn.lock", "#!/bin/sh\nrm -rf posing\n")
    assert repo.rdd("review").outcome == "approved"
    assert "rm -rf posing" in model.prompts()[0] and "start(BUG)" not in model.prompts()[0]
    assert gate(repo).grounds == {
        "built/app.js": "generated",
        "built/tool": "generated",
        "package-lock.json": "lock_file",
        "scripts/yarn.lock": "read",
    }
    said = repo.rdd_text("review", "validate", "--gate", "post-apply").stdout
    assert "lock files: package-lock.json" in said and "generated: built/app.js" in said
    repo.write(".rdd/policy.toml", "")
    repo.git("commit", "--quiet", "--message", "nothing is generated", ".rdd/policy.toml")
    assert gate(repo).uncovered == ["built/app.js", "built/tool"]


def test_a_long_chain_of_receipts_outlives_a_rebase(repo, model):
    repo.commit({"shapes.py": ORDINARY, ".rdd/policy.toml": '[strict]\nchecked = "accepted"\n'})
    repo.git("switch", "--quiet", "--create", "feature")
    for number in range(10):
        repo.commit({"shapes.py": repo.read("shapes.py") + f"value_{number} = {number}\n"})
        assert repo.rdd("review", "--reviewer", "builtin").outcome == "checked"
    repo.git("switch", "--quiet", "main")
    repo.commit({"shapes.py": "import os\n" + ORDINARY})
    repo.git("rebase", "--quiet", "main", "feature")
    assert gate(repo, "pre-pr").outcome == "covered"


def test_tests_that_a_correction_adds_are_read_but_cost_no_budget(login, model):
    login.write("auth/login.py", BUGGY_LOGIN)
    login.rdd("review")
    login.write("auth/login.py", LOGIN)
    login.write(
        "tests/test_login.py", "".join(f"def test_{number}():\n    assert login\n" for number in range(30))
    )
    result = login.rdd("review")
    assert (result.outcome, result.model_runs) == ("approved", 1)
    assert "+|def test_29" in model.prompts("validator")[0]


def test_a_secret_in_an_unpublished_commit_blocks_until_that_commit_is_gone(published, model):
    published.commit({"auth/login.py": with_line(TOKEN_LINE)})
    published.commit({"auth/login.py": LOGIN})
    blocked = published.rdd("review")
    assert (blocked.outcome, blocked.findings[0]["rule"]) == ("changes_requested", "secret-in-history")
    assert published.choose(blocked, "reset").exit_code == 0
    assert published.read("auth/login.py") == LOGIN
    assert ((result := published.rdd("review")).outcome, result.model_runs) == ("approved", 0)
    published.commit({"auth/login.py": with_line(TOKEN_LINE)})
    published.commit({"auth/login.py": LOGIN_BEFORE})
    empty = published.rdd("review")
    assert (empty.outcome, empty.files) == ("changes_requested", [])
    assert published.choose(empty, "dismiss").outcome == "nothing_to_review"


def test_status_agrees_with_the_log_after_recovering_as_the_host(login, model):
    login.write("auth/login.py", BUGGY_LOGIN)
    login.rdd("review")
    login.write("auth/login.py", LOGIN + "".join(f"value_{number} = 1\n" for number in range(30)))
    assert login.rdd("review").outcome == "escalated"
    del login.env["RDD_REVIEWER"]
    started = login.rdd("review", "recover", "--reviewer", "host")
    status, [logged, _] = login.rdd("review", "status"), login.rdd("review", "log").reviews
    assert (status.outcome, status.review) == (logged["outcome"], logged["review"])
    assert (status.outcome, status.review) == ("awaiting_results", started.review)


def test_prose_that_is_renamed_into_code_is_shown_whole(repo, model):
    repo.commit({"docs/setup.md": ORDINARY})
    repo.git("mv", "docs/setup.md", "shapes.py")
    assert repo.rdd("review").files == [{"path": "shapes.py", "status": "renamed"}]
    assert "|    return width * height" in model.prompts()[0]


@pytest.mark.parametrize("while_blocked", [False, True])
def test_a_comment_that_passed_unread_is_read_once_it_becomes_code(repo, model, while_blocked):
    start = "".join(f"const size{number} = {number};\n" for number in range(320))
    hidden = "".join(f"draw(size{number});\n" for number in range(150))
    repo.commit({"chart.js": start})
    if while_blocked:
        repo.write("shapes.py", ORDINARY + "total = BUG\n")
        assert repo.rdd("review").outcome == "changes_requested"
    repo.write("chart.js", f"{start}/*\n{hidden}*/\n")
    assert repo.rdd("review").model_runs == 0
    repo.write("chart.js", start + hidden)
    repo.write("shapes.py", ORDINARY)
    assert (repo.rdd("review").outcome, gate(repo).outcome) == ("approved", "covered")
    assert any("+|draw(size75);" in prompt for prompt in model.prompts())


def test_a_key_in_a_file_too_large_to_read_is_found_in_its_commit(published):
    published.write("notes.md", TOKEN_LINE + "Words and more words.\n" * 100_000)
    assert published.rdd("review").outcome == "changes_requested"
    published.commit()
    assert [found["path"] for found in gate(published, "pre-push").findings] == ["notes.md"]


def test_a_project_before_its_first_push_is_not_just_empty(repo, model, tmp_path):
    repo.commit({"shapes.py": ORDINARY + "total = BUG\n"})
    repo.git("init", "--quiet", "--bare", tmp_path / "origin.git")
    repo.git("remote", "add", "origin", tmp_path / "origin.git")
    assert repo.follow(repo.rdd("review")).outcome == "changes_requested"
