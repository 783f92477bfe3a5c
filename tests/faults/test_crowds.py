"""Other programs work in the same repository at the same moment."""

import shutil

import pytest
from faults.rig import before_git, is_covered, posix_only, scratch_left, users_files
from models import BUGGY_LOGIN, LOGIN

pytestmark = posix_only


def worktrees(repo, number):
    for name in range(number):
        repo.git("worktree", "add", "--quiet", "-b", f"w{name}", repo.path.parent / f"w{name}")
    return [repo.at(repo.path.parent / f"w{name}") for name in range(number)]


def all_at_once(places, model):
    """No lens answers until all reviews but one have said that they wait."""
    model.script(wait=["risk", "validator"])
    (model.folder / "go").unlink(missing_ok=True)
    running = [place.start("review") for place in places]
    said = [finish.process.stderr.readline() for finish in running]
    model.release()
    assert sum("Waiting" in line for line in said) == len(places) - 1, said
    return [finish() for finish in running]


def test_sixteen_reviews_of_one_change_in_four_worktrees_pay_once(login, model):
    places = [login, *worktrees(login, 3)]
    for place in places:
        place.write("auth/login.py", LOGIN)
    before = users_files(login)
    results = all_at_once(places * 4, model)
    assert {(result.outcome, result.review) for result in results} == {("approved", results[0].review)}
    assert sum(result.model_runs for result in results) == len(model.calls) == 4
    assert users_files(login) == before and scratch_left(login) == []


@pytest.mark.slow
def test_sixteen_reviews_in_one_worktree_pay_once_for_a_blocker_and_once_for_its_fix(login, model):
    for code, outcome, paid in ((BUGGY_LOGIN, "changes_requested", 5), (LOGIN, "approved", 6)):
        login.write("auth/login.py", code)
        assert {result.outcome for result in all_at_once([login] * 16, model)} == {outcome}
        assert len(model.calls) == paid


@pytest.mark.slow
def test_sixteen_different_changes_at_once_each_keep_their_own_verdict(login, model):
    places = worktrees(login, 16)
    for number, place in enumerate(places):
        # The same line in another file would be the same blocker, which is refuted only once.
        own_bug = BUGGY_LOGIN.replace("BUG", f"BUG{number}")
        place.write(f"auth/login{number}.py", own_bug if number % 2 else LOGIN)
    results = [finish() for finish in [place.start("review") for place in places]]
    assert [result.outcome for result in results] == ["approved", "changes_requested"] * 8
    assert len(model.calls) == 8 * 4 + 8 * 5
    assert [is_covered(place) for place in places] == [True, False] * 8


MEDDLINGS = {
    "rewritten": 'echo "step = $$" >> auth/login.py',
    "removed": "/bin/rm -f auth/new.py",
    "made a folder": "[ -d auth/new.py ] || "
    "{ /bin/rm auth/new.py; /bin/mkdir auth/new.py; echo x > auth/new.py/a; }",
    "committed": '"$git" -c core.hooksPath=/dev/null commit --quiet --all --message meanwhile >/dev/null',
}


@pytest.mark.parametrize("meddling", MEDDLINGS)
def test_a_receipt_is_for_what_the_lenses_read_whatever_moved_during_the_freeze(published, model, meddling):
    published.write("auth/login.py", LOGIN)
    published.write("auth/new.py", "new = 1\n")
    # Between git's list of the changed files and its reading of them, and again once it has read them.
    outside_rdd = f"(unset GIT_INDEX_FILE GIT_OBJECT_DIRECTORY; {MEDDLINGS[meddling]}; : > ../meddled)"
    script = f'case "$*" in *update-index*|*diff-index*) {outside_rdd};; esac'
    result = before_git(published, script).rdd("review")
    assert result.outcome == "approved" and (published.path.parent / "meddled").exists()
    lines = [line for path in published.path.glob("auth/**/*") if path.is_file() for line in path.open()]
    unread = [
        line for line in lines if line.startswith(("step", "new", "x")) and line not in model.prompts()[0]
    ]
    assert bool(unread) == (meddling == "rewritten")
    assert is_covered(published) == (not unread)
    assert published.rdd("review").outcome == "approved" and is_covered(published)


def test_gc_while_the_lenses_read_and_before_the_fix(login, model):
    login.write("auth/login.py", BUGGY_LOGIN)
    login.git("add", "--all")
    staged = login.git("rev-parse", ":auth/login.py")
    model.script(wait=["risk"])
    finish = login.start("review")
    model.await_calls(4)
    login.git("reset", "--quiet", "--hard")
    login.git("gc", "--quiet", "--prune=now")
    assert login.run("git", "cat-file", "-e", staged).returncode
    model.release()
    assert finish().outcome == "changes_requested"
    login.write("auth/login.py", LOGIN)
    assert ((result := login.rdd("review")).outcome, result.model_runs) == ("approved", 1)
    assert "BUG" in model.prompts("validator")[0]


@pytest.mark.parametrize("command", ["update-index", "diff-index", "cat-file"])
def test_gc_during_the_freeze(login, model, command):
    """git makes no copy of an object that the repository has, even one that is about to be pruned."""
    dangling = login.git("hash-object", "-w", "auth/login.py")
    gc = '(unset GIT_INDEX_FILE GIT_OBJECT_DIRECTORY; "$git" gc --quiet --prune=now </dev/null)'
    result = before_git(login, f'case "$*" in *{command}*) {gc};; esac').rdd("review")
    assert login.run("git", "cat-file", "-e", dangling).returncode
    assert (login.follow(result) if result.code else result).outcome == "approved", result
    assert len(model.calls) == 4


def test_the_store_is_deleted_while_the_lenses_read(login, model):
    model.script(wait=["risk"])
    finish = login.start("review")
    model.await_calls(4)
    shutil.rmtree(login.path / ".git/rdd")
    model.release()
    assert (result := finish()).outcome == "refused"
    assert login.follow(result).outcome == "approved" and is_covered(login)
