import json

import pytest


def started(place, *flags, payload=None, **options):
    """The hook as an agent runs it: from another folder, with the project in its JSON."""
    stdin = "\ufeff" + json.dumps(payload or {"cwd": str(place.path), "source": "startup"})
    result = place.at(place.home).rdd_text("hook", "session-start", *flags, stdin=stdin, **options)
    assert (result.exit_code, result.stderr) == (0, "")
    return json.loads(result.stdout or "null")


def test_each_agent_gets_the_notes_in_its_own_format(repo):
    assert started(repo) is None
    repo.rdd("memory", "save", "金额 is in cents")
    context = repo.rdd("memory", "context").context.strip()
    usual = {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": context}}
    for flags in ([], ["--agent", "Codex"], ["--agent=gemini"], ["--agent", "pi"]):
        assert started(repo, *flags) == usual
    cursor = {"workspace_roots": [str(repo.path)]}
    assert started(repo, "--agent", "cursor", payload=cursor) == {"additional_context": context}
    assert started(repo, payload=cursor | {"cursor_version": "2"}) == {"additional_context": context}
    assert started(repo, "--cwd", repo.path, payload={"cwd": "/"}) == usual
    assert repo.rdd("hook", "session-start").response == usual
    assert started(repo, env={"RDD_INSIDE_REVIEWER": "1"}) is None


@pytest.mark.parametrize("event", ["session-start", "stop", "pre-tool"])
def test_a_hook_that_fails_is_silent(repo, event):
    for stdin in (
        "not json",
        "[1]",
        "[" * 100_000,
        '{"cwd": "/no/such", "tool_name": "Write", "tool_input": 7}',
    ):
        result = repo.rdd_text("hook", event, stdin=stdin)
        assert (result.exit_code, result.text) == (0, "")
    assert "JSONDecodeError" in repo.rdd("hook", event, stdin="not json").failure


def test_wrong_usage_is_explained_but_is_no_veto(repo):
    for words in (["stop", "--bogus"], ["stopp"], ["stop", "--agent"]):
        result = repo.rdd_text("hook", *words)
        assert (result.exit_code, result.stdout) == (0, "")
        assert "--help" in result.stderr
