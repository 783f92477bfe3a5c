"""A failed check stays with its code, and the advice gets it run again."""

import pytest
from models import ORDINARY
from stories import block, gate, on_main, push, reach

CENTS = "[[check]]\nname = 'unit'\nrun = 'git grep -q cents money.py'\n"


def fail_a_check_by_a_rebase(topic):
    on_main(topic, {".rdd/policy.toml": CENTS, "money.py": "cents = 100\n"})
    topic.commit({"mean.py": "from money import cents\n"})
    reach("approved", topic, "--trust")
    on_main(topic, {"money.py": "pence = 100\n"})
    block(topic)


def test_a_failed_check_outlives_a_discarded_try_and_a_commit_of_prose(topic, model):
    fail_a_check_by_a_rebase(topic)
    topic.write("mean.py", "from money import cents\n\nprint(cents)\n")
    block(topic)
    topic.git("restore", "mean.py")
    topic.commit({"README.md": "# Project\n\nIt counts.\n"})
    assert gate(topic).outcome == "uncovered"


def test_a_failed_check_outlives_a_push_and_prose(topic, model):
    fail_a_check_by_a_rebase(topic)
    push(topic)
    topic.commit({"README.md": "# Project\n\nIt counts.\n"})
    topic.rdd("review")
    assert gate(topic).outcome == "uncovered"


def test_a_failed_check_outlives_a_push_and_the_gates_advice(topic, model):
    on_main(topic, {".rdd/policy.toml": CENTS, "money.py": "cents = 100\n"})
    topic.commit({"money.py": "pence = 100\n"})
    block(topic, "--trust")
    push(topic)
    topic.commit({"README.md": "# Project\n\nIt counts.\n"})
    topic.rdd("review")
    topic.write("TODO.md", "Later.\n")
    topic.follow(gate(topic))
    assert gate(topic).outcome == "uncovered"


def test_a_failed_check_outlives_a_renamed_branch_and_prose(topic, model):
    fail_a_check_by_a_rebase(topic)
    topic.git("branch", "--move", "feature/mean")
    topic.commit({"README.md": "# Project\n\nIt counts.\n"})
    assert gate(topic).outcome == "uncovered"


def test_a_cure_in_another_push_ends_the_failure(topic, model):
    fail_a_check_by_a_rebase(topic)
    push(topic)
    topic.commit({"money.py": "cents = pence = 100\n"})
    reach("approved", topic)
    topic.commit({"README.md": "# Project\n\nIt counts.\n"})
    assert gate(topic).outcome == "covered"


def test_a_failure_stays_off_other_work(topic, model):
    fail_a_check_by_a_rebase(topic)
    topic.git("switch", "--quiet", "--create", "other", "main")
    topic.commit({"README.md": "# Project\n\nIt counts.\n"})
    assert gate(topic).outcome == "covered"


@pytest.mark.parametrize("name", ["pre-pr", "pre-commit"])
def test_other_work_is_put_aside_for_a_required_check(topic, model, name):
    policy = "[strict]\nchecks = 'required'\n" + CENTS
    on_main(topic, {".rdd/policy.toml": policy, "money.py": "cents = 100\n"})
    topic.write("new.py", ORDINARY)
    topic.write("TODO.md", "Later.\n")
    reach("approved", topic, "--trust")
    topic.git("add", "new.py")
    if name == "pre-pr":
        topic.git("commit", "--quiet", "--message", "work")
    assert topic.choose(gate(topic, name), "stash").exit_code == 0
    assert topic.follow(gate(topic, name)).outcome == "approved"
    topic.git("stash", "pop")
    assert (gate(topic, name).outcome, topic.read("TODO.md")) == ("covered", "Later.\n")


def test_other_work_is_put_aside_for_a_check_whose_cure_is_committed(topic, model):
    on_main(topic, {".rdd/policy.toml": CENTS, "money.py": "cents = 100\n"})
    topic.commit({"money.py": "pence = 100\n"})
    block(topic, "--trust")
    topic.commit({"money.py": "cents = pence = 100\n"})
    topic.write("TODO.md", "Later.\n")
    held_up = topic.follow(gate(topic))
    assert held_up.needs == "person"
    assert topic.choose(held_up, "stash").exit_code == 0
    assert topic.follow(gate(topic)).outcome == "approved"
    topic.git("stash", "pop")
    assert gate(topic).outcome == "covered"
