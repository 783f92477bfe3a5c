"""What rdd needs to know about a coding agent. The defaults are the formats that most agents share.

Hooks import this on every agent turn, so it is made of plain classes and imports next to nothing.
"""

from __future__ import annotations

import json
import os
from enum import StrEnum

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from rdd.agents.servers import Server
    from rdd.model.advice import Command

Json = dict[str, object]
SHARED_SKILLS = ".agents/skills"  # most agents read this folder, so one copy serves them all
HOOK_SECONDS = 30


class InstallScope(StrEnum):
    USER = "user"
    PROJECT = "project"
    GIT_HOOKS = "git-hooks"


class Moment(StrEnum):
    """When a hook runs. Each is a command of `rdd hook`."""

    SESSION_START = "session-start"
    STOP = "stop"
    PRE_TOOL = "pre-tool"


class WindowsShell(StrEnum):
    GIT_BASH = "Git Bash"
    POWERSHELL = "PowerShell"


class Paths:
    """An agent's files in one scope. It gets no part whose path is empty.

    `~/` is the home folder. Other paths start at the agent's own folder, or at the top of the project.
    """

    def __init__(
        self,
        *,
        instructions: tuple[str, ...] = (),
        overrides: tuple[str, ...] = (),
        also_reads: tuple[str, ...] = (),
        rules: str = "",
        front_matter: str = "",
        skills: str = "",
        mcp: tuple[str, ...] = (),
        mcp_by_hand: str = "",
        hooks: str = "",
        hooks_by_hand: str = "",
    ) -> None:
        self.instructions = instructions  # the usual file, then those that are read only in its absence
        self.overrides = overrides  # taken in place of the usual one if they have text; never created
        self.also_reads = also_reads  # if rdd's block is in one of these for another agent, that is enough
        self.rules = rules  # a folder of .mdc files; rdd's goes there if the user's instructions are there
        self.front_matter = front_matter  # if it needs one, the instructions file is rdd's own
        self.skills = skills
        self.mcp = mcp  # the first that exists, else the last
        self.hooks = hooks
        # Files that rdd does not edit. It tells the user what to add to them.
        self.mcp_by_hand = mcp_by_hand
        self.hooks_by_hand = hooks_by_hand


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
    variable = "${%s}"  # how a server's settings name an environment variable; "" if they cannot

    events: tuple[str, str, str] = ("SessionStart", "Stop", "PreToolUse")  # for each Moment; "" for none
    plugin = ""  # a script in texts/, for an agent whose hooks are JavaScript
    write_tools: tuple[str, ...] = ()
    write_matcher = ""  # the pattern that selects them, if it is not their names joined by |
    hook_timeout = HOOK_SECONDS  # in its own unit
    hook_ending = ""
    windows_shells: tuple[WindowsShell, ...] = ()  # it gives a hook to the first that is there; or to cmd.exe
    hook_dialect = ""  # another agent, if the two share a hooks file
    changed_hooks_note = ""  # what the user must do when rdd has rewritten its hooks

    def __init__(self, moved_to: str = "") -> None:
        self.moved_to = moved_to

    # Where it is

    def here(self) -> Agent:
        """The profile that this environment's variables select."""
        for variable, below in self.moved_by:
            if os.environ.get(variable):
                start = os.path.expanduser(os.environ[variable])
                return type(self)(os.path.abspath(os.path.join(start, below)))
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
        return self.is_on_path() or (bool(self.home) and os.path.isdir(self.here().folder))

    def is_on_path(self) -> bool:
        import shutil

        return any(map(shutil.which, self.programs))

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

    def hooked_events(self) -> dict[Moment, str]:
        return {moment: event for moment, event in zip(Moment, self.events, strict=True) if event}

    def matcher(self, moment: Moment) -> str:
        if moment is not Moment.PRE_TOOL:
            return ""
        return self.write_matcher or "|".join(self.write_tools)

    def hook_entry(self, command: str) -> Json:
        return {"hooks": [{"type": "command", "command": command, "timeout": self.hook_timeout}]}

    # What it leaves to its user

    def notes(self, scope: InstallScope, root: str, components: list[str]) -> list[str]:
        """`root` is the home folder or the top of the project."""
        return []

    def server_by_hand(self, name: str, entry: Json) -> str:
        """What to add to `mcp_by_hand`. One line of JSON is also valid JSON5 and YAML."""
        return f'"{name}": {json.dumps(entry)}'

    def hook_by_hand(self, event: str, command: str, matcher: str) -> str:
        """What to add to `hooks_by_hand`."""
        raise NotImplementedError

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
