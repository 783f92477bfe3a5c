"""Who reads the change: one interface, and a small module for each provider, loaded on use."""

import shutil
from collections.abc import Callable
from importlib import import_module

from rdd.config.settings import Settings
from rdd.model.advice import Again, Choice, Command, Refusal
from rdd.reviewers.interface import Reviewer, Setup
from rdd.support.text import nearest

AGENTS = {  # name: program
    "claude": "claude",
    "codex": "codex",
    "opencode": "opencode",
    "pi": "pi",
    "gemini": "gemini",
    "cursor": "cursor-agent",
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
    message = (
        f"{name!r} is not a reviewer{f'; the nearest is {close!r}' if close else ''}.\n"
        f"There are {', '.join(NAMES)}, and command: followed by a program."
    )
    # A choice, because no agent should send code to a reviewer that was only guessed.
    choice = Choice(f"Use {close or 'builtin'}", instead(close or "builtin"))
    raise Refusal("unknown_reviewer", message, choices=[choice], exit_code=2)


def make(
    name: str, model: str | None, timeout: float, settings: Settings, cwd: str | None = None
) -> Reviewer:
    """The provider for a canonical name other than `builtin` and `host`. Nothing runs until it is asked."""
    provider = import_module(f"rdd.reviewers.{name.partition(':')[0]}")
    reviewer: Reviewer = provider.Provider(Setup(name, model, timeout, settings, cwd))
    return reviewer


def found() -> list[str]:
    return [name for name, program in AGENTS.items() if shutil.which(program)]
