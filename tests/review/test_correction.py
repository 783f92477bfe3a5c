"""One bounded correction, findings that follow their code, and the ways out."""

import os
import shutil

import pytest
from models import BUGGY_LOGIN, LOGIN, LOGIN_BEFORE, ORDINARY, blocker

STILL_BUGGY = BUGGY_LOGIN.replace("or BUG", "or (BUG)")
OVERGROWN = LOGIN + "".join(f"value_{number} = 1\n" for number in range(30))


@pytest.fixture
def blocked(login, model):
    login.write("auth/login.py", BUGGY_LOGIN)
    result = login.rdd("review")
    assert (result.outcome, result.needs, result.model_runs) == ("changes_requested", "edit", 5)
    return result


def gate(place, name="post-apply"):
    return place.rdd("review", "validate", "--gate", name)


def test_a_fix_costs_one_validator_call(login, model, blocked):
    login.write("auth/login.py", LOGIN)
    assert login.rdd("review", "status").needs is None
    fixed = login.follow(blocked)
    assert (fixed.outcome, fixed.review, len(model.calls)) == ("approved", blocked.review, 6)
    assert [(found["id"], found["state"]) for found in fixed.findings] == [
        (blocked.findings[0]["id"], "fixed")
    ]
    assert "-|    if not hmac" not in model.prompts("validator")[0]
    assert gate(login).outcome == "covered"
    login.write("auth/login.py", BUGGY_LOGIN)
    assert (login.rdd("review").outcome, gate(login).outcome, len(model.calls)) == (
        "changes_requested",
        "uncovered",
        6,
    )


@pytest.mark.parametrize(
    ("fix", "recovered"), [(STILL_BUGGY, "changes_requested"), (OVERGROWN, "approved")], ids=["bad", "large"]
)
def test_every_choice_after_an_escalation_works(login, model, blocked, tmp_path, fix, recovered):
    login.write("auth/login.py", fix)
    escalated = login.rdd("review")
    assert (escalated.outcome, escalated.needs, escalated.next_action) == ("escalated", "person", None)
    assert escalated.model_runs == (fix == STILL_BUGGY)
    shutil.copytree(login.path / ".git/rdd", tmp_path / "saved")
    outcomes = {}
    for choice in escalated.choices:
        shutil.copytree(tmp_path / "saved", login.path / ".git/rdd", dirs_exist_ok=True)
        result = login.obey(choice["argv"])
        outcomes[choice["argv"][2]] = (
            login.follow(result) if result.outcome == "pending" else result
        ).outcome
    assert outcomes == {"recover": recovered, "dismiss": "approved", "abandon": "abandoned"}


def test_a_fix_that_shrinks_into_its_budget_is_validated(login, blocked):
    login.write("auth/login.py", OVERGROWN)
    assert login.rdd("review").outcome == "escalated"
    login.write("auth/login.py", LOGIN)
    assert (result := login.rdd("review")).outcome == "approved" and result.model_runs == 1


def test_recover_works_on_its_own_result_and_grants_a_new_correction(login, model, blocked):
    login.write("auth/login.py", STILL_BUGGY)
    login.rdd("review")
    login.write("auth/login.py", STILL_BUGGY + "\nlogin(1, 2)\n")
    assert (second_try := login.rdd("review")).outcome == "escalated" and second_try.model_runs == 0
    first = login.rdd("review", "recover")
    second = login.rdd("review", "recover")
    assert (first.outcome, second.outcome, second.model_runs) == ("changes_requested", "changes_requested", 0)
    assert len({blocked.review, first.review, second.review}) == 3
    assert blocked.findings[0]["id"] in [found["id"] for found in second.findings if found["state"] == "open"]
    login.write("auth/login.py", LOGIN)
    assert login.follow(second).outcome == "approved"


def test_a_blocker_in_the_correction_is_refuted_and_the_correction_goes_on(login, model, blocked):
    login.write("auth/login.py", LOGIN.replace("user.session", "user.other_session"))
    verdict = {"id": blocked.findings[0]["id"], "verdict": "fixed"}
    model.script(validator={"verdicts": [verdict], "findings": [blocker("user.other_session", 7)]})
    result = login.rdd("review")
    assert (result.outcome, [call["role"] for call in model.calls[5:]]) == (
        "changes_requested",
        ["validator", "refuter"],
    )
    assert "up to 18 more lines" in result.message


def test_a_correction_that_brings_high_risk_gets_the_lenses(repo, model):
    repo.commit({"auth/login.py": LOGIN_BEFORE})
    repo.write("shapes.py", ORDINARY + "total = BUG\n")
    assert repo.rdd("review").model_runs == 2
    repo.write("shapes.py", ORDINARY)
    repo.write("auth/login.py", LOGIN)
    result = repo.rdd("review")
    assert (result.outcome, result.model_runs, gate(repo).outcome) == ("approved", 5, "covered")


def test_a_fix_in_another_file_counts_until_it_is_undone(login, model, blocked):
    login.write("shapes.py", ORDINARY)
    model.script(validator="fixed")
    assert login.rdd("review").outcome == "approved"
    (login.path / "shapes.py").unlink()
    login.write("README.md", "Other words.\n")
    assert (gate(login).uncovered, login.rdd("review").outcome) == (["auth/login.py"], "changes_requested")


def test_a_fix_needs_a_model_and_the_reply_names_the_one_that_found_it(login, model, blocked):
    del login.env["RDD_REVIEWER"]
    login.write("auth/login.py", LOGIN)
    waiting = login.rdd("review")
    assert (waiting.outcome, waiting.needs, waiting.model_runs) == ("changes_requested", None, 0)
    assert login.follow(waiting).outcome == "approved"


