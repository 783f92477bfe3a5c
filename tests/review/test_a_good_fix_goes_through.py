"""Honest, everyday use by the calling agent: a good fix is confirmed, and nothing is paid for twice."""

import json
import shutil

import pytest
from models import LOGIN_BEFORE, blocker

CLEAN = {"inspected": True, "summary": "Read it.", "findings": []}


class Host:
    """An agent that follows each next step, and answers what it is asked."""

    def __init__(self, place):
        place.env["CLAUDECODE"] = "1"
        self.place, self.asked, self.claims = place, [], {}

    def review(self, *words, finds=(), still_open=(), stop_at=None):
        """It reports `finds` in its first answer. As validator it leaves the claims in `still_open` open."""
        self.asked, finds = [], list(finds)
        reply = self.place.rdd("review", *words)
        for _ in range(60):
            if reply.outcome != "awaiting_results":
                return reply
            self.claims |= {found["id"]: found["claim"] for found in reply.json.get("findings", [])}
            if "submit" not in reply.next_argv:
                reply = self.place.follow(reply)
                continue
            if reply.role == stop_at:
                return reply
            self.asked.append(reply.lens or reply.role)
            verdicts = [self._verdict(reply.role, id, still_open) for id in reply.finding_ids]
            answer, finds = CLEAN | {"findings": finds, "verdicts": verdicts}, []
            reply = self.place.follow(reply, stdin=json.dumps(answer))
        raise AssertionError(f"the advice goes round in circles: {reply}")

    def _verdict(self, role, id, still_open):
        word = "open" if self.claims[id] in still_open else "fixed"
        return {"id": id, "verdict": "stands" if role == "refuter" else word, "reason": "I looked."}


@pytest.fixture
def host(repo):
    return Host(repo)


@pytest.fixture
def sandbox(needs_sandbox, repo):
    (repo.home.parent / "bin/bwrap").symlink_to(shutil.which("bwrap"))


def bug(name, proved=False):
    """In NAME.py, as `broken` writes it."""
    found = blocker(f"return {name}_rate * amount - 1", 5, f"{name}.py", claim=name)
    if not proved:
        return found
    text = (
        f"import {name}\nbad = {name}.price(1) != 2\n"
        "print('PROOF:', 'WRONG' if bad else 'RIGHT')\nraise SystemExit(bad)\n"
    )
    return found | {"proof": {"path": "proof.py", "text": text, "run": ["python3", "proof.py"]}}


def broken(name):
    return f"{name}_rate = 2\n\n\ndef price(amount):\n    return {name}_rate * amount - 1\n"


def mended(name, more_lines=0):
    steps = "".join(f"    {name}_step_{number} = amount + {number}\n" for number in range(more_lines))
    return f"{name}_rate = 2\n\n\ndef price(amount):\n{steps}    return {name}_rate * amount\n"


def told(reply):
    return reply.outcome, reply.message


def test_a_step_that_fixes_one_proved_blocker_is_charged_once(repo, host, sandbox):
    for name in ("tea", "jam"):
        repo.write(f"{name}.py", broken(name))
    assert host.review(finds=[bug("tea", True), bug("jam", True)]).outcome == "changes_requested"
    repo.write("tea.py", mended("tea", 10))
    step = host.review()
    assert step.outcome == "changes_requested", told(step)
    repo.write("jam.py", mended("jam"))
    assert (host.review().outcome, host.asked) == ("approved", ["validator"])


def test_steps_that_fix_other_blockers_are_no_failed_tries_at_a_proved_one(repo, host, sandbox):
    for name in ("tea", "jam", "oil"):
        repo.write(f"{name}.py", broken(name))
    host.review(finds=[bug("tea"), bug("jam"), bug("oil", True)])
    for name in ("tea", "jam"):
        repo.write(f"{name}.py", mended(name))
        step = host.review(still_open={"jam", "oil"} - {name})
        assert step.outcome == "changes_requested", told(step)
    repo.write("oil.py", mended("oil"))
    assert host.review().outcome == "approved"


def test_mending_what_the_validator_found_at_once_is_charged_for_that_line_alone(repo, host):
    repo.write("tea.py", broken("tea"))
    host.review(finds=[bug("tea")])
    repo.write("tea.py", mended("tea", 10))
    slip = blocker("tea_step_3 = amount + 3", 8, "tea.py", claim="slip")
    host.review(finds=[slip], stop_at="refuter")
    repo.write("tea.py", mended("tea", 10).replace("amount + 3", "amount - 3"))
    done = host.review()
    assert done.outcome == "approved", told(done)


def test_a_fix_that_renames_a_file_is_confirmed(repo, host):
    repo.write("helper.py", "def double(number):\n    return number * 2\n")
    repo.write("main.py", "from helpers import double\n\nprint(double(2))\n")
    host.review(finds=[blocker("from helpers import double", 1, "main.py", claim="It is helper.py.")])
    (repo.path / "helper.py").rename(repo.path / "helpers.py")
    done = host.review()
    assert done.outcome == "approved", (told(done), host.asked, told(host.review("recover")), host.asked)


@pytest.mark.parametrize(
    ("path", "content"),
    [("NOTICE.md", "# Notice\n"), ("logo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")],
)
def test_a_fix_that_adds_the_missing_file_is_confirmed(repo, host, path, content):
    line = f'print(open("{path}", "rb").read())'
    repo.write("main.py", f"{line}\n")
    host.review(finds=[blocker(line, 1, "main.py", claim="There is no such file.")])
    repo.write(path, content)
    repo.git("add", "--all")
    done = host.review()
    assert done.outcome == "approved", (told(done), host.asked, told(host.review("recover")), host.asked)


