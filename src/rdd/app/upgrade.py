"""Update rdd through the installer and from the source that it came from, then sync."""

import json
import os
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path

from msgspec import Struct

from rdd.agents import origin
from rdd.agents.origin import Origin
from rdd.git.hooks import remote_commit
from rdd.git.repo import outside_git
from rdd.model.advice import Refusal
from rdd.secrets import redact
from rdd.support import process

_SECONDS = 900

OnStep = Callable[[list[str]], None]  # told each of the installer's commands before it runs


class UpgradeOutcome(StrEnum):
    NOT_MANAGED = "not_managed"
    UP_TO_DATE = "up_to_date"
    UPDATE_AVAILABLE = "update_available"
    UNKNOWN = "unknown"
    UPGRADED = "upgraded"


class SyncSummary(Struct):
    outcome: str | None
    failed: bool
    left_files: bool
    notes: list[str]


class UpgradeResult(Struct):
    outcome: UpgradeOutcome
    origin: Origin | None
    latest: str | None = None  # the commit that the source is at
    sync: SyncSummary | None = None


def check() -> UpgradeResult:
    """Only look whether the source has changed."""
    source = origin.find()
    if not source or source.editable:
        return UpgradeResult(UpgradeOutcome.NOT_MANAGED, source)
    latest = _latest_commit(source)
    is_current = latest == source.commit if latest else source.matches_folder()
    if is_current is None:
        return UpgradeResult(UpgradeOutcome.UNKNOWN, source, latest)
    outcome = UpgradeOutcome.UP_TO_DATE if is_current else UpgradeOutcome.UPDATE_AVAILABLE
    return UpgradeResult(outcome, source, latest)


def upgrade(cwd: str | None, on_step: OnStep) -> UpgradeResult:
    result = check()
    before = result.origin
    if not before or result.outcome is UpgradeOutcome.NOT_MANAGED:
        return result
    if result.outcome is not UpgradeOutcome.UP_TO_DATE:
        _run_installer(before, on_step)
        after = origin.find() or before
        if result.latest and after.commit == before.commit:
            raise _failed(f"{before.installer} finished, but rdd is still at {before.commit[:12]}.")
        result = UpgradeResult(UpgradeOutcome.UPGRADED, before._replace(commit=after.commit), result.latest)
    result.sync = _sync(cwd or ".")
    return result


def _latest_commit(source: Origin) -> str | None:
    if not source.commit:
        return None
    latest = remote_commit(source.url, source.revision or "HEAD")
    is_pinned_to_a_commit = latest is None and source.revision and source.commit.startswith(source.revision)
    return source.commit if is_pinned_to_a_commit else latest


def _run_installer(source: Origin, on_step: OnStep) -> None:
    if os.name == "nt":  # uv and pipx put a second launcher on the PATH, and that is the one that runs
        folders = (Path(sysconfig.get_path("scripts")), Path(sys.argv[0]).parent)
        origin.free_launchers(folder / "rdd.exe" for folder in folders)
    with tempfile.TemporaryDirectory() as nowhere:  # installers read settings from the folder they run in
        for step in source.steps():
            on_step(step)
            try:
                done = process.run(step, cwd=nowhere, env=outside_git(), timeout=_SECONDS, keep_tail=True)
            except FileNotFoundError:
                raise _failed(f"{step[0]} installed this rdd, and is not on the PATH.") from None
            if done.exit_code:
                said = redact(done.stderr).strip()[-800:] or "it did not finish"
                raise _failed(f"{source.installer} could not upgrade rdd:\n{said}")


def _sync(cwd: str) -> SyncSummary:
    """In a new process, because this one still has the old code."""
    words = [sys.executable, "-P", "-m", "rdd", "sync", "--json"]
    done = process.run(words, cwd=cwd, env=outside_git(), timeout=_SECONDS)
    reply = json.loads(done.stdout) if done.stdout.startswith("{") else {}
    return SyncSummary(
        reply.get("outcome"),
        failed=bool(done.exit_code),
        left_files=bool(reply.get("left")),
        notes=reply.get("notes", []),
    )


def _failed(message: str) -> Refusal:
    return Refusal("upgrade_failed", message, needs="world")
