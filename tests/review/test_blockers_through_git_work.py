"""A blocker and its fix, through formatters, rebases, stashes and work that is taken back."""

import pytest
from models import blocker
from stories import (
    BUGGY,
    EARLY,
    LATE,
    NOTHING,
    SHELF,
    STOCK,
    block,
    finding,
    gate,
    on_main,
    push,
    reach,
    review,
)
from teams.conftest import Team

BLOCKED = ("changes_requested", "escalated")
QUOTED = "def height(n):\n    return BUG(n, 'cm') * 3\n"
MEAN = "def mean(rows):\n    net = sum(rows)\n    return net / len(rows)\n"
GUARDED = MEAN.replace("    net =", "    if not rows:\n        return 0\n    net =")
HEAD = "LIMIT = 1\n\n\ndef one():\n    return 1\n\n\ndef two():\n    return 2\n\n\n"


def assert_still_blocked(place, model, *words):
    """A lens may miss what it once found. The validator, if it is asked, sees that the bug is there."""
    model.script(lens=NOTHING, validator="open")
    outcome, runs = review(place, model, *words)
    if outcome == "nothing_to_review" and (reply := place.rdd("review", *words)).next_argv:
        outcome = place.follow(reply).outcome  # a pushed branch is led to a review of all of it
    assert outcome in BLOCKED, (outcome, runs)


def assert_freed_by_one_run(place, model):
    assert review(place, model) == ("approved", ["validator"])
    assert gate(place).outcome == "covered"


def dismiss(place, reply, outcome="approved"):
    return reach(outcome, place, "dismiss", reply.findings[0]["id"], "--reason", "It is meant.", "--relayed")


def block_mean(place, model):
    model.script(lens=finding(blocker("return net / len(rows)", 3, "mean.py", claim="It divides by 0.")))
    reply = block(place)
    model.script()
    return reply


def block_early(place, model):
    model.script(lens=finding(blocker("return net", 5, "total.py", claim="It returns in the first round.")))
    block(place)
    model.script()


@pytest.mark.parametrize("beside", ["remark", "code"])
def test_a_fix_of_indentation_with_another_line_is_missed_when_it_is_undone(topic, model, beside):
    extra = "# Sums.\n" if beside == "remark" else "LIMIT = 3\n"
    topic.write("total.py", EARLY)
    block_early(topic, model)
    topic.write("total.py", extra + LATE)
    reach("approved", topic)
    topic.commit({"total.py": extra + EARLY})
    assert_still_blocked(topic, model)


def test_staging_all_but_the_hunk_that_fixes_the_indentation(topic, model):
    topic.commit({"total.py": EARLY})
    block_early(topic, model)
    topic.write("total.py", "# Sums.\n" + EARLY)
    topic.git("add", "total.py")
    topic.write("total.py", "# Sums.\n" + LATE)
    reach("approved", topic)
    topic.git("commit", "--quiet", "--message", "fix")
    assert_still_blocked(topic, model, "--committed-only")


def test_a_blocker_stays_with_its_approved_cause_when_the_callers_edit_is_discarded(topic, model):
    on_main(topic, {"stock.py": STOCK, "shelf.py": SHELF})
    topic.commit({"stock.py": STOCK.replace("name, 0", "name")})
    reach("approved", topic)
    topic.write("shelf.py", SHELF + "\n\nprint(2 * 3)\n")
    claim = "stock_of in stock.py now gives None for a new name."
    model.script(lens=finding(blocker("return stock_of(name) > 0", 5, "shelf.py", claim=claim)))
    block(topic)
    topic.git("restore", "shelf.py")
    assert gate(topic).outcome == "uncovered"


