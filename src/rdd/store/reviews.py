"""Reviews, receipts and frozen content: one SQLite file under git's common directory."""

import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any, Self, TypeVar

import msgspec

from rdd.git.repo import Repo
from rdd.model.advice import Action, Refusal
from rdd.model.blocker import TrackedBlocker
from rdd.model.change import Content, Version
from rdd.model.receipt import Dismissal, Link, Receipt, ReceiptLink
from rdd.model.round import Round
from rdd.store import round_codec
from rdd.store.switch import Switch
from rdd.support.database import connect, transaction

Record = TypeVar("Record")
KEPT_ROUNDS, KEPT_BYTES, ALWAYS_KEPT_ROUNDS = 100, 64 * 1024 * 1024, 10

MIGRATIONS = [
    [
        """CREATE TABLE rounds (serial INTEGER PRIMARY KEY, id TEXT NOT NULL, key TEXT NOT NULL,
           worktree TEXT NOT NULL, touched INTEGER NOT NULL, ended INTEGER NOT NULL DEFAULT 0,
           blocked INTEGER NOT NULL DEFAULT 0, weight INTEGER, body BLOB NOT NULL)""",
        "CREATE INDEX rounds_by_key ON rounds (key)",
        "CREATE INDEX rounds_by_id ON rounds (id)",
        "CREATE INDEX rounds_by_use ON rounds (touched)",
        "CREATE INDEX rounds_blocked ON rounds (touched) WHERE blocked",
        "CREATE INDEX rounds_with_content ON rounds (touched, weight) WHERE weight IS NOT NULL",
        "CREATE TABLE receipts (serial INTEGER PRIMARY KEY, body BLOB NOT NULL)",
        """CREATE TABLE links (serial INTEGER NOT NULL, path TEXT NOT NULL, after TEXT NOT NULL,
           body BLOB NOT NULL)""",
        "CREATE INDEX links_by_result ON links (path, after, serial)",
        "CREATE INDEX links_by_path ON links (path, serial)",
        "CREATE INDEX links_by_round ON links (serial)",
        "CREATE TABLE blobs (oid TEXT PRIMARY KEY, data NOT NULL)",
        "CREATE TABLE holds (serial INTEGER, oid TEXT, PRIMARY KEY (serial, oid)) WITHOUT ROWID",
        "CREATE INDEX holds_by_blob ON holds (oid)",
        """CREATE TABLE findings (id TEXT PRIMARY KEY, path TEXT NOT NULL, open INTEGER NOT NULL,
           body BLOB NOT NULL)""",
        "CREATE INDEX findings_by_path ON findings (path)",
        "CREATE INDEX findings_open ON findings (open)",
        "CREATE TABLE dismissals (id TEXT PRIMARY KEY, body BLOB NOT NULL)",
    ],
]
_SECURITY_NOTE = "security-"  # starts the id of such a row, and sorts after the hexadecimal ids of blockers
_AMONG = "IN (SELECT value FROM json_each(?))"
_LINKS = "SELECT serial, links.body, receipts.body FROM links JOIN receipts USING (serial) WHERE"
_encode = msgspec.json.encode


def damaged() -> Refusal:
    return Refusal("store_damaged", "The review store cannot be read.", next=Action("review repair"))


def decode(body: bytes, shape: type[Record]) -> Record:
    try:
        return msgspec.json.decode(body, type=shape)
    except (ValueError, TypeError):
        raise damaged() from None


def decode_round(body: bytes) -> Round:
    try:
        return round_codec.decode(body)
    except (ValueError, TypeError):
        raise damaged() from None


def path_of(repo: Repo) -> str:
    return os.path.join(repo.store_dir, "reviews.sqlite3")