def with_check(repo, script):
    policy = '[[check]]\nname = "tests"\nrun = "sh check.sh"\n'
    repo.commit({".rdd/policy.toml": policy, "check.sh": script, "expected.py": "rate = 1\n"})


@pytest.mark.parametrize("report", ["report.xml", "coverage.xml", ".coverage"])
def test_a_check_that_writes_a_report_can_pass_after_it_failed(repo, host, report):
    with_check(repo, f'echo "<run id=\\"$$\\"/>" > {report}\n! grep -q "amount - 1" tea.py\n')
    repo.write("tea.py", broken("tea"))
    assert host.review("--trust").outcome == "changes_requested"
    repo.write("tea.py", mended("tea"))
    tries = [host.review() for _ in range(3)]
    assert tries[-1].outcome == "approved", (told(tries[-1]), tries[-1].checks)


def test_a_failed_check_of_a_path_can_be_cured_outside_it(repo, host):
    with_check(repo, 'grep -q "rate = 2" expected.py\n')
    repo.write("shop/tea.py", mended("tea"))
    failed = host.review("--path", "shop", "--trust")
    assert failed.outcome == "changes_requested"
    repo.write("expected.py", "rate = 2\n")
    after = repo.follow(failed)
    assert (after.checks, after.next_argv) != (failed.checks, failed.next_argv), told(after)


def long_login(last_line):
    return LOGIN_BEFORE + f"\n\ndef logout(user):\n    {last_line}\n"


def test_a_fix_before_the_refuter_is_not_read_from_the_start(repo, host):
    repo.write("auth/login.py", long_login("user.session = user.old_session"))
    host.review(finds=[blocker("user.session = user.old_session", 11)], stop_at="refuter")
    repo.write("auth/login.py", long_login("user.session = None"))
    assert (host.review().outcome, host.asked) == ("approved", ["validator"])


def test_a_second_step_that_edits_a_line_of_the_first_costs_one_validator(repo, host):
    for name in ("tea", "jam"):
        repo.write(f"{name}.py", broken(name))
    host.review(finds=[bug("tea"), bug("jam")])
    repo.write("tea.py", mended("tea", 10))
    repo.write("jam.py", broken("jam").replace("- 1", "- 2"))
    assert host.review(still_open={"jam"}).outcome == "changes_requested"
    repo.write("jam.py", mended("jam"))
    assert (host.review().outcome, host.asked) == ("approved", ["validator"])


def test_a_lens_prompt_can_be_asked_for_in_an_escalated_review(repo, host):
    repo.write("tea.py", broken("tea"))
    host.review(finds=[bug("tea")])
    [lens, _] = host.asked
    repo.write("tea.py", broken("tea").replace("- 1", "- 2"))
    assert host.review(still_open={"tea"}).outcome == "escalated"
    repo.write("tea.py", broken("tea"))
    host.review()
    assert repo.rdd("review", "context", "--lens", lens).code != "internal_error"


def test_the_advice_of_prove_keeps_the_reviews_scope(repo, host, sandbox):
    repo.write("tea.py", broken("tea"))
    repo.write("draft.py", mended("draft"))
    found = host.review("--path", "tea.py", finds=[bug("tea", True)]).findings[0]
    repo.write("tea.py", mended("tea"))
    proved = repo.rdd("review", "prove", found["id"])
    assert [file["path"] for file in repo.follow(proved).files] == ["tea.py"]


def test_taking_back_a_blocked_file_is_a_step_that_closes_a_blocker(repo, host):
    for name in ("tea", "jam"):
        repo.write(f"{name}.py", broken(name))
    host.review(finds=[bug("tea"), bug("jam")])
    (repo.path / "tea.py").unlink()
    step = host.review(still_open={"jam"})
    assert step.outcome == "changes_requested", told(step)
    repo.write("jam.py", mended("jam"))
    assert host.review().outcome == "approved"


def test_recover_does_not_read_again_a_file_whose_blocker_was_fixed(repo, host):
    repo.write("auth/login.py", long_login("user.session = None\n    user.session = user.old_session"))
    repo.write("jam.py", broken("jam"))
    host.review(finds=[blocker("user.session = user.old_session", 12), bug("jam")])
    repo.write("auth/login.py", long_login("user.session = None"))
    assert host.review(still_open={"jam"}).outcome == "changes_requested"
    repo.write("jam.py", broken("jam").replace("- 1", "- 2"))
    assert host.review(still_open={"jam"}).outcome == "escalated"
    assert (host.review("recover").outcome, host.asked) == ("changes_requested", [])


def test_editing_a_dismissed_line_in_a_fix_does_not_cost_the_first_reading(repo, host):
    repo.write("auth/login.py", long_login("user.session = user.old_session"))
    repo.write("jam.py", broken("jam"))
    found = host.review(finds=[blocker("user.session = user.old_session", 11), bug("jam")]).findings
    [wrong] = [one["id"] for one in found if one["path"] == "auth/login.py" and one["severity"] == "blocker"]
    repo.rdd("review", "dismiss", wrong, "--relayed", "--reason", "It is meant.")
    repo.write("auth/login.py", long_login("user.session = user.previous"))
    repo.write("jam.py", mended("jam"))
    assert (host.review().outcome, host.asked) == ("approved", ["validator"])


def test_a_yes_that_is_given_in_the_users_own_shell_lets_the_agent_go_on(repo, host):
    repo.rdd("config", "set", "token_budget", "1000")
    repo.write("tea.py", mended("tea"))
    question = host.review()
    assert question.outcome == "awaiting_consent"
    said = repo.choose(question, "granted", env={"CLAUDECODE": ""})
    assert host.review().outcome == "approved", told(said)
