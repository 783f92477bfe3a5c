"""All of a user's notes, in one SQLite file with a full-text index."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from itertools import accumulate
from typing import Self
from zlib import crc32

import msgspec

from rdd.memory import words
from rdd.memory.note import Note, new_id, storable, topic_key
from rdd.memory.project import Project
from rdd.model.advice import Action, Refusal
from rdd.support.database import connect, transaction
from rdd.support.folders import data_folder

_PERSONAL = "personal"  # in place of a project's name
_MOST_RANKED = 2_000  # the newest matches; ranking is nearly all of a search's cost
_AS_GOOD = 0.85  # a match with this share of another's score differs from it only by a few words of length
_MOST_CLOCK_ERROR = timedelta(days=50 * 365)  # a date that is further ahead is wrong, not early
_DATE = "ifnull(julianday(json_extract(note, '$.updated')), 0)"
MIGRATIONS = [
    [
        # `number` grows with every write, so the order of notes does not depend on the clock.
        """CREATE TABLE notes (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, project TEXT NOT NULL,
           topic TEXT, pinned INTEGER NOT NULL, checksum INTEGER NOT NULL, note TEXT NOT NULL)""",
        "CREATE INDEX by_project ON notes (project, pinned)",
        "CREATE INDEX by_topic ON notes (topic, project)",
        "CREATE INDEX by_text ON notes (checksum, project)",
        "CREATE VIRTUAL TABLE terms USING fts5(labels, text, tokenize='porter ascii')",
        """CREATE TRIGGER unindex AFTER DELETE ON notes
           BEGIN DELETE FROM terms WHERE rowid = old.number; END""",
    ],
    [],  # A note may have earlier texts. An rdd that knows only format 1 would take such a note for damage.
]


def path() -> str:
    return os.path.join(data_folder(), "memory.sqlite")


def forgotten_ids() -> set[str]:
    """Of the notes that the user deleted, so that a new export may replace one that still has them."""
    with suppress(FileNotFoundError), open(_forgotten_file(), encoding="ascii", errors="replace") as file:
        return set(file.read().split())
    return set()


def record_forgotten(note: Note) -> None:
    with open(_forgotten_file(), "a", encoding="ascii") as file:
        file.write(f"{note.id}\n")


def _forgotten_file() -> str:
    return os.path.join(data_folder(), "forgotten-notes")


class Memory:
    """The notes that can be seen from one project: its own, and the personal ones."""

    def __init__(self, database: sqlite3.Connection, project: Project) -> None:
        self._database = database
        self._project = project

    @classmethod
    @contextmanager
    def open(cls, project: Project, write: bool = False) -> Iterator[Self]:
        names = project.names  # git is asked before the lock is taken
        if not write:
            with ExitStack() as opened:
                yield cls(_for_reading(opened), project)
            return
        os.makedirs(data_folder(), mode=0o700, exist_ok=True)
        with connect(path(), MIGRATIONS, write=True, damaged=damaged) as database, transaction(database):
            database.execute("PRAGMA secure_delete = ON")
            # Notes are filed under a folder only until the project has a name that its clones share.
            moves = [(names[0], name) for name in names[1:] if name.startswith("folder:")]
            database.executemany("UPDATE notes SET project = ? WHERE project = ?", moves)
            yield cls(database, project)

    def find(self, key: str) -> Note:
        """By id, or by topic."""
        key = topic_key(key)
        found = self._select("AND id = ?", key) or self._select("AND topic = ?", key)
        if found:
            return min(found, key=lambda note: note.personal)  # the project's own comes first
        message = f"No note here has the id or topic {key!r}."
        raise Refusal("unknown_note", message, next=Action("memory list"))

    def twin(self, note: Note) -> Note | None:
        """The note that `note` is a new version of: the one with its topic, its id or its very text."""
        alike = (
            "AND checksum = ? AND (topic IS NULL OR ? IS NULL) AND json_extract(note, '$.text') = ? LIMIT 1"
        )
        same = (
            self._select("AND topic = ?", note.topic, personal=note.personal)
            or self._select("AND id = ?", note.id, personal=note.personal)
            or self._select(alike, crc32(note.text.encode()), note.topic, note.text, personal=note.personal)
        )
        return same[0] if same else None

    def put(self, note: Note, replacing: Note | None = None) -> None:
        if replacing:
            note.id = replacing.id
            note.succeed(replacing)
            # If the clock was set back, an import of the old version would win over this one.
            if timedelta(0) < replacing.updated - note.updated < _MOST_CLOCK_ERROR:
                note.updated = replacing.updated + timedelta(seconds=1)
            self._database.execute("DELETE FROM notes WHERE id = ?", [note.id])
        insert(self._database, _PERSONAL if note.personal else self._project.names[0], note)
        if not note.personal:
            self._project.keep_names()

    def forget(self, note: Note) -> None:
        self._database.execute("DELETE FROM notes WHERE id = ?", [note.id])
        self._database.execute("INSERT INTO terms (terms) VALUES ('optimize')")  # or its words stay on disk

    def newest(self, most: int = -1, personal: bool | None = None) -> list[Note]:
        """Pinned notes come first."""
        return self._select("ORDER BY pinned DESC, number DESC LIMIT ?", most, personal=personal)

    def about(self, paths: list[str], most: int) -> list[Note]:
        """The project's own notes that are tied to one of these files. Pinned ones, then the newest."""
        tied = """AND EXISTS (
            SELECT 1 FROM json_each(note, '$.files') WHERE key IN (SELECT value FROM json_each(?))
        ) ORDER BY pinned DESC, number DESC LIMIT ?"""
        listed = msgspec.json.encode([storable(path) for path in paths]).decode()
        return self._select(tied, listed, most, personal=False)

    def search(self, text: str, most: int, personal: bool | None = None) -> list[Note]:
        """Notes with all the words; failing that, with any; failing that, with the text inside a word."""
        text = storable(text).strip()
        for query in self._queries(words.asked(text)):
            found = self._matching(query, most, personal)
            if found:
                return found
        return self._containing(text, most, personal)

    def _queries(self, terms: list[str]) -> Iterator[str]:
        """From the strictest to the loosest."""
        if terms:
            yield " AND ".join(terms)
        if len(terms) < 2:
            return
        counting = "SELECT count(*) FROM terms WHERE terms MATCH ?"
        counts = {term: self._database.execute(counting, [term]).fetchone()[0] for term in terms}
        rarest_first = sorted(filter(counts.get, terms), key=counts.__getitem__)
        totals = accumulate(counts[term] for term in rarest_first)
        # Only so many matches are ranked, so a common word would crowd out the notes with a rare one.
        rankable = [term for term, total in zip(rarest_first, totals, strict=True) if total <= _MOST_RANKED]
        choices = (rankable, rarest_first[:3], rarest_first)
        yield from dict.fromkeys(" OR ".join(chosen) for chosen in choices if chosen)

    def _matching(self, query: str, most: int, personal: bool | None) -> list[Note]:
        visible, names = self._visible(personal)
        statement = f"""SELECT -bm25(terms, 3, 1), {_DATE}, number
            FROM terms CROSS JOIN notes ON number = terms.rowid
            WHERE {visible} AND terms MATCH ? ORDER BY terms.rowid DESC LIMIT ?"""
        matches = self._database.execute(statement, [*names, query, max(most, _MOST_RANKED)]).fetchall()
        best = msgspec.json.encode(_ranked(matches)[:most]).decode()
        in_order = "SELECT CAST(note AS BLOB) FROM json_each(?) JOIN notes ON number = value ORDER BY key"
        return self._notes(in_order, [best])

    def _containing(self, text: str, most: int, personal: bool | None) -> list[Note]:
        exact = "" if "\0" in text else text  # SQLite's text ends at a NUL
        # LIKE on the stored JSON rules out most notes at a fraction of the exact test's cost.
        rough = msgspec.json.encode(text[:100]).decode()[1:-1].replace("%", "_")
        inside = f"""AND note LIKE ? AND instr(lower(json_extract(note, '$.text')), lower(?))
            ORDER BY {_DATE} DESC, number DESC LIMIT ?"""
        return self._select(inside, f"%{rough}%", exact, most, personal=personal)

    def _select(self, rest: str, *values: object, personal: bool | None = None) -> list[Note]:
        visible, names = self._visible(personal)
        return self._notes(f"SELECT CAST(note AS BLOB) FROM notes WHERE {visible} {rest}", [*names, *values])

    def _visible(self, personal: bool | None) -> tuple[str, list[str]]:
        """The condition and its values. `personal` is None for both kinds of note."""
        names = []
        if not personal:
            names += self._project.names
        if personal is not False:
            names.append(_PERSONAL)
        return f"project IN ({','.join('?' * len(names))})", names

    def _notes(self, statement: str, values: list[object]) -> list[Note]:
        rows = self._database.execute(statement, values)
        try:
            return [msgspec.json.decode(note, type=Note) for (note,) in rows]
        except (ValueError, TypeError) as error:
            raise damaged() from error


