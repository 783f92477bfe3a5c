import os
import shutil
import sys

import pytest
from agents.stories import edit_json, picture

from rdd.agents import digests

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs links and modes")
INSTALL = ("install", "--component", "git-hooks")
RISKY = "import subprocess\n\ndef run(words):\n    subprocess.run(words, shell=True)\n"


def commit(repo, name="run.py"):
    repo.write(name, RISKY)
    repo.git("add", name)
    return repo.run("git", "commit", "--quiet", "--message", "work")


def gate_spoke(done):
    return "run.py" in done.stdout + done.stderr


def test_the_gates_inform_without_blocking_and_the_old_hook_still_gets_gits_input(repo, tmp_path):
    repo.git("init", "--quiet", "--bare", tmp_path / "remote.git")
    repo.git("remote", "add", "origin", tmp_path / "remote.git")
    repo.git("push", "--quiet", "--set-upstream", "origin", "main")
    repo.write(".git/hooks/pre-push", '#!/bin/sh\necho "${0##*/} $1" >seen\nexec cat >>seen\n').chmod(0o755)
    before = picture(hooks := repo.at(repo.path / ".git/hooks"))
    assert repo.rdd(*INSTALL).outcome == "installed"
    assert repo.rdd(*INSTALL).outcome == "unchanged"
    for done in (commit(repo), repo.run("git", "push")):
        assert done.returncode == 0 and gate_spoke(done), done
    assert repo.read("seen").startswith(f"pre-push origin\nrefs/heads/main {repo.git('rev-parse', 'HEAD')} ")
    repo.git("push")
    assert repo.read("seen") == "pre-push origin\n"
    repo.rdd("uninstall", "--yes")
    assert picture(hooks) == before


@pytest.mark.parametrize("kind", ["python", "link", "switched off"])
def test_a_hook_that_cannot_take_a_block_behaves_as_before(repo, kind):
    hook = repo.write(".git/hooks/pre-commit", f"#!{sys.executable}\nraise SystemExit('no commits today')\n")
    hook.chmod(0o644 if kind == "switched off" else 0o755)
    if kind == "link":
        repo.write("check.sh", "#!/bin/sh\necho no commits today\nexit 1\n").chmod(0o755)
        hook.unlink()
        repo.commit()
        hook.symlink_to("../../check.sh")
    before = picture(hooks := repo.at(hook.parent))
    repo.rdd(*INSTALL)
    assert repo.git("status", "--porcelain") == ""
    done = commit(repo)
    assert gate_spoke(done)
    assert ("no commits today" in done.stderr) == bool(done.returncode) == (kind != "switched off")
    repo.rdd("uninstall", "--component", "git-hooks", "--yes")
    assert picture(hooks) == before


def test_tracked_hooks_are_changed_only_when_asked(repo):
    repo.write(".githooks/pre-commit", "#!/bin/sh\necho old hook ran\n").chmod(0o755)
    repo.commit()
    repo.git("config", "core.hooksPath", ".githooks")
    result = repo.rdd(*INSTALL)
    assert "core.hooksPath" in result.left[0]["reason"] and repo.git("status", "--porcelain") == ""
    assert repo.choose(result, "--force").outcome == "installed"
    assert os.path.dirname(sys.executable) not in repo.read(".githooks/pre-commit")
    done = commit(repo)
    assert gate_spoke(done) and "old hook ran" in done.stderr
    repo.rdd("uninstall", "--yes")
    assert repo.git("status", "--porcelain") == ""


def test_hooks_shared_by_all_repositories_are_left_to_the_user_with_a_line_that_works(repo, home):
    repo.git("config", "--global", "core.hooksPath", home.path / "hooks")
    result = repo.rdd(*INSTALL, "--force")
    assert not (home.path / "hooks").exists()
    line = result.left[0]["reason"].rpartition(": ")[2]
    home.write("hooks/pre-commit", f"#!/bin/sh\n{line}\n").chmod(0o755)
    assert gate_spoke(commit(repo))


RARER_KINDS = ("hard link", "linked to", "python behind sh")
BY_ITS_NAME = '#!/bin/sh\n. "$(dirname "$0")/words"\necho "$WORDS $(basename "$0")" >>ran\n'
IN_PYTHON = (
    "import os, sys, words\nopen('ran', 'a').write(f'{words.WORDS} {os.path.basename(sys.argv[0])}\\n')\n"
)


