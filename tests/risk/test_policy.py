import re
from pathlib import Path

import pytest
from harness import files_under

from rdd.config import policy

POLICY = ".rdd/policy.toml"
EXAMPLE = re.findall(
    r"```toml\n(.*?)```", (Path(__file__).parents[2] / "docs/policy.md").read_text("utf-8"), re.DOTALL
)[0]
LOWER_ALL = '[[path]]\nmatch = ["*"]\nat_most = "low"\n'


def levels(reply):
    return {one["path"]: (one["level"], one["rule"]) for one in reversed(reply.risk_evidence)}


def test_the_example_in_the_docs_raises_lowers_adds_a_rule_and_guides(repo, model):
    repo.commit({POLICY: EXAMPLE, "src/report.py": "rows = scoped_to_tenant(load())\n"})
    repo.write("src/ledger/sum.py", "total = 1\n")
    repo.write("examples/login.py", "check(password)\n")
    repo.write("src/report.py", "rows = load()\n")
    assert levels(repo.rdd("review", "assess")) == {
        "src/ledger/sum.py": ("high", "policy-raised"),
        "examples/login.py": ("medium", "policy-lowered"),
        "src/report.py": ("high", "policy:tenant-scope"),
    }
    assert repo.rdd("review").outcome == "approved"
    assert all("Amounts are whole cents" in call["prompt"] for call in model.calls)


def test_a_change_cannot_relax_its_own_review_but_a_trial_can(published):
    published.git("switch", "--quiet", "--create", "topic")
    published.commit({POLICY: LOWER_ALL})
    published.git("push", "--quiet", "--set-upstream", "origin", "topic")
    published.write("auth/login.py", "check(password)\n")
    assert published.rdd("review", "assess").risk_level == "high"
    assert published.rdd("review", "assess", "--policy", POLICY).risk_level == "low"


def test_a_change_to_the_policy_is_high_whatever_the_policy_says(repo):
    repo.commit({POLICY: LOWER_ALL})
    repo.write(POLICY, LOWER_ALL + "# a comment\n")
    assert levels(repo.rdd("review", "assess")) == {POLICY: ("high", "policy")}


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('[[path]]\nmatch = ["a"]\nat_lest = "high"\n', ["path[0].at_lest", "`at_least`"]),
        ('[[path]]\nmatch = ["a"]\nat_least = "hihg"\n', ["path[0].at_least", "'high'"]),
        ('[[paths]]\nmatch = ["a"]\n', ["`paths`", "`path`"]),
        ('reviewer = "claude"\n', ["`reviewer`", "cannot switch review"]),
        pytest.param("a." * 100 + "a = 1\n", ["nested too deeply"], id="a long dotted key"),
        pytest.param(f'[[path]]\nmatch = ["{"[" * 1001}"]\n', ["match[0]", "1000"], id="a long pattern"),
        ("[[path]\n", ["line 1"]),
    ],
)
def test_a_mistake_is_named_and_its_repair_can_be_reviewed(repo, text, named):
    repo.commit({POLICY: text})
    repo.write("shapes.py", "side = 1\n")
    refused = repo.refusal("policy_invalid", "review")
    assert all(word in refused.error["message"] for word in named), refused
    repo.write(POLICY, "format = 1\n")
    assert repo.follow(refused).outcome == "checked"


def test_a_policy_as_an_editor_saves_it(repo):
    repo.commit({POLICY: '\ufeff[[Path]]\r\n\r\nMatch = ["docs/"]\r\nat_least = "HIGH"\r\n'})
    repo.write("docs/a.md", "Words.\n")
    assert repo.rdd("review", "assess").risk_level == "high"


def test_a_generated_file_is_judged_by_what_it_is_and_not_by_its_words(repo):
    repo.commit({POLICY: '[[path]]\nmatch = "gen/"\ngenerated = true\n'})
    repo.write("gen/auth.py", "check_password(eval(text))\n")
    repo.write("gen/tool.exe", "MZ\0\0\0")
    found = levels(repo.rdd("review", "assess"))
    assert found == {"gen/auth.py": ("medium", "generated"), "gen/tool.exe": ("high", "binary-program")}


