"""Watch a sandbox from outside, and end it when it takes too much.

The kernel's own limits do not fit: they hold for one process each, the one on processes spares root, and the
one on memory counts addresses, of which Node and Java reserve far more than they use.
"""

import json
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

MOST_MEMORY = 4 * 2**30  # bytes, of all its processes and all that they write
MOST_PROCESSES = 256
_SECONDS_BETWEEN_LOOKS = 0.05


class Watch:
    def __init__(self, started: str, root: str, handed_in: int) -> None:
        self._started = started  # where bubblewrap notes the sandbox's first process
        self._writable = ("/", "/dev", root)
        self._handed_in = handed_in
        self.over = threading.Event()
        self.trouble = ""

    def keep(self) -> None:
        while not self.trouble and not self.over.wait(_SECONDS_BETWEEN_LOOKS):
            with suppress(OSError, ValueError):  # it has not started yet, or has just ended
                self._look()

    def _look(self) -> None:
        with open(self._started, "rb") as file:
            first = json.load(file)["child-pid"]
        inside = f"/proc/{first}/root"
        if os.stat(f"{inside}/proc").st_dev == os.stat("/proc").st_dev:
            return  # it still sees this machine's processes
        self.trouble = self._excess(inside)
        if self.trouble:
            os.kill(first, signal.SIGKILL)  # and with it, the kernel ends all the others

    def _excess(self, inside: str) -> str:
        processes = [name for name in os.listdir(f"{inside}/proc") if name.isdigit()]
        if len(processes) > MOST_PROCESSES:
            return f"It was stopped for running more than {MOST_PROCESSES} processes."
        held = sum(_memory_of(f"{inside}/proc/{name}") for name in processes)
        written = sum(_bytes_in(inside + folder) for folder in set(self._writable)) - self._handed_in
        if held + written > MOST_MEMORY:
            return f"It was stopped for taking more than {MOST_MEMORY // 2**20:,} MiB, in memory and files."
        return ""


@contextmanager
def watched(started: str, root: str, handed_in: int) -> Iterator[Watch]:
    watch = Watch(started, root, handed_in)
    thread = threading.Thread(target=watch.keep, daemon=True)
    thread.start()
    try:
        yield watch
    finally:
        watch.over.set()
        thread.join()


def _memory_of(process: str) -> int:
    try:
        with open(f"{process}/statm", "rb") as file:
            return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    except (OSError, IndexError):
        return 0  # it has ended


def _bytes_in(file_system: str) -> int:
    try:
        usage = os.statvfs(file_system)
    except OSError:
        return 0  # the other limits still hold
    return (usage.f_blocks - usage.f_bfree) * usage.f_frsize
