"""Replies are read leniently in form and strictly in fact."""

import json
from contextlib import suppress

import msgspec
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from rdd.model.look import Look
from rdd.reviewers.replies import (
    MOST_CHARACTERS,
    GivenFinding,
    LensReply,
    LookReply,
    SecurityNote,
    Unreadable,
    parse,
    schema,
)

FINDING = {
    "path": "app/login.py",
    "line": 7,
    "side": "new",
    "quote": 'if user == {"admin": [1,]}:',
    "severity": "blocker",
    "claim": "Anyone gets in.",
    "fix": "Check the password.",
}
CLEAN = {"inspected": True, "summary": "Read it.", "findings": [FINDING]}
TEXT = json.dumps(CLEAN)
QUIET = json.dumps(CLEAN | {"findings": []})
ROLES = ["lens", "refuter", "validator"]


def with_findings(*findings):
    return parse("lens", json.dumps(CLEAN | {"findings": findings})).findings


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        f"```json\n{TEXT}\n```",
        f'I looked at `if x {{ y }}`, a 5" disk and {{"a": 1}}:\n{TEXT}\nThat is all }}.',
        f'The code opens `{{"` and never closes it.\n```json\n{TEXT}\n```',
        "\ufeff" + json.dumps(CLEAN, indent=2).replace("\n", "\r\n"),
        f"{TEXT}\nOnce more: {TEXT}",
        f"<think>Perhaps {QUIET}? No.</think>{TEXT}",
        f"[{TEXT}]",
        json.dumps({"review": CLEAN}),
        json.dumps({key.upper(): value for key, value in CLEAN.items()}),
        json.dumps(CLEAN | {"inspected": "True", "confidence": 0.9}),
        json.dumps(CLEAN | {"findings": FINDING}),
        json.dumps(CLEAN | {"findings": [FINDING | {"line": "L7-9", "side": None, "severity": " Blocker"}]}),
        json.dumps(CLEAN | {"findings": [None, FINDING | {"severity": "CRITICAL", "cwe": 287}]}),
        TEXT.replace('"path"', '"File"').replace('"claim"', '"message"'),
        TEXT.replace("}]}", "},],\n}"),
        f"Perhaps {QUIET}? No.</think>{TEXT}",
        f'A draft: {{"inspected": true, "findings": [{{"path": "a\n</think>\n\n{TEXT}',
        f"{TEXT}\nThe code strips `</think>`.",
        repr(CLEAN),
        TEXT.replace("true", "True"),
        TEXT.replace('"inspected"', "inspected").replace('"severity"', "severity"),
        TEXT.replace('"line": 7,', '"line": 7 // about there\n'),
        TEXT.replace('"new",', '"new"\n'),
    ],
)
def test_the_form_of_a_reply_does_not_matter(text):
    assert parse("lens", text) == LensReply(True, "Read it.", [GivenFinding(**FINDING)])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (" \n", "empty"),
        ("I cannot read the diff.", "no JSON"),
        ('{"error": "Not logged in"}', "no JSON"),
        (json.dumps(CLEAN | {"inspected": False}), "inspected"),
        (json.dumps(CLEAN | {"inspected": "false"}), "inspected"),
        (json.dumps(CLEAN | {"inspected": None}), "inspected"),
        ('{"findings": []}', "inspected"),
        ('{"inspected": true, "issues": [{"severity": "blocker"}]}', "findings"),
        ('{"inspected": true, "findings": "two blockers"}', "list"),
        (json.dumps({"inspected": True, "findings": [], "verdict": "x"})[:-1], "cut short"),
        (f"{QUIET}\nWait: {TEXT}", "two different"),
        (f"{QUIET}\nWait: {TEXT[:-20]}", "cut short"),
        (f"{QUIET}\nWait: {CLEAN!r}", "broken"),
        (TEXT[:-1] + ', "Findings": []}', "two different"),
        (f"<think>{QUIET}", "empty"),
        (f"{QUIET} Hm.</think>", "empty"),
        (f"{QUIET}</think>{TEXT[:-2]}", "cut short"),
        ('{"inspected": true, "findings": [...]}', "broken"),
        ('{"inspected": true, "findings": [/* two blockers */]}', "broken"),
        ("{'inspected': True, 'findings': [], 'blockers': ['The token is logged.']}", "broken"),
        (f"Review this diff:\n+{QUIET}\nReply like this:\n{schema('lens')}", "repeats the form"),
    ],
)
def test_what_is_no_answer_is_never_a_pass(text, reason):
    with pytest.raises(Unreadable, match=reason):
        parse("lens", text)


