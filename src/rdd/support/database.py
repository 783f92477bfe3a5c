"""A SQLite file with a format version and forward migrations."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager

from rdd.model.advice import Command, Refusal

Migration = Sequence[str] | Callable[[sqlite3.Connection], None]  # statements, or a function
_WAIT_SECONDS = 60
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")  # the last: a table is missing


@contextmanager
def connect(
    path: str, migrations: Sequence[Migration], *, write: bool, damaged: Callable[[], Refusal]
) -> Iterator[sqlite3.Connection]:
    """Open `path`; `migrations[n]` takes format n to n + 1.

    A reader creates nothing: where there is no file it gets an empty database. The rollback journal is
    kept for that reason (WAL leaves files beside a reader), and because it works on network mounts.
    """
    if write:
        os.makedirs(os.path.dirname(path), exist_ok=True)
    has_content = os.path.exists(path) and os.path.getsize(path) > 0
    place = path if write or has_content else ":memory:"
    with (
        _errors_explained(path, damaged),
        closing(sqlite3.connect(place, timeout=_WAIT_SECONDS, isolation_level=None)) as database,
    ):
        if not _is_legible(database):
            raise damaged()
        if write or _is_writable(place) or _format(database, path, migrations) == len(migrations):
            _migrate(database, path, migrations)
            yield database
            return
        # As in an agent's sandbox: an older format that cannot be migrated in place can still be read.
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
            database.backup(copy)
            _migrate(copy, path, migrations)
            copy.execute("PRAGMA query_only = ON")
            yield copy


def _is_writable(place: str) -> bool:
    return place == ":memory:" or all(os.access(one, os.W_OK) for one in (place, os.path.dirname(place)))


@contextmanager
def _errors_explained(path: str, damaged: Callable[[], Refusal]) -> Iterator[None]:
    """Damage becomes a refusal, and trouble with the disk an OSError. Anything else is a bug."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(_DAMAGE) or str(error).startswith("Could not decode"):
            raise damaged() from error
        if name and isinstance(error, sqlite3.OperationalError):  # full, read-only or busy
            raise OSError(0, str(error), path) from error
        raise


def _migrate(database: sqlite3.Connection, path: str, migrations: Sequence[Migration]) -> None:
    if _format(database, path, migrations) == len(migrations):
        return
    with transaction(database):
        # Read again under the lock, because another process may have migrated it meanwhile.
        for migration in migrations[_format(database, path, migrations) :]:
            if callable(migration):
                migration(database)
                continue
            for statement in migration:
                database.execute(statement)
        database.execute(f"PRAGMA user_version = {len(migrations)}")


def _is_legible(database: sqlite3.Connection) -> bool:
    """Random bytes in the header would look like a newer format, and in the schema they raise like a bug."""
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
