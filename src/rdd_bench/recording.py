"""A shim in front of any command-line tool, and the scoring of its log.

The log has one JSON object a line: a heading with the build, then the calls.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import IO

import msgspec

from rdd_bench.calls import Call
from rdd_bench.problem import Problem
from rdd_bench.results import SCHEMA, Build, Result, build_of, decode, result_of, travelled
from rdd_bench.sandbox import MOST_BYTES, git_runs, program_name, write_launcher
from rdd_bench.score import infer_went_on, is_block

PROMPT = Path(__file__).with_name("agent-prompt.md")


class Heading(msgspec.Struct):
    schema: str
    build: Build


def prepare(binary: Path, log: Path) -> Path:
    """The folder to put first on the PATH. A log of the same build is continued."""
    build, folder = build_of(binary), log.with_name(f"{log.name}.shim")
    if binary.parent == folder:
        raise Problem("not_a_binary", f"{binary} is the shim itself. Give --binary the real tool's path.")
    if not log.exists() or not log.stat().st_size:
        _append(log, Heading(SCHEMA, build))
    elif _read(log)[0].hash != build.hash:
        raise Problem("other_build", f"{log} was recorded with another build. Give --out a new file.")
    folder.mkdir(exist_ok=True)
    write_launcher(folder / program_name(binary), [sys.executable, "-Pm", __name__, str(binary), str(log)])
    return folder


def analyze(log: Path) -> Result:
    build, calls = _read(log)
    sessions: dict[str, list[Call]] = {}
    for call in calls:
        sessions.setdefault(call.journey or "session", []).append(call)
    journeys = []
    for name, session in sessions.items():
        infer_went_on(session)
        stuck = f"it ends at a block: {session[-1].state}" if is_block(session[-1]) else ""
        journeys.append(travelled(name, session, "failed" if stuck else "completed", stuck))
    return result_of("observed", build, journeys)


def _read(log: Path) -> tuple[Build, list[Call]]:
    first, *rest = log.read_text("utf-8-sig", "replace").split("\n")
    build, calls = decode(first, Heading, f"The log {log}").build, []
    for number, line in enumerate(rest, 2):
        try:
            if line.strip():
                calls.append(msgspec.json.decode(line, type=Call))
                if not calls[-1].argv:
                    raise ValueError("`argv` is empty")
        except (ValueError, RecursionError) as error:
            raise Problem("unreadable", f"Line {number} of {log} cannot be read: {error}.") from None
    return build, calls


def _append(log: Path, entry: object) -> None:
    """In one write, so that calls at the same moment do not mix. Only its owner may read it."""
    with open(log, "ab", buffering=0, opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write(msgspec.json.encode(entry) + b"\n")


def _pass_on(source: IO[bytes] | None, target: int) -> str:
    kept = bytearray()
    assert source
    with source, suppress(BrokenPipeError), open(target, "wb", closefd=False) as out:
        for chunk in iter(lambda: os.read(source.fileno(), 65536), b""):
            kept += chunk[: MOST_BYTES - len(kept)]
            out.write(chunk)
            out.flush()
    return kept.decode(errors="replace")


def _shim(binary: str, log: str, *words: str) -> int:
    name = program_name(Path(binary))
    # The tool must find itself on the PATH, or its advice would name it by a path that skips the shim.
    path = os.pathsep.join(folder for folder in os.get_exec_path() if folder != f"{log}.shim")
    if shutil.which(name, path=path) != binary:
        path = os.path.dirname(binary) + os.pathsep + path
    with tempfile.TemporaryDirectory(prefix="rdd-bench-") as folder, ThreadPoolExecutor(2) as pool:
        trace = Path(folder, "trace")
        env = os.environ | {"PATH": path, "GIT_TRACE": str(trace)}
        child = subprocess.Popen([binary, *words], env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda received, _: child.send_signal(received))
        stdout, stderr = pool.map(_pass_on, (child.stdout, child.stderr), (1, 2))
        argv = [name, *(os.fsencode(word).decode(errors="replace") for word in words)]
        call = Call(argv, child.wait(), stdout, stderr, git_subprocesses=git_runs(trace))
    call.journey = os.environ.get("RDD_BENCH_JOURNEY", "")
    call.surface_bytes = len((stderr if call.reply else stdout + stderr).encode())
    runs = call.reply.get("model_runs")
    call.model_runs = runs if isinstance(runs, int) else 0
    try:
        _append(Path(log), call)
    except OSError as error:
        print(f"rdd-bench could not log this call in {log}: {error.strerror}.", file=sys.stderr)
    return call.exit_code if call.exit_code >= 0 else 128 - call.exit_code


if __name__ == "__main__":
    sys.exit(_shim(*sys.argv[1:]))