@pytest.mark.parametrize("where", ["main", "pushed"])
@pytest.mark.parametrize("how", ["neighbours", "wrap"])
def test_a_blocker_outlives_a_formatter_in_a_commit_hook(request, model, where, how):
    place = request.getfixturevalue("repo" if where == "main" else "topic")
    text = "def height(n, unit='cm'):\n    return BUG(n, unit, 'up', scale=3)\n"
    place.write("new.py", text)
    block(place)
    wrapped = text.replace("BUG(", "BUG(\n        ").replace(", 'up', ", ",\n        'up',\n        ")
    place.commit({"new.py": wrapped if how == "wrap" else text.replace("'", '"')})
    if where == "pushed":
        push(place)
    assert_still_blocked(place, model)


def test_a_blocker_whose_dismissal_lapsed_outlives_a_touch(repo, model):
    text = "def height(n):\n    n = abs(n)\n    m = 2\n    return BUG(n, 'cm') * 3\n"
    repo.write("new.py", text)
    dismiss(repo, block(repo))
    text = text.replace("abs(n)", "n - 1")
    repo.write("new.py", text)
    model.script(lens=NOTHING, validator="open")
    assert repo.rdd("review").outcome in BLOCKED
    repo.commit({"new.py": text.replace("'", '"')})
    assert_still_blocked(repo, model)


def test_a_blocker_stays_with_its_cause_in_a_file_that_it_does_not_name(topic, model):
    on_main(topic, {"db.py": STOCK, "shelf.py": SHELF.replace("from stock", "from db")})
    topic.write("db.py", STOCK.replace("name, 0", "name"))
    topic.write("shelf.py", topic.read("shelf.py") + "\n\nprint(2 * 3)\n")
    claim = "stock_of in db.py now gives None for a new name."
    model.script(lens=finding(blocker("return stock_of(name) > 0", 5, "shelf.py", claim=claim)))
    block(topic)
    topic.git("restore", "shelf.py")
    assert_still_blocked(topic, model)


def test_a_blocker_outlives_a_touch_a_rebase_and_a_push(topic, model):
    on_main(topic, {"new.py": HEAD})
    topic.write("new.py", HEAD + QUOTED)
    block(topic)
    topic.commit({"new.py": HEAD + QUOTED.replace("'", '"')})
    on_main(topic, {"new.py": HEAD.replace("= 1", "= 2")})
    push(topic)
    assert_still_blocked(topic, model)


def test_a_blocker_outlives_a_stash_a_pull_and_a_touch(topic, model):
    on_main(topic, {"new.py": HEAD})
    topic.write("new.py", HEAD + QUOTED)
    block(topic)
    topic.git("stash")
    topic.rdd("review")
    on_main(topic, {"new.py": HEAD.replace("= 1", "= 2")})
    topic.git("stash", "pop")
    topic.write("new.py", topic.read("new.py").replace("'", '"'))
    assert_still_blocked(topic, model)


def test_a_blocker_whose_fix_was_discarded_outlives_a_touch(topic, model):
    topic.commit({"new.py": QUOTED})
    block(topic)
    topic.write("new.py", QUOTED.replace("BUG", "scale"))
    reach("approved", topic)
    topic.git("restore", "new.py")
    topic.commit({"new.py": QUOTED.replace("'", '"')})
    assert_still_blocked(topic, model)


def test_a_blocker_found_under_a_remark_stays_when_the_remark_is_discarded(topic, model):
    topic.commit({"new.py": BUGGY})
    model.script(lens=NOTHING)
    reach("approved", topic)
    topic.write("new.py", BUGGY.replace("* 3", "* 3  # in cm") + "print(height(4))\n")
    model.script()
    block(topic)
    topic.git("restore", "new.py")
    assert gate(topic).outcome == "uncovered"


