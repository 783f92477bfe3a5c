"""What rdd cannot do for an agent, and what only its user can allow."""

import os
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from rdd.agents.desired_entries import all_servers, having
from rdd.agents.install_target import Choices, InstallTarget
from rdd.agents.servers import Server
from rdd.agents.table import AGENTS
from rdd.model.advice import Choice, Command


def notes(site: InstallTarget, choices: Choices) -> Iterator[str]:
    for agent in having(choices, "instructions"):
        if not agent.paths(site.scope).instructions:
            yield f"{agent.title} has no instructions file for a user; it gets one with --scope project."
    if site.scope == "project":
        yield from (agent.trust for name, agent in AGENTS.items() if agent.trust and name in choices.agents)
    codex = choices.agents.get("codex", [])
    if "hooks" in codex and not _codex_knows_hooks(site):
        yield "Codex skips a hook until you trust it: start Codex, type /hooks, and trust rdd's three."
    if "mcp" in codex and "rdd" not in _codex_table("mcp_servers"):
        yield "Codex uses rdd's command line: its servers are in config.toml, which rdd never writes."


def codex_servers(site: InstallTarget, choices: Choices) -> Iterator[Choice]:
    """The commands with which the user can add what rdd may not."""
    if "mcp" not in choices.agents.get("codex", []):
        return
    for name, server in all_servers(site, choices).items():
        if name not in _codex_table("mcp_servers") and (how := _for_codex(server)):
            label = f"If you want the MCP server {name} in Codex, have Codex add it"
            yield Choice(label, Command("mcp", "add", name, *how, program="codex"))


def _for_codex(server: Server) -> list[str]:
    """Nothing for a server with variables or headers: a printed command would show or lose them."""
    if server.env or server.headers or any("${" in word for word in (server.url, *server.args)):
        return []
    return ["--url", server.url] if server.url else ["--", server.command, *server.args]


def _codex_knows_hooks(site: InstallTarget) -> bool:
    agent = AGENTS["codex"].here()
    file = (site.root if site.scope == "project" else agent.folder) / agent.paths(site.scope).hooks
    known = "\n".join(_codex_table("hooks", "state"))
    events = (re.sub("(?<=.)(?=[A-Z])", "_", event).lower() for event in agent.events)
    return all(f"{os.fspath(file)}:{event}:" in known for event in events)


def _codex_table(*keys: str) -> dict[str, Any]:
    try:
        table = tomllib.loads((AGENTS["codex"].here().folder / "config.toml").read_text(encoding="utf-8-sig"))
        for key in keys:
            table = dict(table[key])
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return {}
    return table
