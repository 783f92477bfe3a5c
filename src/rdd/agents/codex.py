"""Codex keeps its MCP servers and its trust in config.toml, which rdd reads and never writes."""

from __future__ import annotations

import os

from rdd.agents.interface import SHARED_SKILLS, Agent, InstallScope, Json, Paths
from rdd.model.advice import Command

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from rdd.agents.servers import Server

_EVENTS_IN_CONFIG = ("session_start", "stop", "pre_tool_use")


class Codex(Agent):
    name = "codex"
    title = "Codex"
    programs = ("codex",)
    home = ".codex"
    moved_by = (("CODEX_HOME", ""),)
    user = Paths(
        instructions=("AGENTS.md",),
        overrides=("AGENTS.override.md",),
        skills=f"~/{SHARED_SKILLS}",
        mcp_by_hand="config.toml",
        hooks="hooks.json",
    )
    project = Paths(
        instructions=("AGENTS.md",),
        skills=SHARED_SKILLS,
        mcp_by_hand=".codex/config.toml",
        hooks=".codex/hooks.json",
    )
    write_tools = ("apply_patch",)
    changed_hooks_note = (
        "Codex skips a hook that has changed: start Codex, type /hooks, and trust rdd's again."
    )

    def notes(self, scope: InstallScope, root: str, components: list[str]) -> list[str]:
        notes = []
        if "hooks" in components and not self._has_trusted_hooks(scope, root):
            notes.append(
                "Codex skips a hook until you trust it: start Codex, type /hooks, and trust rdd's three."
            )
        if "mcp" in components and "rdd" not in self._config_table("mcp_servers"):
            notes.append(
                "Codex uses rdd's command line: its servers are in config.toml, which rdd never writes."
            )
        return notes

    def server_by_hand(self, name: str, entry: Json) -> str:
        return ""  # it has a command for that

    def command_to_add(self, name: str, server: Server) -> Command | None:
        if name in self._config_table("mcp_servers"):
            return None
        if server.env or server.headers or server.names_a_variable:
            return None  # a printed command would show or lose them
        how = ["--url", server.url] if server.url else ["--", server.command, *server.args]
        return Command("mcp", "add", name, *how, program="codex")

    def _has_trusted_hooks(self, scope: InstallScope, root: str) -> bool:
        start = root if scope is InstallScope.PROJECT else self.folder
        file = os.path.normpath(os.path.join(start, self.paths(scope).hooks))
        trusted = "\n".join(self._config_table("hooks", "state"))
        return all(f"{file}:{event}:" in trusted for event in _EVENTS_IN_CONFIG)

    def _config_table(self, *keys: str) -> Json:
        import tomllib

        try:
            with open(os.path.join(self.folder, "config.toml"), encoding="utf-8-sig") as file:
                table = tomllib.loads(file.read())
            for key in keys:
                table = dict(table[key])
        except (OSError, ValueError, KeyError, TypeError, RecursionError):
            return {}
        return table
