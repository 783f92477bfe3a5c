"""Replace a damaged SQLite file with what can still be read from it. The damaged file is kept."""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any, NamedTuple

from rdd.model.advice import Refusal
from rdd.support.database import Migration, connect, transaction

_MOST_JUMPS = 1_000  # over unreadable rows, after which the rest of a table is taken as lost


class Rebuilding(NamedTuple):
    old: sqlite3.Connection
    new: sqlite3.Connection
    kept_as: str


@contextmanager
def rebuild(
    path: str, migrations: Sequence[Migration], damaged: Callable[[], Refusal]
) -> Iterator[Rebuilding]:
    """The caller fills the new database. It takes the old one's place only if that ends well."""
    kept_as, draft = f"{path}.damaged-{os.urandom(4).hex()}", f"{path}.repairing"
    shutil.copy2(path, kept_as)  # not a move: a kill after that would leave no database at all
    _remove(draft)
    _remove(f"{draft}-journal")
    with (
        closing(sqlite3.connect(kept_as)) as old,
        connect(draft, migrations, write=True, damaged=damaged) as new,
        transaction(new),
    ):
        with suppress(sqlite3.DatabaseError):
            old.execute("PRAGMA writable_schema = ON")  # SQLite then reads a file that was cut short
        yield Rebuilding(old, new, kept_as)
    _remove(f"{path}-journal")  # SQLite would play it back into the new file
    os.replace(draft, path)


def readable_rows(database: sqlite3.Connection, table: str) -> Iterator[tuple[Any, ...]]:
    """Row by row, so that a bad page costs only its own rows. Each failure jumps further ahead."""
    following = f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT 1"
    last, jump, jumps = 0, 1, 0
    while jumps < _MOST_JUMPS:
        try:
            row = database.execute(following, (last,)).fetchone()
        except (sqlite3.DatabaseError, UnicodeDecodeError, OverflowError):
            last, jump, jumps = last + jump, jump + 1, jumps + 1
            continue
        if row is None:
            return
        last, jump = max(row[0], last + 1), 1
        yield row[1:]


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)
