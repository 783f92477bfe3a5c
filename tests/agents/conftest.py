import pytest


@pytest.fixture
def home(folder):
    """The scratch home, to write and read the agents' files in."""
    return folder.at(folder.home)
