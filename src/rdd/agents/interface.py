"""What rdd needs to know about a coding agent. The defaults are the formats that most agents share.

Hooks import this on every agent turn, so it is made of plain classes and imports next to nothing.
"""

from __future__ import annotations

import os
from enum import StrEnum

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from rdd.agents.servers import Server
    from rdd.model.advice import Command

Json = dict[str, object]
SHARED_SKILLS = ".agents/skills"  # most agents read this folder, so one copy serves them all


class InstallScope(StrEnum):
    USER = "user"
    PROJECT = "project"
    GIT_HOOKS = "git-hooks"


class Moment(StrEnum):
    """When a hook runs. Each is a command of `rdd hook`."""

    SESSION_START = "session-start"
    STOP = "stop"
    PRE_TOOL = "pre-tool"


class Paths:
    """An agent's files in one scope. It gets no part whose path is empty.

    `~/` is the home folder. Other paths start at the agent's own folder, or at the top of the project.
    """

    def __init__(
        self,
        *,
        instructions: tuple[str, ...] = (),
        overrides: tuple[str, ...] = (),
        skills: str = "",
        mcp: tuple[str, ...] = (),
        hooks: str = "",
    ) -> None:
        self.instructions = instructions  # the usual file, then those that are read only in its absence
        self.overrides = overrides  # files that are read in place of the usual one, and never created
        self.skills = skills
        self.mcp = mcp  # the first that exists, else the last
        self.hooks = hooks


class Agent:
    """Subclass it in table.py. An instance is one profile: the agent with its own folder in one place."""

    name: str  # as --agent takes it
    title: str
    programs: tuple[str, ...] = ()
    home = ""  # its own folder, below the home folder
    moved_by: tuple[tuple[str, str], ...] = ()  # variables that move that folder, each with the path below it

    user: Paths
    user_when_moved: Paths | None = None
    project: Paths
    seeds: tuple[tuple[str, str, int | str], ...] = ()  # a JSON file's name, and a key that a new one needs
    trust_note = ""  # what only the user can allow, once a project is set up

    servers_key = "mcpServers"
    url_key = "url"
    names_server_type = False
    variable = "${%s}"  # how a server's settings name an environment variable

    events: tuple[str, str, str] = ("SessionStart", "Stop", "PreToolUse")  # its word for each Moment
    plugin = ""  # a script in texts/, for an agent whose hooks are JavaScript
    write_tools: tuple[str, ...] = ()
    write_matcher = ""  # the pattern that selects them, if it is not their names joined by |
    hook_ending = ""

    def __init__(self, moved_to: str = "") -> None:
        self.moved_to = moved_to

    # Where it is

    def here(self) -> Agent:
        """The profile that this environment's variables select."""
        for variable, below in self.moved_by:
            if os.environ.get(variable):
                return type(self)(os.path.abspath(os.path.join(os.environ[variable], below)))
        return type(self)()

    @property
    def folder(self) -> str:
        return os.path.join(os.path.expanduser("~"), self.moved_to or self.home)

    def paths(self, scope: InstallScope) -> Paths:
        if scope is InstallScope.PROJECT:
            return self.project
        if self.moved_to and self.user_when_moved:
            return self.user_when_moved
        return self.user

    def is_found(self) -> bool:
        import shutil

        return any(map(shutil.which, self.programs)) or (
            bool(self.home) and os.path.isdir(self.here().folder)
        )

    # What rdd writes into its settings

    def server_entry(self, server: Server) -> Json:
        """Empty values are left out afterwards."""
        if server.url:
            kind = "http"
            entry: Json = {self.url_key: server.url, "headers": server.headers}
        else:
            kind = "stdio"
            entry = {"command": server.command, "args": server.args, "env": server.env}
        return {"type": kind, **entry} if self.names_server_type else entry

    def hook_entry(self, command: str) -> Json:
        return {"hooks": [{"type": "command", "command": command}]}

    # What it leaves to its user

    def notes(self, scope: InstallScope, root: str, components: list[str]) -> list[str]:
        """`root` is the home folder or the top of the project."""
        return []

    def command_to_add(self, name: str, server: Server) -> Command | None:
        """The agent's own command for a server that it lacks, where rdd may not write one."""
        return None

    # How it wants a hook's answer. None of them ever allows a tool: that is left to the agent's own rules.

    def is_calling(self, payload: Json) -> bool:
        """Whether this hook input is its own, for an agent that also runs the hooks of others."""
        return False

    def silence(self, moment: Moment) -> Json | None:
        return None

    def context(self, message: str) -> Json:
        return {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": message}}

    def nudge(self, message: str) -> Json:
        return {"decision": "block", "reason": message}

    def denial(self, message: str) -> Json:
        decision = {"permissionDecision": "deny", "permissionDecisionReason": message}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}
