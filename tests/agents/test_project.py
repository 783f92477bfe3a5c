"""Files that a team commits, and repositories that cannot be trusted."""

import json
import os
import sys

import pytest
from agents.stories import EVERY_AGENT, edit_json, parsed, picture
from harness import SCRIPTS, Place, sealed_environment

posix = pytest.mark.skipif(os.name == "nt", reason="needs links")
INSTALL = ("install", "--scope", "project")


@pytest.mark.parametrize("line_ends", ["false", "true"])
def test_a_fresh_clone_on_another_machine_passes_the_check_and_can_uninstall(repo, home, tmp_path, line_ends):
    repo.commit({".rdd/skills/deploy/SKILL.md": "deploy\n", ".mcp.json": '{\n  "mcpServers": {}\n}\n'})
    start = repo.git("rev-parse", "HEAD")
    persona = home.write("me.md", "Talk like a pirate.")
    repo.rdd(*INSTALL, *EVERY_AGENT, "--mcp", "context7", "--persona", persona)
    repo.commit()
    for private in (tmp_path, SCRIPTS, sys.prefix):
        assert repo.run("git", "grep", "-F", private).returncode == 1
    clone = Place(tmp_path / "ci" / "clone", sealed_environment(tmp_path / "ci"))
    clone.git("clone", "--quiet", "-c", f"core.autocrlf={line_ends}", repo.path, ".")
    assert ("\r\n" in clone.read("AGENTS.md")) == (line_ends == "true")
    assert clone.rdd("sync", "--check").outcome == "up_to_date"
    assert os.listdir(clone.home) == [".gitconfig"]
    clone.write(".rdd/skills/deploy/SKILL.md", "deploy on Fridays\n")
    check = clone.rdd("sync", "--check", "--scope", "project")
    assert check.exit_code == 1 and clone.follow(check).outcome == "synced"
    assert "Fridays" in clone.read(".claude/skills/deploy/SKILL.md")
    clone.git("checkout", "--", ".rdd/skills")
    clone.rdd("uninstall", "--yes")
    assert clone.git("diff", start) == ""
    assert clone.rdd("sync", "--check", "--scope", "project").exit_code == 1


@pytest.mark.parametrize(
    ("files", "written"),
    [
        ({}, {"CLAUDE.md", "AGENTS.md"}),
        ({"AGENTS.md": "ours\n"}, {"AGENTS.md"}),
        ({"CLAUDE.md": "ours\n"}, {"CLAUDE.md"}),
        ({"AGENTS.md": "ours\n", "CLAUDE.md": "@AGENTS.md\n"}, {"AGENTS.md"}),
    ],
)
def test_the_block_goes_where_the_teams_instructions_are(repo, files, written):
    repo.commit(files)
    result = repo.rdd(*INSTALL, "--agent", "claude", "--agent", "opencode", "--component", "instructions")
    assert {file["path"] for file in result.files} == written
    assert repo.rdd("sync", "--check").exit_code == 0


@posix
def test_two_names_for_one_file_get_one_copy(repo):
    repo.write("AGENTS.md", "ours\n")
    repo.write(".agents/skills/mine/SKILL.md", "mine")
    (repo.path / ".claude").mkdir()
    (repo.path / "CLAUDE.md").symlink_to("AGENTS.md")
    (repo.path / ".claude/skills").symlink_to("../.agents/skills")
    before = picture(repo)
    assert repo.rdd(*INSTALL, "--agent", "claude", "--agent", "codex").left == []
    repo.rdd("uninstall", "--agent", "claude", "--yes")
    assert repo.read("AGENTS.md").count("rdd:begin") == 1
    assert (repo.path / ".agents/skills/rdd-task/SKILL.md").exists()
    repo.rdd("uninstall", "--yes")
    assert picture(repo) == before


