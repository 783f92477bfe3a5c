"""Each agent's output is understood. Stand-ins print its shapes; tests/real_agents runs the real ones."""

import json
import os
import sys

import pytest
from reviewers.changes import MARKER, QUIET, login_change, ordinary_change, tokens

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-ins need a #! line")
DENIED = "401 Invalid API key"


def from_pi(**message):
    return [{"type": "message_end", "message": {"role": "assistant", **message}}, {"type": "agent_end"}]


# Name: the events of a success, then those of a refused key.
OUTPUT = {
    "claude": (
        [{"result": QUIET, "usage": {"input_tokens": 2, "cache_read_input_tokens": 5, "output_tokens": 3}}],
        [{"subtype": "success", "is_error": True, "result": DENIED}],
    ),
    "codex": (
        [
            {"type": "error", "message": "Reconnecting"},
            {"type": "item.completed", "item": {"type": "agent_message", "text": QUIET}},
            {"type": "turn.completed", "usage": {"input_tokens": 7, "output_tokens": 3}},
        ],
        [{"type": "turn.failed", "error": {"message": DENIED}}],
    ),
    "opencode": (
        [
            {"type": "text", "part": {"text": QUIET}},
            {"type": "step_finish", "part": {"tokens": {"input": 2, "output": 3, "cache": {"read": 5}}}},
        ],
        [{"type": "error", "error": {"data": {"message": DENIED}}}],
    ),
    "pi": (
        from_pi(content=[{"thinking": "Hm."}, {"text": QUIET}], usage={"input": 7, "output": 3}),
        from_pi(content=[], stopReason="error", errorMessage=DENIED),
    ),
    "gemini": (
        [{"response": QUIET, "stats": {"models": {"m": {"tokens": {"prompt": 7, "candidates": 3}}}}}],
        [{"error": {"message": DENIED}}],
    ),
    "copilot": (
        [{"type": "assistant.message", "data": {"content": QUIET}}, {"type": "result"}],
        [{"type": "session.error", "data": {"message": DENIED}}],
    ),
    "qwen": (
        [[{"type": "system"}, {"result": QUIET, "usage": {"input_tokens": 7, "output_tokens": 3}}]],
        [[{"is_error": True, "error": {"message": DENIED}}]],
    ),
    "cursor": (
        [{"type": "result", "result": QUIET, "usage": {"inputTokens": 7, "outputTokens": 3}}],
        [{"type": "result", "is_error": True, "result": DENIED}],
    ),
}
OUTPUT["kilo"] = OUTPUT["opencode"]
COPILOT_USAGE = json.dumps({"modelMetrics": {"m": {"usage": {"inputTokens": 7, "outputTokens": 3}}}})


def stand_in(repo, program, code):
    tools = repo.env["PATH"].split(os.pathsep)[0]
    repo.write(f"{tools}/{program}", f"#!{sys.executable}\nimport os, sys\n{code}\n").chmod(0o755)


@pytest.mark.parametrize("name", OUTPUT)
def test_a_refused_key_with_exit_0_names_the_login_and_then_the_review_goes_on(repo, name):
    ordinary_change(repo)
    answered, denied = ("\n".join(map(json.dumps, events)) for events in OUTPUT[name])
    code = f"""
key = os.path.expanduser("~/logged-in")
if sys.argv[1:] in ([], ["login"], ["auth", "login"]):
    sys.exit(open(key, "w").close())
given = open(os.environ["QWEN_SYSTEM_MD"]) if "QWEN_SYSTEM_MD" in os.environ else sys.stdin
assert {MARKER!r} in given.read() and {MARKER!r} not in str(sys.argv) and "small" in sys.argv
if "--usage-output-file" in sys.argv:
    open(sys.argv[sys.argv.index("--usage-output-file") + 1], "w").write({COPILOT_USAGE!r})
print({answered!r} if os.path.exists(key) else {denied!r})
"""
    program = "cursor-agent" if name == "cursor" else name
    stand_in(repo, program, code)
    refused = repo.rdd("review", "--reviewer", name.title(), "--model", "small")
    assert refused.code == "reviewer_login" and DENIED in refused.error["message"]
    repo.choose(refused, program)
    result = repo.follow(refused)
    assert (result.outcome, tokens(result)) == ("approved", (7, 3))


def test_a_missing_agent_offers_one_that_is_installed(repo):
    ordinary_change(repo)
    stand_in(repo, "claude", f"print({json.dumps(OUTPUT['claude'][0][0])!r})")
    refused = repo.rdd("review", "--reviewer", "codex")
    assert repo.choose(refused, "claude").outcome == "approved"


def test_codex_is_not_run_when_its_own_choice_of_provider_cannot_be_read(repo):
    ordinary_change(repo)
    stand_in(repo, "codex", "open(os.path.expanduser('~/ran'), 'w')")
    repo.write(repo.home / ".codex/config.toml", "model_provider = local")
    assert "config.toml" in repo.rdd("review", "--reviewer", "codex").error["message"]
    assert not (repo.home / "ran").exists()


def test_four_cursor_runs_each_rewrite_their_own_copy_of_its_settings(repo):
    login_change(repo)
    users = repo.write(repo.home / ".cursor/cli-config.json", '{"model": "mine"}')
    code = f"""
config = os.path.join(os.environ.get("CURSOR_CONFIG_DIR", {str(users.parent)!r}), "cli-config.json")
assert "mine" in open(config).read()
open(config, "w").write("rewritten")
print({json.dumps(OUTPUT["cursor"][0][0])!r})
"""
    stand_in(repo, "cursor-agent", code)
    result = repo.rdd("review", "--reviewer", "cursor")
    assert (result.outcome, result.model_runs) == ("approved", 4) and "mine" in users.read_text()
