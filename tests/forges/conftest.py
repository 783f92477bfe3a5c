import pytest
from forges.mocks import TOKEN, GitHub, GitLab
from forges.story import propose


@pytest.fixture
def open_forge(published, model, tmp_path):
    """Starts a mock, and makes it the home of the repository, whose branch `topic` has been reviewed."""
    forges = []

    def start(kind):
        forge = kind(tmp_path / "origin.git")
        forges.append(forge)
        propose(published, model)
        published.git("remote", "set-url", "origin", f"{forge.url}/{forge.project}.git")
        published.git("remote", "set-url", "--push", "origin", forge.origin)
        published.env[forge.variable] = TOKEN
        return forge

    yield start
    for forge in forges:
        forge.close()


@pytest.fixture
def github(open_forge):
    return open_forge(GitHub)


@pytest.fixture
def gitlab(open_forge):
    return open_forge(GitLab)
