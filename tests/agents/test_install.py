import json
import os
import re
import sys

import pytest
from agents.stories import EVERY_AGENT, SETTINGS, edit_json, lived_in, parsed, picture
from harness import Result

posix = pytest.mark.skipif(os.name == "nt", reason="needs links, modes or a pseudo-terminal")
CLAUDE = ("--agent", "claude")


@pytest.mark.parametrize("furnish", [lived_in, lambda home: None], ids=["lived in", "empty"])
def test_a_second_install_changes_nothing_and_uninstall_restores_every_byte(folder, home, furnish):
    furnish(home)
    before = picture(home)
    assert folder.rdd("install", *EVERY_AGENT, "--mcp", "context7").outcome == "installed"
    installed = picture(home)
    stamps = [(home.path / name).stat().st_mtime_ns for name in installed]
    assert folder.rdd("install", *EVERY_AGENT, "--mcp", "context7").outcome == "unchanged"
    assert [(home.path / name).stat().st_mtime_ns for name in installed] == stamps
    assert folder.rdd("sync", "--check").outcome == "up_to_date"
    assert folder.rdd("uninstall", "--yes").outcome == "uninstalled"
    assert picture(home) == before != installed
    assert folder.rdd("sync").outcome == "not_installed"


def test_comments_permissions_and_the_users_hooks_stay_and_are_backed_up(folder, home):
    lived_in(home)
    mine = parsed(home, ".claude/settings.json")
    result = folder.rdd("install", *CLAUDE)
    now = parsed(home, ".claude/settings.json")
    assert now.keys() == mine.keys() and now["permissions"] == mine["permissions"]
    theirs, ours = now["hooks"]["Stop"]
    assert theirs == mine["hooks"]["Stop"][0] and "hook stop --agent claude" in ours["hooks"][0]["command"]
    remaining = iter(home.read(".claude/settings.json"))
    assert all(character in remaining for character in SETTINGS)
    assert [path.read_text() for path in home.at(result.backup).path.rglob("settings.json")] == [SETTINGS]


def test_codexs_config_is_never_written_and_the_user_is_told_what_only_they_can_do(folder, home):
    config = home.write(".codex/config.toml", 'model = "mine"\n')

    def facts():
        stat = config.stat()
        return stat.st_ino, stat.st_mtime_ns, stat.st_ctime_ns, config.read_bytes()

    before = facts()
    result = folder.rdd("install", "--yes")
    assert list(result.agents) == ["codex"]
    assert "/hooks" in result.notes[0]
    assert result.choices[0]["argv"][:4] == ["codex", "mcp", "add", "rdd"]
    folder.rdd("sync", "--force")
    folder.rdd("uninstall", "--yes")
    assert facts() == before


def test_later_edits_and_the_memory_outlive_an_uninstall(folder, home):
    folder.rdd("install", *CLAUDE, "--agent", "cursor")
    folder.rdd("memory", "save", "--personal", "prefers tabs")
    mine = {"type": "command", "command": "say done"}
    edit_json(home, ".claude/settings.json", lambda it: it["hooks"]["Stop"][0]["hooks"].append(mine))
    edit_json(home, ".cursor/hooks.json", lambda it: it["hooks"]["stop"].append({"command": "mine"}))
    edit_json(home, ".claude.json", lambda it: it.update(numStartups=1))
    home.write(".claude/CLAUDE.md", home.read(".claude/CLAUDE.md") + "Use tabs.\n")
    assert folder.rdd("sync", "--check").exit_code == 0
    home.write(".claude/skills/rdd-review/SKILL.md", "my version")
    result = folder.rdd("uninstall", "--yes")
    assert [left["path"] for left in result.left] == ["~/.claude/skills/rdd-review/SKILL.md"]
    assert parsed(home, ".claude/settings.json") == {"hooks": {"Stop": [{"hooks": [mine]}]}}
    assert parsed(home, ".cursor/hooks.json") == {"version": 1, "hooks": {"stop": [{"command": "mine"}]}}
    assert parsed(home, ".claude.json") == {"numStartups": 1}
    assert home.read(".claude/CLAUDE.md") == "Use tabs.\n"
    assert os.listdir(home.path / ".claude/skills") == ["rdd-review"]
    assert "prefers tabs" in folder.rdd_text("memory", "search", "tabs").text


