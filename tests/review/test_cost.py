"""What a review will cost is told before it runs, and what it did cost is kept."""

from models import BUGGY_LOGIN, LOGIN, ORDINARY


def sent(model):
    return sum(len(call["prompt"]) for call in model.calls)


def test_the_estimate_is_near_what_is_then_sent_and_falls_to_nothing(login, model):
    login.write("shapes.py", "".join(f"side_{number} = {number} * 2\n" for number in range(300)))
    estimate = login.rdd("review", "assess").estimate
    assert estimate == login.rdd("review", "status").estimate
    assert (
        estimate["model_runs"]
        == login.rdd("review", "assess", "--reviewer", "builtin").estimate["model_runs"]
    )
    assert f"{estimate['tokens']:,} tokens" in login.rdd("review", "--consent", "relay").question
    assert login.rdd("review").model_runs == estimate["model_runs"] == 4
    assert 0.5 < estimate["tokens"] * 3.5 / sent(model) < 2
    assert login.rdd("review", "status").estimate == {"model_runs": 0, "tokens": 0}


def test_a_review_above_the_budget_needs_a_yes_and_many_small_runs_do_not(login, model):
    login.rdd("config", "set", "token_budget", "1000")
    asked = login.rdd("review")
    assert (asked.outcome, asked.exit_code, model.calls) == ("awaiting_consent", 3, [])
    assert login.choose(asked, "granted").outcome == "approved"
    login.rdd("config", "unset", "token_budget")
    login.rdd("config", "set", "prompt_size", "8000")
    login.write("shapes.py", "".join(f"side_{number} = {number} * 2\n" for number in range(1500)))
    assert (result := login.rdd("review")).outcome == "approved" and result.model_runs > 12


def test_usage_is_told_for_the_call_kept_for_the_review_and_summed_in_the_log(login, model):
    login.write("auth/login.py", BUGGY_LOGIN)
    first = login.rdd("review")
    assert first.usage == {"characters": sent(model), "tokens": None, "cached_tokens": None, "cost": None}
    login.write("auth/login.py", LOGIN)
    assert login.rdd("review").usage["characters"] == sent(model) - first.usage["characters"]
    assert login.rdd("review", "show").usage["characters"] == sent(model)
    login.write("shapes.py", ORDINARY)
    model.script(lens="No JSON.")
    assert login.rdd("review").code == "reply_unreadable"  # it was paid for all the same
    assert login.rdd("review", "log").usage["characters"] == sent(model)
    assert f"{sent(model):,} characters" in login.rdd_text("review", "log").stdout.splitlines()[-1]


def test_a_host_is_told_what_it_has_fetched(repo):
    repo.write("shapes.py", ORDINARY)
    asked = repo.follow(repo.rdd("review", "start"))
    done = repo.follow(repo.follow(asked, stdin='{"inspected": true, "findings": []}'))
    assert (done.outcome, done.usage["characters"]) == ("approved", len(asked.prompt))
