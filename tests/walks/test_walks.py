"""No bug ships under a receipt, whatever git work comes between. `make fuzz` takes many more walks."""

import os

import pytest
from walks.walk import Walk

from rdd.git.bases import Base

pytestmark = pytest.mark.skipif(os.name == "nt", reason="names files as only POSIX allows")


@pytest.mark.parametrize("seed", range(int(os.environ.get("RDD_TEST_WALKS", 4))))
def test_no_walk_gets_a_bug_past(tmp_path, seed):
    Walk(tmp_path, seed).run(length=8)


def any_rewrite_is_a_cure(flagged, edit, code, cache):
    return True


def head_is_its_own_base(snapshot):
    return lambda head, refs: Base(head, "HEAD")


@pytest.mark.parametrize(
    ("target", "fault", "steps", "complaint"),
    [
        (
            "rdd.review.earlier_work._only_deletes",
            any_rewrite_is_a_cure,
            ["rewrite_secret"],
            "is vouched for",
        ),
        (
            "rdd.git.deliveries.of_pull_request",
            head_is_its_own_base,
            ["plant", "shallow_clone"],
            "is vouched for",
        ),
    ],
    ids=["a rewritten line", "no base"],
)
def test_the_walk_finds_a_fault_that_is_put_back(tmp_path, monkeypatch, target, fault, steps, complaint):
    monkeypatch.setattr(target, fault)
    with pytest.raises(AssertionError, match=complaint):
        Walk(tmp_path, seed=1).run(length=6, work_steps=steps, review_steps=["review"])
