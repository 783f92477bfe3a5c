"""The `openai` reviewer, against an endpoint on loopback."""

import itertools
import json
import threading
import time

import pytest
from real_agents.mock_model import INPUT_TOKENS, OUTPUT_TOKENS, Fail, Raw, Say, with_marks
from reviewers.changes import MARKER, QUIET, login_change, long_change, tokens
from reviewers.servers import REVIEW, completion, cutting


def test_it_sends_the_change_with_the_key_and_counts_tokens(repo, endpoint):
    result = repo.rdd(*REVIEW, "--model", "small")
    assert (result.outcome, tokens(result)) == ("approved", (INPUT_TOKENS, OUTPUT_TOKENS))
    [seen] = endpoint.requests
    assert (seen.path, seen.headers["authorization"]) == ("/v1/chat/completions", "Bearer my-own-key")
    assert MARKER in seen.text and seen.body["model"] == "small" and not seen.tools


def test_a_local_endpoint_from_the_settings_gets_no_key_meant_for_another(repo, endpoint):
    repo.rdd("config", "set", "openai_base_url", repo.env.pop("OPENAI_BASE_URL"))
    assert repo.rdd("config", "set", "openai_key_variable", "LOCAL_KEY").outcome == "saved"
    assert repo.rdd("config", "get", "openai_base_url").value.startswith(endpoint.url)
    assert repo.rdd(*REVIEW).outcome == "approved"
    assert "authorization" not in endpoint.requests[0].headers


@pytest.mark.parametrize(("status", "code"), [(401, "reviewer_login"), (429, "reviewer_rate_limited")])
def test_a_refusal_by_the_endpoint_hides_the_key_and_can_be_resumed(repo, endpoint, status, code):
    endpoint.script(Fail(status, "Not now, my-own-key"))
    refused = repo.refusal(code, *REVIEW)
    assert refused.needs == "world" and "Not now" in refused.text and "my-own-key" not in refused.text
    endpoint.script(Say(QUIET))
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
def test_what_is_no_completion_is_never_a_pass(repo, endpoint, step, said):
    endpoint.script(step)
    refused = repo.rdd(*REVIEW)
    assert refused.code == "reviewer_failed" and said in refused.error["message"]


def test_an_endpoint_that_trickles_for_ever_times_out(repo, endpoint):
    endpoint.script(Raw(time.sleep(0.05) or b" " for _ in itertools.count()))
    assert repo.rdd(*REVIEW, "--timeout", "0.3").code == "reviewer_timeout"


def test_an_address_with_no_scheme_is_named(repo, endpoint):
    address = endpoint.url.removeprefix("http://")
    refused = repo.rdd(*REVIEW, env={"OPENAI_BASE_URL": address})
    assert refused.code == "reviewer_failed" and address in refused.error["message"]


def stream(*choices, end=b"data: [DONE]\r\n\r\n"):
    events = [f": alive\r\ndata: {json.dumps({'choices': [choice]})}\r\n\r\n".encode() for choice in choices]
    return Raw([*events, end])


def refuses_a_long_prompt(seen):
    too_long = Fail(400, "This model's maximum context length is 4096 tokens. You requested 9000 tokens.")
    return too_long if len(seen.prompt) // 3 > 4096 else Say(QUIET)


@pytest.mark.parametrize(
    ("server", "said"),
    [
        (cutting(head=0, tail=4096 * 3), "cut the prompt"),
        pytest.param(refuses_a_long_prompt, "too large", marks=pytest.mark.slow),
    ],
)
def test_a_prompt_that_does_not_fit_is_no_approval_and_the_named_size_fits(repo, endpoint, server, said):
    long_change(repo)
    endpoint.script(server)
    refused = repo.rdd(*REVIEW)
    assert refused.code == "reviewer_failed" and said in refused.error["message"]
    repo.choose(refused, "prompt_size 10000")
    endpoint.requests.clear()
    assert repo.follow(refused).outcome == "approved"
    assert all(len(seen.prompt) // 3 < 4096 for seen in endpoint.requests)


def test_a_passing_failure_is_retried_after_the_pause_that_was_asked_for(repo, endpoint):
    times = []
    steps = iter([Fail(503), Fail(429, retry_after="2"), Say(QUIET)])
    endpoint.script(lambda seen: times.append(time.monotonic()) or next(steps))
    assert repo.rdd(*REVIEW).outcome == "approved"
    assert len(times) == 3 and times[2] - times[1] >= 2


@pytest.mark.parametrize(
    ("step", "code", "said"),
    [
        (Fail(429, retry_after="3600"), "reviewer_rate_limited", "3600 s"),
        (Fail(429, "Request too large for m: Limit 6000, Requested 9000."), "reviewer_failed", "too large"),
        (Fail(429, "You exceeded your current quota."), "reviewer_rate_limited", "Waiting does not help"),
        (completion(finish_reason="error"), "reviewer_failed", "broke off with an error"),
        (completion(finish_reason="content_filter"), "reviewer_failed", "content filter"),
        (completion(None, refusal="I cannot help with API keys."), "reviewer_failed", "refused to answer"),
        (stream({"delta": {"content": QUIET}}, end=b""), "reviewer_failed", "broke off before"),
    ],
)
def test_what_a_retry_cannot_mend_is_named_after_one_request(repo, endpoint, step, code, said):
    endpoint.script(step)
    refused = repo.rdd(*REVIEW)
    assert (refused.code, len(endpoint.requests)) == (code, 1) and said in refused.error["message"]


def test_a_gateway_that_streams_whatever_it_is_told_is_read(repo, endpoint):
    def in_two_pieces(seen):
        reply = with_marks(QUIET, seen.marks)
        return stream({"delta": {"content": reply[:20]}}, {"delta": {"content": reply[20:]}})

    endpoint.script(in_two_pieces)
    assert repo.rdd(*REVIEW).outcome == "approved"
    assert endpoint.requests[0].body["stream"] is False


@pytest.mark.parametrize("queues", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_server_that_takes_one_request_at_a_time_finishes_the_review(repo, endpoint, queues):
    turn = threading.Lock()

    def one_at_a_time(seen):
        if not turn.acquire(blocking=queues):
            return Fail(503, "busy")
        time.sleep(1)
        turn.release()
        return Say(QUIET)

    login_change(repo)
    endpoint.script(one_at_a_time)
    result = repo.rdd(*REVIEW, "--timeout", "3" if queues else "30")  # four turns take longer than 3 s
    assert (result.outcome, result.model_runs) == ("approved", 4)
