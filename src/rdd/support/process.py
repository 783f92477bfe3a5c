"""Run another program within limits, and leave nothing of it behind."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, NamedTuple

MOST_OUTPUT = 16 * 1024 * 1024  # bytes on one stream; more is a flood
TAIL = 64 * 1024
_GRACE_SECONDS = 1


class Finished(NamedTuple):
    exit_code: int
    stdout: str
    stderr: str
    timed_out: bool
    flooded: bool


class _Family:
    """A child and all that it starts: a process group, or on Windows a job."""

    if sys.platform == "win32":

        def __init__(self, child: subprocess.Popen[bytes]) -> None:
            import ctypes

            self.child, self._kernel = child, ctypes.windll.kernel32
            self._job = self._kernel.CreateJobObjectW(None, None)
            self._kernel.AssignProcessToJobObject(self._job, int(child._handle))

        def send(self, signal_name: str) -> None:
            self._kernel.TerminateJobObject(self._job, 1)
            self.child.kill()

        def release(self) -> None:
            self._kernel.CloseHandle(self._job)

    else:

        def __init__(self, child: subprocess.Popen[bytes]) -> None:
            self.child = child
            # Its stdin closes when rdd dies, even by kill -9.
            watch = ["/bin/sh", "-c", f"read _; kill -s KILL -- -{child.pid}"]
            quiet = subprocess.DEVNULL
            self._watchdog = subprocess.Popen(
                watch, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, cwd="/", start_new_session=True
            )

        def send(self, signal_name: str) -> None:
            import signal

            with suppress(ProcessLookupError, PermissionError):  # macOS says the second of zombies
                os.killpg(self.child.pid, signal.Signals[signal_name])

        def release(self) -> None:
            with self._watchdog:
                self._watchdog.kill()


_running: set[_Family] = set()
_starting = threading.Lock()


def run(
    command: list[str] | str,
    *,
    cwd: str,
    env: dict[str, str],
    stdin: bytes = b"",
    timeout: float,
    keep_tail: bool = False,
) -> Finished:
    """A str runs in the shell. A program that cannot be started raises OSError.

    With `keep_tail`, only the last TAIL bytes of each stream are kept, and no output is too much.
    """
    if isinstance(command, list) and sys.platform == "win32":
        command = [_with_extension(command[0], env), *command[1:]]
    over, flooded = threading.Event(), threading.Event()
    stdout, stderr = bytearray(), bytearray()

    def feed(pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:  # a child need not read its input
            left = memoryview(stdin)
            while left:
                left = left[pipe.write(left) :]

    def collect(pipe: IO[bytes], kept: bytearray) -> None:
        with pipe:
            while chunk := pipe.read(65536):
                kept += chunk
                if keep_tail:
                    del kept[:-TAIL]
                elif len(kept) > MOST_OUTPUT:
                    flooded.set()
                    over.set()
                    return

    def await_exit() -> None:
        child.wait()
        over.set()

    with _starting:
        child = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            cwd=cwd,
            env=env,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        _running.add(family := _Family(child))
    try:
        readers = [_thread(collect, child.stdout, stdout), _thread(collect, child.stderr, stderr)]
        _thread(feed, child.stdin)
        _thread(await_exit)
        deadline = time.monotonic() + timeout
        while not over.is_set() and (left := deadline - time.monotonic()) > 0:
            over.wait(min(left, 0.5))  # in steps, because Ctrl-C does not end a wait on Windows
        timed_out = not over.is_set()
    finally:
        _end([family])
        with _starting:
            _running.discard(family)
        family.release()
    for reader in readers:
        reader.join(_GRACE_SECONDS)  # a process that left the group may still hold the pipe
    text = [bytes(kept).decode(errors="replace") for kept in (stdout, stderr)]
    return Finished(child.wait(), text[0], text[1], timed_out, flooded.is_set())


def _with_extension(program: str, env: dict[str, str]) -> str:
    """npm installs .cmd files. shutil.which would look in the current folder first: the repository."""
    folders = [""] if os.path.dirname(program) else filter(os.path.isabs, os.get_exec_path(env))
    endings = [*env.get("PATHEXT", ".EXE;.CMD").split(";"), ""]
    candidates = (os.path.join(folder, program + ending) for folder in folders for ending in endings)
    return next(filter(os.path.isfile, candidates), program)


def stop_all() -> None:
    """End every running child. Each `run` then returns."""
    with _starting:
        _end(list(_running))


def _end(families: list[_Family]) -> None:
    """Ask first, so that a child can end what it started in groups of its own."""
    try:
        for family in families:
            family.send("SIGTERM")
        deadline = time.monotonic() + _GRACE_SECONDS
        for family in families:
            with suppress(subprocess.TimeoutExpired):
                family.child.wait(max(0, deadline - time.monotonic()))
    finally:
        for family in families:
            family.send("SIGKILL")


def _thread(job: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=job, args=arguments, daemon=True)
    thread.start()
    return thread
