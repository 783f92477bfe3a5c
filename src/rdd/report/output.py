"""Render a reply as JSON or as text. Colour is for terminals only."""

import io
import os
import re
import shlex
import subprocess
import sys
from typing import Any, Protocol, TextIO

import msgspec

from rdd.git.names import as_text
from rdd.model.advice import Command
from rdd.model.reply import Line, Reply, Span
from rdd.support.text import printable

_BEFORE_NEXT = {None: "Next", "results": "Next", "edit": "After the edit", "world": "Then", "person": "Then"}


class Speller(Protocol):
    def argv(self, command: Command) -> list[str]: ...


def prepare_streams() -> None:
    for name in ("stdin", "stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # closed by the caller
            setattr(sys, name, open(os.devnull, "r+", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def quoted(argv: list[str]) -> str:
    return " ".join(map(quoted_on_windows if os.name == "nt" else _quoted_word, argv))


def quoted_on_windows(word: str) -> str:
    """cmd.exe, PowerShell and Git Bash all read double quotes. Only the last two act on `$` inside them."""
    if re.fullmatch(r"[\w+=:./\\~-]+", word):
        return word
    if re.search(r"[$`]", word) and "'" not in word:
        return f"'{word}'"
    # It quotes only a word with a space in it, so one is lent.
    return '"' + subprocess.list2cmdline([f" {word}"])[2:]


def _quoted_word(word: str) -> str:
    """A byte that is not UTF-8 cannot be printed, but a shell reads $'\\xe9' as that byte."""
    if as_text(word) == word:
        return shlex.quote(word)
    escaped = word.replace("\\", "\\\\").replace("'", "\\'")
    return f"$'{as_text(escaped)}'"


def as_object(reply: Reply, speller: Speller) -> dict[str, Any]:
    def spell(value: object) -> dict[str, Any]:
        if not isinstance(value, Command):
            raise TypeError(f"{type(value).__name__} has no JSON form")
        argv = speller.argv(value)
        return {"command": quoted(argv), "argv": argv}

    step = spell(reply.next) if reply.next else {}
    return {
        "schema": "rdd/1",
        "outcome": reply.outcome,
        **msgspec.to_builtins(reply.fields, enc_hook=spell),
        "needs": reply.needs,
        "next_action": step.get("command"),
        "next_argv": step.get("argv"),
        "choices": [{"label": choice.label, **spell(choice.command)} for choice in reply.choices],
        "error": reply.error,
    }


def emit(reply: Reply, speller: Speller, as_json: bool) -> None:
    if as_json:
        import json

        print(json.dumps(as_object(reply, speller)), flush=True)
        return
    if reply.document is not None:
        print(reply.document, end="", flush=True)
    owns_stdout = reply.document is None and not reply.error
    lines = [*reply.lines, *_advice(reply, speller)]
    if lines and reply.document and not reply.document.endswith("\n"):
        lines.insert(0, "")  # both streams may share a screen, and stdout must stay as it is
    show(lines, sys.stdout if owns_stdout else sys.stderr)


def _advice(reply: Reply, speller: Speller) -> list[Line]:
    def shown(command: Command) -> Span:
        return quoted(speller.argv(command)), "bold cyan"

    lines: list[Line] = []
    if reply.next:
        lines.append([f"{_BEFORE_NEXT[reply.needs]}: ", shown(reply.next)])
    for choice in reply.choices:
        lines += [f"{choice.label}:", ["  ", shown(choice.command)]]
    return lines


def notice(*lines: Line) -> None:
    """Progress and questions go to stderr."""
    show(list(lines), sys.stderr)


def show(lines: list[Line], stream: TextIO) -> None:
    spans = [_printable_spans(line) for line in lines]
    if in_colour(stream):
        from rich.console import Console
        from rich.text import Text

        console = Console(file=stream, soft_wrap=True, highlight=False)
        for line in spans:
            console.print(Text.assemble(*line))
    else:
        stream.write("".join("".join(text for text, _ in line) + "\n" for line in spans))
    stream.flush()


def _printable_spans(line: Line) -> list[Span]:
    spans = []
    for part in [line] if isinstance(line, str) else line:
        text, style = (part, "") if isinstance(part, str) else part
        spans.append((printable(text), style))
    return spans


def in_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
