"""--commit, --range and --path, and the words that people type in their place."""

import pytest
from models import BUGGY_LOGIN, LOGIN, ORDINARY


def files(result):
    return [file["path"] for file in result.files]


@pytest.fixture
def theirs(published):
    """Someone else's branch, fetched and not checked out: flawed login code, then ordinary code."""
    published.git("switch", "--quiet", "--detach")
    published.commit({"auth/login.py": BUGGY_LOGIN})
    published.commit({"lib/shapes.py": ORDINARY})
    published.git("push", "--quiet", "origin", "HEAD:refs/heads/theirs")
    published.git("switch", "--quiet", "main")
    return published


def test_a_commit_and_a_range_need_no_checkout_and_say_what_they_are(theirs):
    def assess(*flags):
        result = theirs.rdd("review", "assess", *flags)
        return result.compared, files(result)

    theirs.write("mine.py", ORDINARY)
    tip, first = theirs.git("rev-parse", "--short=7", "origin/theirs"), theirs.git("rev-parse", "main^")
    assert assess("--commit", "origin/theirs") == (f"commit {tip} against its parent", ["lib/shapes.py"])
    assert assess("--commit", first) == (f"commit {first[:7]} against an empty repository", ["README.md"])
    both = ("origin/theirs against main", ["auth/login.py", "lib/shapes.py"])
    assert assess("--range", "main..origin/theirs") == assess("--range", "main...origin/theirs") == both
    assert assess("--range", "..origin/theirs", "--path", "lib/")[1] == ["lib/shapes.py"]


def test_a_bare_word_gets_the_exact_command(theirs):
    theirs.write("auth/login.py", LOGIN)
    theirs.write("mine.py", ORDINARY)
    commit = theirs.git("rev-parse", "--short", "origin/theirs")
    meant = {
        (commit,): ["--commit", commit],
        ("main..origin/theirs",): ["--range", "main..origin/theirs"],
        ("--reviewer", "builtin", "origin/theirs", "lib"): (
            ["--reviewer", "builtin", "--tip", "origin/theirs", "--path", "lib"]
        ),
        ("main",): ["--base-ref", "main"],
        ("staus",): ["--help"],
    }
    for typed, words in meant.items():
        assert theirs.rdd("review", *typed).next_argv == ["rdd", "review", *words]
    refused = theirs.refusal("usage", "review", "assess", "login.py", "--cwd", "auth")
    assert files(theirs.follow(refused)) == ["auth/login.py"]


@pytest.mark.slow
def test_a_mistaken_scope_is_refused_with_one_that_works(theirs):
    mistakes = {
        ("--commit", "main..origin/theirs"): "usage",
        ("--range", "main^"): "usage",
        ("--path", "auth", "--path", "*.py"): "usage",
        ("--path", ".."): "usage",
        ("--range", "nowhere..main"): "unknown_revision",
        ("--commit", "main", "--base-ref", "main^"): "conflicting_flags",
    }
    for flags, code in mistakes.items():
        refused = theirs.rdd("review", "assess", *flags)
        assert (refused.code, theirs.follow(refused).exit_code) == (code, 0)


def test_a_paths_receipt_covers_that_path_alone(login, model):
    login.write("auth-tools/shapes.py", ORDINARY)
    below = login.at(login.path / "auth")
    reviewed = below.rdd("review", "--path", ".")
    assert (reviewed.outcome, files(reviewed)) == ("approved", ["auth/login.py"])
    assert "auth only" in reviewed.compared
    stopped = login.rdd("review", "validate", "--gate", "post-apply")
    assert stopped.uncovered == ["auth-tools/shapes.py"]
    assert login.follow(stopped).outcome == "approved"
    assert 'FILE "auth/login.py' not in model.prompts()[-1]


@pytest.mark.slow
def test_advice_keeps_the_paths_from_any_folder(login, model):
    login.write("auth/login.py", BUGGY_LOGIN)
    login.write("shapes.py", ORDINARY)
    blocked = login.rdd("review", "--path", "auth/login.py")
    login.write("auth/login.py", LOGIN)
    corrected = login.at(login.path / "auth").follow(blocked)
    assert (corrected.outcome, corrected.review) == ("approved", blocked.review)
    assert files(corrected) == ["auth/login.py"]


@pytest.mark.parametrize(
    "other", [("--commit", "HEAD^"), pytest.param(("--range", "main..origin/theirs"), marks=pytest.mark.slow)]
)
def test_reviewing_other_work_leaves_ones_own_review_alone(theirs, model, other):
    theirs.commit({"old.py": "total = BUG\n"})
    theirs.commit({"notes.md": "Notes.\n"})
    theirs.git("push", "--quiet")
    theirs.write("mine.py", "mine = OWN_BUG\n")
    own = theirs.rdd("review")
    foreign = theirs.rdd("review", *other)
    assert (own.outcome, foreign.outcome) == ("changes_requested", "changes_requested")
    assert foreign.review != own.review
    assert theirs.rdd("review", "status").review == theirs.rdd("review", "show").review == own.review
    theirs.write("mine.py", "mine = 1\n")
    corrected = theirs.rdd("review")
    assert (corrected.outcome, corrected.review, files(corrected)) == ("approved", own.review, ["mine.py"])
    assert theirs.rdd("review", "show", foreign.review).review == foreign.review
