"""The classifier and the accumulator, which are pure."""

import json

import pytest

from rdd_bench.calls import ByDesign, Call
from rdd_bench.score import classify, infer_went_on, measure


def call(*words, exit_code=0, text="", reply=None, **fields):
    return Call(["tool", *words], exit_code, json.dumps(reply) if reply else "", text, **fields)


def test_a_block_falls_in_the_first_class_that_fits():
    fields = {
        "went_on": True,
        "reply": {"next_action": "tool unlock"},
        "by_design": ByDesign("human-authority", "Ask the owner"),
        "dead_end": "There is no unlock.",
    }
    classes = []
    for dropped in [*fields, None]:
        classes.append(classify(call(exit_code=1, text="Ask the owner.", **fields)))
        fields.pop(dropped, None)
    assert classes == ["self_recovered", "in_band", "by_design", "dead_end", "out_of_band"]


@pytest.mark.parametrize("quote", ["Ask the owner", ""])
def test_by_design_needs_its_quote_in_the_output(quote):
    declared = ByDesign("world-action", quote)
    assert classify(call(exit_code=1, text="No.", by_design=declared)) == "out_of_band"


@pytest.mark.parametrize(
    "text",
    [
        "Run `tool unlock --all` first.",
        "Next: tool unlock",
        "Try this:\n    git fetch origin 'refs/a/*:refs/a/*'",
        "  $ git reset HEAD@{1}",
        "Next: git diff ORIG_HEAD",
    ],
)
def test_a_command_in_the_text_is_in_band(text):
    assert classify(call(exit_code=1, text=text)) == "in_band"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Unlock it first.",
        "error: tool cannot go on.",
        "See `tool`.",
        *(f"Run `tool unlock {word}`" for word in ("<id>", "ID", "--key=KEY", "{id}", "[id]", "$KEY", "...")),
    ],
)
def test_prose_and_placeholders_are_out_of_band(text):
    assert classify(call(exit_code=1, text=text)) == "out_of_band"


def test_what_is_a_block():
    handed_back = {"outcome": "refused", "delivery": "unmanaged"}
    assert classify(call(reply={"outcome": "uncovered"})) is None
    assert classify(call(reply=handed_back)) is None
    assert classify(call(reply=handed_back, exit_code=1)) == "out_of_band"  # that still stops the commit
    assert classify(call(reply={"outcome": "refused"})) == "out_of_band"
    assert classify(call(reply={"next_action": "tool unlock <id>"}, exit_code=1)) == "out_of_band"


def test_a_choice_is_a_persons_decision_however_its_reason_is_worded():
    offer = {"next_action": "tool review", "choices": [{"command": "tool review --dismiss --reason No"}]}
    blocked = call("review", exit_code=1, reply=offer)
    assert measure([blocked, call("review", "--reason=Mine", "--dismiss")]).human_prompts == 1
    assert measure([blocked, call("review")]).human_prompts == 0


def test_each_dimension_is_counted_apart():
    sign = {"needs": "person", "choices": [{"command": "tool sign"}]}
    calls = [
        call("review", exit_code=3, reply=sign, model_runs=4, surface_bytes=30),
        call("sign", questions=2, git_subprocesses=7),
        call("dismiss", "--maintainer-authorization=abc", surface_bytes=5),
        call("review", "--json", model_runs=1),
        call("gate", reply={"outcome": "refused"}),
        call("log"),
    ]
    infer_went_on(calls)
    assert {name.strip(): figure for name, figure in measure(calls).rows().items() if figure} == {
        "human_prompts": 3,
        "manual_tokens": 1,
        "commands_to_completion": 6,
        "blocks": 2,
        "self_recovered": 1,
        "in_band": 1,
        "recovery_round_trips": 3,
        "model_runs": 5,
        "human_surface_bytes": 35,
        "git_subprocesses": 7,
    }
