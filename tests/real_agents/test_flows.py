"""Inside each real agent, in its default sandbox and approval mode, what we install leads to `approved`."""

import re
import time

import pytest
from harness import files_under
from real_agents.doors import Shell, Tools, play
from real_agents.mock_model import Fail, MockModel, Say
from real_agents.sessions import TALK
from reviewers.changes import MARKER, QUIET, login_change, ordinary_change

pytestmark = pytest.mark.real_agents
every_agent = pytest.mark.parametrize("name", TALK)
both_doors = pytest.mark.parametrize("door", ["shell", "mcp"])
LENS_SECONDS = 70
FUNCTIONS = [f'def area_{n}(width, height):\n    return scaled("{n}", width * height)\n' for n in range(900)]


def set_up(repo, name, door):
    """Install as a user would, and make a high-risk change of 60,000 characters."""
    installed = repo.rdd("install", "--agent", name)
    if name == "codex":
        assert repo.choose(installed, "codex mcp add rdd").exit_code == 0
    login_change(repo)
    assert len(repo.write("shapes.py", "\n".join(FUNCTIONS)).read_text()) > 60_000
    if door == "mcp":
        return Tools(name)
    skill = next(repo.home.rglob("rdd-review/SKILL.md")).read_text()
    return Shell(name, milliseconds=int(re.search(r"(\d+) ms", skill)[1]))


def take(turn, repo, agents, name):
    """The turn's value, and what the person was asked."""
    ending = play(agents, turn)
    questions = TALK[name](repo, "Review my change.")
    assert ending, agents.requests[-1].text[-2000:]
    if isinstance(ending[0], Exception):
        raise ending[0]
    return ending[0], questions


@pytest.fixture
def endpoint():
    """The model behind the user's own reviewer, which is not the agent's."""
    model = MockModel()
    yield model
    model.close()


@every_agent
@both_doors
def test_a_slow_reviewer_finishes(repo, agents, endpoint, name, door):
    way_in = set_up(repo, name, door)
    endpoint.script(lambda seen: time.sleep(LENS_SECONDS) or Say(QUIET))
    repo.rdd("config", "set", "reviewer", "openai")
    repo.rdd("config", "set", "openai_base_url", endpoint.url)
    reply, _ = take(way_in.review(), repo, agents, name)
    # Four lenses read the part with the login code, and one reads each of the two others.
    assert (reply["outcome"], len(endpoint.requests)) == ("approved", 6), reply
    assert repo.rdd("review", "validate", "--gate", "post-apply").outcome == "covered"


@every_agent
@both_doors
def test_the_agent_reads_a_long_change_whole_and_reviews_it_itself(repo, agents, name, door):
    def turn():
        started = yield from way_in.start()
        pages, last = yield from way_in.read_together(started)
        reply = yield from way_in.follow(last, QUIET)
        while reply["outcome"] == "awaiting_results":  # the other parts, each for one lens
            pages.append(reply.get("prompt", ""))
            has_read_it = "prompt" in reply and reply["page"] in (None, reply["pages"])
            reply = yield from way_in.follow(reply, QUIET if has_read_it else None)
        read = "\n".join(pages)
        assert [line for line in "".join(FUNCTIONS).splitlines() if line not in read][:3] == []
        return reply

    way_in = set_up(repo, name, door)
    reply, _ = take(turn(), repo, agents, name)
    assert reply["outcome"] == "approved", reply
    assert repo.rdd("review", "validate", "--gate", "post-apply").outcome == "covered"


@pytest.mark.parametrize(
    ("name", "door"),
    # Codex's server takes a command more, which `install` names.
    [(name, door) for name in TALK for door in ("shell", "mcp") if (name, door) != ("codex", "mcp")],
)
def test_with_nothing_but_install_an_ordinary_change_ends_approved(repo, agents, name, door):
    def turn():
        prompt = yield from way_in.follow((yield from way_in.review()))
        assert MARKER in prompt["prompt"], prompt
        submitted = yield from way_in.follow(prompt, QUIET)
        return (yield from way_in.follow(submitted))

    repo.rdd("install", "--agent", name)
    ordinary_change(repo)
    way_in = Tools(name) if door == "mcp" else Shell(name, milliseconds=600_000)
    reply, _ = take(turn(), repo, agents, name)
    assert (reply["outcome"], reply["reviewers"]) == ("approved", ["host"]), reply
    assert repo.rdd("review", "validate", "--gate", "post-apply").outcome == "covered"


def test_codex_saves_a_note_once_the_user_approves(repo, agents):
    shell = set_up(repo, "codex", "shell")
    with (repo.home / ".codex/config.toml").open("a") as config:  # a real home is not under /tmp
        config.write("\n[sandbox_workspace_write]\nexclude_slash_tmp = true\n")
    reply, questions = take(
        shell.run(["rdd", "memory", "save", "Round half to even."]), repo, agents, "codex"
    )
    assert reply["outcome"] == "saved" and len(questions) == 1
    assert "Codex's sandbox" in agents.requests[-1].results[0]


@pytest.mark.parametrize("name", ["codex", "gemini"])
def test_a_key_that_the_server_was_not_given_is_named_and_the_shell_has_it(repo, agents, endpoint, name):
    def turn():
        refused = yield from tools.review()
        assert "MCP server" in refused["error"]["message"], refused
        return (yield from Shell(name, 0).follow(refused))

    tools = set_up(repo, name, "mcp")
    repo.rdd("config", "set", "reviewer", "openai")
    repo.rdd("config", "set", "openai_base_url", endpoint.url)
    repo.rdd("config", "set", "openai_key_variable", "OPENAI_API_KEY")
    repo.env["OPENAI_API_KEY"] = "my-own-key"
    endpoint.script(lambda seen: Say(QUIET) if "authorization" in seen.headers else Fail(401))
    reply, _ = take(turn(), repo, agents, name)
    assert reply["outcome"] == "approved", reply["error"]
    assert not any(b"my-own-key" in content for content in files_under(repo.home).values())
