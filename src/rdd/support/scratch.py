"""Scratch folders hold copies of the user's code, so not even those of a killed run may stay."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

_PREFIX = "rdd-scratch-"


@contextmanager
def scratch_folder() -> Iterator[str]:
    """It is locked while in use, and the system frees the lock when its holder dies."""
    # tempfile's own choice can be the current folder, which is the user's working tree.
    places = [os.environ.get(name, "") for name in ("TMPDIR", "TEMP")]
    parent = os.path.abspath(next((place for place in places if os.access(place, os.W_OK)), "/tmp"))
    _sweep(parent)
    while True:
        with ExitStack() as held:
            made = tempfile.TemporaryDirectory(prefix=_PREFIX, dir=parent, ignore_cleanup_errors=True)
            folder = held.enter_context(made)
            try:
                _lock(folder, held)
            except (BlockingIOError, FileNotFoundError):
                continue  # another run swept it before it was locked
            yield folder
            return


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
        doomed = os.path.join(os.path.dirname(folder), f"{_PREFIX}{os.urandom(8).hex()}")
        os.rename(folder, doomed)
        for parent, _, names in os.walk(doomed):
            for path in (os.path.join(parent, name) for name in names):
                if not os.path.islink(path):
                    os.chmod(path, 0o600)  # git's objects are read-only, and Windows deletes no such file
        shutil.rmtree(doomed, ignore_errors=True)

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
                shutil.rmtree(folder, ignore_errors=True)
