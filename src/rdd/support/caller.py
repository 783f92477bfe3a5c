"""Whether a coding agent, and not a person, started this process."""

import os
import sys
from itertools import takewhile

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


def is_read_by_a_person() -> bool:
    """Text that no agent asked for, even if it goes through a pipe or comes from a git hook."""
    flags = takewhile(lambda word: word != "--", sys.argv[1:])
    return not calling_agent() and "--json" not in flags
