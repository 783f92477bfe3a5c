"""No bug ships under a receipt, whatever git work comes between. `make fuzz` takes many more walks."""

import os

import pytest
from walks.walk import Walk

from rdd.git.bases import Base
from rdd.review import rounds

pytestmark = pytest.mark.skipif(os.name == "nt", reason="names files as only POSIX allows")


@pytest.mark.parametrize("seed", range(int(os.environ.get("RDD_TEST_WALKS", 4))))
def test_no_walk_gets_a_bug_past(tmp_path, seed):
    Walk(tmp_path, seed).run(length=8)


def any_rewrite_is_a_cure(follow_up, whole, edit):
    return any(found.blocks for found in follow_up._parent.plan.uncovered.builtin_findings)


def a_shared_line_is_the_same_work(change, blocked, standing, cache):
    earlier = {line for file in cache.files(blocked.plan.change.edits) for line in rounds._written(file)}
    return any(earlier & rounds._written(file) for file in cache.files(change.edits))


def head_is_its_own_base(snapshot):
    return lambda head, refs: Base(head, "HEAD")


@pytest.mark.parametrize(
    ("target", "fault", "steps", "complaint"),
    [
        (
            "rdd.review.rounds.FollowUp._only_takes_back_flagged_lines",
            any_rewrite_is_a_cure,
            ["rewrite_secret"],
            "is vouched for",
        ),
        ("rdd.review.planner.continues", a_shared_line_is_the_same_work, ["sibling"], "no lens ran"),
        (
            "rdd.git.deliveries.of_pull_request",
            head_is_its_own_base,
            ["plant", "shallow_clone"],
            "is vouched for",
        ),
    ],
    ids=["a rewritten line", "a shared import", "no base"],
)
def test_the_walk_finds_a_fault_that_is_put_back(tmp_path, monkeypatch, target, fault, steps, complaint):
    monkeypatch.setattr(target, fault)
    with pytest.raises(AssertionError, match=complaint):
        Walk(tmp_path, seed=1).run(length=6, work_steps=steps, review_steps=["review"])
