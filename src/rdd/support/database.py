"""A SQLite file with a format version and forward migrations."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rdd.model.advice import Command, Refusal

_WAIT_SECONDS = 60
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")  # the last: a table is missing


@contextmanager
def connect(
    path: str, migrations: Sequence[Sequence[str]], *, write: bool, damaged: Callable[[], Refusal]
) -> Iterator[sqlite3.Connection]:
    """Open `path`; `migrations[n]` holds the statements that take format n to n + 1.

    A reader creates nothing: where there is no file it gets an empty database. The rollback journal is
    kept for that reason (WAL leaves files beside a reader), and because it works on network mounts.
    """
    if write:
        os.makedirs(os.path.dirname(path), exist_ok=True)
    place = path if write or (os.path.exists(path) and os.path.getsize(path)) else ":memory:"
    database = None
    try:
        database = sqlite3.connect(place, timeout=_WAIT_SECONDS, isolation_level=None)
        if not _is_legible(database):
            raise damaged()
        if _format(database, path, migrations) < len(migrations):
            with transaction(database):
                for statements in migrations[_format(database, path, migrations) :]:
                    for statement in statements:
                        database.execute(statement)
                database.execute(f"PRAGMA user_version = {len(migrations)}")
        yield database
    except sqlite3.DatabaseError as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(_DAMAGE) or str(error).startswith("Could not decode"):
            raise damaged() from error
        if name and isinstance(error, sqlite3.OperationalError):  # full, read-only or busy
            raise OSError(0, str(error), path) from error
        raise
    finally:
        if database:
            database.close()


def _is_legible(database: sqlite3.Connection) -> bool:
    """Noise in the header would pass for a newer format, and in the schema for a bug."""
    try:
        database.execute("SELECT name, sql FROM sqlite_master").fetchall()
    except UnicodeDecodeError:  # SQLite's complaint quotes the noise
        return False
    return database.execute("PRAGMA user_version").fetchone()[0] in range(256)


def _format(database: sqlite3.Connection, path: str, migrations: Sequence[object]) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    if version > len(migrations):
        raise newer_format(path)
    return version


def newer_format(path: str) -> Refusal:
    message = f"{path} was written by a newer rdd, and is left untouched."
    return Refusal("newer_format", message, needs="world", next=Command("upgrade"))


@contextmanager
def transaction(database: sqlite3.Connection) -> Iterator[None]:
    """Takes the write lock at once, so that what is read inside it still holds at the commit."""
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield
