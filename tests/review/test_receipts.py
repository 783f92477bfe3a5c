"""Receipts cover content, and the gates say what they cover."""

import os
import sqlite3
from contextlib import closing

import pytest
from models import LOGIN, LOGIN_BEFORE, ORDINARY

TAIL = "\n\ndef logout(user):\n    user.close()\n"
VIEWS = (
    "def first():\n    require_admin()\n    return 1\n\n\ndef second():\n    require_admin()\n    return 1\n"
)


def gate(place, name, *flags, **options):
    result = place.rdd("review", "validate", "--gate", name, *flags, **options)
    assert (result.exit_code, result.model_runs) == (int("--strict" in flags and bool(result.uncovered)), 0)
    return result


def test_an_approval_outlives_commit_reword_squash_and_rebase_but_not_one_more_byte(published, model):
    published.commit({"auth/login.py": LOGIN_BEFORE + TAIL})
    published.git("push", "--quiet")
    published.git("switch", "--quiet", "--create", "feature")
    published.commit({"auth/login.py": LOGIN + TAIL})
    published.write("shapes.py", ORDINARY)
    assert published.rdd("review").outcome == "approved"
    published.commit()
    published.git("commit", "--quiet", "--amend", "--message", "reworded")
    assert gate(published, "pre-pr", "--strict").outcome == "covered"
    published.git("reset", "--quiet", "--soft", "main")
    assert gate(published, "pre-commit").outcome == "covered"
    published.commit()
    for number in (1, 2):
        published.git("switch", "--quiet", "main")
        published.commit({"auth/login.py": LOGIN_BEFORE + TAIL + f"    user.forget({number})\n"})
        published.git("push", "--quiet")
        published.git("rebase", "--quiet", "main", "feature")
        assert f"forget({number})" in published.read("auth/login.py")
        assert gate(published, "pre-pr").outcome == gate(published, "pre-push").outcome == "covered"
    assert (published.rdd("review").outcome, len(model.calls)) == ("approved", 4)
    published.write("auth/login.py", published.read("auth/login.py") + "\n")
    uncovered = gate(published, "post-apply")
    assert uncovered.uncovered == ["auth/login.py"]
    assert (published.follow(uncovered).outcome, len(model.calls)) == ("passed", 4)
    assert gate(published, "post-apply").outcome == "covered"


def test_the_same_lines_removed_elsewhere_are_not_covered(repo, model):
    repo.commit({"views.py": VIEWS})
    repo.write("views.py", VIEWS.replace("    require_admin()\n", "", 1))
    assert repo.rdd("review").outcome == "approved"
    repo.write("views.py", "".join(VIEWS.rsplit("    require_admin()\n", 1)))
    assert gate(repo, "post-apply").uncovered == ["views.py"]


@pytest.mark.skipif(os.name == "nt", reason="needs file modes")
def test_another_mode_or_path_is_not_covered(repo, model):
    script = repo.write("shapes.py", ORDINARY)
    repo.rdd("review")
    script.chmod(0o755)
    assert gate(repo, "post-apply").uncovered == ["shapes.py"]
    script.chmod(0o644)
    script.rename(script.with_name("forms.py"))
    assert gate(repo, "post-apply").uncovered == ["forms.py"]


def test_after_an_approval_only_what_changed_since_is_read(login, model):
    login.write("shapes.py", ORDINARY)
    login.rdd("review")
    login.write("shapes.py", ORDINARY + "print(area(4, 5))\n")
    result = login.rdd("review")
    assert (result.outcome, result.risk_level, result.model_runs) == ("approved", "medium", 1)
    prompt = model.prompts()[-1]
    assert "+|print(area(4, 5))" in prompt and "+|def area" not in prompt and "password_hash" not in prompt
    assert gate(login, "post-apply").outcome == "covered"


def test_small_steps_that_add_up_to_high_risk_get_four_lenses(repo, model):
    repo.commit(
        {"views.py": VIEWS, ".rdd/policy.toml": '[[path]]\nmatch = ["views.py"]\nat_most = "medium"\n'}
    )
    repo.write("views.py", VIEWS.replace("    require_admin()\n", ""))
    assert repo.rdd("review").model_runs == 1
    repo.write(".rdd/policy.toml", "")
    repo.git("commit", "--quiet", "--message", "stricter", ".rdd/policy.toml")
    repo.write("views.py", repo.read("views.py") + "\n")
    assert repo.follow(gate(repo, "post-apply")).model_runs == 4
    assert gate(repo, "post-apply").outcome == "covered"


def test_a_risky_step_inside_an_ordinary_change_leaves_the_gate_a_way_on(repo):
    guarded = (
        "def size(items):\n    if len(items) > MAX_SIZE:\n        raise ValueError\n    return len(items)\n"
    )
    repo.commit({"sizes.py": "def size(items):\n    return len(items)\n"})
    repo.write("sizes.py", guarded + "\n\n" + ORDINARY * 3)
    assert repo.rdd("review").risk_level == "medium"
    repo.write("sizes.py", "def size(items):\n    return len(items)\n\n\n" + ORDINARY * 3)
    assert repo.rdd("review").risk_level == "high"
    result = gate(repo, "post-apply")
    assert result.uncovered == ["sizes.py"]
    while result.next_argv:
        result = repo.follow(result, stdin='{"inspected": true, "findings": []}')
    assert gate(repo, "post-apply").outcome == "covered"


