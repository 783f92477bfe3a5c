"""Every agent that rdd sets up, one class each. interface.py explains the fields."""

from __future__ import annotations

from rdd.agents.codex import Codex
from rdd.agents.interface import SHARED_SKILLS, Agent, Json, Moment, Paths

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from rdd.agents.servers import Server

_HOME_SKILLS = f"~/{SHARED_SKILLS}"


class Claude(Agent):
    name = "claude"
    title = "Claude Code"
    programs = ("claude",)
    home = ".claude"
    moved_by = (("CLAUDE_CONFIG_DIR", ""),)
    user = Paths(instructions=("CLAUDE.md",), skills="skills", mcp=("~/.claude.json",), hooks="settings.json")
    user_when_moved = Paths(
        instructions=("CLAUDE.md",), skills="skills", mcp=(".claude.json",), hooks="settings.json"
    )
    project = Paths(
        instructions=("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"),
        skills=".claude/skills",
        mcp=(".mcp.json",),
        hooks=".claude/settings.json",
    )
    trust_note = "Claude Code asks each person once before it starts a project's MCP servers."
    names_server_type = True
    write_tools = ("Write", "Edit", "MultiEdit", "NotebookEdit")


class Opencode(Agent):
    name = "opencode"
    title = "opencode"
    programs = ("opencode",)
    home = ".config/opencode"
    moved_by = (("XDG_CONFIG_HOME", "opencode"),)
    user = Paths(
        instructions=("AGENTS.md", "~/.claude/CLAUDE.md"),
        skills=_HOME_SKILLS,
        mcp=("opencode.jsonc", "opencode.json"),
        hooks="plugins/rdd.js",
    )
    project = Paths(
        instructions=("AGENTS.md", "CLAUDE.md"),
        skills=SHARED_SKILLS,
        mcp=("opencode.jsonc", "opencode.json"),
        hooks=".opencode/plugins/rdd.js",
    )
    seeds = (("opencode.json", "$schema", "https://opencode.ai/config.json"),)
    servers_key = "mcp"
    variable = "{env:%s}"
    plugin = "opencode.js"

    def server_entry(self, server: Server) -> Json:
        if server.url:
            return {"type": "remote", "url": server.url, "headers": server.headers}
        return {"type": "local", "command": [server.command, *server.args], "environment": server.env}


class Cursor(Agent):
    name = "cursor"
    title = "Cursor"
    programs = ("cursor-agent", "cursor")
    home = ".cursor"
    user = Paths(skills=_HOME_SKILLS, mcp=("mcp.json",), hooks="hooks.json")
    project = Paths(
        instructions=("AGENTS.md",),
        skills=SHARED_SKILLS,
        mcp=(".cursor/mcp.json",),
        hooks=".cursor/hooks.json",
    )
    seeds = (("hooks.json", "version", 1),)
    variable = "${env:%s}"
    events = ("sessionStart", "stop", "preToolUse")
    write_tools = ("Write", "Edit", "StrReplace", "Delete", "EditNotebook")
    write_matcher = "Write|Edit|StrReplace|Delete"

    def hook_entry(self, command: str) -> Json:
        return {"command": command}

    def is_calling(self, payload: Json) -> bool:
        return "cursor_version" in payload

    def silence(self, moment: Moment) -> Json | None:
        """Cursor is reported to block a tool whose hook prints no JSON."""
        return {} if moment is Moment.PRE_TOOL else None

    def context(self, message: str) -> Json:
        return {"additional_context": message}

    def nudge(self, message: str) -> Json:
        return {"followup_message": message}

    def denial(self, message: str) -> Json:
        return {"permission": "deny", "user_message": message, "agent_message": message}


class Pi(Agent):
    name = "pi"
    title = "Pi"
    programs = ("pi",)
    home = ".pi/agent"
    moved_by = (("PI_CODING_AGENT_DIR", ""),)
    user = Paths(
        instructions=("AGENTS.md", "CLAUDE.md"),
        overrides=("AGENTS.override.md",),
        skills=_HOME_SKILLS,
        mcp=("mcp.json",),
        hooks="extensions/rdd.js",
    )
    project = Paths(
        instructions=("AGENTS.md", "CLAUDE.md"),
        skills=SHARED_SKILLS,
        mcp=(".pi/mcp.json",),
        hooks=".pi/extensions/rdd.js",
    )
    trust_note = "Pi loads a project's skills, servers and hooks only once you trust the project."
    plugin = "pi.js"


class Gemini(Agent):
    name = "gemini"
    title = "Gemini CLI"
    programs = ("gemini",)
    home = ".gemini"
    moved_by = (("GEMINI_CLI_HOME", ".gemini"),)
    user = Paths(
        instructions=("GEMINI.md",), skills=_HOME_SKILLS, mcp=("settings.json",), hooks="settings.json"
    )
    user_when_moved = Paths(
        instructions=("GEMINI.md",), skills="skills", mcp=("settings.json",), hooks="settings.json"
    )
    project = Paths(
        instructions=("GEMINI.md",),
        skills=SHARED_SKILLS,
        mcp=(".gemini/settings.json",),
        hooks=".gemini/settings.json",
    )
    trust_note = "Gemini CLI runs MCP servers and a project's hooks only in folders that you trust."
    url_key = "httpUrl"
    events = ("SessionStart", "AfterAgent", "BeforeTool")
    write_tools = ("write_file", "replace")
    write_matcher = "^(write_file|replace)$"
    hook_ending = "; exit 0"  # it takes "command not found" for a denial

    def denial(self, message: str) -> Json:
        return {"decision": "deny", "reason": message}


class Generic(Agent):
    name = "generic"
    title = "Any other agent"
    user = Paths(skills=_HOME_SKILLS)
    project = Paths(instructions=("AGENTS.md",), skills=SHARED_SKILLS)


AGENTS: dict[str, Agent] = {
    kind.name: kind() for kind in (Claude, Codex, Opencode, Cursor, Pi, Gemini, Generic)
}
