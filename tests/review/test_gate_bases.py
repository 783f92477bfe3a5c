"""A gate that cannot trust its base is never `covered`, and its advice leads to one that it can."""

import pytest
from models import LOGIN, ORDINARY

NO_COMMIT = "0" * 40


def gate(place, name, *words, **options):
    return place.rdd("review", "validate", "--gate", name, "--strict", *words, **options)


def push_line(place, source, target):
    """What git tells a pre-push hook."""
    theirs = place.git("ls-remote", "origin", f"refs/heads/{target}")[:40] or NO_COMMIT
    return f"refs/heads/{source} {place.git('rev-parse', source)} refs/heads/{target} {theirs}\n"


@pytest.fixture
def topic(published):
    """A pushed branch with unreviewed login code, under a commit of prose."""
    published.git("switch", "--quiet", "--create", "topic")
    published.commit({"auth/login.py": LOGIN})
    published.commit({"notes.md": "Notes.\n"})
    published.git("push", "--quiet", "--set-upstream", "origin", "topic")
    return published


SLOW_CLONES = [pytest.param(kind, marks=pytest.mark.slow) for kind in ("--single-branch", "detached")]


@pytest.mark.parametrize("kind", ["--depth=1", "--depth=1 --no-single-branch", *SLOW_CLONES])
def test_a_clone_without_the_base_names_a_fetch_that_brings_it(topic, tmp_path, kind):
    clone, origin = topic.at(tmp_path / "clone"), (tmp_path / "origin.git").as_uri()
    if kind == "detached":
        clone.git("init", "--quiet")
        clone.git("remote", "add", "origin", origin)
        clone.git("fetch", "--quiet", "origin", "topic:refs/remotes/origin/topic")
        clone.git("switch", "--quiet", "--detach", "origin/topic")
    else:
        clone.git("clone", "--quiet", *kind.split(), "--branch=topic", origin, ".")
    refused = gate(clone, "pre-pr")
    assert (refused.code, refused.exit_code) == ("no_merge_base", 3)
    assert clone.obey(refused.choices[0]["argv"]).exit_code == 0
    assert gate(clone, "pre-pr").uncovered == ["auth/login.py"]


def test_a_shallow_clone_fails_every_gate_that_needs_its_history_but_only_if_strict(topic, tmp_path):
    topic.git("tag", "v1", "main")
    topic.git("push", "--quiet", "origin", "v1")
    clone = topic.at(tmp_path / "clone")
    origin = (tmp_path / "origin.git").as_uri()
    clone.git("clone", "--quiet", "--depth=1", "--no-single-branch", "--branch=topic", origin, ".")
    clone.git("switch", "--quiet", "--detach")
    assert gate(clone, "post-apply").code == "no_merge_base"
    informing = clone.rdd("review", "validate", "--gate", "release")
    assert (informing.code, informing.exit_code) == ("no_merge_base", 0)
    clone.choose(informing, "fetch")
    released = gate(clone, "release")
    assert (released.compared, released.uncovered) == ("HEAD against v1", ["auth/login.py"])


def test_a_default_branch_with_an_unusual_name(folder, tmp_path):
    folder.git("init", "--quiet", "--initial-branch=dev")
    folder.git("init", "--quiet", "--bare", tmp_path / "origin.git")
    folder.git("remote", "add", "origin", tmp_path / "origin.git")
    folder.commit({"shapes.py": ORDINARY})
    assert gate(folder, "pre-push").uncovered == ["shapes.py"]
    folder.git("push", "--quiet", "--set-upstream", "origin", "dev")
    folder.git("switch", "--quiet", "--create", "topic")
    folder.commit({"auth/login.py": LOGIN})
    assert gate(folder, "pre-push").uncovered == ["auth/login.py"]
    assert [file["path"] for file in folder.rdd("review", "assess").files] == ["auth/login.py"]
    folder.git("push", "--quiet", "origin", "topic")
    folder.git("switch", "--quiet", "dev")
    folder.git("merge", "--quiet", "topic")
    assert gate(folder, "pre-push").uncovered == ["auth/login.py"]  # though another remote branch has it
    folder.git("switch", "--quiet", "topic")
    assert folder.obey(gate(folder, "pre-pr").choices[0]["argv"]).exit_code == 0
    assert gate(folder, "pre-pr").uncovered == ["auth/login.py"]


