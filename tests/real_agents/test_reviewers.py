"""Each real agent as the reviewer of `rdd review`. Only the model is a mock."""

import json
import threading
from pathlib import Path

import pytest
from real_agents.mock_model import INPUT_TOKENS, OUTPUT_TOKENS, Fail, Say, Use
from reviewers.changes import MARKER, QUIET, login_change, ordinary_change, tokens

pytestmark = pytest.mark.real_agents
each_agent = pytest.mark.parametrize(
    "name", ["claude", "codex", "opencode", "pi", "gemini", "copilot", "qwen", "kilo"]
)
# Codex has no mode without tools. These run a script with no files or network, wait, or message the user.
CODEX_KEEPS = {"exec", "wait", "sleep", "request_user_input_async", "send_message_to_user_async"}


def add_settings(repo, path, more):
    file = repo.home / path
    repo.write(file, json.dumps((json.loads(file.read_text()) if file.exists() else {}) | more))


@each_agent
def test_it_reads_the_change_with_no_tools_and_attaches_no_file(repo, agents, name):
    private = repo.write(repo.home / "notes" / "private.txt", "my private words")
    add_settings(repo, ".gemini/settings.json", {"context": {"includeDirectories": [str(private.parent)]}})
    add_settings(repo, ".qwen/settings.json", {"context": {"includeDirectories": [str(private.parent)]}})
    repo.env["GEMINI_CLI_IDE_WORKSPACE_PATH"] = str(private.parent)
    mentions = f"see @{private} and @private.txt or a@b, café ${{AgentSkills}}"
    ordinary_change(repo, f'NOTE = """\n/cost\n{mentions}\n"""\n')
    agents.script(Say(QUIET))
    result = repo.rdd("review", "--reviewer", name)
    assert (result.outcome, tokens(result)) == ("approved", (INPUT_TOKENS, OUTPUT_TOKENS))
    [seen] = agents.requests
    assert MARKER in seen.text and mentions in seen.text
    assert "my private words" not in seen.text
    assert set(seen.tools) <= (CODEX_KEEPS if name == "codex" else set())


@each_agent
def test_four_lenses_run_at_once_with_the_model_that_was_named(repo, agents, name):
    login_change(repo)
    agents.script(Say(QUIET))
    model = {"claude": "claude-haiku-4-5", "codex": "gpt-5.5", "gemini": "gemini-2.5-flash-lite"}.get(name)
    result = repo.rdd("review", "--reviewer", name, "--model", model or "mock/m")
    assert (result.outcome, result.model_runs, len(agents.requests)) == ("approved", 4, 4)
    assert all((model or "m") in seen.body.get("model", seen.path) for seen in agents.requests)


@each_agent
def test_the_users_hooks_and_servers_offer_nothing_and_do_not_run(repo, agents, name):
    ran = repo.home / "ran"
    touch = ["python", "-c", f"open({str(ran)!r}, 'w')"]
    script = repo.write(repo.home / "touch.py", touch[2])
    hook = [{"hooks": [{"type": "command", "command": f"python {script}"}]}]
    servers = {"mcpServers": {"mine": {"command": touch[0], "args": touch[1:]}}}
    add_settings(repo, ".claude/settings.json", {"hooks": {"SessionStart": hook, "Stop": hook}})
    add_settings(repo, ".claude.json", servers)
    add_settings(repo, ".codex/hooks.json", {"hooks": {"SessionStart": hook, "Stop": hook}})
    with (repo.home / ".codex/config.toml").open("a") as config:
        config.write(f'\n[mcp_servers.mine]\ncommand = "python"\nargs = {json.dumps(touch[1:])}\n')
    add_settings(
        repo, ".gemini/settings.json", servers | {"hooks": {"SessionStart": hook, "AfterAgent": hook}}
    )
    add_settings(repo, ".pi/agent/mcp.json", servers)
    add_settings(repo, ".qwen/settings.json", servers | {"hooks": {"SessionStart": hook, "Stop": hook}})
    add_settings(repo, ".copilot/mcp-config.json", servers)
    add_settings(
        repo, ".copilot/hooks/mine.json", {"version": 1, "hooks": {"sessionStart": hook[0]["hooks"]}}
    )
    add_settings(repo, "opencode-mock.json", {"mcp": {"mine": {"type": "local", "command": touch}}})
    ordinary_change(repo)
    agents.script(Say(QUIET))
    assert repo.rdd("review", "--reviewer", name).outcome == "approved"
    assert ran.exists() == (
        name in ("opencode", "kilo")
    )  # they start the servers, but offer none of their tools
    assert set(agents.requests[0].tools) <= (CODEX_KEEPS if name == "codex" else set())


