"""The facts of a clone's reviews, and their frozen content: one SQLite file under git's common directory."""

import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, Self, cast

import msgspec

from rdd.git.repo import Repo
from rdd.model.advice import Action, Refusal
from rdd.model.change import Content
from rdd.model.facts import Fact, Kind
from rdd.store.switch import Switch
from rdd.support.database import Migration, connect, transaction

KEPT_CHANGES, KEPT_BYTES, ALWAYS_KEPT_CHANGES = 100, 64 * 1024 * 1024, 10
TABLES = (
    "CREATE TABLE facts (serial INTEGER PRIMARY KEY, kind TEXT, checksum INTEGER, body BLOB)",
    "CREATE INDEX facts_by_kind ON facts (kind)",
    """CREATE TABLE labels (name TEXT, value TEXT, serial INTEGER, PRIMARY KEY (name, value, serial))
       WITHOUT ROWID""",
    # Content is no fact. That of the oldest changes is dropped.
    "CREATE TABLE blobs (oid TEXT PRIMARY KEY, data NOT NULL)",
    "CREATE TABLE held (key TEXT UNIQUE NOT NULL, bytes INTEGER NOT NULL)",
    "CREATE TABLE held_blobs (key TEXT, oid TEXT, PRIMARY KEY (key, oid)) WITHOUT ROWID",
    "CREATE INDEX held_blobs_by_oid ON held_blobs (oid)",
)
_AMONG = "IN (SELECT value FROM json_each(?))"


def migrations(repo: Repo) -> list[Migration]:
    """Append to these, and never edit an old one. A new store passes through format 1 with no table."""
    return [(), partial(_to_the_ledger, repo)]


def _to_the_ledger(repo: Repo, database: sqlite3.Connection) -> None:
    if database.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
        from rdd.store.migration import migrate

        migrate(repo, database)
        return
    for statement in TABLES:
        database.execute(statement)


def damaged() -> Refusal:
    return Refusal("store_damaged", "The review store cannot be read.", next=Action("review repair"))


def path_of(repo: Repo) -> str:
    return os.path.join(repo.store_dir, "reviews.sqlite3")


def decode(kind: type[Kind], serial: int, checksum: int, body: bytes) -> Kind:
    try:
        if zlib.crc32(body) != checksum:
            raise damaged()
        fact = msgspec.json.decode(body, type=kind)
    except (ValueError, TypeError):
        raise damaged() from None
    fact.serial = serial
    return fact


def label_rows(fact: Fact) -> list[tuple[str, str, int]]:
    labels = {"review": [fact.review], "key": [fact.key], **fact.labels()}
    kind = type(fact).__name__
    return [(f"{kind} {name}", value, fact.serial) for name in labels for value in labels[name] if value]


def unpacked(data: Any) -> Content:
    """Bytes are compressed. The word for why a file was not read is stored as it is."""
    return zlib.decompress(data) if isinstance(data, bytes) else cast(Content, data)


