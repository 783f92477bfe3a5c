"""Names that are not UTF-8, paths typed under --cwd, and clones that lack their objects."""

import os
import sys

import pytest
from models import LOGIN, LOGIN_BEFORE, ORDINARY

CAFE = os.fsdecode(b"caf\xe9") if sys.platform == "linux" else ""


@pytest.mark.skipif(not CAFE, reason="other systems insist on Unicode names")
def test_a_folder_branch_remote_tag_and_message_in_latin_1(folder, model, tmp_path):
    place = folder.at(tmp_path / CAFE)
    place.git("init", "--quiet")
    place.git("config", "i18n.commitEncoding", "latin1")
    place.commit({"auth/login.py": LOGIN_BEFORE}, CAFE)
    place.git("tag", f"v-{CAFE}")
    place.git("clone", "--quiet", "--bare", ".", tmp_path / "origin.git")
    place.git("remote", "add", "--fetch", f"at-{CAFE}", tmp_path / "origin.git")
    place.git("switch", "--quiet", "--create", CAFE)
    place.commit({"auth/login.py": LOGIN, f"in-{CAFE}/shapes.py": ORDINARY}, CAFE)
    stopped = place.rdd("review", "validate", "--gate", "release")
    assert stopped.compared == "HEAD against v-caf\\xe9"
    assert place.rdd("review", "--tip", CAFE, "--path", f"in-{CAFE}").outcome == "approved"
    assert place.follow(stopped).outcome == "approved"
    assert place.rdd("review", "validate", "--gate", "pre-pr").outcome == "covered"
    assert "caf\\xe9" in place.rdd_text("review", "log").stdout
    assert place.rdd("review", "show").outcome == "approved"
    place.write("more.py", ORDINARY)
    printed = folder.rdd_text("review", "status", "--cwd", place.path).stdout.split("Next: ")[1]
    assert "approved" in folder.run("bash", "-c", printed).stdout


@pytest.mark.skipif(not CAFE, reason="other systems insist on Unicode names")
@pytest.mark.slow
def test_a_task_in_a_worktree_named_in_latin_1(repo, tmp_path):
    contract = 'goal = "Shapes"\n[[phase]]\nname = "core"\npaths = ["*.py"]\nverify = ["true"]\n'
    repo.commit({".rdd/tasks/shapes.toml": contract})
    place = repo.at(tmp_path / CAFE)
    repo.git("worktree", "add", "--quiet", "-b", CAFE, place.path)
    assert place.rdd("task", "start", "shapes", "--trust", "--relayed").exit_code == 0
    assert repo.rdd("task", "start", "shapes").outcome == "refused"  # the other worktree still holds the lane


def test_a_typed_path_starts_at_cwd(login, model):
    outside = login.at(login.home)
    login.write("auth/trial.toml", '[[path]]\nmatch = ["**"]\nat_most = "medium"\n')
    outside.write("trial.toml", "not the one that is meant")
    there = ("--cwd", os.path.relpath(login.path / "auth", outside.path))
    assert outside.rdd("review", "assess", "--policy", "trial.toml", *there).risk_level == "medium"
    assert outside.rdd("review", "backtest", "--policy", "trial.toml", *there).exit_code == 0
    started = outside.rdd("review", "start", *there)
    login.write(".git/reply.json", '{"inspected": true, "findings": []}')
    lens = ("--lens", started.selected_lenses[0])
    outside.rdd("review", "context", *lens, *there)
    assert outside.rdd("review", "submit", *lens, "--input", "../.git/reply.json", *there).exit_code == 0


@pytest.mark.skipif(os.name == "nt", reason="the reviewer is a shell script")
def test_a_reviewers_path_starts_at_cwd(login):
    outside = login.at(login.home)
    outside.write("read", "#!/bin/sh\nexit 1\n").chmod(0o755)
    login.write("read", "#!/bin/sh\nexit 1\n").chmod(0o755)
    reply = """echo '{"inspected": true, "findings": []}'"""
    login.write("auth/read", f"#!/bin/sh\ncat > /dev/null\n{reply}\n").chmod(0o755)
    result = outside.rdd("review", "--reviewer", "command:./read", "--cwd", login.path / "auth")
    assert result.outcome == "approved"


@pytest.mark.skipif(os.name == "nt", reason="the fetches are counted by a shell")
def test_a_partial_clone_fetches_what_it_lacks_once(published, tmp_path):
    origin, count = tmp_path / "origin.git", tmp_path / "fetches"
    published.at(origin).git("config", "uploadpack.allowFilter", "true")
    published.git("switch", "--quiet", "--create", "topic")
    published.commit({f"lib/part_{number}.py": f"size = {number}\n" for number in range(12)})
    published.git("push", "--quiet", "origin", "topic")
    clone = published.at(tmp_path / "clone")
    clone.git("clone", "--quiet", "--filter=blob:none", "--sparse", "--branch=topic", origin.as_uri(), ".")
    clone.git("config", "remote.origin.uploadpack", f"echo x >> '{count}'; git upload-pack")
    for _ in range(2):
        assert len(clone.rdd("review", "validate", "--gate", "pre-pr").uncovered) == 12
        assert count.read_text() == "x\n"
