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
    """Remove our folders that can be locked: the runs that made them are gone."""
    if sys.platform == "win32":
        return
    with suppress(PermissionError):  # a folder that all may write to need not be one that they may list
        for name in os.listdir(parent):
            if name.startswith(_PREFIX):
                with suppress(OSError), ExitStack() as held:
                    folder = os.path.join(parent, name)
                    if _lock(folder, held).st_uid == os.geteuid():
                        shutil.rmtree(folder, ignore_errors=True)


def _lock(folder: str, held: ExitStack) -> os.stat_result:
    if sys.platform != "win32":
        import fcntl

        handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        held.callback(os.close, handle)
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    return os.lstat(folder)
