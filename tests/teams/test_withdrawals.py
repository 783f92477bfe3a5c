"""What a colleague has blocked stays uncovered until a model has read it again."""

import pytest
from models import blocker

STEPS = "".join(f"def step_{number}(n):\n    return n + {number}\n" for number in range(9))
ADDED = "def height(n):\n    return scale_all(n) * 3\n"


def rebase(team, author, number):
    team.publish({"steps.py": f"first = {number}\n{STEPS}"})
    author.git("pull", "--quiet", "--rebase", "origin", "main")
    author.git("push", "--quiet", "--force")


@pytest.mark.parametrize("rebases", ["before sharing", "after the withdrawal", "never"])
def test_no_rebase_undoes_a_withdrawal(team, rebases):
    team.publish({"steps.py": STEPS})
    author = team.clone("author")
    team.propose(author, {"steps.py": STEPS + ADDED})
    if rebases == "before sharing":
        rebase(team, author, 1)
    team.share(author)
    colleague, ci = team.clone("colleague", branch="topic"), team.clone("ci")
    team.model.script(lens={"inspected": True, "findings": [blocker("scale_all(n)", 20, "steps.py")]})
    assert colleague.rdd("review", "--base-ref", "origin/main").outcome == "changes_requested"
    team.share(colleague)
    if rebases == "after the withdrawal":
        rebase(team, author, 2)
    shared = author.rdd("review", "share")
    author.run("git", "push", "--quiet", "origin", "refs/rdd/receipts/*:refs/rdd/receipts/*")
    assert team.gate(ci).outcome == "uncovered"
    assert author.follow(shared).outcome == "changes_requested"
