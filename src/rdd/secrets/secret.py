"""A secret's place in a text."""

from typing import NamedTuple

# The kinds that no shape gives away.
BY_NAME = "a password or key"
BY_FILE = "a value in a file of secrets"
GENERATED = "a generated value"

_MADE_UP = ("example", "xxxx", "dummy", "fake", "sample", "placeholder", "changeme", "your", "redacted")


class Secret(NamedTuple):
    start: int
    end: int
    kind: str
    certain: bool  # nothing else has this shape, and it is not meant to be public


def looks_random(value: str) -> bool:
    """Unlike the stand-ins that docs and templates use."""
    lowered = value.lower()
    return len(set(value)) >= 9 and not any(word in lowered for word in _MADE_UP)