@pytest.mark.parametrize(
    "kind", ["link", "python", *(pytest.param(kind, marks=pytest.mark.slow) for kind in RARER_KINDS)]
)
def test_a_hook_that_goes_by_its_name_and_its_neighbours_runs_as_before(repo, kind):
    hooks = repo.at(repo.path / ".git/hooks")
    hooks.write("words", "WORDS=as\n")
    hooks.write("words.py", "WORDS = 'as'\n")
    repo.env["PYTHONDONTWRITEBYTECODE"] = "1"
    first_lines = {
        "python": f"#!{sys.executable}\n",
        "python behind sh": f"#!/bin/sh\n'''exec' {sys.executable} \"$0\" \"$@\"\n' '''\n",
    }
    text = BY_ITS_NAME
    if kind in first_lines:
        text = f"{first_lines[kind]}import os, sys\nsys.path[0] = os.path.dirname(sys.argv[0])\n{IN_PYTHON}"
    script = repo.write("scripts/hook" if kind.endswith("link") else ".git/hooks/pre-commit", text)
    script.chmod(0o755)
    if kind == "link":
        (hooks.path / "pre-commit").symlink_to("../../scripts/hook")
    elif kind == "hard link":
        (hooks.path / "pre-commit").hardlink_to(script)
    (hooks.path / "commit-msg").symlink_to("pre-commit")
    repo.commit({".gitignore": "ran\n"})
    once = repo.read("ran")
    assert once == "as pre-commit\nas commit-msg\n"
    before = picture(hooks)

    repo.rdd(*INSTALL)
    done = commit(repo)
    assert done.returncode == 0 and gate_spoke(done), done
    assert repo.read("ran") == once * 2
    assert repo.rdd("sync", "--check").outcome == "up_to_date" and repo.git("status", "--porcelain") == ""
    repo.rdd("uninstall", "--yes")
    assert picture(hooks) == before and not (repo.path / ".git/hooks.before-rdd").exists()


def test_what_the_user_adds_later_runs_too(repo, tmp_path):
    (tmp_path / "bin/ln").symlink_to(shutil.which("ln"))
    repo.write("run-parts", '#!/bin/sh\nfor part in "$0".d/*; do sh "$part"; done\n').chmod(0o755)
    repo.commit()
    hooks = repo.at(repo.path / ".git/hooks")
    (hooks.path / "pre-commit").symlink_to("../../run-parts")
    repo.rdd(*INSTALL)
    hooks.write("pre-commit.d/lint", "echo a later part ran")
    hooks.write("pre-commit", hooks.read("pre-commit") + "echo a later line ran\n")
    said = commit(repo).stderr
    assert "a later part ran" in said and "a later line ran" in said

    hooks.write("pre-commit", "#!/bin/sh\necho another tool took over\n")
    result = repo.rdd("sync")
    assert "hooks.before-rdd/pre-commit" in result.left[0]["reason"]
    (repo.path / ".git/hooks.before-rdd/pre-commit").unlink()
    assert repo.follow(result).outcome == "synced"
    assert "another tool took over" in commit(repo, "more.py").stderr


def test_sync_gives_a_hook_that_the_first_release_renamed_its_name_back(repo):
    hooks = repo.at(repo.path / ".git/hooks")
    repo.rdd(*INSTALL)
    begin, *_, end = [line for line in hooks.read("pre-commit").splitlines() if "rdd" in line]
    calls_it = 'if [ -x "$0.before-rdd" ]; then exec "$0.before-rdd" "$@"; fi'
    hooks.write("pre-commit", f"#!/bin/sh\n\n{begin}\n{calls_it}\n{end}\n")
    as_recorded = {"slots": {"script": [digests.exact(calls_it)]}}  # or it would be the user's edit
    edit_json(
        repo, ".git/rdd/install.json", lambda record: record["files"]["hooks/pre-commit"].update(as_recorded)
    )
    hooks.write("pre-commit.before-rdd", '#!/bin/sh\necho "I am ${0##*/}."\n').chmod(0o755)
    assert "I am pre-commit.before-rdd." in commit(repo).stderr
    assert repo.rdd("sync").outcome == "synced"
    assert "I am pre-commit." in commit(repo, "more.py").stderr
    repo.rdd("uninstall", "--yes")
    assert os.listdir(hooks.path) == ["pre-commit"] and "I am" in hooks.read("pre-commit")


def test_a_shell_that_switches_hooks_off_for_itself_does_not_move_them(repo):
    repo.rdd(*INSTALL)
    env = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "core.hooksPath", "GIT_CONFIG_VALUE_0": ""}
    result = repo.rdd("sync", env=env)
    assert (result.outcome, result.left) == ("unchanged", [])