class Store:
    """Reads create nothing. Every write goes through `write`."""

    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._connections = ExitStack()
        self._database: sqlite3.Connection | None = None
        self._on_disk = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        self._connections.__exit__(*error)

    def _connection(self, write: bool = False) -> sqlite3.Connection:
        path = path_of(self.repo)
        exists = self._on_disk or write or (os.path.exists(path) and os.path.getsize(path) > 0)
        if self._database is None or exists != self._on_disk:
            opening = connect(path, MIGRATIONS, write=write, damaged=damaged)
            self._database, self._on_disk = self._connections.enter_context(opening), exists
        return self._database

    def _rows(self, query: str, *values: object) -> list[Any]:
        listed = [_encode(value).decode() if isinstance(value, list) else value for value in values]
        return self._connection().execute(query, listed).fetchall()

    def _rounds(self, condition: str, *values: object, most: int = 1) -> list[Round]:
        """The one that was used last comes first."""
        query = f"""SELECT serial, ended, rounds.body, receipts.body
                    FROM rounds LEFT JOIN receipts USING (serial)
                    WHERE {condition} ORDER BY touched DESC LIMIT {most}"""
        rounds = []
        for serial, ended, body, receipt in self._rows(query, *values):
            round = decode_round(body)
            round.serial, round.is_abandoned = serial, bool(ended)
            round.receipt = decode(receipt, Receipt) if receipt is not None else None
            rounds.append(round)
        return rounds

    def round_at(self, key: str) -> Round | None:
        return next(iter(self._rounds("key = ?", key)), None)

    def round_numbered(self, serial: int) -> Round | None:
        return next(iter(self._rounds("serial = ?", serial)), None)

    def round_named(self, prefix: str) -> Round | None:
        return next(iter(self._rounds("id >= ? AND id < ?", prefix, prefix + "~")), None)

    def latest(self, most: int, here: bool = True) -> list[Round]:
        return self._rounds("worktree = ? OR ?", self.repo.worktree_key, not here, most=most)

    def history(self, prefix: str, most: int) -> list[list[Round]]:
        """The rounds of each review whose id starts with `prefix`, the newest review first."""
        # A round that a repair lost has no id, but its receipt has.
        saved = (
            "SELECT json_extract(CAST(body AS TEXT), '$.review') FROM receipts WHERE serial = rounds.serial"
        )
        query = f"""SELECT coalesce(nullif(id, ''), ({saved})) AS name, json_group_array(serial) FROM rounds
                    WHERE name >= ? AND name < ? GROUP BY name ORDER BY max(serial) DESC LIMIT ?"""
        start = prefix.encode(errors="replace").decode()
        rows = self._rows(query, start, start + "~", most)
        return [self._rounds(f"serial {_AMONG}", serials, most=-1) for _, serials in rows]

    def blocked_rounds(self) -> list[Round]:
        return self._rounds("blocked", most=20)

    def links_to(self, path: str, after: Version | None) -> list[ReceiptLink]:
        query = f"{_LINKS} path = ? AND after = ? ORDER BY serial DESC LIMIT 20"
        return self._receipt_links(query, path, after.oid if after else "")

    def recent_links(self, path: str, most: int) -> list[ReceiptLink]:
        return self._receipt_links(f"{_LINKS} path = ? ORDER BY serial DESC LIMIT ?", path, most)

    def _receipt_links(self, query: str, *values: object) -> list[ReceiptLink]:
        rows = self._rows(query, *values)
        return [
            ReceiptLink(decode(link, Link), decode(receipt, Receipt), serial)
            for serial, link, receipt in rows
        ]

    def linked_paths(self, paths: list[str]) -> set[str]:
        query = "SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM links WHERE path = value)"
        return {path for (path,) in self._rows(query, paths)}

    def contents(self, oids: list[str]) -> dict[str, Content]:
        rows = self._rows(f"SELECT oid, data FROM blobs WHERE oid {_AMONG}", oids)
        try:
            return {oid: zlib.decompress(data) if isinstance(data, bytes) else data for oid, data in rows}
        except zlib.error:
            raise damaged() from None

    def tracked(self, paths: list[str]) -> list[TrackedBlocker]:
        """Those in `paths`, and the newest of all others, since code moves from file to file."""
        in_paths = f"SELECT rowid FROM findings WHERE path {_AMONG} ORDER BY rowid DESC LIMIT 1000"
        newest = "SELECT rowid FROM findings ORDER BY rowid DESC LIMIT 200"
        query = f"""SELECT body FROM findings WHERE rowid IN ({in_paths}) OR rowid IN ({newest})
                    ORDER BY rowid DESC"""
        tracked = [decode(body, TrackedBlocker) for (body,) in self._rows(query, paths)]
        return [one for one in tracked if one.finding.severity == "blocker"]

    def security_notes(self) -> list[TrackedBlocker]:
        query = "SELECT body FROM findings WHERE id > ? ORDER BY rowid DESC LIMIT 200"
        return [decode(body, TrackedBlocker) for (body,) in self._rows(query, _SECURITY_NOTE)]

    def tracked_by_id(self, ids: list[str]) -> dict[str, TrackedBlocker]:
        rows = self._rows(f"SELECT id, body FROM findings WHERE id {_AMONG}", ids)
        return {id: decode(body, TrackedBlocker) for id, body in rows}

    def tracked_closed(self) -> list[TrackedBlocker]:
        query = "SELECT body FROM findings WHERE open = 0 AND id < ? ORDER BY rowid DESC LIMIT 20"
        return [decode(body, TrackedBlocker) for (body,) in self._rows(query, _SECURITY_NOTE)]

    def tracked_open(self) -> list[TrackedBlocker]:
        rows = self._rows("SELECT body FROM findings WHERE open = 1 ORDER BY rowid DESC LIMIT 50")
        return [decode(body, TrackedBlocker) for (body,) in rows]

    def dismissals(self, ids: list[str]) -> dict[str, Dismissal]:
        rows = self._rows(f"SELECT id, body FROM dismissals WHERE id {_AMONG}", ids) if ids else []
        return {id: decode(body, Dismissal) for id, body in rows}

    def dismissals_in(self, paths: list[str], most: int) -> list[Dismissal]:
        """The newest first."""
        path = "json_extract(CAST(body AS TEXT), '$.path')"
        query = f"SELECT body FROM dismissals WHERE {path} {_AMONG} ORDER BY rowid DESC LIMIT ?"
        return [decode(body, Dismissal) for (body,) in self._rows(query, paths, most)]

    @contextmanager
    def write(self) -> Iterator["Writer"]:
        """The switch is read last, inside the transaction, so nothing lands once review is switched off."""
        database = self._connection(write=True)
        with transaction(database):
            yield Writer(database)
            Switch(self.repo).require_on()


