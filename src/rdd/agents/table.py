"""Every agent that rdd sets up, one class each. interface.py explains the fields."""

from __future__ import annotations

import json
import os
import sys

from rdd.agents.codex import Codex
from rdd.agents.interface import HOOK_SECONDS, SHARED_SKILLS, Agent, Json, Moment, Paths, WindowsShell

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from rdd.agents.servers import Server

_HOME_SKILLS = f"~/{SHARED_SKILLS}"
# For agents that deny a tool when its hook fails, as it does for a teammate without rdd.
_NEVER_FAIL = "; exit 0"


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
    hook_ending = _NEVER_FAIL  # Copilot CLI runs a project's Claude hooks too
    windows_shells = (WindowsShell.GIT_BASH, WindowsShell.POWERSHELL)


class Opencode(Agent):
    name = "opencode"
    title = "opencode"
    programs = ("opencode",)
    home = ".config/opencode"
    moved_by = (("OPENCODE_CONFIG_DIR", ""), ("XDG_CONFIG_HOME", "opencode"))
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
        rules=".cursor/rules",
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
        return {"command": command, "timeout": self.hook_timeout}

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
    hook_timeout = HOOK_SECONDS * 1000
    hook_ending = _NEVER_FAIL
    windows_shells = (WindowsShell.POWERSHELL,)

    def is_found(self) -> bool:
        """Antigravity keeps its files in the same folder."""
        has_settings = os.path.exists(os.path.join(self.here().folder, "settings.json"))
        return self.is_on_path() or has_settings or (super().is_found() and not Antigravity().is_found())

    def denial(self, message: str) -> Json:
        return {"decision": "deny", "reason": message}


class Copilot(Agent):
    name = "copilot"
    title = "Copilot CLI"
    programs = ("copilot",)
    home = ".copilot"
    moved_by = (("COPILOT_HOME", ""),)
    user = Paths(
        instructions=("copilot-instructions.md",),
        also_reads=("instructions/rdd.instructions.md",),
        skills=_HOME_SKILLS,
        mcp=("mcp-config.json",),
        hooks="hooks/rdd.json",
    )
    user_when_moved = Paths(
        instructions=("copilot-instructions.md",),
        skills="skills",
        mcp=("mcp-config.json",),
        hooks="hooks/rdd.json",
    )
    project = Paths(
        instructions=(".github/copilot-instructions.md",),
        also_reads=("AGENTS.md", "CLAUDE.md"),
        skills=SHARED_SKILLS,
        mcp=(".mcp.json",),
        hooks=".github/hooks/rdd.json",
    )
    seeds = (("hooks/rdd.json", "version", 1),)
    trust_note = "Copilot CLI runs a project's MCP servers and hooks only in folders that you trust."
    names_server_type = True
    write_tools: tuple[str, ...] = ("Write", "Edit")  # under Claude's event names it uses Claude's tool names
    hook_ending = _NEVER_FAIL
    windows_shells = (WindowsShell.POWERSHELL,)

    def hook_entry(self, command: str) -> Json:
        return {"type": "command", "command": command, "timeout": self.hook_timeout}

    # VS Code runs the same hooks file. The CLI reads an answer's top level, and VS Code what is nested.

    def context(self, message: str) -> Json:
        return {"additionalContext": message} | super().context(message)

    def nudge(self, message: str) -> Json:
        decision = super().nudge(message)
        return decision | {"hookSpecificOutput": {"hookEventName": "Stop", **decision}}

    def denial(self, message: str) -> Json:
        return {"permissionDecision": "deny", "permissionDecisionReason": message} | super().denial(message)


