"""All of a user's notes, in one SQLite file with a full-text index."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from typing import Self

import msgspec

from rdd.advice import Command, Refusal
from rdd.folders import data_folder
from rdd.memory import words
from rdd.memory.note import Note, new_id, storable, topic_key
from rdd.memory.project import Project
from rdd.store.database import connect, transaction

_PERSONAL = "personal"  # in place of a project's name
_MIGRATIONS = [
    [
        # `number` grows with every write, so the order of notes does not depend on the clock.
        """CREATE TABLE notes (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, project TEXT NOT NULL,
           topic TEXT, pinned INTEGER NOT NULL, gist TEXT NOT NULL, note TEXT NOT NULL)""",
        "CREATE INDEX by_project ON notes (project, pinned)",
        "CREATE INDEX by_topic ON notes (topic, project)",
        "CREATE INDEX by_gist ON notes (gist, project)",
        "CREATE VIRTUAL TABLE terms USING fts5(labels, text, tokenize='porter ascii')",
        """CREATE TRIGGER unindex AFTER DELETE ON notes
           BEGIN DELETE FROM terms WHERE rowid = old.number; END""",
    ]
]


def path() -> str:
    return os.path.join(data_folder(), "memory.sqlite")


class Memory:
    """The notes that can be seen from one project: its own, and the personal ones."""

    def __init__(self, database: sqlite3.Connection, project: Project) -> None:
        self._database = database
        self._project = project

    @classmethod
    @contextmanager
    def open(cls, project: Project, write: bool = False) -> Iterator[Self]:
        names = project.names  # git is asked before the lock is taken
        if write:
            os.makedirs(data_folder(), mode=0o700, exist_ok=True)
        with (
            connect(path(), _MIGRATIONS, write=write, damaged=_damaged) as database,
            transaction(database) if write else nullcontext(),
        ):
            if write:
                database.execute("PRAGMA secure_delete = ON")
                # A folder's name served until there was one that clones share.
                early = [(names[0], name) for name in names[1:] if name.startswith("folder:")]
                database.executemany("UPDATE notes SET project = ? WHERE project = ?", early)
            yield cls(database, project)

    def find(self, key: str) -> Note:
        """By id, or by topic."""
        key = topic_key(key)
        if found := self._select("AND id = ?", key) or self._select("AND topic = ?", key):
            return min(found, key=lambda note: note.personal)
        message = f"No note here has the id or topic {key!r}."
        raise Refusal("unknown_note", message, next=Command("memory", "list"))

    def twin(self, note: Note) -> Note | None:
        """The note that `note` is a new version of: the one with its id, its topic or its very text."""
        same = self._select("AND id = ?", note.id, personal=note.personal)
        same = same or self._select("AND topic = ?", note.topic, personal=note.personal)
        alike = self._select("AND gist = ?", note.gist(), personal=note.personal)
        same += [old for old in alike if old.text == note.text and not (old.topic and note.topic)]
        return same[0] if same else None

    def put(self, note: Note, replacing: Note | None = None) -> None:
        if replacing:
            note.id = replacing.id
            self._database.execute("DELETE FROM notes WHERE id = ?", [note.id])
        _insert(self._database, _PERSONAL if note.personal else self._project.names[0], note)
        if not note.personal:
            self._project.keep_names()

    def forget(self, note: Note) -> None:
        self._database.execute("DELETE FROM notes WHERE id = ?", [note.id])
        self._database.execute("INSERT INTO terms (terms) VALUES ('optimize')")  # or its words stay on disk

    def newest(self, most: int = -1, personal: bool | None = None) -> list[Note]:
        """Pinned notes come first."""
        return self._select("ORDER BY pinned DESC, number DESC LIMIT ?", most, personal=personal)

    def search(self, text: str, most: int, personal: bool | None = None) -> list[Note]:
        """Notes with all the words; failing that, with any; failing that, with the text inside a word."""
        text = storable(text).strip()
        terms = words.asked(text)
        for query in dict.fromkeys([" AND ".join(terms), " OR ".join(terms)] if terms else []):
            if found := self._matching(query, most, personal):
                return found
        inside = "AND instr(lower(json_extract(note, '$.text')), lower(?)) ORDER BY number DESC LIMIT ?"
        return self._select(inside, text, most, personal=personal)

    def _matching(self, query: str, most: int, personal: bool | None) -> list[Note]:
        best = "AND terms MATCH ? ORDER BY bm25(terms, 3, 1), number DESC LIMIT ?"
        source = "terms CROSS JOIN notes ON number = terms.rowid"
        return self._select(best, query, most, personal=personal, source=source)

    def _select(
        self, rest: str, *values: object, personal: bool | None = None, source: str = "notes"
    ) -> list[Note]:
        names = [*([] if personal else self._project.names), *([] if personal is False else [_PERSONAL])]
        statement = f"SELECT CAST(note AS BLOB) FROM {source} WHERE project IN ({','.join('?' * len(names))})"
        rows = self._database.execute(f"{statement} {rest}", [*names, *values])
        try:
            return [msgspec.json.decode(note, type=Note) for (note,) in rows]
        except (ValueError, TypeError) as error:
            raise _damaged() from error


def _insert(database: sqlite3.Connection, project: str, note: Note) -> None:
    while database.execute("SELECT 1 FROM notes WHERE id = ?", [note.id]).fetchone():
        note.id = new_id()
    row = [note.id, project, note.topic, note.pinned, note.gist(), msgspec.json.encode(note).decode()]
    number = database.execute("INSERT INTO notes VALUES (NULL, ?, ?, ?, ?, ?, ?)", row).lastrowid
    terms = [words.indexed(" ".join([note.topic or "", *note.files])), words.indexed(note.text)]
    database.execute("INSERT INTO terms (rowid, labels, text) VALUES (?, ?, ?)", [number, *terms])


def _damaged() -> Refusal:
    return Refusal("memory_damaged", f"The memory in {path()} is damaged.", next=Command("memory", "repair"))


def repair() -> tuple[int, str] | None:
    """Rebuild a damaged file from what can be read of it: how many notes, and where the old file is kept."""
    try:
        with connect(path(), _MIGRATIONS, write=False, damaged=_damaged) as database:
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
    with connect(rebuilt, _MIGRATIONS, write=True, damaged=_damaged) as database, transaction(database):
        for project, note in notes:
            _insert(database, project, note)
    import shutil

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
        while misses < 1000:
            try:
                following = "SELECT number, project, note FROM notes WHERE number > ? LIMIT 1"
                if not (row := database.execute(following, [number]).fetchone()):
                    break
                notes.append((str(row[1]), msgspec.json.decode(row[2], type=Note)))
                number, misses = max(row[0], number + 1), 0
            except (sqlite3.DatabaseError, ValueError, TypeError):
                number, misses = number + 1, misses + 1
    return notes
