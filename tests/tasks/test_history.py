"""Committing hides no write, and what others wrote is not this phase's."""

import pytest
from harness import files_under


@pytest.fixture
def colleague(project):
    remote = project.path.parent / "remote.git"
    project.git("clone", "--quiet", "--bare", ".", remote)
    project.git("remote", "add", "origin", remote)
    project.git("push", "--quiet", "--set-upstream", "origin", "main")
    project.git("clone", "--quiet", remote, "../colleague")
    return project.at(project.path.parent / "colleague")


@pytest.mark.parametrize("pull", [["--rebase"], ["--no-rebase", "--no-edit"], ["--no-rebase", "--no-commit"]])
def test_a_pull_is_no_breach_but_a_commit_is(project, colleague, pull):
    colleague.commit({"shared.txt": "1\n2\n3\n4\n5\n6\n"})
    colleague.git("push", "--quiet")
    project.git("pull", "--quiet")
    project.commit({"shared.txt": "ours, from before the task\n2\n3\n4\n5\n6\n"})
    project.begin()
    project.commit({"src/parser.py": "", "server.py": ""})
    theirs = {
        "shared.txt": "1\n2\n3\n4\n5\ntheirs\n",
        "requirements.txt": "rich\n",
        "tests/test_parser.py": "",
    }
    colleague.commit(theirs)
    colleague.git("push", "--quiet")
    project.git("pull", "--quiet", *pull)
    assert project.breaches() == ["server.py"]
    project.write("requirements.txt", "rich\nflask\n")
    assert project.breaches() == ["requirements.txt", "server.py", "flask"]
    project.write("requirements.txt", "rich\n")
    (project.path / "server.py").unlink()
    assert project.rdd("task", "done").old_tests["result"] == "unchanged"


def test_a_write_that_was_pushed_and_built_upon_is_still_this_phases(project, colleague):
    project.begin()
    project.commit({"server.py": ""})
    project.git("push", "--quiet")
    colleague.git("pull", "--quiet")
    colleague.commit({"theirs.py": ""})
    colleague.git("push", "--quiet")
    project.git("pull", "--quiet")
    assert project.breaches() == ["server.py"]


def test_the_starting_tree_is_unseen_by_git_and_outlives_its_commit(project):
    project.write("README.md", "Edited before the task\n")
    project.plan({"verify": ["grep -q test_ tests/test_parser.py && ! grep -q commas tests/test_parser.py"]})
    before = files_under(project.path)
    project.rdd("task", "start", "parser", "--trust")
    assert {path: data for path, data in files_under(project.path).items() if path in before} == before
    created = {path.relative_to(project.path).parts[:2] for path in files_under(project.path).keys() - before}
    assert created == {(".git", "rdd"), (".git", "rdd-worktree")}

    old_test = project.git("rev-parse", "HEAD:tests/test_parser.py")
    project.write("tests/test_parser.py", "def test_other(): ...\n")
    project.git("commit", "--quiet", "--all", "--amend", "--message", "rewritten")
    project.git("reflog", "expire", "--expire=now", "--all")
    project.git("gc", "--quiet", "--prune=now")
    assert project.run("git", "cat-file", "-e", old_test).returncode
    assert project.rdd("task", "done").outcome == "old_tests_failed"
