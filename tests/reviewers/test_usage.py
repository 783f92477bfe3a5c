"""What each provider tells of its cache and its price reaches the value that it returns."""

import json

import pytest
from real_agents.mock_model import with_marks
from reviewers.changes import QUIET
from reviewers.servers import completion

from rdd import reviewers
from rdd.config.settings import Settings
from rdd.reviewers.interface import Request
from rdd.support.process import Finished


def opencode_step(cost):
    return {"type": "step_finish", "part": {"cost": cost, "tokens": {"cache": {"read": 5}}}}


PI_USAGE = {"cacheRead": 5, "cost": {"total": 0.25}}


@pytest.mark.parametrize(
    ("name", "printed", "cost"),
    [
        ("claude", {"result": "", "total_cost_usd": 0.25, "usage": {"cache_read_input_tokens": 5}}, 0.25),
        ("codex", {"type": "turn.completed", "usage": {"cached_input_tokens": 5}}, None),
        ("gemini", {"response": "", "stats": {"models": {"m": {"tokens": {"cached": 5}}}}}, None),
        ("copilot", {"type": "assistant.message", "data": {"content": ""}}, None),
        ("opencode", opencode_step(0.25), 0.25),
        ("kilo", opencode_step(0), None),  # for a model whose price it does not know
        ("pi", {"type": "message_end", "message": {"role": "assistant", "usage": PI_USAGE}}, 0.25),
        ("qwen", [{"result": "", "usage": {"cache_read_input_tokens": 5}}], None),
        ("cursor", {"type": "result", "result": "", "usage": {"cacheReadTokens": 5}}, None),
    ],
)
def test_an_agent(tmp_path, name, printed, cost):
    copilots_file = {"modelMetrics": {"m": {"usage": {"cacheReadTokens": 5}}}}
    (tmp_path / "usage.json").write_text(json.dumps(copilots_file))
    done = Finished(exit_code=0, stdout=json.dumps(printed), stderr="", timed_out=False, flooded=False)
    answer = reviewers.make(name, None, 60, Settings()).read(done, tmp_path)
    assert (answer.cached_tokens, answer.cost) == (5, cost)


@pytest.mark.parametrize(
    ("usage", "told"),
    [
        ({"prompt_tokens": 9, "prompt_tokens_details": {"cached_tokens": 5}, "cost": 0.25}, (9, 5, 0.25)),
        ({"prompt_tokens": 2, "cache_read_input_tokens": 5, "cache_creation_input_tokens": 2}, (9, 5, None)),
        ({"prompt_tokens": 9, "cost": "free"}, (9, None, None)),
    ],
)
def test_an_endpoint(endpoint, monkeypatch, usage, told):
    monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    endpoint.script(lambda seen: completion(with_marks(QUIET, seen.marks), usage=usage))
    answer = reviewers.make("openai", None, 60, Settings()).ask(Request("lens", "risk", [], "Read this."))
    assert (answer.input_tokens, answer.cached_tokens, answer.cost) == told
