"""The way out of a damaged memory."""

import os
import shutil
import sqlite3
from contextlib import closing, suppress

import msgspec

from rdd.memory.note import Note, new_id
from rdd.memory.store import MIGRATIONS, damaged, insert, path
from rdd.model.advice import Refusal
from rdd.support.database import connect, transaction

_MOST_MISSES = 1_000  # unreadable rows on end, after which the rest is taken as lost


def repair() -> tuple[int, str] | None:
    """Rebuild a damaged file from what can be read of it: how many notes, and where the old file is kept."""
    try:
        with connect(path(), MIGRATIONS, write=False, damaged=damaged) as database:
            total = database.execute("SELECT count(*) FROM notes").fetchone()[0]
            with transaction(database):
                database.execute("INSERT INTO terms (terms) VALUES ('integrity-check')")
            is_sound = database.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
            if is_sound and total == len(_readable_notes()):
                return None
    except Refusal as refusal:
        if refusal.code != "memory_damaged":
            raise
    notes, rebuilt, kept = _readable_notes(), f"{path()}.new-{new_id()}", f"{path()}.damaged-{new_id()}"
    with connect(rebuilt, MIGRATIONS, write=True, damaged=damaged) as database, transaction(database):
        for project, note in notes:
            insert(database, project, note)
    shutil.copy2(path(), kept)  # not a move: killed now, we would leave no memory at all
    os.replace(rebuilt, path())
    return len(notes), kept


def _readable_notes() -> list[tuple[str, Note]]:
    notes: list[tuple[str, Note]] = []
    if not os.path.exists(path()):
        return notes
    with closing(sqlite3.connect(path())) as database, suppress(sqlite3.DatabaseError):
        database.execute("PRAGMA writable_schema = ON")  # SQLite then opens a file that was cut short
        # Row by row, from the end of the last one, so that a bad page costs only the notes on it.
        number, misses = 0, 0
        while misses < _MOST_MISSES:
            try:
                following = "SELECT number, project, note FROM notes WHERE number > ? LIMIT 1"
                if not (row := database.execute(following, [number]).fetchone()):
                    break
                notes.append((str(row[1]), msgspec.json.decode(row[2], type=Note)))
                number, misses = max(row[0], number + 1), 0
            except (sqlite3.DatabaseError, ValueError, TypeError):
                number, misses = number + 1, misses + 1
    return notes
