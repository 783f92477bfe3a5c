"""Run `rdd` in a fork of a process that has already imported it, since imports are most of a short call.

The fork gets its own arguments, folder, environment and pipes, and runs the real `main`. The warm process
never runs a command itself, so each fork finds the modules as they are just after their import.
"""

import atexit
import os
import pickle
import re
import signal
import socket
import subprocess
import sys
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

# The interpreter and the C library read these as a process starts, so a fork would miss them.
READ_AT_START = re.compile(r"PYTHON|LC_|LD_|LANG|TZ$")
START_ENVIRONMENT = {"LANG": "C.UTF-8"}
LONGEST_MESSAGE = 128 * 1024

# Two take turns, so that one call and the next differ in what a process draws at random as it starts.
_idle = deque([None, None])  # each starts when it is first needed


def can_run(argv, env):
    """Whether a fork would behave as a new process does."""
    if sys.platform != "linux":  # Windows has no fork, and macOS's libraries do not survive one
        return False
    if len(pickle.dumps((argv, env))) > LONGEST_MESSAGE // 2:
        return False
    return {name: value for name, value in env.items() if READ_AT_START.match(name)} == START_ENVIRONMENT


def run(argv, *, cwd, env, stdin, timeout):
    """As `subprocess.run`, with the output captured as text. None if other threads keep both parents busy."""
    os.stat(cwd)  # a missing folder is the test's error, and not the command's
    try:
        parent = _idle.popleft()
    except IndexError:
        return None
    try:
        if not parent or parent.process.returncode is not None:
            parent = _WarmProcess()
        return parent.run(argv, os.path.abspath(cwd), env, stdin, timeout)
    finally:
        _idle.append(parent)


class _WarmProcess:
    """It runs one call at a time, and is not used again after one that timed out."""

    def __init__(self):
        self.line, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        argv = [sys.executable, "-P", Path(__file__).with_name("warm_process.py"), str(LONGEST_MESSAGE)]
        # Python sets its streams up by what they are at its start, so these are pipes, as a fork's will be.
        streams = {"stdin": theirs, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with theirs:
            self.process = subprocess.Popen(argv, env=START_ENVIRONMENT, cwd="/", **streams)
        atexit.register(self.close)

    def close(self):
        self.line.close()
        with self.process:
            self.process.kill()

    def run(self, argv, cwd, env, stdin, timeout):
        (their_input, our_input), (our_output, their_output), (our_errors, their_errors) = (
            os.pipe() for _ in range(3)
        )
        theirs = [their_input, their_output, their_errors]
        socket.send_fds(self.line, [pickle.dumps((argv, cwd, env, _umask()))], theirs)
        for descriptor in theirs:
            os.close(descriptor)
        child = self._receive(timeout=None)
        deadline = time.monotonic() + timeout
        pipes = ThreadPoolExecutor(3)
        try:
            pipes.submit(_write, our_input, stdin)
            readers = [pipes.submit(_read, our_output), pipes.submit(_read, our_errors)]
            exit_code = self._wait_for(child, timeout)
            streams = [reader.result(max(0, deadline - time.monotonic())) for reader in readers]
        except TimeoutError:
            raise subprocess.TimeoutExpired(argv, timeout) from None
        finally:
            pipes.shutdown(wait=False)
        return subprocess.CompletedProcess(argv, exit_code, *streams)

    def _wait_for(self, child, timeout):
        try:
            return self._receive(timeout)
        except BaseException:
            with suppress(ProcessLookupError):
                os.kill(child, signal.SIGKILL)
            self.close()
            raise

    def _receive(self, timeout):
        self.line.settimeout(timeout)
        number = self.line.recv(32)
        assert number, self.process.stderr.read().decode()
        return int(number)


def _umask():
    """`os.umask` tells it only by changing it, which other threads would notice."""
    return int(re.search(r"Umask:\s*(\d+)", Path("/proc/self/status").read_text())[1], 8)


def _write(descriptor, text):
    with suppress(BrokenPipeError), open(descriptor, "wb") as pipe:  # a command need not read its input
        pipe.write((text or "").encode(errors="backslashreplace"))


def _read(descriptor):
    with open(descriptor, encoding="utf-8", errors="backslashreplace") as pipe:
        return pipe.read()