class VSCode(Copilot):
    name = "vscode"
    title = "Copilot in VS Code"
    if sys.platform == "darwin":
        home = "Library/Application Support/Code/User"
        moved_by = ()
    elif sys.platform == "win32":
        home = "AppData/Roaming/Code/User"
        moved_by = (("APPDATA", "Code/User"),)
    else:
        home = ".config/Code/User"
        moved_by = (("XDG_CONFIG_HOME", "Code/User"),)
    user = user_when_moved = Paths(
        instructions=("~/.copilot/instructions/rdd.instructions.md",),
        front_matter='applyTo: "**"',
        skills=_HOME_SKILLS,
        mcp=("mcp.json",),
        hooks="~/.copilot/hooks/rdd.json",
    )
    project = Paths(
        instructions=(".github/copilot-instructions.md",),
        also_reads=("AGENTS.md", "CLAUDE.md"),
        skills=SHARED_SKILLS,
        mcp=(".vscode/mcp.json",),
        hooks=".github/hooks/rdd.json",
    )
    trust_note = "VS Code asks each person once before it starts a project's MCP servers."
    servers_key = "servers"
    variable = "${env:%s}"
    write_tools = (
        "create_file",
        "replace_string_in_file",
        "multi_replace_string_in_file",
        "insert_edit_into_file",
        "edit_notebook_file",
        "editFiles",
    )
    write_matcher = "|".join(Copilot.write_tools)  # for the CLI; VS Code ignores it
    hook_dialect = Copilot.name

    def is_found(self) -> bool:
        """Only with Copilot: most who have the editor do not use it as an agent."""
        import glob

        extensions = glob.glob("github.copilot*", root_dir=os.path.expanduser("~/.vscode/extensions"))
        return bool(extensions) or os.path.isdir(f"{self.here().folder}/globalStorage/github.copilot-chat")


class Qwen(Agent):
    name = "qwen"
    title = "Qwen Code"
    programs = ("qwen",)
    home = ".qwen"
    moved_by = (("QWEN_HOME", ""),)
    user = Paths(instructions=("QWEN.md",), skills="skills", mcp=("settings.json",), hooks="settings.json")
    project = Paths(
        instructions=("QWEN.md",),
        also_reads=("AGENTS.md",),
        skills=".qwen/skills",
        mcp=(".qwen/settings.json",),
        hooks=".qwen/settings.json",
    )
    trust_note = "Qwen Code starts a project's MCP server once each person approves it: qwen mcp approve rdd"
    url_key = "httpUrl"
    write_tools = ("write_file", "edit", "notebook_edit")
    write_matcher = "^(write_file|edit|notebook_edit)$"
    hook_timeout = HOOK_SECONDS * 1000  # newer versions count seconds, but still take 1,000 or more as ms


class Kilo(Opencode):
    name = "kilo"
    title = "Kilo Code"
    programs = ("kilo",)
    home = ".config/kilo"
    moved_by = (("KILO_CONFIG_DIR", ""), ("XDG_CONFIG_HOME", "kilo"))
    user = Paths(
        instructions=("AGENTS.md", "~/.claude/CLAUDE.md"),
        skills=_HOME_SKILLS,
        mcp=("kilo.jsonc", "kilo.json"),
        hooks="plugins/rdd.js",
    )
    project = Paths(
        instructions=("AGENTS.md", "CLAUDE.md"),
        skills=SHARED_SKILLS,
        mcp=("kilo.jsonc", "kilo.json"),
        hooks=".kilo/plugins/rdd.js",
    )
    seeds = (("kilo.json", "$schema", "https://app.kilo.ai/config.json"),)


class Kimi(Agent):
    name = "kimi"
    title = "Kimi Code"
    programs = ("kimi",)
    home = ".kimi-code"
    moved_by = (("KIMI_CODE_HOME", ""),)
    user = Paths(
        instructions=("AGENTS.md",), skills=_HOME_SKILLS, mcp=("mcp.json",), hooks_by_hand="config.toml"
    )
    project = Paths(instructions=("AGENTS.md",), skills=SHARED_SKILLS, mcp=(".kimi-code/mcp.json",))
    trust_note = "Kimi Code starts a project's MCP servers only in folders that you trust."
    variable = ""
    events = ("", "Stop", "PreToolUse")  # it discards what a session-start hook prints
    write_tools = ("Write", "Edit")
    write_matcher = "^(Write|Edit)$"

    def hook_by_hand(self, event: str, command: str, matcher: str) -> str:
        fields = {"event": event, "matcher": matcher, "command": command, "timeout": self.hook_timeout}
        lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in fields.items() if value]
        return "\n".join(["[[hooks]]", *lines])

    def nudge(self, message: str) -> Json:
        return {"hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": message}}


class Kiro(Agent):
    name = "kiro"
    title = "Kiro"
    programs = ("kiro", "kiro-cli")
    home = ".kiro"
    moved_by = (("KIRO_HOME", ""),)
    user = Paths(instructions=("steering/rdd.md",), skills="skills", mcp=("settings/mcp.json",))
    project = Paths(
        instructions=(".kiro/steering/rdd.md",),
        also_reads=("AGENTS.md",),
        skills=".kiro/skills",
        mcp=(".kiro/settings/mcp.json",),
    )


