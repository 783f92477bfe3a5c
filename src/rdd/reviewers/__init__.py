"""Who reads the change: one interface, and a small module for each provider, loaded on use."""

import shutil
from importlib import import_module

from rdd.advice import Again, Choice, Refusal
from rdd.reviewers.interface import Reviewer
from rdd.settings import Settings
from rdd.text import nearest

AGENTS = {  # name: program
    "claude": "claude",
    "codex": "codex",
    "opencode": "opencode",
    "pi": "pi",
    "gemini": "gemini",
    "cursor": "cursor-agent",
}
NAMES = ("builtin", *AGENTS, "openai", "host")


def canonical(name: str) -> str:
    kind, _, words = name.strip().partition(":")
    if kind.lower() == "command" and words.strip():
        return f"command:{words.strip()}"
    if name.strip().lower() in NAMES:
        return name.strip().lower()
    close = nearest(name, NAMES) or "builtin"
    message = (
        f"{name!r} is not a reviewer; the nearest is {close!r}. "
        f"There are {', '.join(NAMES)}, and command: followed by a program."
    )
    # Sending code to a guessed reviewer is nothing that an agent should do unasked.
    use = Choice(f"Review with {close}", Again("--reviewer", close, without=("--reviewer",)))
    raise Refusal("unknown_reviewer", message, choices=[use], exit_code=2)


def make(name: str, model: str | None, timeout: float, settings: Settings) -> Reviewer:
    """The provider for a canonical name other than `builtin` and `host`. Nothing runs until it is asked."""
    provider = import_module(f"rdd.reviewers.{name.partition(':')[0]}")
    reviewer: Reviewer = provider.Provider(name, model, timeout, settings)
    return reviewer


def found() -> list[str]:
    return [name for name, program in AGENTS.items() if shutil.which(program)]
