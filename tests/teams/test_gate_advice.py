"""What a strict gate tells a team to do must work in the clone where it is done."""

import shlex
import sys

import pytest
from models import BUGGY_LOGIN, LOGIN_BEFORE, ORDINARY

STRICT = ("review", "validate", "--gate", "pre-pr", "--strict")
CHECK = f"[[check]]\nname = 'tests'\nrun = '''{shlex.quote(sys.executable)} -c pass'''\n"


def test_a_check_that_never_ran_is_named_and_fails_the_gate_where_it_is_required(team):
    team.set_policy(CHECK)
    author = team.clone("author")
    author.git("switch", "--quiet", "--create", "topic")
    for name in ("shapes.py", "solids.py"):  # two reviews, so that no one round is of the whole branch
        author.commit({name: ORDINARY})
        assert author.rdd("review").outcome == "approved"
    informed = author.rdd_text(*STRICT)
    assert informed.exit_code == 0 and "never ran on this: tests" in informed.stdout
    team.set_policy(f'[strict]\nchecks = "required"\n{CHECK}')
    author.git("fetch", "--quiet")
    stopped = author.rdd(*STRICT)
    assert (stopped.exit_code, stopped.uncovered) == (1, ["shapes.py", "solids.py"])
    assert author.choose(stopped, "--trust").outcome == "approved"
    passed = author.rdd(*STRICT)
    assert (passed.outcome, passed.checks_not_run) == ("covered", [])


def test_a_dismissed_check_excuses_no_other_failure_in_a_shared_receipt(team):
    checks = "".join(
        f"[[check]]\nname = '{word}'\nrun = 'git grep -q {word} words.txt'\n" for word in ("one", "two")
    )
    team.publish({"words.txt": "two\n"})
    team.set_policy(f'[strict]\nchecks = "required"\n{checks}')
    author, job = team.clone("author"), team.clone("job")

    def dismiss(blocked):
        [failure] = [found for found in blocked.findings if found["state"] == "open"]
        author.rdd("review", "dismiss", failure["id"], "--relayed", "--reason", "It is known to fail.")

    dismiss(team.propose(author, {"shapes.py": ORDINARY}, outcome="changes_requested", flags=["--trust"]))
    team.share(author)
    assert team.gate(job).outcome == "covered"
    team.publish({"words.txt": "one\n"})
    author.git("pull", "--quiet", "--rebase", "origin", "main")
    blocked = author.rdd("review", "--base-ref", "origin/main")
    author.git("push", "--quiet", "--force")
    team.share(author)
    assert team.gate(job).outcome == "uncovered"
    dismiss(blocked)
    team.share(author)
    assert team.gate(job).outcome == "covered"


@pytest.mark.slow
def test_the_offer_to_authorize_runs_in_the_maintainers_clone(team):
    team.set_policy('[strict]\ndismissals = ["signed"]\n')
    author, maintainer = team.clone("author"), team.clone("maintainer")
    blocked = team.propose(author, {"auth/login.py": BUGGY_LOGIN}, outcome="changes_requested")
    author.rdd("review", "dismiss", blocked.findings[0]["id"], "--reason", "It is meant.", "--relayed")
    signed = maintainer.choose(author.rdd(*STRICT), "authorize")
    assert author.choose(signed, "dismiss").exit_code == 0
    assert author.rdd(*STRICT).outcome == "covered"


@pytest.mark.slow
def test_after_a_rebase_ci_says_to_share_again(team):
    author, ci = team.clone("author"), team.clone("ci")
    team.propose(author)
    team.share(author)
    team.publish({"auth/login.py": f"# Who may come in.\n{LOGIN_BEFORE}"})
    author.git("pull", "--quiet", "--rebase", "origin", "main")
    author.git("push", "--quiet", "--force")
    stopped = team.gate(ci)
    assert stopped.outcome == "uncovered"
    author.choose(author.choose(stopped, "share"), "push")
    assert team.gate(ci).outcome == "covered"