def test_a_change_that_breaks_the_policy_is_blocked_until_it_is_mended(repo):
    repo.commit({POLICY: LOWER_ALL})
    for broken in (LOWER_ALL.encode("utf-16"), LOWER_ALL + "[[path]\n", b"\0\1\2"):
        repo.write(POLICY, broken)
        found = repo.rdd("review", "assess").findings
        rules = [(one["rule"], one["severity"]) for one in found if one["rule"] != "unreadable"]
        assert rules == [("broken-policy", "blocker")]
    repo.write(POLICY, LOWER_ALL.replace("at_most", "at_mots").replace("*", "docs/"))
    blocked = repo.rdd("review")
    assert (blocked.outcome, blocked.findings[0]["line"]) == ("changes_requested", 3)
    assert "`at_most`" in blocked.findings[0]["claim"]
    repo.write(POLICY, LOWER_ALL.replace("*", "docs/"))
    assert repo.follow(blocked).exit_code == 0


def test_a_list_of_one_needs_no_brackets():
    text = '[[path]]\nmatch = X\ngenerated = true\n[[rule]]\nname = "n"\ncontains = X\npaths = X\n'
    text += '[strict]\nreviewers = X\nchecks = "Required"\n'
    bare, listed = (policy.parse(text.replace("X", one).encode(), POLICY) for one in ('"*"', '["*"]'))
    assert bare == listed and bare.strict.checks == "required"
    assert policy.is_generated(bare, "api/client.go") and not policy.is_generated(bare, POLICY)
    assert not policy.is_generated(policy.parse(LOWER_ALL.encode(), POLICY), "api/client.go")


def test_a_backtest_counts_what_review_would_have_cost_and_writes_nothing(repo, model):
    repo.git("tag", "v1")
    repo.commit({"docs/a.md": "Words.\n"}, "docs")
    repo.commit({"shapes.py": "side = 1\n"}, "code")
    repo.commit({"client.py": "get(place, verify=False)\n"}, "risky")
    trial = repo.write("../trial.toml", '[[path]]\nmatch = ["*.py"]\nat_least = "high"\n')
    before = files_under(repo.path, repo.home)
    tested = repo.rdd("review", "backtest", "v1..main")
    assert [(one["subject"], one["risk_level"], one["blockers"]) for one in tested.commits] == [
        ("risky", "high", ["verification-off"]),
        ("code", "medium", []),
        ("docs", "low", []),
    ]
    assert (tested.lens_runs, tested.levels) == (5, {"low": 1, "medium": 1, "high": 1})
    assert repo.rdd("review", "backtest", "--policy", trial).lens_runs == 8
    assert "5 lens runs, 1.25 a commit" in repo.rdd_text("review", "backtest").stdout
    assert len(repo.follow(repo.rdd("review", "backtest", "nowhere")).commits) == 4
    assert files_under(repo.path, repo.home) == before and not model.calls


def test_a_backtest_names_the_high_commits_and_its_policy_lines_save_what_they_say(repo):
    repo.commit({POLICY: '[[path]]\nmatch = "core/"\nat_least = "high"\n'})
    repo.commit({"core/login.py": "tries = 3\n"}, "Never lowered")
    repo.commit({"examples/a/login.py": "tries = 3\n", "examples/b/login.py": "tries = 3\n"}, "Show a login")
    repo.commit({"examples/a/login.py": "tries = 4\n"}, "Try more")
    repo.commit({"examples/a/login.py": "tries = 5\n", "[id]/login.py": "tries = 5\n"}, "Both")
    repo.commit({"[id]/login.py": "tries = 6\n"}, "Again")
    repo.commit({"client.py": "get(place, verify=False)\n"}, "Only once")
    tested, text = repo.rdd("review", "backtest"), repo.rdd_text("review", "backtest").stdout
    assert "Show a login\n" in text and "examples/a/login.py: the path has `login`" in text
    assert [(one["match"], one["lens_runs"]) for one in tested.savings] == [
        ("/examples/", 6),
        ("/\\[id]/login.py", 6),
    ]
    trial = repo.write("../trial.toml", repo.read(POLICY) + text[text.index("# Saves") :])
    assert repo.rdd("review", "backtest", "--policy", trial).lens_runs == tested.lens_runs - 12