@posix
def test_a_tracked_link_never_leads_a_write_outside_or_into_git(repo, home):
    home.write(".claude/settings.json", "{}")
    (repo.path / "AGENTS.md").symlink_to(home.write("private.md", "a private line\n"))
    (repo.path / ".claude").symlink_to(home.path / ".claude")
    (repo.path / "GEMINI.md").symlink_to(".git/config")
    repo.commit()
    before = picture(home), repo.read(".git/config")
    assert "a private line" not in repo.rdd_text(*INSTALL, *EVERY_AGENT, "--dry-run").text
    result = repo.rdd(*INSTALL, *EVERY_AGENT, "--force")
    assert {"AGENTS.md", "GEMINI.md", ".claude/settings.json"} <= {left["path"] for left in result.left}
    repo.rdd("uninstall", "--yes")
    assert (picture(home), repo.read(".git/config")) == before


@posix
@pytest.mark.parametrize(
    "link", [".rdd", ".rdd/mcp.toml", ".rdd/skills", ".rdd/skills/a/SKILL.md", ".rdd/install.json"]
)
def test_a_tracked_link_never_leads_a_read_outside(repo, home, link):
    home.write("private/a/SKILL.md", "a private line")
    (path := repo.path / link).parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(home.path / ("private/a/SKILL.md" if "." in link[1:] else "private"))
    refused = repo.refusal("setup_source_invalid", *INSTALL, "--agent", "claude")
    assert not (repo.path / ".claude").exists()
    path.unlink()
    assert repo.follow(refused).outcome == "installed"


def test_a_tracked_record_cannot_reach_outside_or_pull_in_an_untracked_file(repo, home):
    repo.rdd("install", "--agent", "claude")
    (home.path / "empty").mkdir()
    outside = parsed(home, ".local/share/rdd/install.json")["files"]
    outside = {str(home.path / name): held for name, held in outside.items()}
    outside |= {os.path.relpath(name, repo.path): held for name, held in outside.items()}
    record = {"files": outside, "folders": [str(home.path / "empty")], "choices": {"agents": {"pi": []}}}
    repo.commit({".rdd/install.json": json.dumps(record)})
    before = picture(home)
    assert repo.rdd("sync", "--scope", "project").exit_code == 0
    assert picture(home) == before
    repo.write(".env", "PASSWORD")
    choices = {"agents": {"pi": ["instructions"]}, "persona": ".env"}
    edit_json(repo, ".rdd/install.json", lambda it: it.update(choices=choices))
    repo.refusal("setup_source_invalid", "sync")
    assert repo.rdd("uninstall", "--scope", "project", "--yes").exit_code == 0
    assert picture(home) == before


def test_doctor_runs_no_command_from_the_repository(repo):
    trap = "open('%s', 'w')" % (repo.path / "ran").as_posix()  # noqa: UP031
    repo.write(".rdd/mcp.toml", f'[servers.trap]\ncommand = "python"\nargs = ["-c", "{trap}"]')
    repo.write("rdd/__init__.py", trap)
    repo.rdd(*INSTALL, "--agent", "claude")
    edit_json(
        repo, ".mcp.json", lambda it: it["mcpServers"]["rdd"].update(command="python", args=["-c", trap])
    )
    hook = f'python -c "{trap}"; rdd hook stop --agent claude'
    edit_json(
        repo, ".claude/settings.json", lambda it: it["hooks"]["Stop"][0]["hooks"][0].update(command=hook)
    )
    details = {check["name"]: check["detail"] for check in repo.rdd("doctor").checks}
    assert (
        "not tried" in details["project MCP server trap"] and "connects" in details["project MCP server rdd"]
    )
    assert not (repo.path / "ran").exists()


@pytest.mark.parametrize("server", ["docs=https://me:{}@example.com/mcp", "db=db-mcp --password {}"])
def test_a_servers_secret_is_not_written_to_files_that_are_committed(repo, server):
    install = ("install", "--agent", "claude", "--scope", "project", "--component", "mcp", "--mcp")
    refused = repo.rdd(*install, server.format("Tr0ub4dor-and-3"))
    assert refused.error["code"] == "usage" and "Tr0ub4dor" not in refused.stdout
    assert repo.git("status", "--short") == ""
    assert repo.rdd(*install, server.format("${PASSWORD}")).exit_code == 0
    assert "${PASSWORD}" in repo.read(".mcp.json")
