import json
from contextlib import contextmanager

import pytest
from anyio.from_thread import start_blocking_portal
from harness import SCRIPTS
from mcp import Client, StdioServerParameters


class Agent:
    """The SDK's own client, on a real `rdd mcp`."""

    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def call(self, name, /, **arguments):
        result = self.portal.call(self.client.call_tool, name, arguments)
        reply = json.loads(result.content[0].text)
        is_one_of_many_pages = reply.get("page") and reply["pages"] > 1
        assert result.structured_content == (None if is_one_of_many_pages else reply)
        assert result.is_error == (reply["outcome"] == "refused")
        return reply

    def follow(self, step, **more):
        return self.call(step["name"], **step["arguments"], **more)


@pytest.fixture
def connect():
    @contextmanager
    def connected(place, mode="auto"):
        server = StdioServerParameters(
            command=str(SCRIPTS / "rdd"), args=["mcp"], env=place.env, cwd=place.path
        )
        with (
            start_blocking_portal() as portal,
            portal.wrap_async_context_manager(Client(server, mode=mode)) as client,
        ):
            yield Agent(portal, client)

    return connected


@pytest.fixture
def agent(repo, connect):
    with connect(repo) as connected:
        yield connected
