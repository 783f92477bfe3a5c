"""The only code that changes other programs' files.

The record is written first, with both the old and the new claims. So wherever a run is cut short,
each file is whole and the next run, or an uninstall, knows what is rdd's.
"""

import glob
import json
import os
import shutil
import time
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import msgspec

from rdd.agents import git_hooks
from rdd.agents.install_target import InstallTarget
from rdd.agents.interface import InstallScope
from rdd.agents.plan import FileWrite, InstallPlan
from rdd.agents.record import InstallRecord, merged
from rdd.support.folders import data_folder, write_atomically
from rdd.support.lock import locked

KEPT_BACKUPS = 20  # runs


def alone() -> AbstractContextManager[None]:
    """One run at a time."""
    return locked(os.path.join(data_folder(), "install.lock"))


def new_backup_folder() -> Path:
    """Numbered, so that the oldest sorts first whatever the clock said."""
    backups = Path(data_folder(), "backups")
    last = max((int(earlier.name[:6]) for earlier in backups.glob("[0-9]" * 6 + "-*")), default=0)
    return backups / f"{last + 1:06}-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"


def apply(plan: InstallPlan, backup: Path) -> None:
    """Make the writes. One that fails moves from `plan.writes` to `plan.left`, and the others go on."""
    target = plan.target
    in_between = _record_in_between(plan)
    if plan.writes:
        _save_record(target, in_between)
    for write in plan.writes[:]:
        try:
            _write(target, write, backup)
        except (OSError, ValueError) as error:
            plan.writes.remove(write)
            plan.leave_unusable(write.file, error)
            if write.file in in_between.files:
                plan.new.files[write.file] = in_between.files[write.file]
    for name in [*in_between.files, target.name(target.record_file)]:
        with suppress(ValueError):
            _clear_up(target, target.real(name))
    innermost_first = reversed(in_between.folders)
    plan.new.folders = sorted(name for name in innermost_first if not _remove_if_empty(target, name))
    _save_record(target, plan.new)
    if backup.exists():
        for outdated in sorted(set(backup.parent.iterdir()) - {backup})[: 1 - KEPT_BACKUPS]:
            shutil.rmtree(outdated, ignore_errors=True)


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
        os.rename(path, git_hooks.aside(path))
    elif target.read(write.file) != write.before:
        raise ValueError("another program changed it just now")
    if write.before is not None and write.needs_backup:
        backup.mkdir(mode=0o700, parents=True, exist_ok=True)  # settings can hold keys
        write_atomically(backup.joinpath(*path.parts[1:]), _bytes(write.before))
    if write.after is None:
        path.unlink()
        return
    write_atomically(path, _bytes(write.after))
    if write.executable and not os.access(path, os.X_OK):
        path.chmod(path.stat().st_mode | 0o111)
    elif write.before is None and target.scope is InstallScope.USER and path.suffix == ".json":
        path.chmod(0o600)  # the agent may later keep keys in it


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _clear_up(target: InstallTarget, path: Path) -> None:
    """Remove the drafts that a killed run left, and put back a git hook that was set aside."""
    for draft in glob.glob(f"{glob.escape(str(path))}.rdd-{'[0-9a-f]' * 8}", include_hidden=True):
        os.unlink(draft)
    if target.is_git_hooks:
        git_hooks.put_back(path)


def _remove_if_empty(target: InstallTarget, folder: str) -> bool:
    """Returns whether rdd is done with the folder."""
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
    if (target.read(target.record_file) or "").replace("\r\n", "\n") != text:
        write_atomically(target.record_file, text.encode())
