import pytest


def seen(place):
    return sorted(note["text"] for note in place.rdd("memory", "list").notes)


def clone(repo, name, *options):
    target = repo.path.parent / name
    repo.git("clone", "--quiet", *options, repo.path.as_uri(), target)
    return repo.at(target)


@pytest.mark.parametrize("remote", [None, "git@example.com:team/app.git"])
def test_worktrees_and_clones_share_notes_both_ways(repo, remote):
    repo.commit({"a": "a"})
    if remote:
        repo.git("remote", "add", "origin", remote)
    repo.rdd("memory", "save", "first")
    repo.git("worktree", "add", "--quiet", "../linked")
    shallow = clone(repo, "shallow", "--depth=1")
    assert shallow.git("rev-parse", "--is-shallow-repository") == "true"
    shallow.rdd("memory", "save", "second")
    for place in (repo, repo.at(repo.path.parent / "linked"), clone(repo, "full")):
        assert seen(place) == ["first", "second"]


def test_the_remote_decides_however_it_is_spelled(repo):
    same, other = clone(repo, "same"), clone(repo, "from-the-same-template")
    repo.git("remote", "add", "origin", "https://me:hunter2@Example.com:8443/team/app/")
    same.git("remote", "set-url", "origin", "git@example.com:team/app.git")
    other.git("remote", "set-url", "origin", "git@example.com:team/other.git")
    repo.rdd("memory", "save", "ours")
    repo.rdd("memory", "save", "mine", "--personal")
    assert (seen(same), seen(other)) == (["mine", "ours"], ["mine"])
    assert b"hunter2" not in (repo.home / ".local/share/rdd/memory.sqlite").read_bytes()


def test_notes_follow_a_project_as_it_grows_up(folder):
    folder.rdd("memory", "save", "1 a plain folder")
    folder.git("init", "--quiet")
    folder.commit({"a": "a"})
    folder.rdd("memory", "save", "2 a first commit")
    folder.git("commit", "--quiet", "--amend", "--message", "rewritten")
    folder.git("remote", "add", "origin", "https://example.com/old")
    folder.rdd("memory", "save", "3 a remote")
    folder.git("remote", "set-url", "origin", "https://example.com/new")
    moved = folder.at(folder.path.rename(folder.path.parent / "moved"))
    assert [text[0] for text in seen(moved)] == ["1", "2", "3"]


def test_another_project_can_neither_read_nor_forget_a_note(repo):
    note = repo.rdd("memory", "save", "ours", "--topic", "plan")
    other = repo.at(repo.path.parent / "other")
    other.git("init", "--quiet")
    other.commit({"b": "b"})
    assert other.rdd("memory", "search", "ours").notes == []
    assert other.rdd("memory", "forget", note.id).code == "unknown_note"
    other.rdd("memory", "save", "theirs", "--topic", "plan")
    assert other.rdd("memory", "show", "plan", "--cwd", repo.path).json["text"] == "ours"
