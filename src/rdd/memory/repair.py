"""The way out of a damaged memory."""

import sqlite3
from collections.abc import Iterator

import msgspec

from rdd.memory.note import Note
from rdd.memory.store import MIGRATIONS, damaged, insert, path
from rdd.model.advice import Refusal
from rdd.support import salvage
from rdd.support.database import connect, transaction


def rebuild_if_damaged() -> tuple[int, str] | None:
    """How many notes could be read, and where the old file is kept."""
    if _is_sound():
        return None
    with salvage.rebuild(path(), MIGRATIONS, damaged) as rebuilding:
        notes = list(_readable_notes(rebuilding.old))
        for project, note in notes:
            insert(rebuilding.new, project, note)
    return len(notes), rebuilding.kept_as


def _is_sound() -> bool:
    try:
        with connect(path(), MIGRATIONS, write=False, damaged=damaged) as database:
            total = database.execute("SELECT count(*) FROM notes").fetchone()[0]
            with transaction(database):
                database.execute("INSERT INTO terms (terms) VALUES ('integrity-check')")
            if database.execute("PRAGMA integrity_check").fetchone()[0] != "ok":
                return False
            return bool(total == len(list(_readable_notes(database))))
    except Refusal as refusal:
        if refusal.code != "memory_damaged":
            raise
        return False


def _readable_notes(database: sqlite3.Connection) -> Iterator[tuple[str, Note]]:
    for row in salvage.readable_rows(database, "notes"):
        try:
            _number, _id, project, *_, stored = row
            yield str(project), msgspec.json.decode(stored, type=Note)
        except (ValueError, TypeError):
            continue
