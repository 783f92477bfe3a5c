import pytest
from harness import Place, sealed_environment
from hypothesis import settings
from models import LOGIN, LOGIN_BEFORE, Model

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture
def folder(tmp_path):
    """An empty folder that is in no repository."""
    return Place(tmp_path / "work", sealed_environment(tmp_path))


@pytest.fixture
def repo(folder):
    """A repository on `main` with one commit and no remote."""
    folder.git("init", "--quiet", "--template=")
    folder.commit({"README.md": "# Project\n"}, "start")
    return folder


@pytest.fixture
def model(folder, tmp_path):
    """A scripted model, named as the user's reviewer."""
    scripted = Model(tmp_path / "model")
    folder.env["RDD_REVIEWER"] = scripted.name
    return scripted


@pytest.fixture
def login(repo):
    """A repository with two uncommitted lines of login code."""
    repo.commit({"auth/login.py": LOGIN_BEFORE})
    repo.write("auth/login.py", LOGIN)
    return repo
