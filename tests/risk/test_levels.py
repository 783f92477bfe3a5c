import re
from pathlib import Path

import pytest
from risk.examples import INERT, LANGUAGES, NOT_INERT, ORDINARY, STRONG, WEAK, edit, in_function

from rdd.risk import guards, kinds, patterns, topics

BY_RULE = [(rule, row) for table in (STRONG, WEAK) for rule, rows in table.items() for row in rows]
ROOT = Path(__file__).parents[2]


def variations(ending):
    start, guard, end = LANGUAGES[ending]
    path, whole = f"show.{ending}", start + guard + end
    return {
        "a comment": (edit(path, whole, " one", " two, with no eval(password)"), "low"),
        "layout": ((path, whole, start + "\n" + guard.replace("\n", "  \n") + "\n" + end), "low"),
        "ordinary": ((path, whole, re.sub("[dD]raw", "paint", whole)), "medium"),
        "a guard removed": ((path, whole, start + end), "high"),
        "inside login code": (
            (path, *(re.sub("[sS]how\\b", "logIn", text) for text in (whole, whole.replace("raw", "rop")))),
            "high",
        ),
        "broken, a comment": (edit(path, whole + "((]\n", " one", " two"), "medium"),
    }


BY_LANGUAGE = {f"{ending}: {name}": case for ending in LANGUAGES for name, case in variations(ending).items()}


@pytest.fixture(scope="module")
def evidence(assess_all):
    rows = [*(row for _, row in BY_RULE), *ORDINARY, *INERT, *NOT_INERT]
    rows += [row for row, _ in BY_LANGUAGE.values()]
    return {row: found for row, (found, _) in assess_all(list(dict.fromkeys(rows))).items()}


def test_each_rule_fires_on_its_examples(evidence):
    wrong = [
        (rule, row, evidence[row])
        for rule, row in BY_RULE
        if (rule, "high" if rule in STRONG else "medium")
        not in [(one["rule"], one["level"]) for one in evidence[row]]
    ]
    assert wrong == []


def test_each_rule_has_an_example_and_a_line_in_the_docs():
    rules = {rule.name for rule in (*patterns.IN_CODE, *patterns.IN_TESTS, *patterns.IN_MANIFESTS)}
    rules |= {
        *guards.RULES,
        *(kind.name for kind in vars(kinds).values() if isinstance(kind, kinds.FileKind)),
    }
    assert rules - {"", "code", "prose", "media"} <= {*STRONG, *WEAK}
    documented = re.findall(r"`([\w-]+)`", (ROOT / "docs/reference.md").read_text(encoding="utf-8"))
    assert {*filter(None, rules), *(topic.name for topic in topics.TOPICS)} - {*documented} == set()


def test_what_only_looks_dangerous_is_medium_and_what_cannot_run_is_low(evidence):
    for level, rows in (("medium", ORDINARY), ("low", INERT)):
        assert [(row, evidence[row]) for row in rows if evidence[row][0]["level"] != level] == []


def test_low_risk_needs_proof_that_nothing_runs(evidence):
    assert [row for row in NOT_INERT if evidence[row][0]["level"] == "low"] == []


def test_a_guard_that_goes_in_a_rewrite_asks_for_the_risk_lens(repo):
    path, before, after = WEAK["guard-rewritten"][0]
    repo.commit({path: before})
    repo.write(path, after)
    assert repo.rdd("review", "assess").selected_lenses == ["risk"]


def test_a_version_that_moves_asks_for_the_risk_lens(repo):
    path, before, after = WEAK["version-moved"][0]
    repo.commit({path: before})
    repo.write(path, after)
    assert repo.rdd("review", "assess").selected_lenses == ["risk"]


def test_a_word_that_merely_appears_is_minor_evidence_and_each_file_has_better(assess_all, evidence):
    row = in_function("item.show(len(a))", "item.show(len(b))")
    found = assess_all([row])[row][0]
    assert [(one["rule"], one["minor"]) for one in found] == [
        ("size-changed", True),
        ("code-replaced", False),
    ]
    assert [row for row, found in evidence.items() if all(one["minor"] for one in found)] == []


def test_each_language_is_read_by_its_syntax(evidence):
    found = {name: evidence[row][0]["level"] for name, (row, _) in BY_LANGUAGE.items()}
    assert found == {name: level for name, (_, level) in BY_LANGUAGE.items()}


def test_weak_signals_add_up_and_size_does_not(assess_all):
    guarded = "if len(item) > MAX_ROWS:\n        item = item[:MAX_ROWS]\n    ensure_ready(item)"
    several, one = in_function(guarded, "item.show()"), in_function("item.read(MAX_ROWS)", "item.read()")
    hundred = (one[0], *("".join(text.replace("step", f"step{at}") for at in range(100)) for text in one[1:]))
    found = assess_all([several, one, hundred])
    assert [found[row][0][0]["level"] for row in (several, one, hundred)] == ["high", "medium", "medium"]


@pytest.mark.parametrize(
    ("rule", "lens"),
    [
        ("request-input", "risk"),
        ("bound-changed", "reliability"),
        ("limit-removed", "resilience"),
        ("name-changed", "readability"),
    ],
)
def test_the_one_lens_follows_from_the_evidence(repo, rule, lens):
    path, before, after = WEAK[rule][0]
    repo.commit({path: before})
    for copy in range(30):  # many files are no more a signal than many lines
        repo.write(f"docs/{copy}.md", "Words.\n")
    repo.write(path, after)
    assessed = repo.rdd("review", "assess")
    assert (assessed.selected_lenses, assessed.risk_evidence[0]["rule"]) == ([lens], rule)


def test_prose_that_is_renamed_into_code_is_judged_as_new_code(repo):
    repo.commit({"notes.txt": "import os\nos.system(text)\n"})
    repo.git("mv", "notes.txt", "notes.py")
    assessed = repo.rdd("review", "assess")
    assert (assessed.files[0]["status"], assessed.risk_evidence[0]["rule"]) == ("renamed", "process")