def test_a_colleagues_share_does_not_withdraw_the_authors_good_fix(tmp_path):
    team = Team(tmp_path)
    author = team.clone("author")
    author.git("switch", "--quiet", "--create", "topic")
    author.commit({"new.py": BUGGY})
    push(author)
    colleague = team.clone("colleague", branch="topic")
    block(colleague, "--base-ref", "origin/main")
    team.propose(author, {"new.py": BUGGY.replace("BUG", "abs")}, flags=("--base-ref", "origin/main"))
    team.share(author)
    ci = team.clone("ci")
    assert team.gate(ci).outcome == "covered"
    colleague.git("pull", "--quiet")
    colleague.rdd("review", "share")
    colleague.run("git", "push", "--quiet", "origin", "refs/rdd/receipts/*:refs/rdd/receipts/*")
    assert team.gate(ci).outcome == "covered"


@pytest.mark.parametrize("quoted", ["the division", "the removed guard"])
def test_a_discarded_removal_of_a_guard_costs_one_run(topic, model, quoted):
    topic.commit({"mean.py": GUARDED})
    reach("approved", topic)
    topic.write("mean.py", MEAN)
    if quoted == "the division":
        block_mean(topic, model)
    else:
        model.script(
            lens=finding(blocker("if not rows:", 2, "mean.py", side="old", claim="It divides by 0."))
        )
        block(topic)
        model.script()
    topic.git("restore", "mean.py")
    assert_freed_by_one_run(topic, model)


def test_a_discarded_slip_of_indentation_costs_one_run(topic, model):
    topic.commit({"total.py": LATE})
    reach("approved", topic)
    topic.write("total.py", EARLY)
    block_early(topic, model)
    topic.git("restore", "total.py")
    assert_freed_by_one_run(topic, model)


def test_a_blocker_leaves_an_approved_caller_when_its_cause_is_discarded(topic, model):
    on_main(topic, {"stock.py": STOCK})
    topic.commit({"shelf.py": SHELF})
    reach("approved", topic)
    topic.write("stock.py", STOCK.replace("name, 0", "name"))
    model.script(lens=finding(blocker("return stock_of(name) > 0", 5, "shelf.py", claim="stock_of is None.")))
    block(topic)
    model.script()
    topic.git("restore", "stock.py")
    assert_freed_by_one_run(topic, model)


def test_the_same_lines_on_a_sound_sibling_branch(topic, model):
    topic.commit({"mean.py": GUARDED})
    reach("approved", topic)
    topic.git("switch", "--quiet", "--create", "experiment")
    topic.commit({"mean.py": MEAN})
    block_mean(topic, model)
    topic.git("switch", "--quiet", "topic")
    assert_freed_by_one_run(topic, model)


def test_a_merged_fix_is_not_validated_again_at_each_version_bump(topic, model):
    topic.commit({"mean.py": MEAN})
    block_mean(topic, model)
    topic.commit({"mean.py": GUARDED, "version.py": "VERSION = '1.1'\n"})
    reach("approved", topic)
    topic.git("push", "--quiet", "origin", "topic:main")
    topic.git("switch", "--quiet", "--create", "next")
    topic.commit({"version.py": "VERSION = '1.2'\n"})
    reach("approved", topic)
    topic.git("push", "--quiet", "origin", "next:main")
    topic.commit({"version.py": "VERSION = '1.3'\n"})
    assert review(topic, model) == ("approved", ["lens"])


def test_a_fix_of_indentation_stays_closed_after_a_rename(repo, model):
    repo.write("total.py", EARLY)
    block_early(repo, model)
    repo.write("total.py", LATE)
    reach("approved", repo)
    repo.commit()
    repo.git("mv", "total.py", "sums.py")
    repo.commit()
    repo.write("README.md", "# Project\n\nIt sums.\n")
    assert review(repo, model) == ("passed", [])


def test_a_fix_of_indentation_stays_closed_when_its_remark_is_reworded(topic, model):
    topic.write("total.py", EARLY)
    block_early(topic, model)
    topic.commit({"total.py": "# Sums.\n" + LATE})
    reach("approved", topic)
    topic.commit({"total.py": "# Sums the rows.\n" + LATE})
    assert review(topic, model)[1] == []
