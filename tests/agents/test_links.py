"""Nothing of the user's is lost through something that is, or stands for, a link."""

import os
import shutil

import pytest
from agents.stories import SETTINGS, picture

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs links")
CLAUDE = ("install", "--agent", "claude")
SOURCES = ".config/rdd/skills"


def replace_with_link(link, target):
    if link.is_dir():
        shutil.rmtree(link)
    else:
        link.unlink()
    link.symlink_to(target)


def test_a_skill_that_the_user_linked_after_the_install_is_never_deleted(folder, home):
    names = ("folder", "file", "reverse", "moved")
    for name in names:
        home.write(f"{SOURCES}/{name}/SKILL.md", f"only copy: {name}")
    folder.rdd(*CLAUDE)
    sources, copies = home.path / SOURCES, home.path / ".claude/skills"
    replace_with_link(copies / "folder", sources / "folder")
    replace_with_link(copies / "file/SKILL.md", sources / "file/SKILL.md")
    replace_with_link(sources / "reverse/SKILL.md", copies / "reverse/SKILL.md")
    replace_with_link(copies / "moved", (sources / "moved").rename(home.path / "dotfiles"))
    assert [left["path"] for left in folder.rdd("sync").left] == ["~/.claude/skills/moved/SKILL.md"]
    assert folder.rdd("uninstall", "--yes").exit_code == 0
    assert {path.parent.name: path.read_text() for path in copies.glob("*/SKILL.md")} == {
        name: f"only copy: {name}" for name in names
    }


def test_rdd_writes_nothing_into_the_users_skills_or_persona(folder, home):
    home.write(f"{SOURCES}/mine/SKILL.md", "mine")
    persona = home.write("me.md", "Talk like a pirate.")
    (home.path / ".claude").mkdir()
    (home.path / ".claude/skills").symlink_to(home.path / SOURCES)
    (home.path / ".claude/CLAUDE.md").symlink_to(persona)
    before = picture(home)
    result = folder.rdd(*CLAUDE, "--component", "skills", "--persona", persona, "--force")
    assert result.left and all("only reads" in left["reason"] for left in result.left)
    assert picture(home) == before


def test_a_file_that_rdd_made_and_the_user_linked_is_emptied_but_stays(folder, home):
    folder.rdd(*CLAUDE)
    (home.path / "dotfiles").mkdir()
    for name in ("CLAUDE.md", "settings.json"):
        file = home.path / ".claude" / name
        file.symlink_to(file.rename(home.path / "dotfiles" / name))
    folder.rdd("uninstall", "--yes")
    assert (home.read(".claude/CLAUDE.md"), home.read(".claude/settings.json")) == ("", "{}\n")


def test_hard_links_stay_one_file_and_what_rdd_made_through_a_link_goes_again(folder, home):
    mine = home.write(".claude/CLAUDE.md", "mine\n")
    home.write(".codex/config.toml", "")
    (home.path / ".codex/AGENTS.md").hardlink_to(mine)
    (home.path / ".claude/settings.json").hardlink_to(home.write("dotfiles/settings.json", SETTINGS))
    (home.path / ".claude.json").symlink_to("dotfiles/not-there-yet.json")
    before = picture(home)
    assert folder.rdd(*CLAUDE, "--agent", "codex").left == []
    assert mine.samefile(home.path / ".codex/AGENTS.md") and mine.read_text().count("rdd:begin") == 1
    assert "rdd hook stop" in home.read("dotfiles/settings.json")
    folder.rdd("uninstall", "--yes")
    assert picture(home) == before and mine.stat().st_nlink == 2


def test_a_link_that_git_checked_out_as_a_file_is_followed_and_not_written_to(repo, tmp_path):
    repo.write(".agents/skills/mine/SKILL.md", "mine")
    (repo.path / ".claude").mkdir()
    (repo.path / ".claude/skills").symlink_to("../.agents/skills")
    (repo.path / "CLAUDE.md").symlink_to("AGENTS.md")
    repo.commit({"AGENTS.md": "ours\n"})
    clone = repo.at(tmp_path / "windows")
    clone.git("clone", "--quiet", "-c", "core.symlinks=false", repo.path, ".")
    assert clone.read("CLAUDE.md") == "AGENTS.md"
    assert clone.rdd(*CLAUDE, "--scope", "project").left == []
    assert clone.read("CLAUDE.md") == "AGENTS.md" and "rdd:begin" in clone.read("AGENTS.md")
    assert (clone.path / ".agents/skills/rdd-review/SKILL.md").exists()
    clone.rdd("uninstall", "--yes")
    assert clone.git("status", "--porcelain") == ""