def test_reverting_closes_the_findings(login, model, blocked):
    login.write("auth/login.py", LOGIN_BEFORE)
    assert login.rdd("review").outcome == "nothing_to_review"
    login.write("auth/login.py", OVERGROWN)
    result = login.rdd("review")
    assert (result.outcome, result.findings, result.model_runs) == ("approved", [], 4)


@pytest.mark.parametrize(
    "dodge", ["commit", "abandon", "scope", "prose", "branch", "stash", "clean-reviewer"]
)
def test_an_open_finding_follows_its_code(login, model, blocked, dodge):
    model.script(lens={"inspected": True, "findings": []}, validator="fixed")
    flags = {"scope": ["--projection", "staged"], "clean-reviewer": ["--reviewer", "builtin"]}.get(dodge, [])
    if dodge == "branch":
        login.git("switch", "--quiet", "--create", "other")
    if dodge == "abandon":
        assert login.rdd("review", "abandon").outcome == "abandoned"
    if dodge == "stash":
        login.git("stash", "--quiet")
        assert login.rdd("review").outcome == "nothing_to_review"
        login.git("stash", "pop", "--quiet")
    else:
        login.write("README.md", "Other words.\n")
        login.git("add", "--all")
    if dodge in ("commit", "branch"):
        login.commit()
    result = login.rdd("review", *flags)
    assert (result.outcome, result.findings[0]["id"]) == ("changes_requested", blocked.findings[0]["id"])
    assert model.prompts("validator") == []


def test_a_committed_blocker_is_fixed_on_top_and_the_commit_gate_agrees(login, blocked):
    login.commit()
    login.write("auth/login.py", LOGIN)
    assert (result := login.rdd("review")).outcome == "approved" and result.model_runs == 1
    login.git("add", "--all")
    assert (gate(login, "pre-commit").outcome, login.rdd("review").model_runs) == ("covered", 0)


def test_other_work_on_another_branch_is_no_correction(login, blocked):
    login.git("stash", "--quiet")
    login.git("switch", "--quiet", "--create", "other")
    login.write("auth/login.py", LOGIN_BEFORE + "\n\nprint(login)\n")
    result = login.rdd("review")
    assert (result.outcome, result.findings) == ("approved", []) and result.review != blocked.review


def test_a_dismissal_lasts_as_long_as_its_code(login, model, blocked):
    id = blocked.findings[0]["id"]
    asked = login.refusal("person_required", "review", "dismiss", id[:4], "--reason", "BUG is a constant.")
    dismissed = login.choose(asked, "--relayed")
    assert dismissed.outcome == "approved"
    assert [(made["reason"], made["authorization"]) for made in dismissed.dismissals] == [
        ("BUG is a constant.", "relayed")
    ]
    login.write("auth/login.py", "import os\n" + BUGGY_LOGIN)
    model.script(lens={"inspected": True, "findings": [blocker("or BUG", 8, claim="Said another way.")]})
    again = login.rdd("review")
    assert (again.outcome, [found["state"] for found in again.findings]) == ("approved", ["dismissed"])
    model.script()
    login.write("auth/login.py", STILL_BUGGY)
    assert login.rdd("review").outcome == "changes_requested"


def test_dismissing_needs_a_real_finding_and_a_reason(login, blocked):
    status = login.follow(login.refusal("unknown_finding", "review", "dismiss", "zzzz", "--relayed"))
    refused = login.refusal("reason_required", "review", "dismiss", status.findings[0]["id"], "--relayed")
    assert login.choose(refused, "--reason").outcome == "approved"


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_terminal_confirms_a_dismissal_and_is_recorded_as_one(login, blocked):
    words = ("review", "dismiss", blocked.findings[0]["id"])
    assert " ".join(words) + "\r\n" in login.at_terminal("review", env={"NO_COLOR": "1"}).text
    assert login.at_terminal(*words, answers=[("Why", "Because.\n"), ("[y/N]", "\n")]).exit_code == 1
    assert login.at_terminal(*words, answers=[("Why", "Because.\n"), ("[y/N]", "y\n")]).exit_code == 0
    assert login.rdd("review").dismissals[0]["authorization"] == "terminal"


def test_curing_what_a_builtin_check_flagged_uses_no_correction(login, model):
    login.write("auth/login.py", LOGIN + "<<<<<<< HEAD\nfirst = 1\n=======\nsecond = 2\n>>>>>>> side\n")
    assert login.rdd("review").outcome == "changes_requested"
    login.write("auth/login.py", OVERGROWN)  # more than a cure: it is read, but there is no budget
    assert (result := login.rdd("review")).outcome == "approved" and result.model_runs > 0
    login.write("auth/login.py", OVERGROWN + f"TOKEN = 'ghp_{'Zx9Qw3Er7Ty1' * 3}'\n")
    assert login.rdd("review").outcome == "changes_requested"
    login.write("auth/login.py", OVERGROWN + "TOKEN = None\n")
    cured = login.rdd("review")
    assert (cured.outcome, gate(login).outcome) == ("approved", "covered")
    assert "+|TOKEN = None" in model.prompts()[-1]


def test_the_validator_gets_only_the_start_of_edits_that_lenses_read(login, model, blocked):
    login.write("auth/login.py", LOGIN)
    login.write(
        "steps.py", "".join(f"def step_{n}(value):\n    return value + {n}\n\n\n" for n in range(400))
    )
    assert login.choose(login.rdd("review"), "recover").outcome == "approved"
    [prompt] = model.prompts("validator")
    assert "return user.session" in prompt and "step_399" not in prompt
    assert any("step_399" in prompt for prompt in model.prompts())
