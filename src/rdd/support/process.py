"""Run another program within limits, and leave nothing of it behind."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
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
            # A watchdog kills the group when its stdin closes, as it does if rdd dies, even by kill -9.
            watch = ["/bin/sh", "-c", f"read _; kill -s KILL -- -{child.pid}"]
            quiet = subprocess.DEVNULL
            self._watchdog = subprocess.Popen(
                watch, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, cwd="/", start_new_session=True
            )

        def send(self, signal_name: str) -> None:
            with suppress(ProcessLookupError, PermissionError):  # macOS refuses a group of zombies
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
    on_stdout: Callable[[bytes], None] | None = None,
) -> Finished:
    """A str runs in the shell. A program that cannot be started raises OSError.

    With `keep_tail`, only the last TAIL bytes of each stream are kept, and no output is too much.
    `on_stdout` gets each piece as it comes, in another thread.
    """
    if isinstance(command, list) and sys.platform == "win32":
        command = [_with_extension(command[0], env), *command[1:]]
    over = threading.Event()  # the child has ended, or has flooded a stream
    stdout, stderr = _Output(keep_tail, over, on_stdout), _Output(keep_tail, over)
    with _interrupts_held(), _starting:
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
        family = _Family(child)
        _running.add(family)
    try:
        readers = [_thread(stdout.collect, child.stdout), _thread(stderr.collect, child.stderr)]
        _thread(_feed, child.stdin, stdin)
        _thread(_await_exit, child, over)
        timed_out = not _wait_for(over, timeout)
    finally:
        _end([family])
        with _starting:
            _running.discard(family)
        family.release()
    for reader in readers:
        reader.join(_GRACE_SECONDS)  # a process that left the group may still hold the pipe
    return Finished(child.wait(), stdout.text, stderr.text, timed_out, stdout.flooded or stderr.flooded)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A child would outlive an interrupt that came between its start and its watchdog's."""
    if threading.current_thread() is not threading.main_thread():  # only that one is interrupted
        yield
        return
    arrived: list[int] = []
    held = [one for one in signal.valid_signals() if signal.getsignal(one) is signal.default_int_handler]
    for one in held:
        signal.signal(one, lambda number, _: arrived.append(number))
    try:
        yield
    finally:
        for one in held:
            signal.signal(one, signal.default_int_handler)
    if arrived:
        raise KeyboardInterrupt


class _Output:
    """What a child writes to one stream."""

    def __init__(
        self, keep_tail: bool, over: threading.Event, watch: Callable[[bytes], None] | None = None
    ) -> None:
        self._kept, self._keep_tail, self._over = bytearray(), keep_tail, over
        self._watch = watch
        self.flooded = False

    def collect(self, pipe: IO[bytes]) -> None:
        with pipe:
            for chunk in iter(lambda: pipe.read(65536), b""):
                self._kept += chunk
                if self._watch:
                    self._watch(chunk)
                if self._keep_tail:
                    del self._kept[:-TAIL]
                elif len(self._kept) > MOST_OUTPUT:
                    self.flooded = True
                    self._over.set()
                    return

    @property
    def text(self) -> str:
        return bytes(self._kept).decode(errors="replace")


def _feed(pipe: IO[bytes], data: bytes) -> None:
    with suppress(OSError), pipe:  # a child need not read its input
        left = memoryview(data)
        while left:
            left = left[pipe.write(left) :]


def _await_exit(child: subprocess.Popen[bytes], over: threading.Event) -> None:
    child.wait()
    over.set()


def _wait_for(event: threading.Event, seconds: float) -> bool:
    """In short steps, because Ctrl-C does not end a wait on Windows."""
    deadline = time.monotonic() + seconds
    while not event.is_set() and time.monotonic() < deadline:
        event.wait(min(deadline - time.monotonic(), 0.5))
    return event.is_set()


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