def _for_reading(opened: ExitStack) -> sqlite3.Connection:
    try:
        return opened.enter_context(connect(path(), MIGRATIONS, write=False, damaged=damaged))
    except OSError:  # an agent's sandbox may not let the file be migrated, and format 1 reads the same
        if os.access(path(), os.W_OK) and os.access(data_folder(), os.W_OK):
            raise
        return opened.enter_context(connect(path(), MIGRATIONS[:1], write=False, damaged=damaged))


def _ranked(matches: list[tuple[float, float, int]]) -> list[int]:
    """The numbers of (score, date, number): the best first, and of those that are as good, the newest."""
    places = []
    leading_score = float("inf")
    for score, date, number in sorted(matches, reverse=True):
        if score < leading_score * _AS_GOOD:
            leading_score = score
        places.append((leading_score, date, number))
    return [number for _, _, number in sorted(places, reverse=True)]


def insert(database: sqlite3.Connection, project: str, note: Note) -> None:
    while database.execute("SELECT 1 FROM notes WHERE id = ?", [note.id]).fetchone():
        note.id = new_id()
    stored = msgspec.json.encode(note).decode()
    row = [note.id, project, note.topic, note.pinned, crc32(note.text.encode()), stored]
    number = database.execute("INSERT INTO notes VALUES (NULL, ?, ?, ?, ?, ?, ?)", row).lastrowid
    terms = [words.indexed(" ".join([note.topic or "", *note.files])), words.indexed(note.text)]
    database.execute("INSERT INTO terms (rowid, labels, text) VALUES (?, ?, ?)", [number, *terms])


def damaged() -> Refusal:
    return Refusal("memory_damaged", f"The memory in {path()} is damaged.", next=Action("memory repair"))
