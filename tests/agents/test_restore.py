import os

import pytest
from agents.stories import SETTINGS, lived_in

INSTALL = ("install", "--agent", "claude")


def test_a_backup_is_listed_previewed_put_back_and_that_can_be_undone(folder, home):
    assert folder.rdd("restore").backups == []
    lived_in(home)
    names = (".claude/CLAUDE.md", ".claude/settings.json", ".claude.json")
    before = {name: home.read(name) for name in names}
    backup = folder.rdd(*INSTALL).backup
    home.write(".claude/CLAUDE.md", "written since")
    (home.path / ".claude.json").unlink()

    listing = folder.rdd("restore")
    assert [(it["id"], it["path"], set(it["files"])) for it in listing.backups] == [
        (1, backup, {f"~/{name}" for name in names})
    ]
    assert "-written since" in folder.choose(listing, "--dry-run").diff
    restored = folder.choose(folder.refusal("person_required", "restore", "1"), "--yes")
    assert restored.outcome == "restored" and {name: home.read(name) for name in names} == before
    assert os.name == "nt" or (home.path / ".claude.json").stat().st_mode & 0o777 == 0o600
    assert folder.rdd("restore", "1").outcome == "unchanged"

    folder.rdd("restore", restored.backup, "--file", "~/.claude/CLAUDE.md", "--yes")
    assert (home.read(".claude/CLAUDE.md"), home.read(".claude/settings.json")) == ("written since", SETTINGS)
    assert folder.rdd("sync").outcome == "synced" and "rdd hook" in home.read(".claude/settings.json")


@pytest.mark.skipif(os.name == "nt", reason="needs links and modes")
def test_what_cannot_be_put_back_is_named_and_the_rest_is_done(folder, home):
    lived_in(home)
    folder.rdd(*INSTALL)
    assert folder.follow(folder.refusal("usage", "restore", "7")).outcome == "listed"
    assert folder.follow(folder.refusal("usage", "restore", "1", "--file", "nope")).outcome == "dry_run"
    (home.path / ".claude/CLAUDE.md").unlink()
    (home.path / ".claude/CLAUDE.md").symlink_to(home.write("other.md", "another file"))
    (home.path / ".claude.json").chmod(0o400)
    result = folder.rdd("restore", "1", "--yes")
    assert (result.outcome, result.exit_code, len(result.left)) == ("incomplete", 3, 2)
    assert (home.read("other.md"), home.read(".claude/settings.json")) == ("another file", SETTINGS)
    (home.path / ".claude.json").chmod(0o600)
    assert folder.follow(result).outcome == "restored"
