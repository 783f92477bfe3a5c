"""One process at a time. SQLite's lock on an empty file works on every platform, and ends with its holder."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

_SECONDS_PER_TRY = 0.2  # SQLite cannot be interrupted while it waits, so Ctrl-C acts between tries


@contextmanager
def locked(
    path: str, *, most_seconds: float = 60, on_wait: Callable[[], None] | None = None
) -> Iterator[None]:
    """Raises OSError if the lock cannot be made, or is not free in time."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    if os.path.isfile(path) and os.path.getsize(path):
        os.truncate(path, 0)  # SQLite refuses a file with other content
    with closing(_open(path)) as lock:
        if not _take(lock, path):
            if on_wait:
                on_wait()
            _wait_for(lock, path, most_seconds)
        yield


def _open(path: str) -> sqlite3.Connection:
    try:
        return sqlite3.connect(path, timeout=_SECONDS_PER_TRY, isolation_level=None)
    except sqlite3.OperationalError as error:
        raise OSError(0, str(error), path) from error


def _wait_for(lock: sqlite3.Connection, path: str, most_seconds: float) -> None:
    deadline = time.monotonic() + most_seconds
    while not _take(lock, path):
        if time.monotonic() > deadline:
            raise OSError(0, "another rdd holds this lock", path)


def _take(lock: sqlite3.Connection, path: str) -> bool:
    try:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN IMMEDIATE")
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname == "SQLITE_BUSY":
            return False
        raise OSError(0, str(error), path) from error
    return True
