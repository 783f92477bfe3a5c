"""Scratch folders hold copies of the user's code, so not even those of a killed run may stay."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

_PREFIX = "rdd-scratch-"


@contextmanager
def scratch_folder() -> Iterator[str]:
    """It is locked while in use, and the system frees the lock when its holder dies."""
    # tempfile is slow to load, and its choice can be the current folder, which is the user's working tree.
    places = [os.environ.get(name, "") for name in ("TMPDIR", "TEMP")]
    parent = os.path.abspath(next((place for place in places if os.access(place, os.W_OK)), "/tmp"))
    _sweep(parent)
    while True:
        with ExitStack() as held:
            folder = _new_name_in(parent)
            os.mkdir(folder, 0o700)
            held.callback(_remove, folder)
            try:
                _lock(folder, held)
            except (BlockingIOError, FileNotFoundError):
                continue  # another run swept it before it was locked
            yield folder
            return


def _new_name_in(parent: str) -> str:
    return os.path.join(parent, f"{_PREFIX}{os.urandom(8).hex()}")


def _remove(folder: str) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    # What is left is read-only: git's objects on Windows, or a folder that a check or a proof made.
    if os.path.isdir(folder) and not os.path.islink(folder):
        _make_writable(folder)
        for parent, folders, files in os.walk(folder):
            for name in folders + files if sys.platform == "win32" else folders:
                _make_writable(os.path.join(parent, name))
        shutil.rmtree(folder, ignore_errors=True)


def _make_writable(path: str) -> None:
    if not os.path.islink(path):
        with suppress(OSError):
            os.chmod(path, 0o700)


def _sweep(parent: str) -> None:
    """Remove our folders that nobody has locked: the runs that made them are gone."""
    with suppress(PermissionError):  # a folder that all may write to need not be one that they may list
        for name in os.listdir(parent):
            if name.startswith(_PREFIX):
                with suppress(OSError):
                    _remove_unless_locked(os.path.join(parent, name))


if sys.platform == "win32":
    import _winapi

    _SHARED_BUT_FOR_DELETING, _OF_A_FOLDER = 0x3, 0x0200_0000

    def _lock(folder: str, held: ExitStack) -> None:
        """Windows renames no folder that is held open."""
        how = (_winapi.GENERIC_READ, _SHARED_BUT_FOR_DELETING, 0, _winapi.OPEN_EXISTING, _OF_A_FOLDER, 0)
        held.callback(_winapi.CloseHandle, _winapi.CreateFile(folder, *how))

    def _remove_unless_locked(folder: str) -> None:
        if os.lstat(folder).st_reparse_tag:  # a link, so none of ours
            return
        doomed = _new_name_in(os.path.dirname(folder))
        os.rename(folder, doomed)
        _remove(doomed)

else:
    import fcntl

    def _lock(folder: str, held: ExitStack) -> None:
        handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        held.callback(os.close, handle)
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        os.lstat(folder)  # it may have been swept between those two steps

    def _remove_unless_locked(folder: str) -> None:
        with ExitStack() as held:
            _lock(folder, held)
            if os.lstat(folder).st_uid == os.geteuid():
                _remove(folder)
