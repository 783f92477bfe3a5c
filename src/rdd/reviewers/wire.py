"""Pick values out of the JSON that agents and endpoints print."""

import json
from typing import Any


def events(output: str, kind: str) -> list[Any]:
    """The JSON lines whose `type` is `kind`."""
    return [event for event in map(decoded, output.split("\n")) if dig(event, "type") == kind]


def decoded(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def dig(value: Any, *path: str | int) -> Any:
    """The value at `path`, or None: each tool's output differs from version to version."""
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def total(*counts: object) -> int | None:
    """The sum of those token counts that were reported."""
    reported = [count for count in counts if isinstance(count, int)]
    return sum(reported) if reported else None


def dollars(*amounts: object) -> float | None:
    """The sum of those costs that were reported. Agents report 0 for a model whose price they do not know."""
    return sum(amount for amount in amounts if isinstance(amount, int | float) and 0 < amount < 1e6) or None