def test_sync_restores_what_is_missing_and_overwrites_an_edit_only_when_told(folder, home):
    folder.rdd("install", *CLAUDE)
    installed = picture(home)
    (home.path / ".claude/CLAUDE.md").unlink()
    home.write(".claude/skills/rdd-task/SKILL.md", "my version")
    check = folder.rdd("sync", "--check")
    assert (check.outcome, check.exit_code) == ("out_of_date", 1)
    synced = folder.follow(check)
    assert home.read(".claude/skills/rdd-task/SKILL.md") == "my version"
    forced = folder.choose(synced, "--force")
    assert picture(home) == installed
    assert [path.read_text() for path in home.at(forced.backup).path.rglob("SKILL.md")] == ["my version"]


@posix
def test_a_link_into_dotfiles_stays_a_link(folder, home):
    target = home.write("dotfiles/claude.json", SETTINGS)
    (home.path / ".claude").mkdir()
    (link := home.path / ".claude/settings.json").symlink_to(target)
    before = picture(home)
    folder.rdd("install", *CLAUDE)
    assert link.is_symlink() and "rdd hook stop" in target.read_text()
    folder.rdd("uninstall", "--yes")
    assert picture(home) == before


@pytest.mark.parametrize(
    ("path", "content", "reason"),
    [
        (".claude/settings.json", '{\n"hooks": oops}', "line 2"),
        (".claude/settings.json", '{"hooks": []}', "`hooks` is not an object"),
        (".claude/settings.json", '{"a":' * 100_000 + "1" + "}" * 100_000, "nested too deeply"),
        (".claude/CLAUDE.md", "<!-- rdd:begin -->\nmine\n", "not one pair"),
        (".claude/CLAUDE.md", "mine".encode("utf-16"), "UTF-8"),
    ],
    ids=["broken", "another shape", "deep", "half a block", "utf-16"],
)
def test_a_file_that_cannot_be_read_is_left_alone_and_the_rest_is_set_up(folder, home, path, content, reason):
    before = home.write(path, content).read_bytes()
    result = folder.rdd("install", *CLAUDE, "--agent", "gemini")
    assert (result.outcome, result.exit_code, result.needs) == ("incomplete", 3, "edit")
    assert [reason in left["reason"] for left in result.left] == [True]
    assert (home.path / path).read_bytes() == before
    assert "rdd" in parsed(home, ".gemini/settings.json")["mcpServers"]
    home.write(path, "")
    assert folder.follow(result).outcome == "installed"


@posix
def test_a_read_only_file_is_respected(folder, home):
    (file := home.write(".claude/settings.json", "{}")).chmod(0o444)
    result = folder.rdd("install", *CLAUDE)
    assert result.left[0]["reason"] == "it is read-only" and file.read_text() == "{}"
    file.chmod(0o644)
    assert folder.follow(result).exit_code == 0


def test_a_dry_run_shows_the_diff_without_keys_and_creates_nothing(folder, home):
    key = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    home.write(".claude.json", json.dumps({"token": key}, indent=2))
    before = set(home.path.rglob("*"))
    result = folder.rdd_text("install", *CLAUDE, "--dry-run")
    assert '+  "mcpServers": {' in result.stdout and '"token"' in result.stdout and key not in result.text
    assert set(home.path.rglob("*")) == before


def test_without_a_terminal_it_wants_an_agent_or_a_yes(folder, home):
    assert folder.choose(folder.refusal("no_agent_found", "install"), "codex").outcome == "installed"
    (home.path / ".gemini").mkdir()
    assert list(folder.choose(folder.refusal("person_required", "install"), "--yes").agents) == [
        "codex",
        "gemini",
    ]
    assert folder.choose(folder.refusal("person_required", "uninstall"), "--yes").outcome == "uninstalled"