@pytest.mark.parametrize("quote", ['print("a", "b")', 'open("log")', r"re.match(r'\d+\.', x)"])
def test_code_that_was_quoted_without_escapes_is_read(quote):
    [claim] = parse("lens", TEXT.replace(json.dumps(FINDING["quote"]), f'"{quote}"')).findings
    assert claim == GivenFinding(**FINDING | {"quote": quote})


def test_a_quoted_end_of_thoughts_does_not_hide_the_finding_that_quotes_it():
    quote = "x = 1\n</think>{'inspected': True, 'findings': []}"
    text = json.dumps(CLEAN | {"findings": [FINDING | {"quote": quote}]})
    for spelling in (text, text.replace("\\n", "\n")):
        assert parse("lens", spelling).findings == [GivenFinding(**FINDING | {"quote": quote})]


@pytest.mark.parametrize("role", ROLES)
def test_the_form_in_the_prompt_is_no_answer_until_it_is_filled_in(role):
    with pytest.raises(Unreadable, match="repeats the form"):
        parse(role, schema(role))
    filled = schema(role).replace("<", "").replace(">", "")
    assert msgspec.to_builtins(parse(role, filled)).keys() == json.loads(filled).keys()


@pytest.mark.parametrize("key", ["path", "quote", "claim", "fix"])
def test_a_finding_that_keeps_any_placeholder_of_the_form_is_unreadable(key):
    [form] = json.loads(schema("lens"))["findings"]
    with pytest.raises(Unreadable, match="repeats the form"):
        with_findings(FINDING | {key: form[key].capitalize() + " "})


@pytest.mark.parametrize(
    ("said", "verdict"),
    [
        *(({"reason": blank}, "unsure") for blank in ("", " \n", "...", "N/A", None, False, [], "Refuted.")),
        ({}, "unsure"),
        ({"reason": "<the code that shows it>"}, "unsure"),
        ({"reason": "Line 3 checks it."}, "refuted"),
        ({"explanation": "第三行已检查"}, "refuted"),
    ],
)
def test_a_refutation_counts_only_with_a_reason(said, verdict):
    reply = json.dumps({"verdicts": [{"id": "a", "verdict": "refuted", **said}]})
    assert parse("refuter", reply).verdicts[0].verdict == verdict


def test_a_blocker_that_is_refuted_with_no_reason_stays_open(repo, model):
    repo.write("sizes.py", "print(BUG)\n")
    reply = {"verdict": "refuted", "reason": ""}
    model.script(fail=["refuter"])
    repo.rdd("review")
    [found] = repo.rdd("review", "show").findings
    model.script(refuter={"verdicts": [reply | {"id": found["id"]}]})
    assert repo.rdd("review").outcome == "changes_requested"


@pytest.mark.parametrize(
    "text", [json.dumps({"review": CLEAN, "marks": ["3f9a"]}), "{marks: ['3f9a'], " + TEXT[1:]]
)
def test_marks_get_in_the_way_of_no_leniency(text):
    assert parse("lens", text) == parse("lens", TEXT)


def test_a_malformed_finding_neither_sinks_the_others_nor_vanishes():
    good, bare, odd = with_findings(FINDING, "The token is logged.", {"where": "db.py", "severity": "low"})
    assert good == GivenFinding(**FINDING)
    assert "The token is logged." in bare.claim and not bare.quote
    assert "db.py" in odd.claim and odd.severity == "suggestion"


@pytest.mark.parametrize("severity", ["showstopper", None, 5])
def test_an_unknown_severity_blocks_and_says_why(severity):
    [claim] = with_findings(FINDING | {"severity": severity})
    assert claim.severity == "blocker" and "Counted as a blocker" in claim.claim


@pytest.mark.parametrize(("role", "read"), [("refuter", "unsure"), ("validator", "open")])
def test_an_unknown_verdict_leaves_the_finding_open(role, read):
    [verdict] = parse(role, '{"verdicts": [{"id": "A41C", "verdict": "not refuted"}, 3]}').verdicts
    assert (verdict.id, verdict.verdict) == ("a41c", read)