def test_checked_covers_medium_risk_only_and_the_gate_leads_on(login):
    login.write("shapes.py", ORDINARY)
    login.write("README.md", "Words.\n")
    assert gate(login, "post-apply").uncovered == ["auth/login.py", "shapes.py"]
    assert login.rdd("review").outcome == "checked"
    result = gate(login, "post-apply")
    assert result.uncovered == ["auth/login.py"]
    while result.next_argv:
        result = login.follow(result, stdin='{"inspected": true, "findings": []}')
    assert gate(login, "post-apply", "--strict").outcome == "covered"


def test_a_gate_names_reviewed_files_that_are_left_out(login, model):
    login.write("shapes.py", ORDINARY)
    login.rdd("review")
    login.git("add", "auth")
    result = gate(login, "pre-commit")
    assert (result.outcome, result.left_out) == ("covered", ["shapes.py"])


def test_what_is_published_asks_for_nothing_more(published, model):
    published.commit({"auth/login.py": LOGIN})
    published.git("push", "--quiet")
    published.commit({"README.md": "Words.\n"})
    assert (published.rdd("review").outcome, gate(published, "pre-push").outcome) == ("passed", "covered")


@pytest.mark.skipif(os.name == "nt", reason="writes a shell hook")
def test_pre_push_judges_the_refs_that_git_names(published, model):
    hook = '#!/bin/sh\nexec rdd review validate --gate pre-push --strict "$@"\n'
    published.write(".git/hooks/pre-push", hook).chmod(0o755)
    published.git("switch", "--quiet", "--create", "feature")
    published.commit({"auth/login.py": LOGIN})
    published.git("switch", "--quiet", "main")
    stopped = published.run("git", "push", "origin", "feature")
    assert stopped.returncode == 1 and "auth/login.py" in stopped.stdout
    assert published.obey(stopped.stdout.split("Next: ")[1].split("\n")[0]).outcome == "approved"
    for refspec in ("feature", "feature:copy", ":copy", "main"):
        published.git("push", "--quiet", "origin", refspec)
    assert len(model.calls) == 4


def test_release_compares_with_the_last_tag_and_receipts_chain(repo, model):
    repo.commit({"auth/login.py": LOGIN_BEFORE})
    repo.git("tag", "v1")
    for content in (LOGIN, LOGIN + TAIL):
        repo.write("auth/login.py", content)
        repo.rdd("review")
        repo.commit()
    assert gate(repo, "release", "--strict").outcome == "covered"
    repo.commit({"shapes.py": ORDINARY})
    repo.git("tag", "v2")
    uncovered = gate(repo, "release", "--strict")
    assert (uncovered.uncovered, repo.follow(uncovered).model_runs) == (["shapes.py"], 1)
    repo.git("tag", "--delete", "v1")
    assert repo.follow(gate(repo, "release")).outcome == "approved"
    assert gate(repo, "release").outcome == "covered"


@pytest.mark.parametrize("damage", ["truncated", "overwritten", "one page"])
def test_a_damaged_store_names_a_repair_that_works(login, model, damage):
    login.rdd("review")
    store = login.path / ".git/rdd/reviews.sqlite3"
    with closing(sqlite3.connect(store)) as database:
        page = database.execute("SELECT rootpage FROM sqlite_master WHERE name = 'labels'").fetchone()[0]
    sound = store.read_bytes()
    holed = sound[: (page - 1) * 4096] + b"\xff" * 4096 + sound[page * 4096 :]
    broken = {"truncated": sound[:9000], "overwritten": b"garbage" * 999, "one page": holed}[damage]
    store.write_bytes(broken)
    assert login.rdd("review", "validate", "--gate", "post-apply").exit_code == 0
    repaired = login.follow(login.refusal("store_damaged", "review"))
    assert (login.path / repaired.kept_as).read_bytes() == broken
    saved = damage == "one page"
    assert (repaired.receipts, gate(login, "post-apply").outcome) == (
        (1, "covered") if saved else (0, "uncovered")
    )
    paid_again = 0 if saved else 4
    assert (result := login.rdd("review")).outcome == "approved" and result.model_runs == paid_again
    assert login.rdd("review", "repair").outcome == "sound"


def test_a_store_from_a_newer_version_is_left_untouched(login):
    login.rdd("review")
    store = login.path / ".git/rdd/reviews.sqlite3"
    with closing(sqlite3.connect(store)) as database:
        database.execute("PRAGMA user_version = 99")
    before = store.read_bytes()
    assert login.rdd("review").code == login.rdd("review", "repair").code == "newer_format"
    assert store.read_bytes() == before
