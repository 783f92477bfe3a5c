"""Whether a coding agent, and not a person, started this process."""

import os

ANY_AGENT = "AI_AGENT"
# Each agent marks the commands that it runs with a variable of its own.
_MARKERS = {
    "CODEX_THREAD_ID": "Codex",
    "CODEX_SANDBOX": "Codex",
    "CLAUDECODE": "Claude Code",
    "GEMINI_CLI": "Gemini CLI",
    "QWEN_CODE": "Qwen Code",
    "KILO": "Kilo Code",
    "OPENCODE": "opencode",
    "PI_CODING_AGENT": "Pi",
    "CURSOR_AGENT": "Cursor",
    "COPILOT_CLI": "Copilot CLI",
    ANY_AGENT: "an agent",
}


def calling_agent() -> str | None:
    """Its name, as people write it."""
    for variable, agent in _MARKERS.items():
        if os.environ.get(variable):
            return agent
    return None


def output_limit() -> int | None:
    """The most bytes of a result that the agent shows its model, if that is less than a full page."""
    is_copilot = os.environ.get("COPILOT_CLI") or os.environ.get(ANY_AGENT) == "copilot"
    return 20_000 if is_copilot else None
