"""Each agent's files and formats. All are set up in one run, and each is then looked at by itself."""

# ruff: noqa: E501

import json
import sys
import tomllib

import pytest
import yaml
from agents.stories import parsed, picture

linux = pytest.mark.skipif(sys.platform != "linux", reason="some folders are elsewhere")
URL = "https://mcp.context7.com/mcp"
# The agent; its instructions, skills and servers; the servers' key; how a remote server is spelled.
FOR_A_USER = [
    ("copilot", None, ".agents/skills", ".copilot/mcp-config.json", "mcpServers", {"type": "http", "url": URL}),
    ("vscode", ".copilot/instructions/rdd.instructions.md", ".agents/skills", ".config/Code/User/mcp.json", "servers", {"type": "http", "url": URL}),
    ("qwen", ".qwen/QWEN.md", ".qwen/skills", ".qwen/settings.json", "mcpServers", {"httpUrl": URL}),
    ("kilo", ".config/kilo/AGENTS.md", ".agents/skills", ".config/kilo/kilo.json", "mcp", {"type": "remote", "url": URL}),
    ("kimi", ".kimi-code/AGENTS.md", ".agents/skills", ".kimi-code/mcp.json", "mcpServers", {"url": URL}),
    ("kiro", ".kiro/steering/rdd.md", ".kiro/skills", ".kiro/settings/mcp.json", "mcpServers", {"url": URL}),
    ("windsurf", ".codeium/windsurf/memories/global_rules.md", ".agents/skills", ".codeium/windsurf/mcp_config.json", "mcpServers", {"serverUrl": URL}),
    ("antigravity", ".gemini/GEMINI.md", ".gemini/config/skills", ".gemini/config/mcp_config.json", "mcpServers", {"serverUrl": URL}),
    ("trae", None, ".trae/skills", None, None, None),
    ("openclaw", ".openclaw/workspace/AGENTS.md", ".agents/skills", None, None, None),
    ("hermes", ".hermes/SOUL.md", ".hermes/skills", None, None, None),
]  # fmt: skip
NAMES = [row[0] for row in FOR_A_USER]
FLAGS = [word for name in NAMES for word in ("--agent", name)]
NEVER_EDITED = {
    ".kimi-code/config.toml": 'default_model = "mine"\n',
    ".openclaw/openclaw.json": "{gateway: {port: 1}, // JSON5\n}",
    ".hermes/config.yaml": "model: mine\nmcp_servers:\n  time: {command: t}\n#  rdd: {command: old}\n",
}


def furnish(home):
    for path, text in NEVER_EDITED.items():
        home.write(path, text)
    home.write(".openclaw/workspace/AGENTS.md", "Mine.\n")
    home.write(".hermes/SOUL.md", "\ufeffYou are Hermes.\r\n")
    home.write(".config/Code/User/mcp.json", '{\r\n\t"inputs": [], // mine\r\n\t"servers": {},\r\n}')
    home.write(".qwen/settings.json", '{"tools": {"approvalMode": "plan"}, "hooks": {"Stop": []}}')
    home.write(".codeium/windsurf/mcp_config.json", "")


def to_copy(result, agent):
    return (
        "\n".join(note.partition("\n")[2] for note in result.notes if agent in note and "\n" in note) + "\n"
    )


@linux
def test_each_gets_its_files_once_and_uninstall_restores_every_byte(folder, home):
    furnish(home)
    before = picture(home)
    assert folder.rdd("install", *FLAGS, "--mcp", "context7").outcome == "installed"
    for name, instructions, skills, servers, key, remote in FOR_A_USER:
        assert not instructions or home.read(instructions).count("## rdd") == 1, name
        assert (home.path / skills / "rdd-review/SKILL.md").is_file(), name
        if servers:
            assert parsed(home, servers)[key].keys() == {"rdd", "context7"}, name
            assert parsed(home, servers)[key]["context7"] == remote, name
    assert home.read(".copilot/instructions/rdd.instructions.md").startswith('---\napplyTo: "**"\n---\n')
    assert {path: home.read(path) for path in NEVER_EDITED} == NEVER_EDITED
    assert parsed(home, ".qwen/settings.json")["tools"] == {"approvalMode": "plan"}
    installed = picture(home)
    assert folder.rdd("install", *FLAGS, "--mcp", "context7").outcome == "unchanged"
    assert picture(home) == installed

    # Copilot CLI read the instructions from VS Code's file, and the two share their hooks.
    hooks = home.read(".copilot/hooks/rdd.json")
    assert not (home.path / ".copilot/copilot-instructions.md").exists()
    folder.rdd("uninstall", "--agent", "vscode", "--yes")
    assert "## rdd" in home.read(".copilot/copilot-instructions.md")
    assert home.read(".copilot/hooks/rdd.json") == hooks
    folder.rdd("uninstall", "--yes")
    assert picture(home) == before


