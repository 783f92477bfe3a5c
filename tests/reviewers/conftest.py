import pytest
from reviewers.children import Witness


@pytest.fixture
def witness():
    with Witness() as witness:
        yield witness
