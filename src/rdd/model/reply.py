"""The one value that every command returns. Text, JSON and MCP all render it."""

from typing import Any

from msgspec import Struct

from rdd.model.advice import Choice, Command, Refusal

Span = tuple[str, str]  # text, and a rich style such as "bold red"
Line = str | list[str | Span]


class Reply(Struct):
    outcome: str
    lines: list[Line] = []  # for people; the renderer makes control characters visible
    fields: dict[str, Any] = {}  # for programs; structs are converted
    exit_code: int = 0
    needs: str | None = None
    next: Command | None = None  # safe for an agent to run
    choices: list[Choice] = []  # a person's to decide
    error: dict[str, str] | None = None
    document: str | None = None  # without --json, this alone goes to stdout, as it is


def refused(refusal: Refusal) -> Reply:
    first, *rest = refusal.message.split("\n")
    return Reply(
        "refused",
        [[("✗ ", "bold red"), first], *rest],
        exit_code=refusal.exit_code,
        needs=refusal.needs,
        next=refusal.next,
        choices=refusal.choices,
        error={"code": refusal.code, "message": refusal.message},
    )