@posix
def test_the_menu_starts_from_what_is_found_and_asks_before_it_writes(folder, home):
    (home.path / ".gemini").mkdir()
    folder.env["PROMPT_TOOLKIT_NO_CPR"] = "1"  # this terminal does not say where its cursor is
    menu = [("Which agents", "\r"), ("Which parts", "\r"), ("Which persona", "\x1b[B\r")]
    folder.at_terminal("install", answers=[*menu, ("[y/N]", "n\n")])
    assert not os.listdir(home.path / ".gemini")
    assert folder.at_terminal("install", answers=[*menu, ("[y/N]", "y\n")]).exit_code == 0
    assert "senior colleague" in home.read(".gemini/GEMINI.md")


@posix
def test_enter_on_a_highlighted_agent_sets_it_up_unless_the_person_ticked_by_hand(folder, home):
    folder.env["PROMPT_TOOLKIT_NO_CPR"] = "1"
    down = "\x1b[B"
    rest = [("Which parts", "\r"), ("Which persona", "\r"), ("[y/N]", "y\n")]

    def set_up_by(keys):
        folder.at_terminal("install", answers=[("Which agents", keys), *rest])
        return list(parsed(home, ".local/share/rdd/install.json")["choices"]["agents"])

    assert set_up_by(f"{down}\r") == ["codex"]
    assert set_up_by(f"{down} {down}\r") == ["codex", "opencode"]  # it starts on Codex, and ends on Cursor


def test_one_agent_or_component_can_be_added_and_taken_back(folder, home):
    folder.rdd("install", "--agent", "codex", "--agent", "PI", "--component", "skills")
    assert not (home.path / ".codex").exists()
    folder.rdd("install", "--agent", "codex", "--component", "hooks")
    folder.rdd("uninstall", "--agent", "codex", "--component", "skills", "--yes")
    assert (home.path / ".codex/hooks.json").exists()
    assert (home.path / ".agents/skills/rdd-review/SKILL.md").exists()  # Pi still reads it
    folder.rdd("uninstall", "--agent", "pi", "--yes")
    assert not (home.path / ".agents").exists()


def test_variables_move_the_agents_folders(folder, home):
    names = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "PI_CODING_AGENT_DIR", "GEMINI_CLI_HOME")
    before = picture(home)
    folder.rdd("install", *EVERY_AGENT, env={name: str(home.path / name) for name in names})
    expected = [".claude.json", "hooks.json", "mcp.json", ".gemini/settings.json"]
    assert all((home.path / name / file).exists() for name, file in zip(names, expected, strict=True))
    assert folder.rdd("sync").outcome == "unchanged"  # in a shell without them
    folder.rdd("install", *CLAUDE)  # a second profile
    assert (home.path / ".claude.json").exists() and (home.path / names[0] / ".claude.json").exists()
    folder.rdd("uninstall", "--yes")
    assert picture(home) == before


def test_a_new_instructions_file_never_hides_the_one_that_the_agent_reads(folder, home):
    home.write(".claude/CLAUDE.md", "mine\n")
    home.write(".codex/AGENTS.override.md", "mine\n")
    result = folder.rdd("install", "--agent", "opencode", "--agent", "codex", "--component", "instructions")
    assert {file["path"] for file in result.files} == {"~/.claude/CLAUDE.md", "~/.codex/AGENTS.override.md"}


def test_a_persona_file_is_followed_and_the_context_stays_under_400_words(folder, home):
    refused = folder.refusal("setup_source_invalid", "install", *CLAUDE, "--persona", "me.md")
    assert folder.choose(refused, "mentor").persona == "mentor"
    folder.write("me.md", "word " * 151)
    assert "150 words" in folder.follow(refused).error["message"]
    folder.write("me.md", "\ufeffTalk like a pirate.\r\n")
    assert folder.follow(refused).outcome == "installed"
    assert "\nTalk like a pirate.\n" in home.read(".claude/CLAUDE.md")
    folder.write("me.md", "word " * 150)
    folder.rdd("sync")
    always = home.read(".claude/CLAUDE.md")
    for skill in (home.path / ".claude/skills").iterdir():
        head = re.match(r"---\nname: (.+)\ndescription: ([^:\n]+)\n---\n", (skill / "SKILL.md").read_text())
        assert head[1] == skill.name and skill.name in always
        always += f" {head[1]} {head[2]}"
    assert "pirate" not in always and 150 < len(always.split()) < 400


