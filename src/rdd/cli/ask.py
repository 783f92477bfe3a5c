"""Questions for a person at a terminal. One that is left unanswered times out as a no."""

import os
import sys
import threading
from typing import Literal

from rdd.cli.tree import Call, flag
from rdd.model.advice import Again, Choice, Refusal
from rdd.model.reviewer import BUILTIN
from rdd.report.invocation import Invocation
from rdd.report.output import notice
from rdd.support.caller import calling_agent
from rdd.support.text import printable

RELAYED = flag("--relayed", "you are an agent, passing on what the user decided")


def at_terminal() -> bool:
    """Whether a person is there to be asked. Some agents run their commands in a terminal of their own."""
    if Invocation(sys.argv[1:]).wants_json or os.environ.get("CI") or calling_agent():
        return False
    return sys.stdin.isatty() and sys.stderr.isatty()


def ask(question: str) -> str:
    """The line that was typed; empty if none came in time."""
    from rdd.config import settings

    print("\n".join(map(printable, question.split("\n"))), end=" ", file=sys.stderr, flush=True)
    typed = read_within(settings.load().question_timeout)
    if not typed:
        notice("", "No answer, so that is a no.")
    return typed.decode(errors="replace").strip()


def read_within(seconds: float) -> bytes:
    """What stdin has to give in that time."""
    chunks: list[bytes] = []
    # A thread, because Windows cannot select on a console; os.read, because it holds no lock at exit.
    reader = threading.Thread(target=lambda: chunks.append(os.read(sys.stdin.fileno(), 65536)), daemon=True)
    reader.start()
    reader.join(seconds)
    return b"".join(chunks)


def confirm(question: str) -> bool:
    return ask(f"{question} [y/N]").lower() in ("y", "yes")


def which_reviewer(installed: list[str], on_enter: str) -> str | None:
    names = [*installed, BUILTIN.name]
    notice(*(f"  {number}. {name}" for number, name in enumerate(installed, 1)))
    notice(f"  {len(names)}. builtin: no model, and nothing leaves this machine")
    answer = ask(f"Its number or name ({on_enter}):").lower()
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    chosen = by_number.get(answer, answer)
    return chosen if chosen in names else None


def persons_decision(call: Call, question: str) -> Literal["terminal", "relayed"] | None:
    """How a person said yes: `terminal` or `relayed`. None if they said no."""
    if call.relayed:
        return "relayed"
    if at_terminal():
        return "terminal" if confirm(question) else None
    message = f"Only a person can decide this, and {_why_nobody_is_asked()}: {question}"
    relay = Choice("If the user says yes, record it as relayed by an agent", Again("--relayed"))
    raise Refusal("person_required", message, choices=[relay])


def _why_nobody_is_asked() -> str:
    agent = calling_agent()
    if agent:
        return f"this command was run by {agent}"
    if sys.stdin.isatty() and Invocation(sys.argv[1:]).wants_json:
        return "--json never asks"
    return "there is no terminal to ask at"
