"""Read the JSON that an agent writes to a hook. Some agents leave the pipe open afterwards."""

from __future__ import annotations

import codecs
import json
import os
import threading
import time
from contextlib import suppress

from rdd.agents.interface import Json

_MOST_BYTES = 64 * 1024 * 1024
_MOST_SECONDS = 5
_PAUSE_SECONDS = 0.05  # after which the agent may have said all that it will


def read_payload() -> Json:
    """Returns at the end of the input, or at a pause after a whole object. Raises if it is not an object."""
    if os.isatty(0):
        return {}
    data = bytearray()
    ended = threading.Event()
    # A thread, because Windows cannot select on a pipe.
    threading.Thread(target=_read_into, args=(data, ended), daemon=True).start()
    deadline = time.monotonic() + _MOST_SECONDS
    size_before = 0
    while not ended.wait(_PAUSE_SECONDS) and time.monotonic() < deadline:
        has_paused = len(data) == size_before
        size_before = len(data)
        if has_paused:
            with suppress(ValueError):
                return _parsed(data)
    return _parsed(data) if data.strip() else {}


def _read_into(data: bytearray, ended: threading.Event) -> None:
    """It uses os.read, because a blocked sys.stdin would hold up the exit."""
    with suppress(OSError):
        for chunk in iter(lambda: os.read(0, 1024 * 1024), b""):
            data += chunk
            if len(data) > _MOST_BYTES:
                break
    ended.set()


def _parsed(data: bytearray) -> Json:
    return {**json.loads(data.lstrip(codecs.BOM_UTF8))}  # Cursor on Windows sends two BOMs
