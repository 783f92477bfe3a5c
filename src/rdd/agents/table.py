"""Where each agent looks for instructions, skills, MCP servers and hooks."""

import os
import shutil
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

COMPONENTS = {
    "instructions": "a short block, with the persona, that is always in the agent's context",
    "skills": "rdd's skills, and your own",
    "mcp": "rdd's MCP server, and the others that you declare",
    "hooks": "memory at session start, a nudge at stop, a task's paths before a write",
}


class Paths(Struct, frozen=True):
    """`~/` is the home folder. Others start at the agent's own folder, or at the top of the project."""

    # The usual file, then those that the agent reads only in its absence, which a new file would hide.
    instructions: tuple[str, ...] = ()
    skills: str = ""
    mcp: tuple[str, ...] = ()  # the first that exists, else the last
    hooks: str = ""


class Agent(Struct, frozen=True):
    name: str
    title: str
    user: Paths
    project: Paths
    programs: tuple[str, ...] = ()
    home: str = ""  # its own folder, below the home folder
    moved_by: tuple[str, str] = ("", "")  # a variable that moves that folder, and the path below it
    moved_to: str = ""
    moved: Paths | None = None  # the user's paths once it is moved, if they differ
    override: str = ""  # a file in its own folder that it reads in place of the instructions
    hook_form: Literal["grouped", "flat", "plugin"] = "grouped"
    events: tuple[str, str, str] = ("SessionStart", "Stop", "PreToolUse")
    write_tools: str = ""
    hook_ending: str = ""
    mcp_form: Literal["typed", "plain", "gemini", "opencode"] = "plain"
    variable: str = "${%s}"  # how a server's settings name an environment variable
    seeds: tuple[tuple[str, str, int | str], ...] = ()  # a file's name, and a key that a new one needs
    trust: str = ""  # what only the user can allow, once a project is set up

    @property
    def folder(self) -> Path:
        return Path.home() / (self.moved_to or self.home)

    def here(self) -> "Agent":
        """As this environment has it."""
        variable, below = self.moved_by
        value = os.environ.get(variable)
        return replace(self, moved_to=str(Path(value, below).absolute())) if value else self

    def paths(self, scope: str) -> Paths:
        return self.project if scope == "project" else (self.moved_to and self.moved) or self.user

    def is_found(self) -> bool:
        return any(map(shutil.which, self.programs)) or (bool(self.home) and self.here().folder.is_dir())


_SKILLS = ".agents/skills"  # all but Claude Code read this one, so they share a copy
_ROWS = [
    Agent(
        "claude",
        "Claude Code",
        Paths(("CLAUDE.md",), "skills", ("~/.claude.json",), "settings.json"),
        Paths(
            ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"),
            ".claude/skills",
            (".mcp.json",),
            ".claude/settings.json",
        ),
        programs=("claude",),
        home=".claude",
        moved_by=("CLAUDE_CONFIG_DIR", ""),
        moved=Paths(("CLAUDE.md",), "skills", (".claude.json",), "settings.json"),
        write_tools="Write|Edit|MultiEdit|NotebookEdit",
        mcp_form="typed",
        trust="Claude Code asks each person once before it starts a project's MCP servers.",
    ),
    Agent(
        "codex",
        "Codex",
        Paths(("AGENTS.md",), f"~/{_SKILLS}", hooks="hooks.json"),
        Paths(("AGENTS.md",), _SKILLS, hooks=".codex/hooks.json"),
        programs=("codex",),
        home=".codex",
        moved_by=("CODEX_HOME", ""),
        override="AGENTS.override.md",
        write_tools="apply_patch",
    ),
    Agent(
        "opencode",
        "opencode",
        Paths(
            ("AGENTS.md", "~/.claude/CLAUDE.md"),
            f"~/{_SKILLS}",
            ("opencode.jsonc", "opencode.json"),
            "plugins/rdd.js",
        ),
        Paths(
            ("AGENTS.md", "CLAUDE.md"),
            _SKILLS,
            ("opencode.jsonc", "opencode.json"),
            ".opencode/plugins/rdd.js",
        ),
        programs=("opencode",),
        home=".config/opencode",
        moved_by=("XDG_CONFIG_HOME", "opencode"),
        hook_form="plugin",
        mcp_form="opencode",
        variable="{env:%s}",
        seeds=(("opencode.json", "$schema", "https://opencode.ai/config.json"),),
    ),
    Agent(
        "cursor",
        "Cursor",
        Paths((), f"~/{_SKILLS}", ("mcp.json",), "hooks.json"),
        Paths(("AGENTS.md",), _SKILLS, (".cursor/mcp.json",), ".cursor/hooks.json"),
        programs=("cursor-agent", "cursor"),
        home=".cursor",
        hook_form="flat",
        events=("sessionStart", "stop", "preToolUse"),
        write_tools="Write|Edit|StrReplace|Delete",
        variable="${env:%s}",
        seeds=(("hooks.json", "version", 1),),
    ),
    Agent(
        "pi",
        "Pi",
        Paths(("AGENTS.md", "CLAUDE.md"), f"~/{_SKILLS}", ("mcp.json",), "extensions/rdd.js"),
        Paths(("AGENTS.md", "CLAUDE.md"), _SKILLS, (".pi/mcp.json",), ".pi/extensions/rdd.js"),
        programs=("pi",),
        home=".pi/agent",
        moved_by=("PI_CODING_AGENT_DIR", ""),
        override="AGENTS.override.md",
        hook_form="plugin",
        trust="Pi loads a project's skills, servers and hooks only once you trust the project.",
    ),
    Agent(
        "gemini",
        "Gemini CLI",
        Paths(("GEMINI.md",), f"~/{_SKILLS}", ("settings.json",), "settings.json"),
        Paths(("GEMINI.md",), _SKILLS, (".gemini/settings.json",), ".gemini/settings.json"),
        programs=("gemini",),
        home=".gemini",
        moved_by=("GEMINI_CLI_HOME", ".gemini"),
        moved=Paths(("GEMINI.md",), "skills", ("settings.json",), "settings.json"),
        events=("SessionStart", "AfterAgent", "BeforeTool"),
        write_tools="^(write_file|replace)$",
        hook_ending="; exit 0",  # it takes "command not found" for a denial
        mcp_form="gemini",
        trust="Gemini CLI runs MCP servers and a project's hooks only in folders that you trust.",
    ),
    Agent("generic", "Any other agent", Paths(skills=f"~/{_SKILLS}"), Paths(("AGENTS.md",), _SKILLS)),
]
AGENTS = {agent.name: agent for agent in _ROWS}