class Windsurf(Agent):
    name = "windsurf"
    title = "Windsurf"
    programs = ("windsurf",)
    home = ".codeium/windsurf"
    user = Paths(instructions=("memories/global_rules.md",), skills=_HOME_SKILLS, mcp=("mcp_config.json",))
    project = Paths(instructions=("AGENTS.md",), skills=SHARED_SKILLS)
    url_key = "serverUrl"
    variable = "${env:%s}"


class Devin(Agent):
    """Windsurf's newer agent, which is also a command of its own."""

    name = "devin"
    title = "Devin"
    programs = ("devin",)
    if sys.platform == "win32":
        home = "AppData/Roaming/devin"
        moved_by = (("APPDATA", "devin"),)
    else:
        home = ".config/devin"
    user = Paths(instructions=("AGENTS.md",), skills=_HOME_SKILLS, mcp=("mcp_config.json",))
    project = Paths(instructions=("AGENTS.md",), skills=SHARED_SKILLS, mcp=(".devin/mcp_config.json",))
    variable = ""


class Antigravity(Agent):
    name = "antigravity"
    title = "Antigravity"
    programs = ("agy", "antigravity")
    home = ".gemini"  # which Gemini CLI has too
    user = Paths(instructions=("GEMINI.md",), skills="config/skills", mcp=("config/mcp_config.json",))
    project = Paths(instructions=("AGENTS.md",), skills=SHARED_SKILLS, mcp=(".agents/mcp_config.json",))
    url_key = "serverUrl"
    variable = ""

    def is_found(self) -> bool:
        import glob

        return self.is_on_path() or bool(glob.glob("antigravity*/", root_dir=self.folder))


class Trae(Agent):
    name = "trae"
    title = "Trae"
    programs = ("trae",)
    home = ".trae"
    user = Paths(skills="skills")
    project = Paths(
        instructions=(".trae/rules/rdd.md",),
        front_matter="alwaysApply: true",
        skills=".trae/skills",
        mcp=(".trae/mcp.json",),
    )
    trust_note = "Trae starts a project's MCP servers only once you switch that on in its MCP settings."
    variable = ""


class OpenClaw(Agent):
    name = "openclaw"
    title = "OpenClaw"
    programs = ("openclaw",)
    home = ".openclaw"
    moved_by = (("OPENCLAW_STATE_DIR", ""),)
    # It writes its own AGENTS.md at its first start, unless there is one.
    user = Paths(overrides=("workspace/AGENTS.md",), skills=_HOME_SKILLS, mcp_by_hand="openclaw.json")
    # Only its newer versions move the workspace along with the state folder.
    user_when_moved = Paths(
        overrides=("workspace/AGENTS.md", "~/.openclaw/workspace/AGENTS.md"),
        skills="skills",
        mcp_by_hand="openclaw.json",
    )
    project = Paths(instructions=("AGENTS.md",), skills=SHARED_SKILLS)
    trust_note = "OpenClaw reads a project's files only where the project is its workspace."
    servers_key = "mcp.servers"

    def server_entry(self, server: Server) -> Json:
        entry = super().server_entry(server)
        return entry | {"transport": "streamable-http"} if server.url else entry


class Hermes(Agent):
    name = "hermes"
    title = "Hermes"
    programs = ("hermes",)
    home = "AppData/Local/hermes" if sys.platform == "win32" else ".hermes"
    moved_by = (("HERMES_HOME", ""),)
    # It writes its own SOUL.md at its first start, unless there is one.
    user = Paths(overrides=("SOUL.md",), skills="skills", mcp_by_hand="config.yaml")
    project = Paths(
        instructions=("AGENTS.md", "CLAUDE.md", ".cursorrules"),
        overrides=(".hermes.md", "HERMES.md"),
        rules=".cursor/rules",
    )
    servers_key = "mcp_servers"


class Generic(Agent):
    name = "generic"
    title = "Any other agent"
    user = Paths(skills=_HOME_SKILLS)
    project = Paths(instructions=("AGENTS.md",), skills=SHARED_SKILLS)


_IN_ORDER = (
    *(Claude, Codex, Opencode, Cursor, Pi, Gemini, Copilot, VSCode, Qwen, Kilo),
    *(Kimi, Kiro, Windsurf, Devin, Antigravity, Trae, OpenClaw, Hermes, Generic),
)
AGENTS: dict[str, Agent] = {kind.name: kind() for kind in _IN_ORDER}