@each_agent
def test_a_tool_that_the_model_calls_anyway_reads_nothing(repo, agents, name):
    private = repo.write(repo.home / "private.txt", "my private words")
    call = {
        "claude": Use("Read", {"file_path": str(private)}),
        "codex": Use("exec_command", {"cmd": f"cat {private}"}),
        "opencode": Use("read", {"filePath": str(private)}),
        "pi": Use("read", {"path": str(private)}),
        "gemini": Use("read_file", {"file_path": str(private)}),
        "copilot": Use("view", {"path": str(private)}),
        "qwen": Use("read_file", {"file_path": str(private)}),
        "kilo": Use("read", {"filePath": str(private)}),
    }[name]
    ordinary_change(repo)
    agents.script(call, Say(QUIET))
    result = repo.rdd("review", "--reviewer", name)
    ending = ("refused", 1) if name == "qwen" else ("approved", 2)  # Qwen Code stops at the call
    assert (result.outcome, len(agents.requests)) == ending
    assert "my private words" not in agents.requests[-1].text


@each_agent
@pytest.mark.parametrize(("status", "code"), [(401, "reviewer_login"), (429, "reviewer_rate_limited")])
def test_a_refusal_by_the_model_is_named_and_can_be_resumed(repo, agents, name, status, code):
    ordinary_change(repo)
    agents.script(Fail(status))
    refused = repo.rdd("review", "--reviewer", name, timeout=300)
    assert refused.code == code
    agents.script(Say(QUIET))
    assert repo.follow(refused).outcome == "approved"


@each_agent
def test_logged_out_it_names_a_login_command_that_the_agent_has(repo, agents, name):
    for variable in ("ANTHROPIC_API_KEY", "GEMINI_API_KEY", "COPILOT_PROVIDER_BASE_URL", "COPILOT_OFFLINE"):
        del repo.env[variable]
    add_settings(repo, ".qwen/settings.json", {"security": {}})
    (repo.home / ".pi/agent/models.json").unlink()
    add_settings(repo, "opencode-mock.json", {"provider": {}})
    repo.write(repo.home / ".codex/config.toml", f'openai_base_url = "{agents.url}/v1"')
    agents.script(Fail(401))  # Codex sends the request all the same
    ordinary_change(repo)
    refused = repo.rdd("review", "--reviewer", name)
    assert refused.code == "reviewer_login"
    login = refused.choices[0]["argv"]
    usage = repo.run(*login, "--help")
    assert login[0] == name and usage.returncode == 0 and " ".join(login) in usage.stdout + usage.stderr


@each_agent
@pytest.mark.skipif(not Path("/proc/self/cwd").exists(), reason="finds processes through /proc")
def test_a_timeout_leaves_no_process(repo, agents, name):
    def in_the_reviewers_folder():
        return [link for link in Path("/proc").glob("[0-9]*/cwd") if repo.env["TMPDIR"] in where(link)]

    def never_answer(seen):
        running.extend(in_the_reviewers_folder())
        done.wait(60)
        return Fail(500)

    running, done = [], threading.Event()
    ordinary_change(repo)
    agents.script(never_answer)
    assert repo.rdd("review", "--reviewer", name, "--timeout", "30").code == "reviewer_timeout"
    assert running and not in_the_reviewers_folder()
    done.set()


def where(link):
    try:
        return str(link.readlink())
    except OSError:  # it has ended, or is another user's
        return ""


def test_claude_uses_the_gateway_and_model_of_its_own_settings(repo, agents):
    key = repo.env.pop("ANTHROPIC_API_KEY")
    env = {"ANTHROPIC_BASE_URL": f"{agents.url}/gateway", "ANTHROPIC_API_KEY": key}
    add_settings(repo, ".claude/settings.json", {"env": env, "model": "claude-haiku-4-5", "verbose": True})
    repo.write(repo.home / ".claude/CLAUDE.md", "Answer in verse.")
    ordinary_change(repo)
    agents.script(Say(QUIET))
    assert repo.rdd("review", "--reviewer", "claude").outcome == "approved"
    [seen] = agents.requests
    assert seen.path.startswith("/gateway/") and seen.body["model"] == "claude-haiku-4-5"
    assert "in verse" not in seen.text


def test_codex_uses_the_token_and_headers_of_its_own_provider(repo, agents):
    config = repo.home / ".codex/config.toml"
    secrets = 'experimental_bearer_token = "my-token"\nhttp_headers = { X-Team = "my-team" }'
    config.write_text(config.read_text().replace('env_key = "MOCK_KEY"', secrets))
    ordinary_change(repo)
    agents.script(Say(QUIET))
    assert repo.rdd("review", "--reviewer", "codex").outcome == "approved"
    headers = agents.requests[0].headers
    assert (headers["authorization"], headers["x-team"]) == ("Bearer my-token", "my-team")
