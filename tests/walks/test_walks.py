"""No bug ships under a receipt, whatever git work comes between. `make fuzz` takes many more walks."""

import os

import pytest
from msgspec.structs import replace
from walks.walk import EPISODES, Walk

from rdd.git.bases import Base
from rdd.model.facts import Fetched
from rdd.review import admission, earlier_work

pytestmark = pytest.mark.skipif(os.name == "nt", reason="names files as only POSIX allows")


SEEDS = range(int(os.environ.get("RDD_TEST_WALKS", 3)))


@pytest.mark.parametrize("seed", SEEDS)
def test_no_struggle_with_a_bug_gets_it_past(tmp_path, seed):
    Walk(tmp_path, seed).struggle(length=8)


@pytest.mark.parametrize("seed", SEEDS)
def test_no_walk_gets_a_bug_past(tmp_path, seed):
    Walk(tmp_path, seed, has_check=seed % 3 == 2).run(length=8)


@pytest.mark.parametrize("episode", EPISODES)
def test_each_episode_holds_by_itself(tmp_path, episode):
    Walk(tmp_path, seed=1, has_check=episode == "break_the_check").take([episode, "review"])


def a_misquote_is_dropped(quotes, claim, source, admit=admission.Quotes.admit):
    found, is_exact = admit(quotes, claim, source)
    kept = found if is_exact else replace(found, severity="warning", state="unanchored")
    return admission.Admitted(kept, is_exact)


def one_page_is_enough(work, review, which):
    return work.ledger.find(Fetched, key=work.change.key)[-1].prompt


def its_line_is_enough(one, found, *_, **__):
    return one.dismissal.digest == found.digest


def no_conflict_is_noticed(*arguments, since=earlier_work.since):
    return replace(since(*arguments), has_conflict=False)


def always(value):
    return lambda *_: value


FAULTS = {
    "a rewritten line": ("rdd.review.earlier_work._only_deletes", always(True), ["rewrite_secret", "review"]),
    "no base": (
        "rdd.git.deliveries.of_pull_request",
        always(lambda head, refs: Base(head, "HEAD")),
        ["plant", "shallow_clone"],
    ),
    "a misquote": ("rdd.review.admission.Quotes.admit", a_misquote_is_dropped, ["plant", "misquote"]),
    "an unfetched page": ("rdd.app.host._fetched_prompt", one_page_is_enough, ["hasty_host"]),
    "a dismissed remark": ("rdd.review.dismissals._holds", its_line_is_enough, ["dismiss_a_remark"]),
    "a check on another tree": ("rdd.git.snapshot.Snapshot.tree", always("any"), ["break_the_check"]),
    "a lost withdrawal": ("rdd.app.share._take_in_withdrawals", always(None), ["withdraw"]),
}
HARDSHIPS = {
    "one step only": ("rdd.review.correction._closed_none", always(True), ["correct_in_steps"]),
    "a conflict": ("rdd.review.correction.since", no_conflict_is_noticed, ["conflict"]),
    "no replay": ("rdd.review.content_cache.ContentCache.replay", always(None), ["deliver"]),
}


@pytest.mark.parametrize("name", [*FAULTS, *HARDSHIPS])
def test_the_walk_finds_a_fault_that_is_put_back(tmp_path, monkeypatch, name):
    target, fault, steps = (FAULTS | HARDSHIPS)[name]
    monkeypatch.setattr(target, fault)
    complaint = "is vouched for" if name in FAULTS else "^(the outcome is not|work was read twice)"
    with pytest.raises(AssertionError, match=complaint):
        Walk(tmp_path, seed=1, has_check="break_the_check" in steps).take(steps)
