import gc
import os
import shutil

import harness
import pytest
from harness import Place, sealed_environment
from hypothesis import settings
from models import LOGIN, LOGIN_BEFORE, Model

pytest_plugins = ["refusal_audit"]

# Between them these take each feature through a whole story, so they meet the imports that a fork has done.
COLD_TESTS = ("tests/release/", "tests/hooks/test_as_installed.py")
# A long test that starts late leaves the other cores idle at the end.
LONGEST_TEST = "test_every_reachable_state_has_a_way_to_an_end"

gc.set_threshold(100_000)  # by default, Python searches all that pytest has collected again and again

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.register_profile("long", settings.get_profile("seeded"), max_examples=10_000)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--cold", action="store_true", help="start a new process for every call of rdd")


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since tests also wait: for the disk, and for time limits."""
    return (yield) + 1


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.name != LONGEST_TEST)


def pytest_collection_finish():
    gc.freeze()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    is_cold = item.get_closest_marker("cold") or item.nodeid.startswith(COLD_TESTS)
    harness.FORK_RDD = not (is_cold or item.config.getoption("--cold"))


@pytest.fixture
def folder(tmp_path):
    """An empty folder that is in no repository."""
    return Place(tmp_path / "work", sealed_environment(tmp_path))


@pytest.fixture(scope="session")
def repo_to_copy(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("to-copy")
    place = Place(scratch / "work", sealed_environment(scratch))
    place.git("init", "--quiet", "--template=")
    place.commit({"README.md": "# Project\n"}, "start")
    return place.path


@pytest.fixture
def repo(folder, repo_to_copy):
    """A repository on `main` with one commit and no remote."""
    shutil.copytree(repo_to_copy, folder.path, copy_function=shutil.copy, dirs_exist_ok=True)
    return folder


@pytest.fixture
def model(folder, tmp_path):
    """A scripted model, named as the user's reviewer."""
    scripted = Model(tmp_path / "model")
    folder.env["RDD_REVIEWER"] = scripted.name
    return scripted


@pytest.fixture
def needs_sandbox():
    from rdd.proofs import sandbox

    if sandbox.why_unavailable():  # a test that ran rdd in this process may have asked with a sealed PATH
        sandbox.why_unavailable.cache_clear()
        sandbox._bubblewrap.cache_clear()
    if reason := sandbox.why_unavailable():
        assert not os.environ.get("RDD_TEST_SANDBOX"), reason
        pytest.skip(reason)


@pytest.fixture
def login(repo):
    """A repository with two uncommitted lines of login code."""
    repo.commit({"auth/login.py": LOGIN_BEFORE})
    repo.write("auth/login.py", LOGIN)
    return repo


@pytest.fixture
def published(repo, tmp_path):
    """The repository, with `main` and its login code pushed to a bare `origin`."""
    repo.commit({"auth/login.py": LOGIN_BEFORE})
    repo.git("clone", "--quiet", "--bare", "--template=", ".", tmp_path / "origin.git")
    repo.git("remote", "add", "origin", tmp_path / "origin.git")
    repo.git("push", "--quiet", "--set-upstream", "origin", "main")
    assert repo.git("rev-parse", "origin/main") == repo.git("rev-parse", "HEAD")
    return repo


@pytest.fixture
def topic(published):
    published.git("switch", "--quiet", "--create", "topic")
    return published
