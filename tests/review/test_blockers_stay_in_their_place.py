"""Everyday work around a blocker: what is sound passes, and what is blocked stays so."""

import pytest
from models import ORDINARY, blocker
from stories import BUGGY, EARLY, LATE, NOTHING, SHELF, STOCK, block, finding, gate, on_main, reach, review

TEST = "from total import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n"
PRICE = "def price(amount, rate):\n    return amount * rate\n"


def assert_covered(place, name="pre-pr"):
    judged = gate(place, name)
    assert judged.outcome == "covered", judged.message


# False approvals, and lost blockers


def test_a_failed_check_fails_the_gate_after_another_rebase(topic, model):
    policy = "[[check]]\nname = 'unit'\nrun = 'git grep -q cents money.py'\n"
    on_main(topic, {".rdd/policy.toml": policy, "money.py": "cents = 100\n"})
    topic.commit({"mean.py": "from money import cents\n"})
    reach("approved", topic, "--trust")
    on_main(topic, {"money.py": "pence = 100\n"})
    block(topic)
    on_main(topic, {"NOTES.md": "It counts money.\n"})
    assert (topic.rdd("review", "status").outcome, gate(topic).outcome) == ("changes_requested", "uncovered")


def test_a_fix_of_indentation_that_is_undone_with_a_remark_is_not_approved(topic, model):
    early = "def total(rows):\n    net = 0\n    for row in rows:\n        net += row\n        return net\n"
    topic.write("total.py", early)
    topic.write("new.py", ORDINARY)
    model.script(lens=finding(blocker("return net", 5, "total.py")))
    block(topic)
    topic.write("total.py", early.replace("        return", "    return"))
    topic.write("new.py", ORDINARY + "print(area(4, 5))\n")
    reach("approved", topic)
    model.script(lens=finding(blocker("return net", 6, "total.py")), validator="open")
    topic.commit({"total.py": "# Sums.\n" + early})
    outcome, runs = review(topic, model)
    assert outcome == "changes_requested", (outcome, runs, gate(topic).outcome)


@pytest.mark.parametrize("where", ["main with no remote", "a pushed branch"])
def test_a_blocker_outlives_a_touch_that_is_committed_before_the_next_review(request, model, where):
    place = request.getfixturevalue("repo" if where == "main with no remote" else "topic")
    text = "def height(n):\n    return BUG(n, 'cm') * 3\n"
    place.write("new.py", text)
    block(place)
    place.commit({"new.py": text.replace("'", '"')})  # as a formatter in a commit hook does
    if where == "a pushed branch":
        place.git("push", "--quiet", "--set-upstream", "origin", "topic")
    place.write("other.py", ORDINARY)
    outcome, runs = review(place, model)
    assert outcome in ("changes_requested", "escalated"), (outcome, runs)


def test_a_bad_fix_escalates_though_another_blocked_file_is_not_staged(topic, model):
    topic.write("new.py", BUGGY)
    topic.write("page.py", "def width(page):\n    return BUG(page) + 1\n")
    block(topic)
    topic.write("new.py", BUGGY.replace("* 3", "* 4"))
    topic.git("add", "new.py")
    assert review(topic, model, "--projection", "staged")[0] == "escalated"


# Honest work


@pytest.mark.parametrize("name", ["pre-push", "pre-pr"])
def test_an_approved_commit_passes_while_an_edit_on_top_of_it_is_blocked(topic, model, name):
    topic.commit({"new.py": ORDINARY})
    reach("approved", topic)
    topic.write("new.py", ORDINARY.replace("* height", "* height + BUG"))
    block(topic)
    assert_covered(topic, name)


def test_going_back_to_the_approved_version_costs_nothing(topic, model):
    topic.commit({"new.py": ORDINARY})
    reach("approved", topic)
    topic.write("new.py", ORDINARY.replace("* height", "* height + BUG"))
    block(topic)
    topic.git("restore", "new.py")
    assert (gate(topic).outcome, *review(topic, model)) == ("covered", "approved", [])


def test_an_approved_edit_of_a_fixed_line_passes_the_gate(topic, model):
    def text(last):
        return f"def price(amount, rate):\n    return amount * rate{last}\n"

    topic.commit({"price.py": text(" - BUG")})
    block(topic)
    topic.commit({"price.py": text("")})
    reach("approved", topic)
    topic.git("push", "--quiet", "--set-upstream", "origin", "topic")
    topic.commit({"price.py": text(" / 100")})
    reach("approved", topic)
    assert_covered(topic)


def test_prose_can_be_committed_while_a_check_fails_on_unstaged_code(topic, model):
    on_main(topic, {".rdd/policy.toml": "[[check]]\nname = 'unit'\nrun = '! grep -q area new.py'\n"})
    topic.write("new.py", ORDINARY)
    topic.write("README.md", "# Project\n\nIt measures.\n")
    block(topic, "--trust")
    topic.git("add", "README.md")
    assert_covered(topic, "pre-commit")


def test_a_blocker_in_one_file_does_not_stop_an_unrelated_approved_one(topic, model):
    on_main(topic, {"stock.py": STOCK + "\n\ndef is_there(name):\n    return stock_of(name) > 0\n"})
    topic.write("new.py", ORDINARY)
    reach("approved", topic)
    topic.write("stock.py", topic.read("stock.py").replace("name, 0", "name"))
    claim = blocker("return stock_of(name) > 0", 9, "stock.py", claim="stock_of gives None for a new name.")
    model.script(lens=finding(claim))
    block(topic)
    topic.git("add", "new.py")
    assert_covered(topic, "pre-commit")