def test_a_branch_is_never_its_own_base(repo):
    repo.commit({"shapes.py": ORDINARY})
    assert repo.choose(gate(repo, "pre-pr"), "--base-ref").uncovered == ["shapes.py"]


def test_a_stacked_branch_delivers_the_one_below_it(published, model):
    published.git("switch", "--quiet", "--create", "below")
    published.commit({"shapes.py": ORDINARY})
    published.git("switch", "--quiet", "--create", "above", "--track", "below")
    published.commit({"notes.md": "Notes.\n"})
    published.git("branch", "origin/main")  # a common slip, after which that name means another commit
    stopped = gate(published, "pre-push")
    assert stopped.uncovered == gate(published, "pre-pr").uncovered == ["shapes.py"]
    assert published.follow(stopped).outcome == "approved"
    assert gate(published, "pre-pr").outcome == "covered"


def test_a_forks_pull_request_is_judged_against_the_project(published, tmp_path):
    published.git("clone", "--quiet", "--bare", tmp_path / "origin.git", tmp_path / "project.git")
    published.git("remote", "add", "upstream", tmp_path / "project.git")
    published.commit({"shapes.py": ORDINARY})
    published.git("push", "--quiet")
    published.choose(gate(published, "pre-pr"), "fetch")
    stopped = gate(published, "pre-pr")
    assert (stopped.compared, stopped.uncovered) == ("HEAD against upstream/main", ["shapes.py"])
    assert published.choose(stopped, "origin/main").outcome == "covered"


def test_a_push_to_the_default_branch_is_judged_by_what_that_branch_has(topic, model):
    assert gate(topic, "pre-push", stdin=push_line(topic, "topic", "copy")).outcome == "covered"
    stopped = gate(topic, "pre-push", stdin=push_line(topic, "topic", "main"))
    assert (stopped.compared, stopped.uncovered) == ("topic against origin/main", ["auth/login.py"])
    topic.git("switch", "--quiet", "main")
    topic.git("merge", "--quiet", "topic")
    assert gate(topic, "pre-push").uncovered == ["auth/login.py"]
    assert topic.follow(stopped).outcome == "approved"
    assert gate(topic, "pre-push", stdin=push_line(topic, "main", "main")).outcome == "covered"


def test_a_pushed_branch_with_unreviewed_work_is_not_just_empty(topic, model):
    assert topic.rdd("review", "status").next_argv == topic.rdd("review").next_argv
    assert topic.follow(topic.rdd("review")).outcome == "approved"
    assert topic.rdd("review").next_argv is None


def test_under_pre_commit_a_second_branch_of_the_push_is_named(published, model):
    for branch, files in {"risky": {"auth/login.py": LOGIN}, "docs": {"notes.md": "Notes.\n"}}.items():
        published.git("switch", "--quiet", "--create", branch, "main")
        published.commit(files)
    told = {
        "PRE_COMMIT_TO_REF": published.git("rev-parse", "docs"),
        "PRE_COMMIT_LOCAL_BRANCH": "refs/heads/docs",
        "PRE_COMMIT_REMOTE_BRANCH": "refs/heads/docs",
        "PRE_COMMIT_REMOTE_NAME": "origin",
    }
    passed = gate(published, "pre-push", env=told)
    assert (passed.outcome, passed.other_branches) == ("covered", ["risky"])
    assert "risky" in published.rdd_text("review", "validate", "--gate", "pre-push", env=told).stdout
    assert published.choose(passed, "risky").outcome == "approved"
    assert gate(published, "pre-push", env=told).other_branches == []
