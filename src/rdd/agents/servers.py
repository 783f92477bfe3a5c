"""MCP servers, declared once and spelled in each agent's dialect."""

import os
import re
import shlex

from msgspec import Struct

from rdd.agents.install_target import InstallTarget
from rdd.agents.interface import Agent, Json
from rdd.agents.record import InstallChoices
from rdd.config import typed_toml
from rdd.model.advice import Again, Refusal
from rdd.secrets import redact

_VARIABLE = re.compile(r"\$\{(\w+)\}")


class Server(Struct):
    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    url: str = ""
    headers: dict[str, str] = {}

    @property
    def names_a_variable(self) -> bool:
        texts = [self.url, *self.args, *self.env.values(), *self.headers.values()]
        return any("${" in text for text in texts)


class Declarations(Struct):
    servers: dict[str, Server] = {}


KNOWN = {"context7": Server(url="https://mcp.context7.com/mcp")}


def others(target: InstallTarget, choices: InstallChoices) -> dict[str, Server]:
    """Those that `--mcp` named, and those in mcp.toml."""
    try:
        named = {name: _from_flag(name, how, target) for name, how in choices.mcp.items()}
    except ValueError as error:
        raise target.invalid_source(target.record_file, str(error)) from None
    return named | _declared(target)


def choose(target: InstallTarget, choices: InstallChoices, flag: str) -> None:
    name, _, how = (word.strip() for word in flag.partition("="))
    if flag.lower() == "none":
        choices.mcp = {}
    elif name not in _declared(target):
        try:
            _from_flag(name, how, target)
            _require_no_shared_secret(how, target)
        except ValueError as error:
            way_out = Again(without=("--mcp",))
            raise Refusal("usage", f"--mcp {name}: {error}.", next=way_out, exit_code=2) from None
        choices.mcp[name if how else name.lower()] = how


def _require_no_shared_secret(how: str, target: InstallTarget) -> None:
    if target.is_project and redact(how) != how:
        raise ValueError(
            "it holds what looks like a secret, and a project's files are committed. Put a variable in its "
            "place, as '${NAME}' in single quotes. If it is no secret, declare the server in "
            f"{target.shown(target.own_folder / 'mcp.toml')}"
        )


def _declared(target: InstallTarget) -> dict[str, Server]:
    file = target.own_folder / "mcp.toml"
    try:
        data = (target.read_source(file) or "").encode(errors="surrogateescape")
        declared = typed_toml.load(data, Declarations).servers
        return {name: _checked(name, server, target) for name, server in declared.items()}
    except ValueError as error:
        raise target.invalid_source(file, str(error)) from None


def _from_flag(name: str, how: str, target: InstallTarget) -> Server:
    if how.startswith(("http://", "https://")):
        return _checked(name, Server(url=how), target)
    words = shlex.split(how.replace("\\", "/") if os.name == "nt" else how)
    if words:
        return _checked(name, Server(words[0], words[1:]), target)
    if name.lower() in KNOWN:
        return KNOWN[name.lower()]
    raise ValueError(
        f"the only server known by name is {', '.join(KNOWN)}. For another, follow its name with = and "
        f"a URL or a command, or declare it in {target.shown(target.own_folder / 'mcp.toml')}"
    )


def _checked(name: str, server: Server, target: InstallTarget) -> Server:
    if not re.fullmatch(r"[A-Za-z0-9_-]+", name) or name.lower() == "rdd":
        raise ValueError(f"{name!r} cannot name a server: use letters, digits, - and _, and not 'rdd'")
    is_local = bool(server.command) and not (server.url or server.headers)
    is_remote = bool(server.url) and not (server.command or server.args or server.env)
    if not (is_local or is_remote):
        raise ValueError(f"{name} needs either `command` (with `args`, `env`) or `url` (with `headers`)")
    if target.is_project and os.path.isabs(server.command):
        raise ValueError(f"a project is shared, so {name} must be run from the PATH or by a relative path")
    return server


def can_be_given(agent: Agent, server: Server) -> bool:
    """Not if the agent would take `${NAME}` as it stands, and send that in place of a key."""
    return bool(agent.variable) or not server.names_a_variable


def entry_for(agent: Agent, server: Server) -> Json:
    """The server as it stands in the agent's settings."""

    def respell(text: str) -> str:
        return _VARIABLE.sub(lambda match: agent.variable % match[1], text)

    respelled = Server(
        command=server.command,
        args=[respell(word) for word in server.args],
        env={name: respell(value) for name, value in server.env.items()},
        url=respell(server.url),
        headers={name: respell(value) for name, value in server.headers.items()},
    )
    return {key: value for key, value in agent.server_entry(respelled).items() if value}
