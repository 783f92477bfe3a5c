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

from rdd.agents.git_hooks import aside
from rdd.agents.install_target import GIT_HOOKS, Held, InstallTarget, Record
from rdd.agents.plan import Edit, Left, Plan, merged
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


def apply(plan: Plan, backups: Path) -> None:
    """Make the edits. One that fails moves from `plan.edits` to `plan.left`, and the others go on."""
    site, old, new = plan.site, plan.old, plan.new
    both = {name: merged(old.files.get(name, Held()), held) for name, held in (old.files | new.files).items()}
    missing = {
        site.name(folder)
        for edit in plan.edits
        for folder in edit.path.parents
        if edit.after is not None and not os.path.lexists(folder)
    }
    folders = sorted({*old.folders, *missing})
    if plan.edits:
        _save(site, Record(choices=new.choices, files=both, folders=folders))
    for edit in plan.edits[:]:
        try:
            _write(site, edit, backups)
        except (OSError, ValueError) as error:
            plan.edits.remove(edit)
            plan.left.append(Left(edit.file, getattr(error, "strerror", None) or str(error), "unusable"))
            new.files |= {edit.file: both[edit.file]} if edit.file in both else {}
    for name in [*both, site.name(site.record_file)]:
        with suppress(ValueError):
            _clear_up(site, site.real(name))
    new.folders = sorted(name for name in reversed(folders) if _stays(site, name))
    _save(site, new)
    if backups.exists():
        for outdated in sorted(set(backups.parent.iterdir()) - {backups})[: 1 - KEPT_BACKUPS]:
            shutil.rmtree(outdated, ignore_errors=True)


def _write(site: InstallTarget, edit: Edit, backups: Path) -> None:
    if edit.set_aside:
        os.rename(edit.path, aside(edit.path))
    elif site.read(edit.file) != edit.before:
        raise ValueError("another program changed it just now")
    if edit.before is not None and edit.theirs:
        backups.mkdir(mode=0o700, parents=True, exist_ok=True)  # settings can hold keys
        write_atomically(backups.joinpath(*edit.path.parts[1:]), _bytes(edit.before))
    if edit.after is None:
        edit.path.unlink()
        return
    write_atomically(edit.path, _bytes(edit.after))
    if edit.executable and not os.access(edit.path, os.X_OK):
        edit.path.chmod(edit.path.stat().st_mode | 0o111)
    elif edit.before is None and site.scope == "user" and edit.path.suffix == ".json":
        edit.path.chmod(0o600)


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _clear_up(site: InstallTarget, path: Path) -> None:
    """Remove the drafts that a killed run left, and put back a git hook that was set aside."""
    for draft in glob.glob(f"{glob.escape(str(path))}.rdd-{'[0-9a-f]' * 8}", include_hidden=True):
        os.unlink(draft)
    if site.scope == GIT_HOOKS and os.path.lexists(aside(path)) and not os.path.lexists(path):
        os.rename(aside(path), path)


def _stays(site: InstallTarget, folder: str) -> bool:
    try:
        site.real(folder).rmdir()
    except (FileNotFoundError, ValueError):
        return False
    except OSError:  # it is not empty
        return True
    return False


def _save(site: InstallTarget, record: Record) -> None:
    if record.choices or record.files:
        plain = msgspec.to_builtins(record, order="deterministic")
        text = json.dumps(plain, indent=2) + "\n"
        if (site.read(site.record_file) or "").replace("\r\n", "\n") != text:
            write_atomically(site.record_file, text.encode())
    else:
        with suppress(FileNotFoundError, NotADirectoryError):
            site.record_file.unlink()
        if site.scope != "user":
            _stays(site, site.name(site.record_file.parent))
