"""The two editors of other programs' text, on generated files."""

import json
from contextlib import suppress
from random import Random

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from rdd.agents.blocks import MARKDOWN, SCRIPT
from rdd.agents.file_regions import Contents
from rdd.agents.jsonc import Document

GAPS = ["", "", " ", "\n", "\n  ", "\r\n\t", ' // a, "b" }\n', "/* ,] */", "\n/* \n// */\n", " //\r\n"]
WORDS = st.sampled_from(["a", "b", "//", "/*", '"', "\\", ",]", "é😀"])
VALUES = st.recursive(
    st.none() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=5,
)
HOOK = {"hooks": [{"type": "command", "command": "rdd hook stop --agent claude"}]}
SETTINGS = st.fixed_dictionaries(
    {},
    optional={
        "hooks": st.fixed_dictionaries({}, optional={"Stop": st.lists(VALUES, max_size=2), "a": VALUES}),
        "mcpServers": st.dictionaries(WORDS, VALUES, max_size=2),
        "other": VALUES,
    },
)


def as_typed(value, random):
    def gap():
        return random.choice(GAPS)

    if isinstance(value, dict):
        ends = "{}"
        items = [f"{json.dumps(key)}{gap()}:{gap()}{as_typed(item, random)}" for key, item in value.items()]
    elif isinstance(value, list):
        ends, items = "[]", [as_typed(item, random) for item in value]
    else:
        return json.dumps(value, ensure_ascii=False)
    trailing = random.choice(["", "," + gap()]) if items else gap()
    return ends[0] + ",".join(gap() + item + gap() for item in items) + trailing + ends[1]


@given(SETTINGS, st.randoms(use_true_random=True), st.sampled_from(["", "\ufeff", "// top\n"]))
@example({"other": [], "hooks": {"a": [[]]}, "mcpServers": {}}, Random(2), "")
@example({"other": {"a": None, "b": []}, "hooks": {}, "mcpServers": {}}, Random(2), "")
def test_json_means_what_it_should_after_the_splice_and_is_restored_to_the_byte(value, random, start):
    for _ in range(4):
        text = start + as_typed(value, random) + random.choice(GAPS)
        assert Document(text).get([]) == value
        parts = [("hook hooks Stop", HOOK), ("key mcpServers rdd", {"args": [1]}), ("key mcpServers x", 2)]
        contents = Contents(text, [], {})
        for slot, part in random.sample(parts, 3):
            contents.put(slot, part)
        hooks = value.get("hooks", {})
        assert Document(contents.text).get([]) == value | {
            "hooks": hooks | {"Stop": [*hooks.get("Stop", []), HOOK]},
            "mcpServers": value.get("mcpServers", {}) | {"rdd": {"args": [1]}, "x": 2},
        }
        contents.put("key mcpServers rdd", {"args": [1, 2]})
        for slot, _ in random.sample(parts, 3):
            contents.drop(slot)
        contents.tidy()
        assert contents.text == text


@given(st.dictionaries(WORDS, VALUES, min_size=1), st.randoms(use_true_random=True))
def test_a_member_is_removed_wherever_the_user_moved_it_and_every_comment_between_stays(value, random):
    for key in value:
        text = as_typed(value, random)
        assert Document(text).remove([key]).get([]) == {k: v for k, v in value.items() if k != key}
    text = '{ // first\n "a": 1 /* x */ , "b": 2 // last\n}'
    assert Document(text).remove(["a"]).text == '{ // first\n /* x */  "b": 2 // last\n}'


@given(st.lists(st.sampled_from([*'{}[],:"\\/*\n 1', '"hooks"', "null", "\ufeff"]), max_size=14))
def test_noise_is_either_edited_soundly_or_rejected(pieces):
    for text in ("".join(pieces), "{" + "".join(pieces) + "}"):
        contents = Contents(text, [], {})
        with suppress(ValueError):
            contents.put("hook hooks Stop", HOOK)
            assert contents.read("hook hooks Stop") == HOOK


@pytest.mark.parametrize("text", [None, "", " \n", "// nothing yet", "\ufeff", "{}", "{ }\r\n"])
def test_a_blank_json_file_gets_its_seed_and_comes_back_as_it_was(text):
    contents = Contents(text, [], {"version": 1})
    contents.put("hook hooks stop", HOOK)
    assert Document(contents.text).get([]) == {"version": 1, "hooks": {"stop": [HOOK]}}
    contents.drop("hook hooks stop")
    contents.tidy()
    assert contents.text == text


@pytest.mark.parametrize("unit", ['"', "/*", '\\"', ", ", "[ ", "/"])
def test_a_megabyte_of_one_token_is_rejected(unit):
    with pytest.raises(ValueError, match=r"JSON|nested"):
        Document('{"a":' + unit * 500_000 + "?")


PROSE = st.lists(st.sampled_from(["a", " ", "\n", "\r\n", "\r", "\ufeff", "<!-- x -->", "# rdd"])).map(
    "".join
)


@given(PROSE, st.sampled_from([MARKDOWN, SCRIPT]))
def test_a_block_is_put_once_and_dropped_to_the_byte(text, marks):
    text = "#!/bin/sh\n" + text if marks is SCRIPT else text
    marked = marks.put(marks.put(text, "old"), "new\nlines")
    assert marked == marks.put(text, "new\nlines")
    assert marks.read(marked) == "new\nlines"
    assert marks.drop(marked) == text


@given(PROSE, PROSE)
def test_what_is_written_after_a_block_never_joins_the_line_before_it(before, after):
    left = MARKDOWN.drop(MARKDOWN.put(f"{before}first", "block") + f"second{after}")
    assert left in (f"{before}first\nsecond{after}", f"{before}first\r\nsecond{after}")
