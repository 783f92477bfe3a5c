"""Read a hook's input in any agent's words, and answer in the words of the one that asked."""

from __future__ import annotations

import os

from rdd.agents.interface import Agent, Json, Moment
from rdd.agents.table import AGENTS

_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "target_file", "target_notebook")
_LIST_KEYS = ("files", "replacements")  # VS Code edits several files in one call
_PATCH_TOOLS = ("applypatch", "patch")
_PATCH_KEYS = ("command", "patchText", "patch", "input")
_PATCH_HEADERS = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")


def caller(named: str, payload: Json) -> Agent:
    """The agent that --agent names, unless the input shows that another is running its hooks."""
    for agent in AGENTS.values():
        if agent.is_calling(payload):
            return agent
    return AGENTS.get(named, AGENTS["claude"])


def folder(payload: Json) -> str:
    """Cursor starts a user's hooks in its own folder, and names the project apart."""
    named = payload.get("cwd")
    roots = payload.get("workspace_roots")
    if not named and roots and isinstance(roots, list):
        named = roots[0]
    return _native(str(named or os.getcwd()))


def _native(path: str) -> str:
    return windows_path(path) if os.name == "nt" else path


def windows_path(path: str) -> str:
    """With its drive as Windows spells it, and not as Git Bash, Cygwin, WSL, a URL or a long path does."""
    names = path.replace("\\", "/").split("/")
    for prefix in (["", "", "?"], ["", "", "."], ["", "cygdrive"], ["", "mnt"], [""]):
        drive, *rest = names[len(prefix) :] or [""]
        letter = drive.removesuffix(":")
        if names[: len(prefix)] == prefix and len(letter) == 1 and letter.isalpha():
            return f"{letter.upper()}:/{'/'.join(rest)}"
    return path


def session_id(payload: Json) -> str:
    """Empty if the agent names none. Cursor's `session_id` comes with only some of its events."""
    return str(payload.get("conversation_id") or payload.get("session_id") or payload.get("sessionId") or "")


def begins_a_session(payload: Json) -> bool:
    """The same event comes when one is resumed or compacted, with work of its own behind it."""
    return payload.get("source") not in ("resume", "compact", "fork")


def may_continue(payload: Json) -> bool:
    """Not when a hook has kept this turn going already, nor when the user broke it off."""
    was_continued = payload.get("stop_hook_active") or payload.get("loop_count")
    return not was_continued and payload.get("status", "completed") == "completed"


def written_paths(payload: Json, cwd: str) -> list[str]:
    """The files that the tool call would write, as absolute paths."""
    tool = _normalized(str(payload.get("tool_name")))
    given = payload.get("tool_input")
    arguments = given if isinstance(given, dict) else {"input": given}
    paths = _patched_paths(tool, arguments)
    if _writes_files(tool):  # tools that only read name their file under the same keys
        paths = _named_paths(arguments) + paths
    absolute = (
        os.path.abspath(os.path.join(cwd, os.path.expanduser(path))) for path in map(_native, paths) if path
    )
    return list(dict.fromkeys(absolute))


def response(moment: Moment, agent: Agent, message: str | None) -> Json | None:
    """What to print as JSON; None for nothing."""
    if not message:
        return agent.silence(moment)
    if moment is Moment.SESSION_START:
        return agent.context(message)
    if moment is Moment.STOP:
        return agent.nudge(message)
    return agent.denial(message)


def _normalized(tool: str) -> str:
    return tool.lower().replace("_", "")


def _writes_files(tool: str) -> bool:
    """In any agent, because some run the hooks that were set up for another."""
    return any(tool == _normalized(name) for agent in AGENTS.values() for name in agent.write_tools)


def _named_paths(arguments: Json) -> list[str]:
    values = [arguments.get(key) for key in _PATH_KEYS]
    for key in _LIST_KEYS:
        items = arguments.get(key)
        if isinstance(items, list):
            values += [item.get("filePath") if isinstance(item, dict) else item for item in items]
    return [value for value in values if isinstance(value, str)]


def _patched_paths(tool: str, arguments: Json) -> list[str]:
    paths = []
    for key in _PATCH_KEYS:
        value = arguments.get(key)
        text = "\n".join(map(str, value)) if isinstance(value, list) else str(value)
        # Codex also applies a patch that is given to its shell, and Copilot calls its patch tool Edit.
        if tool in _PATCH_TOOLS or text.lstrip().startswith(("apply_patch", "*** Begin Patch")):
            headers = (line for line in text.split("\n") if line.startswith(_PATCH_HEADERS))
            paths += [header.partition(":")[2].strip() for header in headers]
    return paths
