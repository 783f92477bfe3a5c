"""Take a store of format 1 to the ledger. Nothing else knows that format."""

import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from functools import cache
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec.structs import replace

from rdd.config import policy as policies
from rdd.git.repo import Repo
from rdd.git.snapshot import Snapshot
from rdd.model import facts
from rdd.model.advice import Refusal
from rdd.model.change import Content, Edit
from rdd.model.facts import Fact, version_label
from rdd.model.finding import Finding
from rdd.model.job import Job
from rdd.model.receipt import Dismissal, Ground, Link, Receipt, SharedLink
from rdd.model.reviewer import ChosenReviewer
from rdd.model.risk import RAISED_BY_LENS, Evidence
from rdd.store import format_1
from rdd.store.format_1 import Round, TrackedBlocker
from rdd.store.ledger import TABLES, Writer, damaged, unpacked

Record = TypeVar("Record")
Rows = Callable[[str], Iterable[tuple[Any, ...]]]  # of a table
_OLD_TABLES = ("rounds", "receipts", "links", "blobs", "holds", "findings", "dismissals")
_MOST_TREES = 20  # each costs three git processes; the checks of older rounds are run again when needed


class _Row(NamedTuple):
    serial: int
    touched: int
    is_ended: bool
    is_blocked: bool
    round: Round


def migrate(repo: Repo, database: sqlite3.Connection) -> None:
    """Inside the caller's transaction, so a kill leaves the store as it was."""
    path = database.execute("PRAGMA database_list").fetchone()[2]
    if path:
        _keep_a_copy(path)
    old = OldStore(lambda table: database.execute(f"SELECT * FROM {table}"), may_skip=False)
    for statement in (*(f"DROP TABLE {table}" for table in _OLD_TABLES), *TABLES):
        database.execute(statement)
    old.write_to(Writer(database), repo)


def _keep_a_copy(path: str) -> None:
    """Through SQLite: closing any other handle on the file would drop this process's lock on it."""
    kept_as = f"{path}.format-1"
    draft = f"{kept_as}.draft"
    for left_by_a_kill in (draft, f"{draft}-journal"):
        with suppress(FileNotFoundError):
            os.unlink(left_by_a_kill)
    with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(draft)) as copy:
        source.backup(copy)
    os.replace(draft, kept_as)