@posix
def test_the_users_own_skills_are_synced_and_never_overwrite_one_that_was_there(folder, home):
    home.write(".config/rdd/skills/deploy/SKILL.md", "deploy")
    home.write(".config/rdd/skills/deploy/scripts/go.sh", b"#!/bin/sh\n\xff").chmod(0o755)
    if sys.platform == "linux":
        home.write(os.fsdecode(b".config/rdd/skills/deploy/caf\xe9.md"), "a name that is not UTF-8")
    home.write(".config/rdd/skills/rdd-commits/SKILL.md", "our way")
    home.write(".agents/skills/deploy/SKILL.md", "older")
    result = folder.rdd("install", *CLAUDE, "--agent", "codex", "--force")
    assert result.exit_code == 0 and home.read(".agents/skills/deploy/SKILL.md") == "older"
    assert home.read(".claude/skills/rdd-commits/SKILL.md") == "our way"
    script = home.path / ".claude/skills/deploy/scripts/go.sh"
    assert script.read_bytes() == b"#!/bin/sh\n\xff" and os.access(script, os.X_OK)
    (home.path / ".config/rdd/skills/deploy/SKILL.md").unlink()
    folder.rdd("sync")
    assert not (home.path / ".claude/skills/deploy").exists()
    assert os.listdir(home.path / ".agents/skills/deploy") == ["SKILL.md"]


def test_a_server_is_declared_once_and_spelled_in_each_dialect(folder, home):
    home.write(".config/rdd/mcp.toml", '[servers.db]\ncomand = "db-mcp"')
    refused = folder.refusal("setup_source_invalid", "install", *EVERY_AGENT, "--mcp", "context7")
    assert "`command`" in refused.error["message"]
    home.write(".config/rdd/mcp.toml", '\ufeff[servers.db]\r\nCommand = "db-mcp"\r\nenv = {KEY = "${DB}"}')
    home.write(".pi/agent/mcp.json", '{"mcpServers": {"db": {"command": "mine"}}}')
    assert folder.follow(refused).exit_code == 0
    url = "https://mcp.context7.com/mcp"
    assert parsed(home, ".claude.json")["mcpServers"]["context7"] == {"type": "http", "url": url}
    assert parsed(home, ".gemini/settings.json")["mcpServers"]["context7"] == {"httpUrl": url}
    assert parsed(home, ".cursor/mcp.json")["mcpServers"]["db"]["env"] == {"KEY": "${env:DB}"}
    assert parsed(home, ".config/opencode/opencode.json")["mcp"]["db"] == {
        "type": "local",
        "command": ["db-mcp"],
        "environment": {"KEY": "{env:DB}"},
    }
    assert parsed(home, ".pi/agent/mcp.json")["mcpServers"]["db"] == {"command": "mine"}
    folder.rdd("install", "--mcp", "none", "--mcp", "docs=docs-mcp --root 'my docs'")
    servers = parsed(home, ".claude.json")["mcpServers"]
    assert servers.keys() == {"rdd", "db", "docs"} and servers["docs"]["args"] == ["--root", "my docs"]
    assert folder.follow(folder.refusal("usage", "install", "--mcp", "contxt7", "--yes")).exit_code == 0
    assert "docs" in parsed(home, ".claude.json")["mcpServers"]


def test_a_damaged_record_is_made_anew_and_a_newer_one_is_left_untouched(folder, home):
    folder.rdd("install", *CLAUDE)
    installed = picture(home)
    home.write(".local/share/rdd/install.json", '{"format": 2, "files": 7}')
    folder.refusal("newer_format", "install", *CLAUDE, "--force")
    home.write(".local/share/rdd/install.json", '{"form')
    assert folder.choose(folder.refusal("setup_record_damaged", "sync"), "--force").exit_code == 0
    assert picture(home) == installed
    folder.rdd("uninstall", "--yes")
    assert not [name for name, (content, _) in picture(home).items() if content and b"rdd" in content]


