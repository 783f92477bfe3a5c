"""A scratch user: their home, PATH, model and folder. Nothing of the real user's is in reach by name."""

import os
import select
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from rdd_bench import model
from rdd_bench.calls import Call
from rdd_bench.problem import Failed, Unsupported

MOST_SECONDS = 120
MOST_BYTES = 2**24
_SYSTEM = ("git", "ssh-keygen", "sh", "env", "cat", "sed", "uname", "dirname", "basename", "realpath", "node")
_GIT_CONFIG = """[user]\nname = Bench\nemail = bench@example.com\n[init]\ndefaultBranch = main
[gc]\nauto = 0\n[maintenance]\nauto = false\n[core]\nfsync = none\n[protocol "file"]\nallow = always\n"""


def program_name(binary: Path) -> str:
    return binary.name.removesuffix(".exe")


def write_launcher(path: Path, argv: list[str]) -> None:
    if os.name == "nt":
        path.with_name(f"{path.name}.cmd").write_text(f"@{subprocess.list2cmdline(argv)} %*\n")
    else:
        path.write_bytes(os.fsencode(f'#!/bin/sh\nexec {shlex.join(argv)} "$@"\n'))
        path.chmod(0o755)


def git_runs(trace: Path) -> int:
    """From the file that GIT_TRACE names, which is then removed."""
    runs = trace.read_bytes().count(b"trace: built-in: git ") if trace.exists() else 0
    trace.unlink(missing_ok=True)
    return runs


def ask_once(binary: Path, *words: str) -> Call:
    """What the tool tells a new user."""
    with tempfile.TemporaryDirectory(prefix="rdd-bench-") as folder:
        box = Sandbox(Path(folder).resolve(), binary)
        return box.run([box.tool, *words, "--json"])


class Sandbox:
    def __init__(self, root: Path, binary: Path) -> None:
        self.root, self.tool = root, program_name(binary)
        self.home, self.cwd, self.model, tools = root / "home", root / "work", root / "model", root / "bin"
        self.finding = ""  # the last one that a reply listed
        for folder in (self.home, self.cwd, self.model, tools, root / "tmp"):
            folder.mkdir(parents=True)
        (self.home / ".gitconfig").write_text(_GIT_CONFIG)
        (self.model / "mood").write_text("well")
        path = [tools, *self._provide_programs(binary, tools)]
        write_launcher(
            tools / "fake-model", [sys.executable, "-IS", model.__file__, str(self.model), self.tool]
        )
        if self.tool != "python3":
            write_launcher(tools / "python3", [sys.executable])
        self.env = {
            name: os.environ[name] for name in ("SYSTEMROOT", "COMSPEC", "PATHEXT") if name in os.environ
        }
        self.env |= dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(self.home))
        self.env |= dict.fromkeys(("TMPDIR", "TEMP"), str(root / "tmp"))
        self.env |= {
            "PATH": os.pathsep.join(map(str, path)),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CEILING_DIRECTORIES": str(root),
            "GIT_ALLOW_PROTOCOL": "file",
            "GIT_EDITOR": ":",
            "LANG": "C.UTF-8",
            "TERM": "dumb",
            "RDD_REVIEWER": "command:fake-model",
        }

    def _provide_programs(self, binary: Path, tools: Path) -> list[Path]:
        """Link the tool and the system's basics into `tools`. On Windows, return their folders."""
        found = {name: shutil.which(name) for name in _SYSTEM if name != self.tool}
        programs = {self.tool: binary} | {name: Path(path) for name, path in found.items() if path}
        if os.name == "nt":
            return [path.parent for path in programs.values()]
        for name, path in programs.items():
            (tools / name).symlink_to(path)
        return []

    def expand(self, text: str) -> str:
        if "{key}" in text:
            text = text.replace("{key}", (self.home / ".ssh/id_ed25519.pub").read_text().strip())
        return text.replace("{root}", self.root.as_posix()).replace("{finding}", self.finding)

    def run(self, argv: list[str], stdin: str = "", answers: list[str] | None = None) -> Call:
        """With `answers`, even none, it runs at a terminal, and each question takes the next of them."""
        program = shutil.which(argv[0], path=self.env["PATH"])
        if not program:
            return Call(argv, 127, stderr=f"{argv[0]}: command not found")
        trace, paths = self.root / "trace", [self.root / name for name in ("stdin", "stdout", "stderr")]
        paths[0].write_bytes(stdin.encode())
        # Files, not pipes: a child that the tool leaves behind cannot keep the benchmark waiting.
        with paths[0].open("rb") as given, paths[1].open("wb") as out, paths[2].open("wb") as err:
            screen = _Terminal(answers) if answers is not None else None
            streams = [given.fileno(), out.fileno(), err.fileno()]
            if screen:
                streams = [screen.theirs, streams[1] if "--json" in argv else screen.theirs, screen.theirs]
            with subprocess.Popen(
                [program, *argv[1:]],
                cwd=self.cwd,
                env=self.env | {"GIT_TRACE": str(trace)},
                stdin=streams[0],
                stdout=streams[1],
                stderr=streams[2],
                start_new_session=True,  # or a question could be put to the real user's terminal
            ) as process:
                try:
                    err.write(screen.converse() if screen else b"")
                    process.wait(MOST_SECONDS)
                except subprocess.TimeoutExpired:
                    raise Failed(f"`{shlex.join(argv)}` did not end within {MOST_SECONDS} s") from None
                finally:
                    process.kill()
        if any(path.stat().st_size > MOST_BYTES for path in paths[1:]):
            raise Failed(f"`{shlex.join(argv)}` printed more than {MOST_BYTES // 2**20} MiB")
        stdout, stderr = (path.read_text("utf-8", "replace") for path in paths[1:])
        call = Call(argv, process.returncode, stdout, stderr, questions=screen.questions if screen else 0)
        call.git_subprocesses = git_runs(trace)
        for run in self.model.glob("*.run"):
            call.model_runs += 1
            run.unlink()
        with suppress(LookupError, TypeError):
            self.finding = str(call.reply["findings"][0]["id"])
        return call


class _Terminal:
    def __init__(self, answers: list[str]) -> None:
        if not hasattr(os, "openpty"):
            raise Unsupported("this system has no pseudo-terminals")
        self._ours, self.theirs = os.openpty()
        self._answers, self.questions = answers, 0

    def converse(self) -> bytes:
        """A question is an unfinished line that ends like one, then silence. The default answer is Enter."""
        os.close(self.theirs)
        screen, deadline = bytearray(), time.monotonic() + MOST_SECONDS
        with open(self._ours, "r+b", buffering=0) as terminal, suppress(OSError):  # Linux ends one with EIO
            while time.monotonic() < deadline and len(screen) <= MOST_BYTES:
                if select.select([terminal], [], [], 0.2)[0]:
                    chunk = terminal.read(65536)
                    if not chunk:
                        break
                    screen += chunk
                elif screen[-8:].rstrip(b" ").endswith((b"?", b":", b"]", b")", b">")):
                    self.questions += 1
                    terminal.write(f"{self._answers.pop(0) if self._answers else ''}\n".encode())
        return bytes(screen)