def test_fixing_the_cause_of_a_weakly_dismissed_blocker_satisfies_the_gate(topic, model):
    policy = '[strict]\ndismissals = ["signed"]\n'
    on_main(topic, {".rdd/policy.toml": policy, "stock.py": STOCK, "shelf.py": SHELF})
    topic.commit({"stock.py": STOCK.replace("name, 0", "name"), "new.py": "print(2 * 3)\n"})
    claim = blocker("return stock_of(name) > 0", 5, "shelf.py", claim="stock_of gives None for a new name.")
    model.script(lens=finding(claim))
    found = block(topic).findings[0]
    reach("approved", topic, "dismiss", found["id"], "--reason", "It is meant.", "--relayed")
    model.script(lens=NOTHING)
    topic.commit({"stock.py": STOCK})
    reach("approved", topic)
    assert_covered(topic)


def test_work_from_before_the_refuter_spoke_takes_nothing_from_the_budget(topic, model):
    def lines(name, number):
        return "".join(f"{name}_{at} = {at}\n" for at in range(number))

    topic.write("new.py", BUGGY)
    model.script(fail=["refuter"])
    topic.rdd("review")
    model.script()
    topic.write("other.py", lines("size", 18))
    block(topic)
    topic.write("new.py", lines("scale", 3) + BUGGY.replace("BUG", "abs"))
    done = topic.rdd("review")
    assert done.outcome == "approved", done.message


def fix_indentation_with_a_test(place, model, head=""):
    place.write("total.py", head + EARLY)
    model.script(lens=finding(blocker("return net", 5 + head.count("\n"), "total.py")))
    block(place)
    model.script()
    place.write("total.py", head + LATE)
    place.write("tests/test_total.py", TEST)
    reach("approved", place)
    place.commit()


def test_a_fix_of_indentation_with_its_test_outlives_a_clean_rebase(topic, model):
    head = "LIMIT = 1\n\n\ndef one():\n    return 1\n\n\ndef two():\n    return 2\n\n\n"
    on_main(topic, {"total.py": head})
    fix_indentation_with_a_test(topic, model, head)
    on_main(topic, {"total.py": head.replace("LIMIT = 1", "LIMIT = 2")})
    assert_covered(topic)


def test_a_fix_of_indentation_stays_closed_when_its_test_grows(repo, model):
    fix_indentation_with_a_test(repo, model)
    repo.commit({"tests/test_total.py": TEST + "    assert total([]) == 0\n"})
    repo.write("other.py", ORDINARY)
    assert review(repo, model) == ("approved", ["lens"])


def test_an_approved_commit_can_be_pushed_while_a_check_fails_on_later_work(topic, model):
    on_main(topic, {".rdd/policy.toml": "[[check]]\nname = 'unit'\nrun = '! grep -q volume new.py'\n"})
    topic.commit({"new.py": ORDINARY})
    reach("approved", topic, "--trust")
    topic.commit({"README.md": "# Project\n\nIt measures.\n"})
    assert_covered(topic, "pre-push")
    topic.write("new.py", ORDINARY + "volume = 3\n")
    block(topic)
    assert_covered(topic, "pre-push")


@pytest.mark.parametrize("how", ["remark", "code"])
def test_a_discarded_blocker_stays_off_the_approved_line(topic, model, how):
    topic.commit({"new.py": ORDINARY})
    reach("approved", topic)
    topic.write("new.py", ORDINARY.replace("* height", "* height + BUG"))
    block(topic)
    topic.git("restore", "new.py")
    reach("approved", topic)
    if how == "remark":
        topic.commit({"new.py": "# Areas.\n" + ORDINARY})
        assert review(topic, model)[1] == []
    else:
        topic.commit({"new.py": ORDINARY + "print(area(4, 5))\n"})
        assert review(topic, model) == ("approved", ["lens"])
    assert_covered(topic)


def test_a_dismissed_blocker_stays_closed_when_its_line_is_edited(topic, model):
    topic.write("price.py", PRICE)
    model.script(lens=finding(blocker("return amount * rate", 2, "price.py")))
    found = block(topic).findings[0]
    reach("approved", topic, "dismiss", found["id"], "--reason", "It is meant.", "--relayed")
    topic.commit()
    model.script(lens=NOTHING, validator="open")
    topic.commit({"price.py": PRICE.replace("amount * rate", "round(amount * rate)")})
    assert review(topic, model) == ("approved", ["lens"])


def test_a_discarded_blocker_stays_off_an_approved_file_that_it_names(topic, model):
    on_main(topic, {"shelf.py": "def is_there(name):\n    return config.stock(name) > 0\n\n\nA = 1\nB = 2\n"})
    topic.write("config.py", "def colour(name):\n    return name.upper()\n")
    reach("approved", topic)
    topic.write("shelf.py", topic.read("shelf.py").replace("B = 2", "config = None"))
    model.script(
        lens=finding(blocker("return config.stock(name) > 0", 2, "shelf.py", claim="config is None."))
    )
    block(topic)
    topic.git("restore", "shelf.py")
    topic.commit()
    assert_covered(topic)
