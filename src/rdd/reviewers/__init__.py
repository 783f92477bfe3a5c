"""Who reads the change: one interface, and a small module for each provider, loaded on use."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from rdd.config.settings import Settings
from rdd.model.advice import Again, Choice, Command, Refusal
from rdd.support.text import nearest

if TYPE_CHECKING:
    from rdd.reviewers.interface import Reviewer

AGENTS = {  # name: program
    "claude": "claude",
    "codex": "codex",
    "opencode": "opencode",
    "pi": "pi",
    "gemini": "gemini",
    "cursor": "cursor-agent",
    "copilot": "copilot",
    "qwen": "qwen",
    "kilo": "kilo",
}
NAMES = ("builtin", *AGENTS, "openai", "host")


def _with_reviewer(name: str) -> Command:
    return Again("--reviewer", name, without=("--reviewer",))


def canonical(name: str, instead: Callable[[str], Command] = _with_reviewer) -> str:
    """A reviewer's name as it is stored. `instead` spells the way out for the nearest valid name."""
    kind, _, words = (part.strip() for part in name.partition(":"))
    if kind.lower() == "command" and words:
        return f"command:{words}"
    if kind.lower() in NAMES and not words:
        return kind.lower()
    close = nearest(kind, NAMES, cutoff=0.6)
    suggestion = f"; the nearest is {close!r}" if close else ""
    message = (
        f"{name!r} is not a reviewer{suggestion}.\n"
        f"There are {', '.join(NAMES)}, and command: followed by a program."
    )
    # A choice, because no agent should send code to a reviewer that was only guessed.
    choice = Choice(f"Use {close or 'builtin'}", instead(close or "builtin"))
    raise Refusal("unknown_reviewer", message, choices=[choice], exit_code=2)


def make(
    name: str, model: str | None, timeout: float, settings: Settings, cwd: str | None = None
) -> Reviewer:
    """The provider for a canonical name other than `builtin` and `host`. Nothing runs until it is asked."""
    from rdd.reviewers.interface import Setup

    provider = import_module(f"rdd.reviewers.{name.partition(':')[0]}")
    reviewer: Reviewer = provider.Provider(Setup(name, model, timeout, settings, cwd))
    return reviewer


def described(name: str, settings: Settings) -> str:
    """For a notice of who gets the code. The name `openai` alone does not say where that is."""
    if name != "openai":
        return name
    from rdd.reviewers import address

    return f"openai at {address.chosen(settings).host}"


def require_available(name: str, settings: Settings | None = None, cwd: str | None = None) -> None:
    """Refuse a reviewer whose program is not there, so that nobody is asked to agree to it first."""
    if name in AGENTS:
        program = AGENTS[name]
    elif name.startswith("command:"):
        from rdd.reviewers.command import argv_of

        program = argv_of(name, settings or Settings(), cwd)[0]
    else:
        return
    if not shutil.which(program):
        raise missing(name, program)


def missing(name: str, program: str, error: OSError | None = None) -> Refusal:
    """The refusal for a reviewer that cannot be started. It offers the agents that are installed."""
    from rdd.reviewers import failures

    if not os.path.dirname(program) and not shutil.which(program):
        why = "it is not on the PATH"
    elif error:
        why = (error.strerror or str(error)).lower()
    else:
        why = "permission denied" if os.path.exists(program) else "no such file or directory"
    return failures.missing(program, why, [other for other in found() if other != name])


def found() -> list[str]:
    return [name for name, program in AGENTS.items() if shutil.which(program)]
