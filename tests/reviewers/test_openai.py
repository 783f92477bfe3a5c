"""The `openai` reviewer, against an endpoint on loopback."""

import itertools
import json
import time

import pytest
from real_agents.mock_model import INPUT_TOKENS, OUTPUT_TOKENS, Fail, MockModel, Raw, Say
from reviewers.changes import MARKER, QUIET, ordinary_change, tokens

REVIEW = ("review", "--reviewer", "openai")


@pytest.fixture
def model(repo):
    ordinary_change(repo)
    model = MockModel()
    model.script(Say(QUIET))
    repo.env.update(OPENAI_BASE_URL=f"{model.url}/v1/", OPENAI_API_KEY="my-own-key")
    yield model
    model.close()


def test_it_sends_the_change_with_the_key_and_counts_tokens(repo, model):
    result = repo.rdd(*REVIEW, "--model", "small")
    assert (result.outcome, tokens(result)) == ("approved", (INPUT_TOKENS, OUTPUT_TOKENS))
    [seen] = model.requests
    assert (seen.path, seen.headers["authorization"]) == ("/v1/chat/completions", "Bearer my-own-key")
    assert MARKER in seen.text and seen.body["model"] == "small" and not seen.tools


def test_a_local_endpoint_from_the_settings_gets_no_key_meant_for_another(repo, model):
    repo.rdd("config", "set", "openai_base_url", repo.env.pop("OPENAI_BASE_URL"))
    assert repo.rdd("config", "set", "openai_key_variable", "LOCAL_KEY").outcome == "saved"
    assert repo.rdd("config", "get", "openai_base_url").value.startswith(model.url)
    assert repo.rdd(*REVIEW).outcome == "approved"
    assert "authorization" not in model.requests[0].headers


@pytest.mark.parametrize(("status", "code"), [(401, "reviewer_login"), (429, "reviewer_rate_limited")])
def test_a_refusal_by_the_endpoint_hides_the_key_and_can_be_resumed(repo, model, status, code):
    model.script(Fail(status, "Not now, my-own-key"))
    refused = repo.refusal(code, *REVIEW)
    assert refused.needs == "world" and "Not now" in refused.text and "my-own-key" not in refused.text
    model.script(Say(QUIET))
    assert repo.follow(refused).outcome == "approved"


CUT_SHORT = {"choices": [{"message": {"content": QUIET}, "finish_reason": "length"}]}


@pytest.mark.parametrize(
    ("step", "said"),
    [
        (Fail(400, "model is required"), "--model"),
        (Raw([b"<html>Welcome to the hotel's network</html>"]), "hotel"),
        (Raw([b"[" * 100_000]), "no completion"),
        (Raw([json.dumps(CUT_SHORT).encode()]), "prompt_size"),
        (Raw(itertools.repeat(b" " * 2**20)), "16 MiB"),
    ],
)
def test_what_is_no_completion_is_never_a_pass(repo, model, step, said):
    model.script(step)
    refused = repo.rdd(*REVIEW)
    assert refused.code == "reviewer_failed" and said in refused.error["message"]


def test_an_endpoint_that_trickles_for_ever_times_out(repo, model):
    model.script(Raw(time.sleep(0.05) or b" " for _ in itertools.count()))
    assert repo.rdd(*REVIEW, "--timeout", "0.3").code == "reviewer_timeout"


def test_an_address_with_no_scheme_is_named(repo, model):
    address = model.url.removeprefix("http://")
    refused = repo.rdd(*REVIEW, env={"OPENAI_BASE_URL": address})
    assert refused.code == "reviewer_failed" and address in refused.error["message"]