class Ledger:
    """Reads create nothing. Every write goes through `write`."""

    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._connections = ExitStack()
        self._database: sqlite3.Connection | None = None
        self._decoded: dict[int, Fact] = {}  # a fact never changes

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        self._connections.__exit__(*error)

    def _connection(self, write: bool = False) -> sqlite3.Connection | None:
        """None while there is nothing to read."""
        path = path_of(self.repo)
        if self._database is None and (write or (os.path.exists(path) and os.path.getsize(path) > 0)):
            opening = connect(path, migrations(self.repo), write=write, damaged=damaged)
            self._database = self._connections.enter_context(opening)
        return self._database

    def _rows(self, query: str, *values: object) -> list[Any]:
        database = self._connection()
        listed = [_as_json(value) if isinstance(value, list) else value for value in values]
        return database.execute(query, listed).fetchall() if database else []

    def find(self, kind: type[Kind], most: int = -1, **labels: str | Iterable[str]) -> list[Kind]:
        serials: set[int] = set()
        for label, wanted in labels.items():
            is_one = isinstance(wanted, str)
            condition = "= ?" if is_one else _AMONG
            query = f"""SELECT DISTINCT serial FROM labels WHERE name = ? AND value {condition}
                        ORDER BY serial DESC LIMIT ?"""
            rows = self._rows(query, f"{kind.__name__} {label}", wanted if is_one else list(wanted), most)
            serials.update(serial for (serial,) in rows)
        if not labels:
            query = "SELECT serial FROM facts WHERE kind = ? ORDER BY serial DESC LIMIT ?"
            serials.update(serial for (serial,) in self._rows(query, kind.__name__, most))
        return self._load(kind, sorted(serials)[-most:] if most > 0 else sorted(serials))

    def _load(self, kind: type[Kind], serials: list[int]) -> list[Kind]:
        new = [serial for serial in serials if serial not in self._decoded]
        if new:
            query = f"SELECT serial, checksum, body FROM facts WHERE kind = ? AND serial {_AMONG}"
            self._decoded |= {row[0]: decode(kind, *row) for row in self._rows(query, kind.__name__, new)}
        if not all(isinstance(self._decoded.get(serial), kind) for serial in serials):
            raise damaged()
        return [cast(Kind, self._decoded[serial]) for serial in serials]

    def known(self, kind: type[Fact], label: str, values: Iterable[str]) -> set[str]:
        query = """SELECT wanted.value FROM json_each(?) AS wanted
                   WHERE EXISTS (SELECT 1 FROM labels WHERE name = ? AND labels.value = wanted.value)"""
        return {value for (value,) in self._rows(query, list(values), f"{kind.__name__} {label}")}

    def labels(self, kinds: Iterable[type[Fact]], label: str, prefix: str, most: int) -> list[str]:
        """The values that start with `prefix`. The one that began last comes first."""
        start = prefix.encode(errors="replace").decode()
        query = f"""SELECT value FROM labels WHERE name {_AMONG} AND value >= ? AND value < ?
                    GROUP BY value ORDER BY max(serial) DESC LIMIT ?"""
        names = [f"{kind.__name__} {label}" for kind in kinds]
        return [value for (value,) in self._rows(query, names, start, start + "~", most)]

    def contents(self, oids: list[str]) -> dict[str, Content]:
        rows = self._rows(f"SELECT oid, data FROM blobs WHERE oid {_AMONG}", oids)
        try:
            return {oid: unpacked(data) for oid, data in rows}
        except zlib.error:
            raise damaged() from None

    @contextmanager
    def write(self) -> Iterator["Writer"]:
        """The switch is read last, inside the transaction, so nothing lands once review is switched off."""
        database = self._connection(write=True)
        assert database
        try:
            with transaction(database):
                yield Writer(database)
                Switch(self.repo).require_on()
        except BaseException:
            self._decoded.clear()  # those serials will be given out again
            raise


class Writer:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._run = database.execute
        self._run_many = database.executemany

    def add(self, fact: Fact) -> None:
        kind, body = type(fact).__name__, msgspec.json.encode(msgspec.structs.replace(fact, serial=0))
        insert = "INSERT INTO facts (kind, checksum, body) VALUES (?, ?, ?)"
        fact.serial = self._run(insert, (kind, zlib.crc32(body), body)).lastrowid or 0
        self._run_many("INSERT OR IGNORE INTO labels VALUES (?, ?, ?)", label_rows(fact))

    def hold(self, key: str, contents: Mapping[str, Content]) -> None:
        """Keep content for a change, and drop that of the changes that were used longest ago."""
        held = {oid for (oid,) in self._run("SELECT oid FROM held_blobs WHERE key = ?", (key,))}
        packed = {
            oid: zlib.compress(data, 1) if isinstance(data, bytes) else data
            for oid, data in contents.items()
            if oid not in held and data != "dropped"
        }
        self._run_many("INSERT OR IGNORE INTO blobs VALUES (?, ?)", packed.items())
        self._run_many("INSERT INTO held_blobs VALUES (?, ?)", [(key, oid) for oid in packed])
        before = self._run("DELETE FROM held WHERE key = ? RETURNING bytes", (key,)).fetchall()
        size = sum(map(len, packed.values())) + sum(size for (size,) in before)
        self._run("INSERT INTO held VALUES (?, ?)", (key, size))
        total = 0
        for newer, (old, size) in enumerate(self._run("SELECT * FROM held ORDER BY rowid DESC").fetchall()):
            total += size
            if newer >= KEPT_CHANGES or (newer >= ALWAYS_KEPT_CHANGES and total > KEPT_BYTES):
                self.drop_content(old)

    def drop_content(self, key: str) -> None:
        oids = self._run("DELETE FROM held_blobs WHERE key = ? RETURNING oid", (key,)).fetchall()
        orphan = (
            "DELETE FROM blobs WHERE oid = ? AND NOT EXISTS (SELECT 1 FROM held_blobs WHERE oid = blobs.oid)"
        )
        self._run_many(orphan, oids)
        self._run("DELETE FROM held WHERE key = ?", (key,))


def _as_json(values: list[Any]) -> str:
    return msgspec.json.encode(values).decode()