@pytest.mark.parametrize(
    "reply",
    [
        {"verdicts": []},
        {"verdicts": [{"id": "a", "verdict": "refuted"}, {"id": "a", "verdict": "stands"}]},
        {"inspected": False, "verdicts": [{"id": "a", "verdict": "refuted"}]},
        CLEAN,
    ],
)
def test_a_refuter_must_give_one_verdict_for_a_finding(reply):
    with pytest.raises(Unreadable):
        parse("refuter", json.dumps(reply))


@pytest.mark.parametrize(
    ("given", "read"),
    [("    return x\n", "    return x\n"), ("", ""), ([" a", " b"], " a\n b"), (None, None), (False, None)],
)
def test_a_replacement_is_kept_exactly(given, read):
    assert with_findings(FINDING | {"replacement": given})[0].replacement == read


def test_a_security_note_needs_a_quote():
    note = {"path": "a.py", "quote": "verify=False", "reason": "TLS is off."}
    assert parse("lens", json.dumps(CLEAN | {"security": note})).security == SecurityNote(**note)
    for nothing in (None, False, "none", {}, note | {"quote": ""}):
        assert parse("lens", json.dumps(CLEAN | {"security": nothing})).security is None


@pytest.mark.parametrize("role", ROLES)
def test_a_look_is_no_verdict_until_it_is_too_late_to_look(role):
    look = {"look": [{"symbol": "bind"}, {"text": "a b"}, {"path": "url.c", "from": 11, "to": "14"}, {}]}
    asked = LookReply([Look(symbol="bind"), Look(text="a b"), Look(path="url.c", first=11, last=14)])
    answer = CLEAN | {"verdicts": [{"id": "a", "verdict": "open"}]}
    plain = parse(role, json.dumps(answer))
    assert parse(role, json.dumps(look), may_look=True) == asked
    assert parse(role, json.dumps(answer | look), may_look=True) == asked
    assert parse(role, json.dumps(answer | {"look": []}), may_look=True) == plain
    assert parse(role, json.dumps(answer | look)) == plain
    with pytest.raises(Unreadable, match="had to answer"):
        parse(role, json.dumps(look))


@pytest.mark.parametrize("unit", ['{"a":', "[", '{"', '{"a":1}', '"\\', ", ", "{ ", "9", '{"\n', "{'"])
def test_the_largest_replies_of_the_worst_shapes_are_refused(unit):
    """A quadratic parser would not finish."""
    for start in ("", '{"findings": '):
        with pytest.raises(Unreadable):
            parse("lens", start + unit * (MOST_CHARACTERS // 10 // len(unit)))
    with pytest.raises(Unreadable, match="longer than"):
        parse("lens", unit * (MOST_CHARACTERS + 1))


words = st.text().map(str.strip)
claims = st.builds(
    GivenFinding, path=words, line=st.integers(0, 10**8), quote=words, claim=words.filter(bool), fix=words
)
prose = st.text(st.characters(exclude_characters="{<"))
keys = st.sampled_from([*FINDING, *CLEAN, "verdicts", "verdict", "id", "reason"])
leaves = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(categories=["Cs", "L"]))
)
values = st.recursive(
    leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=4)
)


@given(st.lists(claims, max_size=3), prose, prose, st.booleans())
def test_any_reply_survives_any_prose_around_it(findings, before, after, as_ascii):
    reply = LensReply(True, "", findings)
    text = json.dumps(msgspec.to_builtins(reply), ensure_ascii=as_ascii)
    assert parse("lens", before + text + after) == reply


@given(st.sampled_from(ROLES), values, values)
def test_any_json_is_read_into_a_storable_reply_or_refused(role, findings, verdicts):
    with suppress(Unreadable):
        reply = parse(role, json.dumps({"inspected": True, "findings": findings, "verdicts": verdicts}))
        assert msgspec.json.decode(msgspec.json.encode(reply), type=type(reply)) == reply


@given(st.integers(0, len(TEXT)), st.integers(0, 12), st.text('{}[]",:\\ \n', max_size=3))
@example(56, 0, "]}")
@example(56, 1, "]}")
def test_no_damage_turns_a_blocker_into_a_clean_reply(start, length, inserted):
    with suppress(Unreadable):
        findings = parse("lens", TEXT[:start] + inserted + TEXT[start + length :]).findings
        assert "blocker" in [claim.severity for claim in findings]
