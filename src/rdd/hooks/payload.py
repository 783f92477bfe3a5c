"""Read the JSON that an agent writes to a hook. Some agents leave the pipe open afterwards."""

from __future__ import annotations

import codecs
import json
import os
import queue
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
    chunks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(
        target=_read_into, args=(chunks,), daemon=True
    ).start()  # Windows cannot select on a pipe
    data = bytearray()
    deadline = time.monotonic() + _MOST_SECONDS
    while time.monotonic() < deadline and len(data) < _MOST_BYTES:
        try:
            chunk = chunks.get(timeout=_PAUSE_SECONDS)
        except queue.Empty:
            with suppress(ValueError):
                return _parsed(data)
            continue
        if not chunk:
            break
        data += chunk
    return _parsed(data) if data.strip() else {}


def _read_into(chunks: queue.SimpleQueue[bytes]) -> None:
    """Ends with an empty chunk. It uses os.read, because a blocked sys.stdin would hold up the exit."""
    with suppress(OSError):
        for chunk in iter(lambda: os.read(0, 1024 * 1024), b""):
            chunks.put(chunk)
    chunks.put(b"")


def _parsed(data: bytearray) -> Json:
    return {**json.loads(data.lstrip(codecs.BOM_UTF8))}  # Cursor on Windows sends two BOMs
