"""A set-up among formatters, package managers, and the files of other agents."""

import os
import re
import sys

import pytest
from agents.stories import parsed
from harness import SCRIPTS

PROJECT = ("--scope", "project")


def reformat(repo):
    """Some of what Prettier and its like do."""
    for path in repo.path.rglob("*.md"):
        text = path.read_text(encoding="utf-8").replace(" | ", "   |   ").replace("-->\n", "-->\n\n")
        path.write_text(re.sub(r"(?m)^\d\. ", "1. ", text.replace("\n- ", "\n* ")), encoding="utf-8")
    plugin = ".opencode/plugins/rdd.js"
    repo.write(plugin, repo.read(plugin).replace('"', "'").replace(";\n", "\n"))


def test_a_change_of_layout_is_no_edit(repo):
    repo.write(".rdd/skills/own/SKILL.md", "```py\nif a:\n    b()\nc()\n```\n")
    repo.rdd("install", "--agent", "opencode", *PROJECT)
    reformat(repo)
    assert repo.rdd("sync", "--check", *PROJECT).outcome == "up_to_date"
    indented = "```py\nif a:\n    b()\n    c()\n```\n"
    repo.write(".rdd/skills/own/SKILL.md", indented)
    assert len(repo.rdd("sync", *PROJECT).files) == 1 and repo.read(".agents/skills/own/SKILL.md") == indented
    assert repo.rdd("uninstall", "--yes", *PROJECT).left == []
    assert repo.git("status", "--porcelain") == "?? .rdd/"


def test_an_edit_inside_the_block_is_kept_until_it_is_forced(repo):
    repo.rdd("install", "--agent", "generic", *PROJECT)
    repo.write("AGENTS.md", edited := repo.read("AGENTS.md").replace("Small work", "Our small work"))
    synced = repo.rdd("sync")
    assert [left["path"] for left in synced.left] == ["AGENTS.md"] and repo.read("AGENTS.md") == edited
    assert repo.choose(synced, "--force").backup and "Our small" not in repo.read("AGENTS.md")
    repo.write("AGENTS.md", edited)
    assert repo.rdd("uninstall", "--yes").left and repo.read("AGENTS.md") == edited


@pytest.mark.skipif(os.name == "nt", reason="needs links")
def test_hooks_name_the_link_that_outlasts_an_upgrade(repo):
    link = repo.home.parent / "bin" / "rdd"
    link.symlink_to(SCRIPTS / "rdd")
    assert repo.run(sys.executable, link, "install", "--agent", "claude").returncode == 0
    home = repo.at(repo.home)
    assert parsed(home, ".claude.json")["mcpServers"]["rdd"]["command"] == str(link)
    assert f"{link} hook stop" in home.read(".claude/settings.json")


def test_cursors_rules_are_not_hidden_from_hermes_without_a_word(repo):
    repo.write(".cursor/rules/style.mdc", "Use tabs.\n")
    repo.rdd("install", "--agent", "hermes", "--agent", "cursor", *PROJECT)
    assert "rdd review" in repo.read(".cursor/rules/rdd.mdc") and not (repo.path / "AGENTS.md").exists()
    notes = repo.rdd("install", "--agent", "codex", *PROJECT).notes
    assert any(".cursor/rules" in note for note in notes)
    assert not (repo.path / ".cursor/rules/rdd.mdc").exists()
    repo.write("AGENTS.md", "Follow .cursor/rules too.\n" + repo.read("AGENTS.md"))
    assert not any(".cursor/rules" in note for note in repo.rdd("install", "--yes", *PROJECT).notes)


def test_folders_that_a_variable_moves_and_one_that_stays(repo):
    home = repo.at(repo.home)
    home.write(".openclaw/workspace/AGENTS.md", "Mine.\n")
    moved = {"KIRO_HOME": str(home.path / "kiro"), "OPENCLAW_STATE_DIR": str(home.path / "claw")}
    repo.rdd("install", "--agent", "kiro", "--agent", "openclaw", env=moved)
    for path in ("kiro/steering/rdd.md", ".openclaw/workspace/AGENTS.md"):
        assert "rdd review" in home.read(path)


@pytest.mark.parametrize("inside", [False, True])
def test_a_second_jujutsu_workspace_is_sent_to_the_main_one(repo, inside):
    repo.write(".jj/repo/store/type", "git")
    repo.write(".jj/.gitignore", "/*\n")
    second = repo.at((repo.path if inside else repo.path.parent) / "second")
    second.write(".jj/repo", os.path.relpath(repo.path / ".jj/repo", second.path / ".jj"))
    refused = second.at(second.path / "src").refusal("not_a_repository", "review")
    assert "Jujutsu" in refused.text and "git init" not in refused.text
    assert second.choose(refused, "--cwd").exit_code == 0
