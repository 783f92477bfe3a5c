import os
import sys

import pytest
from agents.stories import picture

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
