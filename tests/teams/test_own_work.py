"""What counts as one's own work where colleagues publish branches too."""

import pytest


def files(place):
    return [file["path"] for file in place.rdd("review", "assess").files]


@pytest.fixture
def on_develop(published):
    published.git("switch", "--quiet", "--create", "develop")
    published.commit({"theirs.py": "LIMIT = 1\n"})
    published.git("push", "--quiet", "origin", "develop")
    return published


def test_a_branch_that_was_cut_from_develop_is_compared_with_it(on_develop):
    repo = on_develop
    repo.git("switch", "--quiet", "--create", "mine")
    repo.write("mine.py", "SIZE = 1\n")
    assert files(repo) == ["mine.py"]
    repo.commit()
    repo.git("push", "--quiet", "origin", "mine")  # with no upstream, it is still this branch's work
    repo.git("switch", "--quiet", "develop")
    repo.commit({"later.py": "LATER = 1\n"})
    repo.git("push", "--quiet", "origin", "develop")
    repo.git("switch", "--quiet", "mine")
    assert repo.rdd("review", "assess").compared.endswith("origin/develop") and files(repo) == ["mine.py"]
    repo.git("merge", "--quiet", "--no-commit", "origin/develop")
    assert files(repo) == ["mine.py"]
    repo.commit()
    assert files(repo) == ["mine.py"]


def test_the_default_branch_and_a_detached_head_answer_for_all_that_they_hold(on_develop):
    on_develop.git("switch", "--quiet", "--detach")
    assert files(on_develop) == ["theirs.py"]
    on_develop.git("switch", "--quiet", "main")
    on_develop.git("merge", "--quiet", "develop")
    assert files(on_develop) == ["theirs.py"]
