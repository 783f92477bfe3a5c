"""Make a second review of the same content wait for the first."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from rdd.git.repo import Repo


@contextmanager
def exclusive(repo: Repo, key: str, on_wait: Callable[[], None]) -> Iterator[None]:
    """SQLite's lock on an empty file: it works everywhere, and the system frees it when its holder dies."""
    path = os.path.join(repo.store_dir, "locks", key[:2])  # so there are never more than 256
    os.makedirs(os.path.dirname(path), exist_ok=True)
    if os.path.exists(path) and os.path.getsize(path):
        os.truncate(path, 0)
    try:
        with closing(sqlite3.connect(path, timeout=0.2, isolation_level=None)) as lock:
            if not _take(lock):
                on_wait()
                while not _take(lock):
                    pass
            yield
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY")):
            raise OSError(0, str(error), path) from error
        raise


def _take(lock: sqlite3.Connection) -> bool:
    try:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN IMMEDIATE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname != "SQLITE_BUSY":
            raise
        return False
    return True
