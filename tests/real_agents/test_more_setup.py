"""Copilot CLI, Qwen Code and Kilo Code, talking to a mock model, pick up what `rdd install` wrote."""

import pytest
from real_agents.mock_model import Say, Use
from real_agents.test_setup import NOTE, QUERY, RISKY, TASK

pytestmark = pytest.mark.real_agents

# With the trust that a person would give by hand.
RUN = {
    "copilot": "copilot --trust-folder --allow-tool write --allow-tool rdd",
    "qwen": "qwen --approval-mode auto-edit --allowed-tools mcp__rdd",
    "kilo": "kilo run --title x",
    "opencode": "opencode run --title x",
}
SEARCH = {
    "copilot": Use("rdd-memory_search", QUERY),
    "qwen": Use("mcp__rdd__memory_search", QUERY),
    "kilo": Use("rdd_memory_search", QUERY),
    "opencode": Use("rdd_memory_search", QUERY),
}
every_agent = pytest.mark.parametrize("name", ["copilot", "qwen", "kilo"])


def talk(repo, name, env=None):
    done = repo.run(*RUN[name].split(), stdin="Say hello.", env=env, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr


def write(name, path):
    return {
        "copilot": Use("create", {"path": str(path), "file_text": "x = 1\n"}),
        "qwen": Use("write_file", {"file_path": str(path), "content": "x = 1\n"}),
        "kilo": Use("write", {"filePath": str(path), "content": "x = 1\n"}),
    }[name]


def assert_all_reaches_the_model(repo, agents, name):
    repo.rdd("memory", "save", NOTE)
    agents.script(SEARCH[name], Say("done"))
    talk(repo, name)
    first, second = agents.requests[:2]
    assert first.text.count("patient senior colleague") == 1
    assert "Find why" in first.text  # a skill's description
    assert first.text.count(NOTE) == 1
    assert second.text.count(NOTE) > 1, second.text[-1500:]
    assert repo.rdd("sync", "--check").outcome == "up_to_date"


@every_agent
@pytest.mark.parametrize("scope", ["user", "project"])
def test_instructions_skills_and_memory_reach_the_model_and_the_server_connects(repo, agents, name, scope):
    installed = repo.rdd("install", "--agent", name, "--scope", scope, "--persona", "mentor")
    if (name, scope) == ("qwen", "project"):
        assert repo.run(*installed.notes[0].partition(": ")[2].split()).returncode == 0
    assert_all_reaches_the_model(repo, agents, name)


@pytest.mark.parametrize(
    ("name", "variable"),
    [("opencode", "OPENCODE_CONFIG_DIR"), ("kilo", "KILO_CONFIG_DIR"), ("copilot", "COPILOT_HOME")],
)
def test_a_folder_that_a_variable_names_is_read(repo, agents, name, variable):
    repo.env[variable] = str(repo.home / "elsewhere")
    repo.rdd("install", "--agent", name, "--persona", "mentor")
    assert_all_reaches_the_model(repo, agents, name)


def test_copilot_reads_the_instructions_that_were_written_for_vs_code(repo, agents):
    repo.rdd("install", "--agent", "copilot", "--agent", "vscode", "--persona", "mentor")
    assert_all_reaches_the_model(repo, agents, "copilot")


@every_agent
def test_a_write_outside_the_task_is_denied_and_the_stop_hook_nudges_once(repo, agents, name):
    repo.rdd("install", "--agent", name, "--component", "hooks")
    repo.commit({".rdd/tasks/parser.toml": TASK})
    assert repo.rdd("task", "start", "parser", "--trust", "--relayed").exit_code == 0
    repo.write("parser/run.py", RISKY)
    outside, inside = repo.path / "server.py", repo.path / "parser" / "parse.py"
    agents.script(write(name, outside), write(name, inside), Say("done"))
    talk(repo, name)
    assert inside.exists() and not outside.exists()
    assert agents.requests[1].text.count("parser/**") > agents.requests[0].text.count("parser/**")
    if name != "kilo":  # `kilo run` ends without waiting
        nudges = [request.text.count("no review has approved it") for request in agents.requests]
        assert max(nudges) == 1 and nudges[0] == 0
        assert "- parser/parse.py" in agents.requests[-1].text
        assert not any(
            "- parser/run.py" in request.text for request in agents.requests
        )  # it was there before


@every_agent
def test_a_teammate_without_rdd_is_not_blocked_even_by_claudes_hooks(repo, agents, name):
    repo.rdd("install", "--agent", name, "--agent", "claude", "--scope", "project")
    path = [folder for folder in repo.env["PATH"].split(":") if not (repo.path / folder / "rdd").exists()]
    agents.script(write(name, repo.path / "new.py"), Say("done"))
    talk(repo, name, env={"PATH": ":".join(path)})
    assert (repo.path / "new.py").exists()


def test_copilot_obeys_a_projects_claude_hooks(repo, agents):
    repo.rdd("install", "--agent", "claude", "--scope", "project", "--component", "hooks")
    repo.commit({".rdd/tasks/parser.toml": TASK})
    assert repo.rdd("task", "start", "parser", "--trust", "--relayed").exit_code == 0
    agents.script(write("copilot", repo.path / "server.py"), Say("done"))
    talk(repo, "copilot")
    assert not (repo.path / "server.py").exists()


def test_kilo_reads_claudes_instructions_while_it_has_none_of_its_own(repo, agents):
    repo.at(repo.home).write(".claude/CLAUDE.md", "My own rule.\n")
    repo.commit({"CLAUDE.md": "The team's own rule.\n"})
    for scope in ("user", "project"):
        repo.rdd(
            "install",
            "--agent",
            "kilo",
            "--scope",
            scope,
            "--persona",
            "mentor",
            "--component",
            "instructions",
        )
    talk(repo, "kilo")
    text = agents.requests[0].text
    assert "My own rule." in text and "The team's own rule." in text
    assert text.count("patient senior colleague") == 2
