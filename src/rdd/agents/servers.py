"""MCP servers, declared once and spelled in each agent's dialect."""

import os
import re
import shlex
from typing import Any

from msgspec import Struct

from rdd.agents.install_target import Choices, InstallTarget
from rdd.agents.table import Agent
from rdd.config import typed_toml
from rdd.model.advice import Again, Refusal


class Server(Struct):
    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    url: str = ""
    headers: dict[str, str] = {}


class Declarations(Struct):
    servers: dict[str, Server] = {}


KNOWN = {"context7": Server(url="https://mcp.context7.com/mcp")}


def others(site: InstallTarget, choices: Choices) -> dict[str, Server]:
    """Those that `--mcp` named, and those in mcp.toml."""
    try:
        named = {name: _from_flag(name, how, site) for name, how in choices.mcp.items()}
    except ValueError as error:
        raise site.mistake(site.record_file, str(error)) from None
    return named | _declared(site)


def choose(site: InstallTarget, choices: Choices, flag: str) -> None:
    name, _, how = (word.strip() for word in flag.partition("="))
    if flag.lower() == "none":
        choices.mcp = {}
    elif name not in _declared(site):
        try:
            _from_flag(name, how, site)
        except ValueError as error:
            way_out = Again(without=("--mcp",))
            raise Refusal("usage", f"--mcp {name}: {error}.", next=way_out, exit_code=2) from None
        choices.mcp[name if how else name.lower()] = how


def _declared(site: InstallTarget) -> dict[str, Server]:
    file = site.own / "mcp.toml"
    try:
        data = (site.source(file) or "").encode(errors="surrogateescape")
        declared = typed_toml.load(data, Declarations).servers
        return {name: _checked(name, server, site) for name, server in declared.items()}
    except ValueError as error:
        raise site.mistake(file, str(error)) from None


def _from_flag(name: str, how: str, site: InstallTarget) -> Server:
    if how.startswith(("http://", "https://")):
        return _checked(name, Server(url=how), site)
    if words := shlex.split(how.replace("\\", "/") if os.name == "nt" else how):
        return _checked(name, Server(words[0], words[1:]), site)
    if name.lower() in KNOWN:
        return KNOWN[name.lower()]
    raise ValueError(
        f"the only server known by name is {', '.join(KNOWN)}. For another, follow its name with = and "
        f"a URL or a command, or declare it in {site.shown(site.own / 'mcp.toml')}"
    )


def _checked(name: str, server: Server, site: InstallTarget) -> Server:
    if not re.fullmatch(r"[A-Za-z0-9_-]+", name) or name.lower() == "rdd":
        raise ValueError(f"{name!r} cannot name a server: use letters, digits, - and _, and not 'rdd'")
    if not (server.command or server.url) or (
        (server.command or server.args or server.env) and (server.url or server.headers)
    ):
        raise ValueError(f"{name} needs either `command` (with `args`, `env`) or `url` (with `headers`)")
    if site.scope == "project" and os.path.isabs(server.command):
        raise ValueError(f"a project is shared, so {name} must be run from the PATH or by a relative path")
    return server


def spelled(server: Server, agent: Agent) -> tuple[str, dict[str, Any]]:
    """The key that holds the agent's servers, and this one's entry."""

    def theirs(values: dict[str, str]) -> dict[str, str]:
        return {name: word(value) for name, value in values.items()}

    def word(text: str) -> str:
        return re.sub(r"\$\{(\w+)\}", lambda match: agent.variable % match[1], text)

    args, env, headers = [*map(word, server.args)], theirs(server.env), theirs(server.headers)
    form = agent.mcp_form
    entry: dict[str, Any]
    if server.url:
        kind = {"typed": "http", "opencode": "remote"}.get(form)
        entry = {"type": kind, "httpUrl" if form == "gemini" else "url": word(server.url), "headers": headers}
    elif form == "opencode":
        entry = {"type": "local", "command": [server.command, *args], "environment": env}
    else:
        entry = {"type": form == "typed" and "stdio", "command": server.command, "args": args, "env": env}
    return "mcp" if form == "opencode" else "mcpServers", {key: item for key, item in entry.items() if item}