class Writer:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.run = database.execute
        self.run_many = database.executemany

    def put_round(self, round: Round, blocked: bool) -> None:
        touched = self.run("SELECT coalesce(max(touched), 0) + 1 FROM rounds").fetchone()[0]  # no clock
        round.serial = self.run(
            """INSERT INTO rounds (serial, id, key, worktree, touched, blocked, body)
               VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET id = excluded.id,
               worktree = excluded.worktree, touched = excluded.touched, blocked = excluded.blocked,
               body = excluded.body RETURNING serial""",
            (
                round.serial or None,
                round.id,
                round.plan.change.key,
                round.plan.change.worktree,
                touched,
                blocked,
                round_codec.encode(round),
            ),
        ).fetchall()[0][0]

    def close_rounds(self, serials: Iterable[int]) -> None:
        """A later edit is no longer a correction of these."""
        self.run_many("UPDATE rounds SET blocked = 0 WHERE serial = ?", [(serial,) for serial in serials])

    def abandon(self, review_id: str) -> None:
        self.run(
            "UPDATE rounds SET ended = 1 WHERE id = ? AND serial NOT IN (SELECT serial FROM receipts)",
            (review_id,),
        )

    def put_receipt(self, serial: int, receipt: Receipt | None, links: list[Link]) -> None:
        self.run("DELETE FROM receipts WHERE serial = ?", (serial,))
        self.run("DELETE FROM links WHERE serial = ?", (serial,))
        if receipt:
            self.run("INSERT INTO receipts VALUES (?, ?)", (serial, _encode(receipt)))
            rows = [(link.edit.path, link.edit.after.oid if link.edit.after else "", link) for link in links]
            self.run_many(
                "INSERT INTO links VALUES (?, ?, ?, ?)",
                [(serial, path, after, _encode(link)) for path, after, link in rows],
            )

    def track(self, tracked: TrackedBlocker) -> None:
        row = (tracked.finding.id, tracked.finding.path, tracked.finding.blocks, _encode(tracked))
        self.run("INSERT OR REPLACE INTO findings VALUES (?, ?, ?, ?)", row)

    def track_security_note(self, note: TrackedBlocker) -> None:
        row = (_SECURITY_NOTE + note.finding.id, note.finding.path, _encode(note))
        self.run("INSERT OR REPLACE INTO findings VALUES (?, ?, 0, ?)", row)

    def stop_reaching_back(self, paths: list[str], branch: str) -> None:
        """These files have passed on this branch. Their blockers stay tracked, in case the code returns."""
        self.run(
            f"""UPDATE findings SET open = 0 WHERE open = 1 AND path {_AMONG}
                AND coalesce(json_extract(CAST(body AS TEXT), '$.branch'), ?) = ?""",
            (_encode(paths).decode(), branch, branch),
        )

    def untrack(self, ids: Iterable[str]) -> None:
        self.run_many("DELETE FROM findings WHERE id = ?", [(id,) for id in ids])

    def dismiss(self, dismissal: Dismissal) -> None:
        self.run("INSERT OR REPLACE INTO dismissals VALUES (?, ?)", (dismissal.id, _encode(dismissal)))

    def hold(self, serial: int, contents: Mapping[str, Content]) -> None:
        """Keep a round's frozen content, and drop that of the oldest rounds. Their receipts stay."""
        packed = {
            oid: zlib.compress(data, 1) if isinstance(data, bytes) else data
            for oid, data in contents.items()
            if data != "dropped"
        }
        self.run_many("INSERT OR IGNORE INTO blobs VALUES (?, ?)", packed.items())
        self.run_many("INSERT OR IGNORE INTO holds VALUES (?, ?)", [(serial, oid) for oid in packed])
        self.run("UPDATE rounds SET weight = ? WHERE serial = ?", (sum(map(len, packed.values())), serial))
        kept = self.run("SELECT serial, weight FROM rounds WHERE weight IS NOT NULL ORDER BY touched DESC")
        total = 0
        for newer, (old, weight) in enumerate(kept.fetchall()):
            total += weight
            if newer >= KEPT_ROUNDS or (newer >= ALWAYS_KEPT_ROUNDS and total > KEPT_BYTES):
                self.drop_content(old)

    def drop_content(self, serial: int) -> None:
        oids = self.run("DELETE FROM holds WHERE serial = ? RETURNING oid", (serial,)).fetchall()
        orphan = "DELETE FROM blobs WHERE oid = ? AND NOT EXISTS (SELECT 1 FROM holds WHERE oid = blobs.oid)"
        self.run_many(orphan, oids)
        # An unfinished round cannot go on without its content. Its blockers are still tracked.
        unfinished = "NOT EXISTS (SELECT 1 FROM receipts WHERE serial = rounds.serial)"
        self.run(
            f"UPDATE rounds SET weight = NULL, blocked = 0, ended = {unfinished} WHERE serial = ?", (serial,)
        )
