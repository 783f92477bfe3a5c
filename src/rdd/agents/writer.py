"""The only code that changes other programs' files.

The record is written first, with both the old and the new claims. So wherever a run is cut short,
each file is whole and the next run, or an uninstall, knows what is rdd's.
"""

import errno
import glob
import json
import os
import shutil
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import msgspec

from rdd.agents import backups, git_hooks
from rdd.agents.install_target import InstallTarget
from rdd.agents.interface import InstallScope
from rdd.agents.plan import FileWrite, InstallPlan, WritePlan
from rdd.agents.record import InstallRecord, merged
from rdd.support.folders import data_folder, write_atomically
from rdd.support.lock import locked

KEPT_BACKUPS = 20  # runs


def alone() -> AbstractContextManager[None]:
    """One run at a time."""
    return locked(os.path.join(data_folder(), "install.lock"))


def apply(plan: InstallPlan, backup: Path) -> None:
    """Make the writes, and bring the record up to date."""
    target = plan.target
    in_between = _record_in_between(plan)
    if plan.writes:
        _save_record(target, in_between)
    for failed in write_files(plan, backup):
        if failed.file in in_between.files:
            plan.new.files[failed.file] = in_between.files[failed.file]
    for name in [*in_between.files, target.name(target.record_file)]:
        with suppress(ValueError):
            _clear_up(target, target.real(name))
    innermost_first = reversed(in_between.folders)
    plan.new.folders = sorted(name for name in innermost_first if not _remove_if_empty(target, name))
    _save_record(target, plan.new)


def write_files(plan: WritePlan, backup: Path) -> list[FileWrite]:
    """One that fails moves from `plan.writes` to `plan.left`, and the others go on. Returns the failures."""
    failures = []
    for write in plan.writes[:]:
        try:
            _write(plan.target, write, backup)
        except (OSError, ValueError) as error:
            plan.writes.remove(write)
            plan.leave_unusable(write.file, error)
            failures.append(write)
    if backup.exists():
        for outdated in backups.newest_first()[KEPT_BACKUPS:]:
            shutil.rmtree(outdated.folder, ignore_errors=True)
    return failures


def _record_in_between(plan: InstallPlan) -> InstallRecord:
    """True at every moment of the run: it claims what was written before, and what is about to be."""
    old, new = plan.old, plan.new
    files = {name: merged(old.claims_on(name), new.claims_on(name)) for name in old.files | new.files}
    folders = set(old.folders)
    for write in plan.writes:
        if write.after is not None:
            folders |= {
                plan.target.name(folder) for folder in write.path.parents if not os.path.lexists(folder)
            }
    return InstallRecord(choices=new.choices, files=files, folders=sorted(folders))


def _write(target: InstallTarget, write: FileWrite, backup: Path) -> None:
    path = write.path
    if write.set_aside:
        git_hooks.set_aside(path)
    elif target.read(write.file) != write.before:
        raise ValueError("another program changed it just now")
    if write.before is not None and write.needs_backup:
        backups.keep(backup, path, _bytes(write.before))
    if write.after is None:
        path.unlink()
        return
    if write.in_place:
        _overwrite(path, _bytes(write.after))
    else:
        write_atomically(path, _bytes(write.after))
    if write.executable and not os.access(path, os.X_OK):
        path.chmod(path.stat().st_mode | 0o111)
    elif write.before is None and target.scope is InstallScope.USER and path.suffix == ".json":
        path.chmod(0o600)  # the agent may later keep keys in it


def _overwrite(path: Path, content: bytes) -> None:
    """It grows first, so that a full disk stops the write before any of the old content is gone."""
    with path.open("r+b", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        try:
            if file.write(content[size:]) < len(content[size:]):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        except OSError:
            file.truncate(size)
            raise
        file.seek(0)
        file.write(content[:size])
        file.truncate(len(content))


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _clear_up(target: InstallTarget, path: Path) -> None:
    """Remove the drafts that a killed run left, and put back a git hook that was set aside."""
    for draft in glob.glob(f"{glob.escape(str(path))}.rdd-{'[0-9a-f]' * 8}", include_hidden=True):
        os.unlink(draft)
    if target.is_git_hooks:
        git_hooks.settle(path)


def _remove_if_empty(target: InstallTarget, folder: str) -> bool:
    """Returns whether rdd is done with the folder."""
    if target.is_link(folder):  # the user has put a link in its place
        return True
    try:
        target.real(folder).rmdir()
    except (FileNotFoundError, ValueError):
        return True
    except OSError:  # it is not empty
        return False
    return True


def _save_record(target: InstallTarget, record: InstallRecord) -> None:
    if not (record.choices or record.files):
        with suppress(FileNotFoundError, NotADirectoryError):
            target.record_file.unlink()
        if target.repo:
            _remove_if_empty(target, target.name(target.record_file.parent))
        return
    text = json.dumps(msgspec.to_builtins(record, order="deterministic"), indent=2) + "\n"
    with suppress(ValueError, RecursionError):  # a project's formatter may have laid it out anew
        if json.loads(target.read(target.record_file) or "") == json.loads(text):
            return
    write_atomically(target.record_file, text.encode())
