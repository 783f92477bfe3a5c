"""From the requests that each real agent sends as a reviewer: what a cache can serve, and what is written."""

import json
import threading
import time

import pytest
from harness import files_under
from real_agents.caches import FAR_CODE, cached_prefixes, looking, plain, shared_start
from real_agents.conftest import KEY
from real_agents.mock_model import INPUT_TOKENS, OUTPUT_TOKENS, Say
from real_agents.test_reviewers import add_settings
from reviewers.changes import MARKER, QUIET, login_change, ordinary_change, tokens

pytestmark = pytest.mark.real_agents
CODE = "check_password(user, password)"
WITH_BREAKPOINTS = [
    ("claude", "claude-opus-5-6"),
    ("claude", "claude-haiku-4-5"),  # for which it names its folder ahead of the prompt
    ("pi", "anthropic-like/claude"),
    ("pi", "openai-like/gpt-5.6"),
]


@pytest.fixture(autouse=True)
def more_providers(repo, agents):
    repo.commit({"far/away.py": FAR_CODE})
    api = f"{agents.url}/v1"
    gpt = {"id": "gpt-5.6", "compat": {"supportsExplicitPromptCacheMode": True}}
    providers = json.loads((repo.home / ".pi/agent/models.json").read_text())["providers"] | {
        "anthropic-like": {"baseUrl": agents.url, "api": "anthropic-messages", "models": [{"id": "claude"}]},
        "openai-like": {"baseUrl": api, "api": "openai-responses", "models": [gpt]},
    }
    add_settings(
        repo, ".pi/agent/models.json", {"providers": {k: v | {"apiKey": KEY} for k, v in providers.items()}}
    )


@pytest.mark.parametrize("name", ["codex", "opencode", "pi", "gemini", "qwen", "kilo"])
def test_four_lenses_begin_alike_to_beyond_the_change(repo, agents, name):
    login_change(repo)
    agents.script(Say(QUIET))
    assert repo.rdd("review", "--reviewer", name).outcome == "approved"
    assert len(agents.requests) == 4 and CODE in shared_start(agents.requests)
    assert not any(cached_prefixes(seen) for seen in agents.requests)


@pytest.mark.parametrize(("name", "model_name"), WITH_BREAKPOINTS)
def test_one_breakpoint_ends_what_the_lenses_share_and_the_change_stays_the_users(
    repo, agents, name, model_name
):
    repo.rdd("config", "set", "max_looks", "0")
    repo.write("auth/login.py", f'def login(user, password):\n    return {CODE} or fail("🔑 é")\n')
    agents.script(Say(QUIET))
    assert repo.rdd("review", "--reviewer", name, "--model", model_name).outcome == "approved"
    [[cached]] = {tuple(cached_prefixes(seen)) for seen in agents.requests}
    assert len(agents.requests) == 4 and CODE in cached
    assert cached.endswith("\n\n") and len(shared_start(agents.requests)) - len(cached) < 1_000
    assert len({seen.body.get("prompt_cache_key") for seen in agents.requests}) == 1
    messages = agents.requests[0].body.get("messages") or agents.requests[0].body["input"]
    assert [message["role"] for message in messages if CODE in str(message)] == ["user"]


@pytest.mark.parametrize(("name", "model_name"), WITH_BREAKPOINTS[1:])
def test_nothing_is_written_that_nothing_can_read(repo, agents, name, model_name):
    repo.rdd("config", "set", "max_looks", "0")
    ordinary_change(repo)
    agents.script(Say(QUIET))
    assert repo.rdd("review", "--reviewer", name, "--model", model_name).outcome == "approved"
    [seen] = agents.requests
    assert not cached_prefixes(seen)
    assert seen.body.get("prompt_cache_options") == ({"mode": "explicit"} if "gpt" in model_name else None)


