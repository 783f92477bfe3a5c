import pytest
from real_agents.mock_model import MockModel, Say
from reviewers.changes import QUIET, ordinary_change
from reviewers.children import Witness


@pytest.fixture
def witness():
    with Witness() as witness:
        yield witness


@pytest.fixture
def endpoint(repo):
    """A model on loopback that finds nothing, and a change for it to read."""
    ordinary_change(repo)
    endpoint = MockModel()
    endpoint.script(Say(QUIET))
    repo.env.update(OPENAI_BASE_URL=f"{endpoint.url}/v1/", OPENAI_API_KEY="my-own-key")
    yield endpoint
    endpoint.close()
