"""How each agent words a hook's question, and how it wants the answer."""

from __future__ import annotations

import os

# In lower case and without underscores. Tools that only read name their file under the same keys.
_WRITING_TOOLS = {
    *("write", "edit", "multiedit", "notebookedit"),  # Claude Code, opencode, Pi
    *("writefile", "replace"),  # Gemini
    *("strreplace", "delete", "editnotebook"),  # Cursor
}
_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "target_file", "target_notebook")
_PATCH_KEYS = ("command", "patchText", "patch", "input")
_PATCH_HEADERS = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")


def speaker(agent: str, payload: dict[str, object]) -> str:
    return "cursor" if "cursor_version" in payload else agent  # Cursor also runs Claude's hooks


def folder(payload: dict[str, object]) -> str:
    """Cursor starts a user's hooks in its own folder, and names the project as /c:/code on Windows."""
    roots = payload.get("workspace_roots")
    named = str(payload.get("cwd") or (roots[0] if roots and isinstance(roots, list) else os.getcwd()))
    return named[1:] if os.name == "nt" and named[2:3] == ":" else named


def may_continue(payload: dict[str, object]) -> bool:
    """Not when a hook has kept this turn going already, nor when the user broke it off."""
    was_continued = payload.get("stop_hook_active") or payload.get("loop_count")
    return not was_continued and payload.get("status", "completed") == "completed"


def written_paths(payload: dict[str, object], cwd: str) -> list[str]:
    tool = str(payload.get("tool_name")).lower().replace("_", "")
    given = payload.get("tool_input")
    fields = given if isinstance(given, dict) else {"input": given}
    paths = [fields.get(key) for key in _PATH_KEYS] if tool in _WRITING_TOOLS else []
    for key in _PATCH_KEYS:
        value = fields.get(key)
        text = "\n".join(map(str, value)) if isinstance(value, list) else str(value)
        # Codex also applies a patch that is given to its shell.
        if tool in ("applypatch", "patch") or text.lstrip().startswith("apply_patch"):
            lines = (line.rstrip() for line in text.split("\n"))
            paths += [line.partition(":")[2].strip() for line in lines if line.startswith(_PATCH_HEADERS)]
    named = (os.path.expanduser(path) for path in paths if path and isinstance(path, str))
    return list(dict.fromkeys(os.path.abspath(os.path.join(cwd, path)) for path in named))


def response(event: str, agent: str, message: str | None) -> object:
    """What to print as JSON; None for nothing. No answer ever allows a tool: that is the agent's own rule."""
    if not message:
        # Cursor is reported to block a tool whose hook prints no JSON.
        return {} if (agent, event) == ("cursor", "pre-tool") else None
    match event, agent:
        case "session-start", "cursor":
            return {"additional_context": message}
        case "session-start", _:
            return {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": message}}
        case "stop", "cursor":
            return {"followup_message": message}
        case "stop", _:
            return {"decision": "block", "reason": message}
        case _, "cursor":
            return {"permission": "deny", "user_message": message, "agent_message": message}
        case _, "gemini":
            return {"decision": "deny", "reason": message}
    denial = {"permissionDecision": "deny", "permissionDecisionReason": message}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **denial}}
