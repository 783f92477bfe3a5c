"""Each CI job publishes from a store of its own, so the comments alone tell what was found before."""

import re
import shutil

import pytest
from forges import story
from forges.mocks import GitHub, GitLab
from models import blocker

SHORT = blocker("price -= discount", 3, "prices.py", claim=story.TWICE)
LONGER = blocker("price = sum(item.price for item in items)\n    price -= discount", 2, "prices.py")


def job(place, model, findings, prices=None):
    """What each inline comment underwent, and the summary."""
    if prices:
        place.commit({"prices.py": prices})
        place.git("push", "--quiet")
    shutil.rmtree(place.path / ".git/rdd")
    story.says(model, findings)
    place.rdd("review", "--base-ref", "origin/main")
    summary, *inline = place.rdd("review", "publish").comments
    return [comment["action"] for comment in inline], summary["body"]


def test_silence_closes_a_finding_only_once_its_file_has_changed(gitlab, published, model):
    assert job(published, model, [SHORT])[0] == ["created"]
    [comment] = gitlab.own(inline=True)
    moved = f"import math\n{story.PRICES}"
    assert job(published, model, [LONGER], moved)[0] == []
    published.git("commit", "--quiet", "--amend", "--message", "Reworded")
    published.git("push", "--quiet", "--force")
    actions, summary = job(published, model, [])
    assert actions == [] and "**Still open:** 1 earlier comment" in summary
    assert job(published, model, [LONGER | {"severity": "suggestion"}])[0] == []
    assert "**Blocker:**" in comment["body"] and not comment["resolved"]

    actions, summary = job(published, model, [], story.FIXED_PRICES)
    assert actions == ["closed"] and "Still open" not in summary and comment["resolved"]
    assert gitlab.own(inline=True) == [comment]


def test_the_same_text_on_another_line_is_another_finding(gitlab, published, model):
    twice = story.PRICES + "def again(price, discount):\n    price -= discount\n"
    job(published, model, [SHORT], twice)
    assert job(published, model, [SHORT | {"line": twice.count("\n")}])[0] == ["created"]


def test_a_dismissal_closes_a_comment_that_another_store_posted(gitlab, published, model):
    job(published, model, [LONGER])
    job(published, model, [SHORT])
    [found] = published.rdd("review", "show").findings
    published.rdd("review", "dismiss", found["id"], "--reason", "It is meant.", "--relayed")
    assert published.rdd("review", "publish").comments[1]["action"] == "closed"


@pytest.mark.parametrize("kind", [GitLab, pytest.param(GitHub, marks=pytest.mark.slow)])
def test_a_comment_with_no_site_in_its_marker_is_placed_by_the_forge(open_forge, published, model, kind):
    forge = open_forge(kind)
    job(published, model, [SHORT])
    [comment] = forge.own(inline=True)
    as_released = re.sub(r"^.*", "<!-- rdd finding 0a1b2c3d model blocker open -->", comment["body"])
    for findings, prices, expected in [
        ([], None, []),
        ([LONGER], None, []),
        ([], story.FIXED_PRICES, ["closed"]),
    ]:
        comment["body"] = as_released
        assert job(published, model, findings, prices)[0] == expected


def strict_job(place, model, findings, files=None):
    if files:
        place.commit(files)
        place.git("push", "--quiet")
    shutil.rmtree(place.path / ".git/rdd")
    story.says(model, findings)
    place.rdd("review", "--base-ref", "origin/main")
    reply = place.rdd("review", "publish", "--strict")
    assert reply.exit_code == min(reply.missed_blockers, 1)
    return reply.missed_blockers


def test_a_missed_blocker_fails_a_strict_job_until_its_file_changes(gitlab, published, model):
    lesser = [LONGER | {"severity": "warning"}]
    assert strict_job(published, model, [SHORT]) == 0  # the gate fails that one
    assert strict_job(published, model, []) == 1
    assert strict_job(published, model, lesser, {"other.py": "x = 1\n"}) == 1
    assert published.rdd("review", "publish").exit_code == 0
    assert strict_job(published, model, lesser, {"prices.py": f"import math\n{story.PRICES}"}) == 0
    assert strict_job(published, model, []) == 0


@pytest.mark.parametrize("line", ["in the diff", "outside it"])
def test_deleting_the_comment_of_a_wrong_blocker_lets_the_job_pass(gitlab, published, model, line):
    found = SHORT if line == "in the diff" else blocker("RATE_11 = 11", 18, "prices.py")
    strict_job(published, model, [found])
    assert strict_job(published, model, [], {"notes.md": "Notes.\n"}) == 1
    [comment] = [one for one in gitlab.comments[::-1] if found["claim"].strip(".") in one["body"]]
    gitlab.comments.remove(comment)
    assert strict_job(published, model, []) == 0


def test_a_blocker_in_the_summary_is_settled_by_any_change_of_code(gitlab, published, model):
    strict_job(published, model, [blocker("RATE_11 = 11", 18, "prices.py")])
    assert strict_job(published, model, [], {"other.py": "x = 1\n"}) == 0
    assert "approved" in gitlab.own(inline=False)[0]["body"]