class OldStore:
    def __init__(self, rows: Rows, may_skip: bool) -> None:
        """`may_skip` what cannot be read, as a repair does."""
        self._may_skip = may_skip
        self._rounds = [
            _Row(row[0], row[4], row[5], row[6], round) for row, round in self._decoded(rows("rounds"), Round)
        ]
        self._receipts = {row[0]: receipt for row, receipt in self._decoded(rows("receipts"), Receipt)}
        self._links: dict[int, list[Link]] = {}
        for row, link in self._decoded(rows("links"), SharedLink):
            self._links.setdefault(row[0], []).append(link.as_link())
        tracked = [one for _, one in self._decoded(rows("findings"), TrackedBlocker)]
        self._blockers = {one.finding.id: one for one in tracked if one.finding.severity == "blocker"}
        self._security_notes = [one for one in tracked if one.finding.severity != "blocker"]
        self._dismissals = [one for _, one in self._decoded(rows("dismissals"), Dismissal)]
        self._blobs = {row[0]: row[1] for row in rows("blobs")}

    def _decoded(self, rows: Iterable[tuple[Any, ...]], shape: type[Record]) -> Iterator[tuple[Any, Record]]:
        for row in rows:
            try:
                yield row, msgspec.json.decode(row[-1], type=shape)
            except (ValueError, TypeError):
                if not self._may_skip:
                    raise damaged() from None

    def write_to(self, writer: Writer, repo: Repo) -> None:
        rows = {row.serial: row for row in self._rounds if row.round.id}
        by_use = sorted(rows.values(), key=lambda row: row.touched)
        with Snapshot(repo) as snapshot:
            with_checks = [row for row in by_use if row.round.checks][-_MOST_TREES:]
            trees = {row.serial: snapshot.tree_after(row.round.base, row.round.files) for row in with_checks}
            commands = cache(lambda commit: _commands_at(snapshot, commit))
            changes = {serial: _change(rows[serial].round, trees.get(serial, "")) for serial in rows}
            for serial in sorted({*rows, *self._receipts}):
                if serial in rows:
                    round, change = rows[serial].round, changes[serial]
                    checks = _check_runs(round, change.tree, commands(round.base) if round.checks else {})
                    _add(writer, change, [change, *checks, *self._answers(round), self._status(rows[serial])])
                for approval in self._approvals(serial, changes.get(serial)):
                    writer.add(approval)
        self._write_order_of_use(writer, by_use, changes)
        for fact in self._facts_of_no_round():
            writer.add(fact)
        for row in by_use:
            self._hold(writer, row.round)

    def _write_order_of_use(
        self, writer: Writer, by_use: list[_Row], changes: dict[int, facts.Change]
    ) -> None:
        """A round that was resumed after a newer one is the last word of its review, and of its worktree."""
        newest, is_in_order = 0, True
        for row in by_use:
            is_in_order, newest = is_in_order and row.serial > newest, row.serial
            if not is_in_order:
                _add(writer, changes[row.serial], [changes[row.serial], self._status(row)])
        for row in {row.round.id: row for row in by_use}.values():
            if row.is_ended:
                writer.add(facts.Ending(is_abandoned=True, review=row.round.id))

    def _status(self, row: _Row) -> facts.Status:
        round, receipt = row.round, self._receipts.get(row.serial)
        outcome = format_1.unfinished_outcome(round)
        results = round.results.values()
        return facts.Status(
            receipt.outcome if receipt and not outcome.is_blocked else outcome,
            branch=round.branch,
            risk_level=round.level,
            lenses=round.lenses,
            evidence=round.evidence,
            findings=format_1.findings_of(round),
            checks=round.checks,
            dismissals=list(round.dismissals.values()),
            reviewers=list(dict.fromkeys([*round.readers, *(result.reviewer for result in results)])),
            one_reader=round.one_reader or any(result.together for result in results),
            awaits_correction=bool(row.is_blocked),
        )

    def _approvals(self, serial: int, change: facts.Change | None) -> Iterator[facts.Approval]:
        if serial in self._receipts:
            receipt = replace(self._receipts[serial], tree=change.tree if change else "unknown")
            key = change.key if change else ""
            yield facts.Approval(receipt, self._links.get(serial, []), review=receipt.review, key=key)

    def _answers(self, round: Round) -> Iterator[Fact]:
        asker = ChosenReviewer(round.reviewer, round.model)
        for name, times in round.looks.items():
            prompt = facts.Prompt(job=format_1.job_named(name))
            yield from (facts.Run(prompt, asker, round.created, looks=looks) for looks in times)
        for name in sorted(round.results, key=lambda name: name == "refuter"):
            result, job = round.results[name], format_1.job_named(name)
            reviewer, ids = ChosenReviewer(result.reviewer, result.model), [one.id for one in result.findings]
            yield facts.Run(_prompt(round, job), reviewer, round.created, result.summary, finding_ids=ids)
            yield from (replace(one, reviewer=result.reviewer) for one in self._verdicts(round, job, result))
            yield from (self._claim(found, round, result.reviewer) for found in result.findings)

    def _claim(self, found: Finding, round: Round | None, reviewer: str = "") -> facts.Claim:
        version = (
            next((edit.after for edit in round.files if edit.path == found.path), None) if round else None
        )
        return facts.Claim(found, self._carriers(found.id), version_label(found.path, version), reviewer)

    def _carriers(self, id: str) -> list[facts.Carrier]:
        """A blocker that was dismissed or refuted was no longer followed."""
        if id not in self._blockers:
            return []
        found = self._blockers[id].finding
        return self._blockers[id].anchors or [facts.Carrier(found.path, found.side, found.digest)]

    def _verdicts(self, round: Round, job: Job, result: format_1.Result) -> Iterator[facts.Verdict]:
        if job.role == "refuter":  # its silence left a blocker open
            asked = [found for found in format_1.findings_of(round) if found.from_model and found.blocks]
            for id, (word, reason) in ({found.id: ("", "") for found in asked} | result.verdicts).items():
                tracked = self._blockers.get(id)
                versions = tracked.refuted_with[-1] if tracked and tracked.refuted_with else []
                yield facts.Verdict(
                    id, "refuted" if word == "refuted" else "stands", reason, versions=versions
                )
        elif job.role == "validator":
            for id, (word, reason) in result.verdicts.items():
                if word == "fixed":
                    yield self._fixed(id, reason, round)
                else:
                    yield facts.Verdict(id, "open", reason, self._carriers(id))

    def _fixed(self, id: str, reason: str, round: Round) -> facts.Verdict:
        """A fix that was no longer on record had been overruled, and holds for its own content alone."""
        tracked = self._blockers.get(id)
        known = [*tracked.fixes, format_1.Fix(tracked.fix)] if tracked else []
        for fix in (fix for fix in known if fix.edits == round.correction):
            versions = [edit.after for edit in fix.edits if edit.after]
            return facts.Verdict(id, "fixed", reason, versions=versions, fix=fix.parts or [])
        return facts.Verdict(id, "fixed", reason)

    def _facts_of_no_round(self) -> Iterator[Fact]:
        results = [result for row in self._rounds for result in row.round.results.values()]
        claimed = {found.id for result in results for found in result.findings}
        for id, tracked in self._blockers.items():  # a repair may have lost its round
            if id not in claimed and tracked.finding.from_model and tracked.finding.blocks:
                yield self._claim(tracked.finding, None)
        for note in self._security_notes:
            found = note.finding
            reason = f"a lens says that this touches security: {found.claim[:300]}"
            carrier = next(iter(note.anchors), facts.Carrier(found.path, found.side, found.digest))
            yield facts.RiskRaised(
                Evidence(RAISED_BY_LENS, found.path, found.line, reason, "high", found.side), carrier
            )
        told = {
            found.id: found
            for row in self._rounds
            for found in format_1.findings_of(row.round)
            if found.state == "dismissed"
        }
        for dismissal in self._dismissals:
            about = told.get(dismissal.id)
            yield facts.Dismissed(
                dismissal, about.severity if about else "blocker", about.rule if about else ""
            )

    def _hold(self, writer: Writer, round: Round) -> None:
        edits = [*round.files, *round.vouched, *round.reading, *round.correction]
        oids = {version.oid for edit in edits for version in (edit.before, edit.after) if version}
        if not oids <= self._blobs.keys():
            return
        try:
            contents: dict[str, Content] = {oid: unpacked(self._blobs[oid]) for oid in oids}
        except zlib.error:
            if not self._may_skip:
                raise damaged() from None
            return
        writer.hold(round.key, contents)


