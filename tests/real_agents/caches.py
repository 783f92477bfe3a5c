"""What a provider's cache would make of the requests that the mock saw."""

import json
import os

from real_agents.mock_model import Say
from reviewers.changes import QUIET

BREAKPOINT = "<breakpoint>"
FAR_CODE = "def perimeter(a, b):\n    return 2 * (a + b) + FAR_AWAY\n"
LOOK = json.dumps({"look": [{"path": "far/away.py", "from": 1, "to": 2}]})
_READ_IN_ORDER = ("tools", "system", "systemInstruction", "instructions", "messages", "input", "contents")
_NOT_SHOWN = ("id", "type", "status")


def as_read(seen):
    """The request as its model reads it, with a sign at each breakpoint."""
    return "".join(_flat([seen.body.get(key) for key in _READ_IN_ORDER]))


def _flat(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _flat(item)
    elif isinstance(value, dict):
        marks = {"cache_control", "prompt_cache_breakpoint"}
        yield from _flat([item for key, item in sorted(value.items()) if key not in (*marks, *_NOT_SHOWN)])
        if marks & value.keys():
            yield BREAKPOINT


def plain(seen):
    return as_read(seen).replace(BREAKPOINT, "")


def shared_start(requests):
    return os.path.commonprefix([plain(seen) for seen in requests])  # noqa: RUF071


def cached_prefixes(seen):
    pieces = as_read(seen).split(BREAKPOINT)
    return ["".join(pieces[:end]) for end in range(1, len(pieces))]


def looking(times=1):
    """A model that asks to see far/away.py so often, and then finds nothing."""
    return lambda seen: Say(LOOK if seen.text.count("WHAT YOU ASKED TO SEE") < times else QUIET)
