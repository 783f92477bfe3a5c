"""One finished command, and what its output tells the caller to do next. Pure."""

import contextlib
import json
import os
import re
import shlex
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Literal

from msgspec import Struct

_PLACEHOLDER = re.compile(r"<[\w-]|(?<![\^@])\{\w|^\[(?:-|[\w-]++\]?$)|\.\.\.$|…|\$\w|(?:^|=)[A-Z][A-Z_]++$")
_SENTENCE_END = re.compile(r"\w[.!?]$")


class ByDesign(Struct, forbid_unknown_fields=True):
    kind: Literal["operator-knowledge", "world-action", "human-authority"]
    quote: str


class Call(Struct, dict=True, omit_defaults=True):
    argv: list[str]
    exit_code: int
    stdout: str = ""
    stderr: str = ""
    surface_bytes: int = 0
    questions: int = 0  # asked at a terminal
    model_runs: int = 0
    git_subprocesses: int = 0
    journey: str = ""
    went_on: bool = False  # the flow needed no extra command after it
    by_design: ByDesign | None = None
    dead_end: str = ""

    @cached_property
    def reply(self) -> dict[str, Any]:
        with contextlib.suppress(ValueError, RecursionError):
            reply = json.loads(self.stdout)
            if isinstance(reply, dict):
                return reply
        return {}

    @property
    def outcome(self) -> str:
        return str(self.reply.get("outcome") or ("failed" if self.exit_code else "ok"))

    @property
    def state(self) -> str:
        """A refusal's code, or else the outcome."""
        return str(self._error.get("code") or self.outcome)

    @property
    def reason(self) -> str:
        return str(self._error.get("message") or "")

    @property
    def words(self) -> str:
        """All that it says in sentences."""
        said = [self.reason, str(self.reply.get("message") or "")] if self.reply else [self.stdout]
        return "\n".join([*said, self.stderr])

    @property
    def next(self) -> list[str] | None:
        """The runnable command that it names as the way on."""
        named = self.reply.get("next_argv") or self.reply.get("next_action")
        if named:
            return runnable(named)
        found = commands_in(self.words, [self.argv[0], "git"])
        return found[0] if found and not self.choices else None

    @property
    def choices(self) -> list[list[str]]:
        commands = (runnable(one.get("argv") or one.get("command")) for one in self._offered)
        return [argv for argv in commands if argv]

    @property
    def unrunnable(self) -> str:
        """A step that the reply names with no runnable command, or with a line and an argv that differ."""
        step = {"command": self.reply.get("next_action"), "argv": self.reply.get("next_argv")}
        steps = [step] if any(step.values()) else []
        for one in [*steps, *self._offered]:
            forms = [runnable(one[form]) for form in ("command", "argv") if one.get(form)]
            if not (forms and forms[0] and forms[0] == forms[-1]):
                return str(one.get("command") or one.get("argv") or one.get("label") or "a choice")
        return "" if self.next or self.choices or self.by_design else str(self.reply.get("needs") or "")

    @property
    def _offered(self) -> list[dict[str, Any]]:
        offered = self.reply.get("choices")
        listed = offered if isinstance(offered, list) else []
        return [one if isinstance(one, dict) else {"command": one} for one in listed]

    @property
    def _error(self) -> dict[str, Any]:
        error = self.reply.get("error") or {}
        return error if isinstance(error, dict) else {"message": error}


def split(line: str) -> list[str]:
    try:
        return shlex.split(line.replace("\\", "\\\\") if os.name == "nt" else line)
    except ValueError:
        return []


def has_placeholder(argv: list[str]) -> bool:
    if argv[-2:-1] == ["openai_key_variable"] and argv[-1].endswith("_KEY"):  # a variable's real name
        argv = argv[:-1]
    return any(_PLACEHOLDER.search(word) for word in argv if not word.endswith("HEAD"))


def runnable(named: object) -> list[str] | None:
    """One word alone is the name of a step, not a command."""
    argv = [str(word) for word in named] if isinstance(named, list) else split(str(named or ""))
    return argv if len(argv) > 1 and not has_placeholder(argv) else None


def commands_in(text: str, programs: Iterable[str]) -> list[list[str]]:
    """What a person could paste: in backticks, after a colon, or alone on an indented line."""
    starts = tuple(f"{program} " for program in programs)
    pieces = [piece for line in text.splitlines() for piece in _candidates_in(line, starts)]
    named = (piece for piece in pieces if piece.startswith(starts) and not _SENTENCE_END.search(piece))
    return [argv for argv in map(runnable, named) if argv]


def _candidates_in(line: str, starts: tuple[str, ...]) -> list[str]:
    alone = line.strip().removeprefix("$ ")
    if alone != line and alone.startswith(starts):
        return [alone]
    colons = [line.index(f": {start}") for start in starts if f": {start}" in line]
    if colons:
        return [line[min(colons) + 2 :].strip()]
    return line.split("`")[1::2]
