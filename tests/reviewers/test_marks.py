"""An endpoint's answer counts only if it shows that the whole prompt reached the model."""

import itertools
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from real_agents.mock_model import INPUT_TOKENS, Say, marks_in, with_marks
from reviewers.changes import QUIET, login_change, long_change, tokens
from reviewers.servers import REVIEW, completion, cutting

from rdd.reviewers.marks import SPACING, marked

lines = st.tuples(
    st.sampled_from(["x", "é ", "\r", "MARK"]), st.integers(0, 5_000), st.sampled_from(["\n", ""])
)
texts = st.lists(lines, max_size=8).map(lambda drawn: "".join(a * times + end for a, times, end in drawn))


def shared_start(prompts):
    columns = itertools.takewhile(lambda column: len(set(column)) == 1, zip(*prompts, strict=False))
    return "".join(column[0] for column in columns)


@given(texts)
def test_marks_open_close_and_run_through_any_prompt_and_take_nothing_from_it(prompt):
    text, marks = marked(prompt)
    assert text.startswith(f"MARK {marks[0]}\n") and text.endswith(f"\nMARK {marks[-1]}\n")
    assert marks_in(text) == marks
    rows = text.split("\n")
    sections = [
        "".join(run)
        for is_mark, run in itertools.groupby(rows, lambda row: bool(marks_in(row)))
        if not is_mark
    ]
    assert "".join(sections).startswith(prompt.replace("\n", ""))
    assert max(map(len, sections)) <= 1.5 * SPACING


@given(texts, texts, texts)
def test_prompts_that_begin_alike_still_do(shared, one, other):
    first, second = (marked(f"{shared}\n<end>\n{own}").text for own in (one, other))
    assert "<end>" in shared_start([first, second])


def test_four_lenses_send_one_prefix_and_one_schema(repo, endpoint):
    login_change(repo)
    long_change(repo)
    assert repo.rdd(*REVIEW).outcome == "approved"
    with_login = [seen for seen in endpoint.requests if "check_password" in seen.prompt]
    shared = shared_start([seen.prompt for seen in with_login])
    own = sorted(len(seen.prompt) - len(shared) for seen in with_login)
    assert len(own) == 4 and own[2] < 4_000  # the fourth lens also reads the ordinary files
    assert len({json.dumps(seen.body["response_format"]) for seen in with_login}) == 1


@pytest.mark.parametrize("counts", [True, False])
@pytest.mark.parametrize(("head", "tail"), [(0, 13_000), (13_000, 0), (6_000, 7_000)])
def test_any_cut_is_refused_and_the_advice_leads_to_a_size_that_fits(repo, endpoint, head, tail, counts):
    long_change(repo)
    endpoint.script(cutting(head, tail, counts))
    result = repo.rdd(*REVIEW, "--consent", "granted")
    assert "cut the prompt" in result.error["message"] and len(endpoint.requests) == 2
    assert repo.rdd("review", "validate", "--gate", "post-apply").outcome == "uncovered"
    for _ in range(3):
        if result.code:
            repo.choose(result, "prompt_size")
            result = repo.follow(result)
    assert result.outcome == "approved"


def test_ollama_is_told_a_context_that_holds_the_prompt(repo, endpoint):
    long_change(repo)
    endpoint.script(cutting(20, 2_050 * 3, fingerprint="fp_ollama"))
    refused = repo.rdd(*REVIEW)
    context = int(refused.error["message"].partition("OLLAMA_CONTEXT_LENGTH=")[2].split()[0])
    endpoint.script(cutting(20, context * 3))
    assert repo.follow(refused).outcome == "approved"


def test_the_smallest_prompt_size_is_not_advised_twice(repo, endpoint):
    long_change(repo)
    repo.rdd("config", "set", "prompt_size", "8000")
    endpoint.script(cutting(0, 3_000))
    refused = repo.rdd(*REVIEW, "--consent", "granted")
    assert refused.code == "reviewer_failed" and "config" not in str(refused.choices)


def test_a_model_that_forgets_a_mark_gets_a_second_try_which_is_counted(repo, endpoint):
    usage = {"prompt_tokens": 1_000}
    endpoint.script(lambda seen: completion(with_marks(QUIET, seen.marks[1:]), usage=usage), Say(QUIET))
    result = repo.rdd(*REVIEW)
    assert (result.outcome, tokens(result)[0]) == ("approved", 1_000 + INPUT_TOKENS)


def test_marks_may_be_spelled_as_a_model_likes(repo, endpoint):
    endpoint.script(
        lambda seen: completion(with_marks(QUIET, [f"MARK {m.upper()}" for m in seen.marks[::-1]]))
    )
    assert (repo.rdd(*REVIEW).outcome, len(endpoint.requests)) == ("approved", 1)
