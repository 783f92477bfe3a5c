"""What a colleague has blocked stays uncovered until a model has read it again."""

import os
import time
from unittest import mock

import pytest
from models import blocker

from rdd.git import repo
from rdd.model.change import Version
from rdd.model.receipt import Withdrawal
from rdd.sharing import receipts

STEPS = "".join(f"def step_{number}(n):\n    return n + {number}\n" for number in range(9))
ADDED = "def height(n):\n    return scale_all(n) * 3\n"


def rebase(team, author, number):
    team.publish({"steps.py": f"first = {number}\n{STEPS}"})
    author.git("pull", "--quiet", "--rebase", "origin", "main")
    author.git("push", "--quiet", "--force")


@pytest.mark.parametrize("event", ["an earlier rebase", "a later rebase", "a rename", "nothing"])
def test_only_a_new_reading_undoes_a_withdrawal(team, event):
    team.publish({"steps.py": STEPS})
    author = team.clone("author")
    team.propose(author, {"steps.py": STEPS + ADDED})
    if event == "an earlier rebase":
        rebase(team, author, 1)
    team.share(author)
    colleague, ci = team.clone("colleague", branch="topic"), team.clone("ci")
    team.model.script(lens={"inspected": True, "findings": [blocker("scale_all(n)", 20, "steps.py")]})
    assert colleague.rdd("review", "--base-ref", "origin/main").outcome == "changes_requested"
    team.share(colleague)
    if event == "a later rebase":
        rebase(team, author, 2)
    if event == "a rename":
        team.model.script()
        author.git("mv", "steps.py", "stages.py")
        team.propose(author, {"stages.py": STEPS + ADDED})
    calls = len(team.model.calls)
    shared = author.rdd("review", "share")
    author.run("git", "push", "--quiet", "origin", "refs/rdd/receipts/*:refs/rdd/receipts/*")
    assert team.gate(ci).outcome == "uncovered"
    while len(team.model.calls) == calls:
        shared = author.follow(shared)
    assert "+|    return scale_all(n)" in team.model.calls[calls]["prompt"]


def test_one_that_names_only_a_version_reaches_the_receipt_from_before_a_rebase(team):
    """As the last release writes them."""
    team.publish({"steps.py": STEPS})
    author = team.clone("author")
    team.propose(author, {"steps.py": STEPS + ADDED})
    rebase(team, author, 1)
    team.share(author)
    version = Version("steps.py", "100644", author.git("rev-parse", "HEAD:steps.py"))
    colleague, withdrawal = team.clone("colleague"), Withdrawal("steps.py", version, time.time())
    with mock.patch.dict(os.environ, colleague.env, clear=True):
        key = str(colleague.home / ".ssh/id_ed25519")
        ref, _ = receipts.write(repo.find(str(colleague.path)), [], [withdrawal], key, None)
    colleague.git("push", "--quiet", "origin", ref)
    assert author.rdd("review", "share").outcome == "nothing_to_share"
    assert author.rdd("review", "status", "--base-ref", "origin/main").outcome == "pending"
