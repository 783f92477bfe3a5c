"""The habits of the servers that people run: shared contexts, bounds on answers, schemas, Gemini's errors."""

import hashlib
import json
import threading
import time

import jsonschema
import pytest
from real_agents.mock_model import Fail, Raw, Say
from reviewers.changes import QUIET, login_change
from reviewers.servers import REVIEW, completion

from rdd.reviewers.address import Address
from rdd.reviewers.reply_schema import json_schema

VARIED = " ".join(hashlib.sha256(bytes([number])).hexdigest() for number in range(70))
LOOP = '{"marks": [], "summary": "' + "It is a function that is a function. " * 200


def gemini_error(status, message, *details):
    error = {"code": status, "message": message, "status": "RESOURCE_EXHAUSTED", "details": details}
    return Raw([json.dumps([{"error": error}], indent=2).encode()], status)


QUOTA = "You exceeded your current quota, please check your plan.\n" + "* Quota exceeded for a metric\n" * 20


def test_geminis_wait_is_honoured(repo, endpoint):
    times, steps = [], iter([gemini_error(429, QUOTA, {"retryDelay": "1.5s"}), Say(QUIET)])
    endpoint.script(lambda seen: times.append(time.monotonic()) or next(steps))
    assert repo.rdd(*REVIEW).outcome == "approved" and times[1] - times[0] >= 1.5


@pytest.mark.parametrize(
    ("step", "code", "said"),
    [
        (gemini_error(429, QUOTA, {"retryDelay": "3600s"}), "reviewer_rate_limited", "alone for 3600 s"),
        (
            gemini_error(429, QUOTA, {"violations": [{"quotaId": "RequestsPerDay"}]}, {"retryDelay": "1s"}),
            "reviewer_rate_limited",
            "used up its quota",
        ),
        (gemini_error(400, "API key not valid.", {"reason": "x"}), "reviewer_login", "API key not valid"),
        (gemini_error(404, "models/m is not found", {"reason": "x"}), "reviewer_failed", "m is not found"),
    ],
)
def test_geminis_errors_are_named(repo, endpoint, step, code, said):
    endpoint.script(step)
    refused = repo.rdd(*REVIEW)
    assert (refused.code, len(endpoint.requests)) == (code, 1) and said in refused.error["message"]


@pytest.mark.parametrize("status", [500, 400], ids=["llama.cpp", "LM Studio"])
def test_lenses_that_overflow_a_shared_context_run_one_at_a_time(repo, endpoint, status):
    all_in, alone = threading.Barrier(4), threading.Lock()

    def shared_context(seen):
        if not any(seen is first for first in endpoint.requests[4:]):
            all_in.wait(timeout=30)
        elif alone.acquire(blocking=False):
            time.sleep(0.2)
            alone.release()
            return Say(QUIET)
        return Fail(status, "Context size has been exceeded.")

    login_change(repo)
    endpoint.script(shared_context)
    assert (repo.rdd(*REVIEW).outcome, len(endpoint.requests)) == ("approved", 8)


def test_a_prompt_that_overflows_even_alone_is_too_large(repo, endpoint):
    endpoint.script(Fail(500, "Context size has been exceeded."))
    assert "too large" in repo.rdd(*REVIEW).error["message"] and len(endpoint.requests) == 2


def stops_at(limit, text=VARIED):
    def answer(seen):
        usage = {"prompt_tokens": 1_700, "completion_tokens": min(limit, seen.body["max_tokens"])}
        return completion(text, "length", usage)

    return answer


@pytest.mark.parametrize(
    ("server", "said", "requests"),
    [
        (stops_at(10**9, LOOP), "repeating itself", 1),
        (stops_at(10**9), "wrote 32,768 tokens", 2),
        (stops_at(200), "stops each answer at 200 tokens", 1),
        (stops_at(4_096), "stops each answer at 4,096 tokens", 2),
    ],
)
def test_an_answer_with_no_end_is_not_blamed_on_the_context(repo, endpoint, server, said, requests):
    endpoint.script(server)
    refused = repo.rdd(*REVIEW)
    assert said in refused.error["message"] and len(endpoint.requests) == requests
    assert "context" not in refused.error["message"] and "prompt_size" not in refused.stdout


def test_an_answer_that_fills_the_context_is_blamed_on_it(repo, endpoint):
    endpoint.script(completion(VARIED, "length", {"prompt_tokens": 3_896, "completion_tokens": 200}))
    assert "context" in repo.rdd(*REVIEW).error["message"]


def test_a_model_that_thinks_at_length_gets_more_room(repo, endpoint):
    def thinks(seen):
        if seen.body["max_tokens"] > 9_000:
            return Say(QUIET)
        return completion(
            "", "length", {"completion_tokens": seen.body["max_tokens"]}, reasoning_content=VARIED
        )

    endpoint.script(thinks)
    assert repo.rdd(*REVIEW).outcome == "approved"


def test_only_a_self_hosted_server_is_sent_a_bound_at_first():
    own = ["localhost:11434", "127.0.0.1", "[::1]:8080", "192.168.1.9:1234", "gpu-box", "studio.local"]
    assert all(Address(f"http://{host}/v1").is_self_hosted for host in own)
    assert not Address("https://models.example.com/v1").is_self_hosted


@pytest.mark.parametrize(
    ("unknown", "complaint", "kept"),
    [
        ({"response_format"}, "This response_format type is unavailable now", {"max_tokens"}),
        ({"max_tokens"}, "'max_tokens' is not supported", {"response_format", "max_completion_tokens"}),
        ({"response_format", "max_tokens", "max_completion_tokens"}, "Bad request", set()),
    ],
)
def test_a_server_that_refuses_an_optional_field_is_asked_without(repo, endpoint, unknown, complaint, kept):
    endpoint.script(lambda seen: Fail(400, complaint) if unknown & seen.body.keys() else Say(QUIET))
    assert repo.rdd(*REVIEW).outcome == "approved"
    assert endpoint.requests[-1].body.keys() == {"messages", "stream", *kept}


FINDING = {
    "path": "a",
    "line": 1,
    "side": "new",
    "quote": "q",
    "severity": "blocker",
    "claim": "c",
    "fix": "f",
}
VERDICT = {"id": "a", "reason": "r"}


@pytest.mark.parametrize(
    ("role", "reply"),
    [
        ("lens", {"inspected": False, "summary": "", "findings": []}),
        ("lens", {"inspected": True, "summary": "", "findings": [FINDING | {"replacement": "r"}]}),
        ("lens", {"security": {"path": "a", "quote": "q", "reason": "r"}}),
        ("lens", {"look": [{"symbol": "s"}, {"path": "a", "from": 1, "to": 9}]}),
        ("refuter", {"verdicts": [VERDICT | {"verdict": "unsure"}]}),
        ("validator", {"verdicts": [VERDICT | {"verdict": "open"}], "findings": [FINDING]}),
    ],
)
def test_the_schema_allows_every_honest_reply(role, reply):
    jsonschema.validate(reply | {"marks": ["3f9a"]}, json_schema(role))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(reply, json_schema(role))


def test_the_schema_is_sent(repo, endpoint):
    repo.rdd(*REVIEW)
    assert endpoint.requests[0].body["response_format"]["json_schema"]["schema"] == json_schema("lens")