def test_in_a_project_no_agent_reads_the_instructions_twice(repo):
    repo.commit({"AGENTS.md": "Ours.\n", ".vscode/mcp.json": '{"servers": {}} // ours'})
    before = picture(repo)
    result = repo.rdd("install", "--scope", "project", *FLAGS)
    with_instructions = {
        name for name, (content, _) in picture(repo).items() if b"## rdd\n" in (content or b"")
    }
    assert with_instructions == {"AGENTS.md", ".trae/rules/rdd.md"}
    assert "Hermes gets no skills and no MCP servers and no hooks for a project." in result.notes
    assert repo.rdd("install", "--scope", "project", *FLAGS).outcome == "unchanged"
    repo.rdd("uninstall", "--yes")
    assert picture(repo) == before


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("scope", ["user", "project"])
def test_each_by_itself(repo, home, name, scope):
    before = picture(home), picture(repo)
    assert repo.rdd("install", "--agent", name, "--scope", scope).outcome == "installed"
    assert repo.rdd("install", "--agent", name, "--scope", scope).outcome == "unchanged"
    repo.rdd("uninstall", "--yes")
    assert (picture(home), picture(repo)) == before


@linux
def test_what_is_printed_for_the_user_to_add_is_valid_there_and_is_then_no_longer_asked(folder, home):
    furnish(home)
    home.write(".config/rdd/mcp.toml", '[servers.db]\ncommand = "db"\nenv = {KEY = "hunter2", URL = "${DB}"}')
    flags = ["--agent", "kimi", "--agent", "hermes", "--agent", "openclaw"]
    result = folder.rdd("install", *flags)
    assert "hunter2" not in result.text
    assert "db" not in parsed(home, ".kimi-code/mcp.json")["mcpServers"]  # it would get `${DB}` as it stands
    home.write(".kimi-code/config.toml", home.read(".kimi-code/config.toml") + to_copy(result, "Kimi"))
    home.write(".hermes/config.yaml", home.read(".hermes/config.yaml") + to_copy(result, "Hermes"))
    home.write(".openclaw/openclaw.json", '{"mcp": {"servers": {' + to_copy(result, "OpenClaw") + "}}}")
    server = yaml.safe_load(home.read(".hermes/config.yaml"))["mcp_servers"]["rdd"]
    assert server == json.loads(home.read(".openclaw/openclaw.json"))["mcp"]["servers"]["rdd"]
    assert server["args"] == ["mcp"]
    hooks = tomllib.loads(home.read(".kimi-code/config.toml"))["hooks"]
    assert [hook["event"] for hook in hooks] == ["Stop", "PreToolUse"]
    assert folder.run("sh", "-c", hooks[0]["command"], stdin="{}").returncode == 0
    assert not [note for note in folder.rdd("install", *flags).notes if "\n" in note]


@linux
def test_a_file_that_the_agent_makes_at_its_first_start_is_waited_for(folder, home):
    assert "run rdd sync" in folder.rdd("install", "--agent", "hermes").notes[0]
    assert not (home.path / ".hermes/SOUL.md").exists()
    home.write(".hermes/SOUL.md", "You are Hermes.\n")
    folder.rdd("sync")
    assert "## rdd" in home.read(".hermes/SOUL.md")


@linux
def test_a_shared_folder_is_not_taken_for_an_agent(folder, home):
    for path in (".gemini/antigravity", ".config/Code/User", ".kiro"):
        (home.path / path).mkdir(parents=True)
    assert list(folder.rdd("install", "--dry-run").agents) == ["kiro", "antigravity"]
    (home.path / ".vscode/extensions/github.copilot-chat-1.0").mkdir(parents=True)
    home.write(".gemini/settings.json", "{}")
    assert list(folder.rdd("install", "--dry-run").agents) == ["gemini", "vscode", "kiro", "antigravity"]


def test_variables_move_their_folders(folder, home):
    moved = {
        "opencode": ("OPENCODE_CONFIG_DIR", "plugins/rdd.js"),
        "copilot": ("COPILOT_HOME", "mcp-config.json"),
        "qwen": ("QWEN_HOME", "QWEN.md"),
        "kilo": ("KILO_CONFIG_DIR", "kilo.json"),
        "kimi": ("KIMI_CODE_HOME", "mcp.json"),
        "openclaw": ("OPENCLAW_STATE_DIR", "skills"),
        "hermes": ("HERMES_HOME", "skills"),
    }
    env = {variable: str(home.path / name) for name, (variable, _) in moved.items()}
    folder.rdd("install", *(f"--agent={name}" for name in moved), env=env)
    assert [name for name, (_, file) in moved.items() if not (home.path / name / file).exists()] == []
    assert not (home.path / ".config").exists()


def test_a_sync_that_changes_codexs_hooks_says_that_they_need_trust_again(folder, home):
    folder.rdd("install", "--agent", "codex", "--component", "hooks")
    assert folder.rdd("sync").notes == []
    home.write(".codex/hooks.json", home.read(".codex/hooks.json").replace('"timeout": 30', '"timeout": 9'))
    assert "/hooks" in folder.rdd("sync", "--force").notes[0]
