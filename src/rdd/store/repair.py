"""Replace a damaged store with what can still be read from it. Nothing is made up, and the file is kept."""

import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from rdd.git.repo import Repo
from rdd.model.advice import Refusal
from rdd.model.change import Content
from rdd.model.facts import Approval, Change, Claim, Fact, Run
from rdd.store.ledger import Writer, damaged, decode, label_rows, migrations, path_of, unpacked
from rdd.store.migration import OldStore
from rdd.store.switch import Switch
from rdd.support import salvage
from rdd.support.database import connect

_KINDS = {kind.__name__: kind for kind in Fact.__subclasses__()}


class Salvage(NamedTuple):
    kept_as: str
    receipts: int


def repair(repo: Repo) -> Salvage | None:
    """None if there is nothing wrong."""
    if _is_sound(repo):
        return None
    with salvage.rebuild(path_of(repo), migrations(repo), damaged) as (old, new, kept_as):
        rows = partial(salvage.readable_rows, old)
        facts = list(_readable_facts(rows("facts")))
        if facts:
            _save(facts, dict(_readable_contents(rows("blobs"))), Writer(new))
        else:  # it may have been damaged before it could be migrated
            OldStore(rows, may_skip=True).write_to(Writer(new), repo)
        receipts = new.execute("SELECT count(*) FROM facts WHERE kind = ?", [Approval.__name__]).fetchone()[0]
        Switch(repo).require_on()  # at the last moment, as for every write to the store
    return Salvage(kept_as, receipts)


def _is_sound(repo: Repo) -> bool:
    try:
        with connect(path_of(repo), migrations(repo), write=False, damaged=damaged) as database:
            count = {
                table: database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]
                for table in ("facts", "blobs", "held", "held_blobs")
            }
            facts = list(_readable_facts(database.execute("SELECT * FROM facts")))
            contents = sum(1 for _ in _readable_contents(database.execute("SELECT * FROM blobs")))
            labels = {row for fact in facts for row in label_rows(fact)}
            return (
                (len(facts), contents) == (count["facts"], count["blobs"])
                and labels == set(database.execute("SELECT * FROM labels"))
                and database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            )
    except Refusal as refusal:
        if refusal.code != "store_damaged":
            raise
        return False


def _readable_facts(rows: Iterator[tuple[Any, ...]]) -> Iterator[Fact]:
    for serial, kind, checksum, body in rows:
        with suppress(Refusal, KeyError):
            yield decode(_KINDS[kind], serial, checksum, body)


def _readable_contents(rows: Iterator[tuple[Any, ...]]) -> Iterator[tuple[str, Content]]:
    for oid, data in rows:
        with suppress(zlib.error):
            yield oid, unpacked(data)


def _save(facts: list[Fact], contents: dict[str, Content], writer: Writer) -> None:
    claimed = {(fact.key, fact.finding.id) for fact in facts if isinstance(fact, Claim)}
    for fact in facts:
        if isinstance(fact, Run) and any((fact.key, id) not in claimed for id in fact.finding_ids):
            continue  # its reading would count, with what it found forgotten
        writer.add(fact)
        if isinstance(fact, Change):
            oids = {version.oid for edit in fact.edits for version in (edit.before, edit.after) if version}
            if oids <= contents.keys():
                writer.hold(fact.key, {oid: contents[oid] for oid in oids})