@posix
def test_a_write_that_fails_midway_leaves_that_file_whole_and_the_others_are_done(folder, home):
    big = home.write(".claude.json", json.dumps({"history": "x" * 200_000})).read_bytes()
    done = folder.run("sh", "-c", "ulimit -f 100; rdd install --agent claude --json")
    result = Result(done, as_json=True)
    assert (result.outcome, [left["path"] for left in result.left]) == ("incomplete", ["~/.claude.json"])
    assert [path.read_bytes() for path in home.path.glob(".claude.json*")] == [big]
    assert "rdd hook" in home.read(".claude/settings.json")
    assert [file["path"] for file in folder.follow(result).files] == ["~/.claude.json"]


@posix
def test_after_rdd_moves_a_sync_rewrites_its_commands_in_place(folder, home, tmp_path):
    folder.rdd("install", "--agent", "codex")
    mine = {"hooks": [{"type": "command", "command": "say done"}]}
    edit_json(home, ".codex/hooks.json", lambda it: it["hooks"]["Stop"].append(mine))
    folder.run(sys.executable, "-m", "venv", "--without-pip", moved := tmp_path / "new place")
    folder.env["PYTHONPATH"] = os.pathsep.join(sys.path)
    assert folder.run(moved / "bin/python", "-m", "rdd", "sync").returncode == 0
    ours, theirs = parsed(home, ".codex/hooks.json")["hooks"]["Stop"]
    assert theirs == mine and str(moved) in (command := ours["hooks"][0]["command"])
    assert folder.run("sh", "-c", command, stdin="{}").returncode == 0


# Dies, as by kill -9, just before the Nth call that changes a name on the disk.
DIES = """
import os, sys
from rdd.__main__ import main
left = [int(sys.argv.pop(1))]
def count(event, _):
    if event in ("os.rename", "os.remove", "os.rmdir", "os.chmod"):
        left[0] -= 1
        if not left[0]:
            os._exit(137)
sys.addaudithook(count)
sys.exit(main())
"""


def killed_at(moment, folder, home):
    lived_in(home)
    before = picture(home)
    install = ("install", *CLAUDE, "--agent", "pi")
    folder.rdd(*install)
    after = picture(home)
    was_killed = False
    for words, carry_on in ((("uninstall", "--yes"), False), (install, False), (install, True)):
        was_killed |= folder.run(sys.executable, "-c", DIES, moment, *words).returncode == 137
        for name, (content, _) in picture(home).items():
            assert ".rdd-" in name or content in (before.get(name, [...])[0], after.get(name, [...])[0])
        if carry_on:
            assert folder.rdd(*install).exit_code == 0
            assert {name: it[0] for name, it in picture(home).items()} == {
                n: it[0] for n, it in after.items()
            }
        assert folder.rdd("uninstall", "--yes").exit_code == 0
        assert picture(home) == before
    return was_killed


@pytest.mark.parametrize("moment", [1, 12])
def test_a_kill_leaves_each_file_whole_and_the_next_run_or_uninstall_works(folder, home, moment):
    assert killed_at(moment, folder, home)


@pytest.mark.slow
def test_a_kill_at_every_moment(folder, home):
    moment = 1
    while killed_at(moment, folder, home):
        (home.path / ".agents/skills").rmdir()
        moment += 1
    assert moment > 30


def test_installs_at_the_same_moment_lose_nothing(folder, home):
    from concurrent.futures import ThreadPoolExecutor

    before, names = picture(home), ["claude", "codex", "pi", "gemini"]
    with ThreadPoolExecutor() as pool:
        assert {
            it.exit_code for it in pool.map(lambda name: folder.rdd("install", "--agent", name), names)
        } == {0}
    folder.rdd("uninstall", "--yes")
    assert picture(home) == before