def _add(writer: Writer, change: facts.Change, new: Iterable[Fact]) -> None:
    for fact in new:
        writer.add(replace(fact, review=change.review, key=change.key))


def _change(round: Round, tree: str) -> facts.Change:
    # It was the path of the worktree's git folder.
    folder, _, name = round.worktree.replace("\\", "/").rpartition("/")
    worktree = name if folder.endswith("/worktrees") or not name else "."
    return facts.Change(
        round.files,
        review=round.id,
        key=round.key,
        scope=round.scope,
        base=round.base,
        head=round.head,
        tree=(tree or f"unknown, of {round.key}") if round.checks else "",
        policy_from=round.base,
        compared=round.compared,
        created=round.created,
        worktree=worktree,
        branch=round.branch,
        last_switch=round.era,
        secrets=round.secrets_in_history,
        reviewer=ChosenReviewer(round.reviewer, round.model),
        prompt_size=round.prompt_size,
        has_consent=round.consented,
        intent=round.intent,
        briefing=facts.Briefing(
            guidance=round.guidance,
            task=round.task,
            messages=round.messages,
            notes=round.notes,
            dismissed=round.dismissed,
            unlike_head=round.unlike_head,
        ),
    )


def _commands_at(snapshot: Snapshot, commit: str) -> dict[str, str]:
    """By name. Format 1 kept only the names of the checks that ran."""
    content = snapshot.objects.read(f"{commit}:{policies.PATH}")
    with suppress(Refusal):
        policy = policies.parse(content if isinstance(content, bytes) else b"", policies.PATH)
        return {check.name: check.run for check in policy.check}
    return {}


def _check_runs(round: Round, tree: str, commands: dict[str, str]) -> Iterator[facts.CheckRun]:
    for number, check in enumerate(round.checks):
        yield facts.CheckRun(commands.get(check.name, ""), tree, check, format_1.check_id(round, number))


def _prompt(round: Round, job: Job) -> facts.Prompt:
    if job.role == "refuter":
        return facts.Prompt(job=job)
    if job.role == "validator":
        result = round.results["validator"]
        size = sum(shown.changed_lines for shown in result.shown or []) or 1
        return facts.Prompt(
            job=job,
            edits=round.correction,
            shown=list(_read_whole(round, round.correction, [result])),
            finding_ids=round.validating,
            budget_spent=size if round.spent else 0,
        )
    results = {format_1.job_named(name): result for name, result in round.results.items()}
    together = [one.lens for one in results if one.part == job.part and results[one].together]
    parts = [results.get(job._replace(part=part)) for part in range(1, round.parts + 1)]
    in_this_part = {shown.path for shown in results[job].shown or []}
    edits = [edit for edit in round.reading if edit.path in in_this_part or results[job].shown is None]
    shown = list(_read_whole(round, edits, parts))
    return facts.Prompt(
        job=job,
        lenses=together if results[job].together else [job.lens],
        edits=[one.edit for one in shown],
        shown=shown,
    )


def _read_whole(
    round: Round, edits: list[Edit], parts: list[format_1.Result | None]
) -> Iterator[facts.Shown]:
    """The files of which one reader's answered prompts held every changed line. The rest is read again."""
    held_all = all(parts) and any(part and part.shown is None for part in parts)
    pieces: dict[str, list[format_1.Shown]] = {}
    for shown in (shown for part in parts if part for shown in part.shown or []):
        pieces.setdefault(shown.path, []).append(shown)
    unreadable = {found.path for found in round.builtin if found.rule == "unreadable"}
    for edit in edits:
        own, level = pieces.get(edit.path, []), round.levels.get(edit.path, "medium")
        lines = sum(last - first + 1 for piece in own for first, last in (*piece.removed, *piece.added))
        if edit.path in unreadable or level == "low":
            continue
        if own and own[0].summed_up:
            yield facts.Shown(
                edit, level, Ground.GENERATED if edit.path in round.generated else Ground.LOCK_FILE
            )
        elif held_all or (own and lines == own[0].changed_lines):
            yield facts.Shown(edit, level, Ground.READ)
