"""Replace a damaged store with what can still be read from it. Nothing is made up, and the file is kept."""

import sqlite3
import zlib
from contextlib import suppress
from typing import Any, NamedTuple

from rdd.git.repo import Repo
from rdd.model.advice import Refusal
from rdd.model.blocker import TrackedBlocker
from rdd.model.receipt import Dismissal, Link, Receipt
from rdd.model.round import Round
from rdd.store.reviews import MIGRATIONS, Writer, damaged, decode, decode_round, path_of
from rdd.store.switch import Switch
from rdd.support import salvage
from rdd.support.database import connect

_BODIES: dict[str, type | None] = {
    "rounds": Round,
    "receipts": Receipt,
    "links": Link,
    "findings": TrackedBlocker,
    "dismissals": Dismissal,
    "blobs": None,
}
_TIDYING = (
    "DELETE FROM links WHERE serial NOT IN (SELECT serial FROM receipts)",
    # A receipt whose round is lost keeps its serial, which a new round must not take.
    """INSERT INTO rounds (serial, id, key, worktree, touched, body)
       SELECT serial, '', '', '', 0, CAST('{"id":"","key":""}' AS BLOB) FROM receipts
       WHERE serial NOT IN (SELECT serial FROM rounds)""",
    "DELETE FROM holds WHERE serial NOT IN (SELECT serial FROM rounds)",
    "DELETE FROM blobs WHERE oid NOT IN (SELECT oid FROM holds)",
)


class Salvage(NamedTuple):
    kept_as: str
    receipts: int


def repair(repo: Repo) -> Salvage | None:
    """None if there is nothing wrong."""
    path = path_of(repo)
    if _is_sound(path):
        return None
    with salvage.rebuild(path, MIGRATIONS, damaged) as (old, new, kept_as):
        for table, shape in _BODIES.items():
            for row in salvage.readable_rows(old, table):
                with suppress(Refusal, zlib.error, sqlite3.DatabaseError):
                    _check(row, shape)
                    new.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
        _hold_what_is_whole(new)
        for statement in _TIDYING:
            new.execute(statement)
        receipts = new.execute("SELECT count(DISTINCT serial) FROM links").fetchone()[0]
        Switch(repo).require_on()  # at the last moment, as for every write to the store
    return Salvage(kept_as, receipts)


def _is_sound(path: str) -> bool:
    try:
        with connect(path, MIGRATIONS, write=False, damaged=damaged) as database:
            database.execute("SELECT count(*) FROM holds")
            for table, shape in _BODIES.items():
                for row in database.execute(f"SELECT * FROM {table}"):
                    _check(row, shape)
            return bool(database.execute("PRAGMA integrity_check").fetchall() == [("ok",)])
    except (Refusal, zlib.error) as problem:
        if isinstance(problem, Refusal) and problem.code != "store_damaged":
            raise
        return False


def _check(row: tuple[Any, ...], shape: type | None) -> None:
    """Raise unless the row's body can be decoded. With no shape, it is compressed content."""
    if shape is Round:
        decode_round(row[-1])
    elif shape:
        decode(row[-1], shape)
    elif isinstance(row[-1], bytes):
        zlib.decompress(row[-1])


def _hold_what_is_whole(database: sqlite3.Connection) -> None:
    """A round that lost any of its content cannot go on."""
    present = {oid for (oid,) in database.execute("SELECT oid FROM blobs")}
    rounds_with_content = database.execute("SELECT serial, body FROM rounds WHERE weight IS NOT NULL")
    for serial, body in rounds_with_content.fetchall():
        edits = decode_round(body).plan.all_edits
        needed = {version.oid for edit in edits for version in (edit.before, edit.after) if version}
        if needed <= present:
            database.executemany("INSERT INTO holds VALUES (?, ?)", [(serial, oid) for oid in needed])
        else:
            Writer(database).drop_content(serial)
