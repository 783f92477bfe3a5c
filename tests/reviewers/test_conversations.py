"""What an endpoint is told to cache, and how a conversation goes on after a look."""

import json
import os
import time

import pytest
from hypothesis import given
from real_agents.caches import FAR_CODE, LOOK, cached_prefixes, looking, plain, shared_start
from real_agents.mock_model import Fail, Say, marks_in, with_marks
from reviewers.changes import MARKER, QUIET, login_change, ordinary_change
from reviewers.servers import REVIEW, completion
from reviewers.test_agents import stand_in
from reviewers.test_marks import texts

from rdd.reviewers.marks import marked, marked_length

CACHE_FIELDS = {"prompt_cache_key", "prompt_cache_options"}


@pytest.fixture
def far_code(repo):
    repo.write("far/away.py", FAR_CODE)
    repo.git("add", "far")
    repo.git("commit", "--quiet", "--message", "far")


def only_login(repo):
    (repo.path / "shapes.py").unlink()
    login_change(repo)


@given(texts, texts)
def test_the_shared_text_ends_at_the_same_place_whatever_follows(start, rest):
    shared = f"{start}\n"
    text = marked(f"{shared}<own>{rest}").text
    assert text[marked_length(shared) :].startswith("<own>")


@pytest.mark.parametrize(
    ("name", "fields", "breakpoints"),
    [
        ("gpt-5.5", {"prompt_cache_key"}, 0),
        ("openai/gpt-5.10", CACHE_FIELDS, 1),
        ("gpt-6", CACHE_FIELDS, 1),
        ("anthropic/claude-sonnet-5", set(), 1),
        ("gemini-3-pro", set(), 0),
        ("gpt-oss-120b", set(), 0),
    ],
)
def test_each_model_is_told_what_it_takes_to_cache_the_shared_text(repo, endpoint, name, fields, breakpoints):
    only_login(repo)
    repo.rdd("config", "set", "max_looks", "0")
    assert repo.rdd(*REVIEW, "--model", name).outcome == "approved"
    assert [seen.body.keys() & CACHE_FIELDS for seen in endpoint.requests] == [fields] * 4
    assert len({seen.body.get("prompt_cache_key") for seen in endpoint.requests}) == 1
    [cached] = {tuple(cached_prefixes(seen)) for seen in endpoint.requests}
    assert len(cached) == breakpoints and all("check_password" in prefix for prefix in cached)
    assert "check_password" in shared_start(endpoint.requests)
    assert isinstance(endpoint.requests[0].body["messages"][1]["content"], str) == (not breakpoints)


def test_a_lone_run_that_cannot_look_writes_nothing(repo, endpoint):
    repo.rdd("config", "set", "max_looks", "0")
    repo.rdd(*REVIEW, "--model", "gpt-5.6")
    [seen] = endpoint.requests
    assert not cached_prefixes(seen) and seen.body["prompt_cache_options"] == {"mode": "explicit"}


def test_a_gateway_that_refuses_the_cache_fields_is_asked_without_them_from_then_on(repo, endpoint):
    only_login(repo)
    endpoint.script(lambda seen: Fail(400, "Bad request") if "cache" in str(seen.body.keys()) else Say(QUIET))
    assert repo.rdd(*REVIEW, "--model", "gpt-5.6").outcome == "approved"
    assert len(endpoint.requests) == 5 and not cached_prefixes(endpoint.requests[-1])
    assert "response_format" in endpoint.requests[-1].body


@pytest.mark.parametrize(("name", "meanwhile"), [("claude-sonnet-5", 1), ("my-local-model", 4)])
def test_the_first_lens_goes_ahead_only_where_a_cache_is_paid_for(repo, endpoint, name, meanwhile):
    def slowly(seen):
        time.sleep(2)
        asked.append(len(endpoint.requests))
        return Say(QUIET)

    asked = []
    only_login(repo)
    endpoint.script(slowly, Say(QUIET))
    assert (repo.rdd(*REVIEW, "--model", name).outcome, asked) == ("approved", [meanwhile])


@pytest.mark.parametrize("name", ["small", "gpt-5.6", "claude-sonnet-5"])
def test_after_each_look_only_what_is_new_is_added(repo, far_code, endpoint, name):
    endpoint.script(looking(times=2))
    result = repo.rdd(*REVIEW, "--model", name)
    assert result.outcome == "approved"
    first, second, third = endpoint.requests
    assert [message["role"] for message in second.body["messages"]] == ["system", "user", "assistant", "user"]
    assert json.loads(second.body["messages"][2]["content"]) == json.loads(LOOK)
    assert plain(second).startswith(plain(first)) and plain(third).startswith(plain(second))
    assert "FAR_AWAY" in second.prompt and MARKER not in second.prompt
    assert 0.95 < result.usage["characters"] / sum(len(plain(seen)) for seen in endpoint.requests) < 1
    if name != "small":
        assert cached_prefixes(first)[-1] in cached_prefixes(second)
        assert cached_prefixes(third) == cached_prefixes(second)[-1:]


def test_a_server_that_drops_early_messages_is_found_out_and_gets_one_whole_prompt(repo, far_code, endpoint):
    def sees_the_last_two(seen):
        kept = "\n".join(message["content"] for message in seen.body["messages"][-2:])
        copied = [mark for mark in seen.marks if f'"{mark}"' in kept]
        return completion(with_marks(QUIET, marks_in(kept) + copied))

    endpoint.script(Say(LOOK), sees_the_last_two)
    assert repo.rdd(*REVIEW).outcome == "approved"
    assert [len(seen.body["messages"]) for seen in endpoint.requests] == [2, 4, 2]
    assert MARKER in endpoint.requests[2].prompt and "FAR_AWAY" in endpoint.requests[2].prompt


@pytest.mark.skipif(os.name == "nt", reason="the stand-in needs a #! line")
@pytest.mark.parametrize("resumed", ["sys.exit('No conversation found')", "answer(QUIET, 40)"])
def test_an_agent_that_lost_or_shortened_its_session_gets_the_whole_prompt(repo, far_code, resumed):
    ordinary_change(repo)
    code = f"""
import json
QUIET, prompt = {QUIET!r}, sys.stdin.read()
open(os.path.expanduser("~/asked"), "a").write(str({MARKER!r} in prompt) + " ")
def answer(text, tokens):
    sys.exit(print(json.dumps({{"result": text, "usage": {{"input_tokens": tokens}}}})))
if "--resume" in sys.argv:
    {resumed}
answer(QUIET if "FAR_AWAY" in prompt else {LOOK!r}, 900)
"""
    stand_in(repo, "claude", code)
    assert repo.rdd("review", "--reviewer", "claude").outcome == "approved"
    assert (repo.home / "asked").read_text().split() == ["True", "False", "True"]