def test_claude_caches_nothing_for_a_user_who_has_switched_that_off(repo, agents):
    add_settings(repo, ".claude/settings.json", {"env": {"DISABLE_PROMPT_CACHING": "1"}})
    ordinary_change(repo)
    agents.script(Say(QUIET))
    assert repo.rdd("review", "--reviewer", "claude").outcome == "approved"
    assert not cached_prefixes(agents.requests[0])


def test_opencode_sends_openai_one_key_for_all_lenses(repo, agents):
    openai = {"options": {"baseURL": f"{agents.url}/v1", "apiKey": KEY}, "models": {"gpt-5.5": {}}}
    add_settings(
        repo, "opencode-mock.json", {"enabled_providers": ["openai"], "provider": {"openai": openai}}
    )
    login_change(repo)
    agents.script(Say(QUIET))
    repo.rdd("review", "--reviewer", "opencode", "--model", "openai/gpt-5.5")
    [key] = {seen.body["prompt_cache_key"] for seen in agents.requests}
    assert key.startswith("rdd-") and len(agents.requests) >= 4


@pytest.mark.parametrize("name", ["claude", "pi", "opencode"])
def test_the_other_lenses_start_once_the_first_response_has_begun(repo, agents, name):
    def hold_back(seen):
        time.sleep(4)
        asked_meanwhile.append(len(agents.requests))
        return Say(QUIET)

    def answer(seen):
        if len(agents.requests) == 4:
            all_have_asked.set()
        return Say(QUIET)

    asked_meanwhile, all_have_asked = [], threading.Event()
    agents.before_the_end = lambda: ended_late.append(all_have_asked.wait(25))
    ended_late = []
    login_change(repo)
    agents.script(hold_back, answer)
    assert repo.rdd("review", "--reviewer", name).outcome == "approved"
    assert asked_meanwhile == [1] and ended_late == [True] * 4


@pytest.mark.parametrize("name", ["claude", "codex", "opencode", "pi", "gemini", "kilo"])
def test_after_each_look_the_conversation_goes_on_with_only_what_is_new(repo, agents, name):
    ordinary_change(repo)
    agents.script(looking(times=2))
    result = repo.rdd("review", "--reviewer", name)
    assert (result.outcome, tokens(result)) == ("approved", (3 * INPUT_TOKENS, 3 * OUTPUT_TOKENS))
    first, second, third = map(plain, agents.requests)
    assert third.count(MARKER) == first.count(MARKER) and third.count('{"look": [{"path": "far') == 2
    assert second.startswith(first) and third.startswith(second) and "FAR_AWAY" in second[len(first) :]
    assert len({seen.body.get("prompt_cache_key") for seen in agents.requests}) == 1
    assert result.usage["characters"] < len(third)
    if name in ("claude", "opencode", "pi", "kilo"):
        assert not [path for path, content in files_under(repo.home).items() if MARKER.encode() in content]
    assert not list(repo.home.glob(".codex/sessions/**/*.jsonl"))


@pytest.mark.parametrize(("name", "model_name"), WITH_BREAKPOINTS[1:])
def test_each_turn_reads_what_the_last_one_cached_and_the_last_writes_nothing(repo, agents, name, model_name):
    ordinary_change(repo)
    agents.script(looking(times=2))
    assert repo.rdd("review", "--reviewer", name, "--model", model_name).outcome == "approved"
    first, second, third = map(cached_prefixes, agents.requests)
    assert MARKER in first[-1] and first[-1] in second
    assert "FAR_AWAY" in second[-1] and second[-1] == third[-1]


@pytest.mark.parametrize("name", ["copilot", "qwen"])
def test_an_agent_that_cannot_go_on_gets_the_whole_prompt_again(repo, agents, name):
    ordinary_change(repo)
    agents.script(looking())
    assert repo.rdd("review", "--reviewer", name).outcome == "approved"
    assert MARKER in agents.requests[1].text and "FAR_AWAY" in agents.requests[1].text
