"""Ways to make the machine misbehave around the real command."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from harness import Place, files_under

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs signals, limits or a POSIX shell")
needs_strace = pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
STORE = ".git/rdd/reviews.sqlite3"


class Wrapped(Place):
    """The same folder, with every command started by `wrapper`."""

    def __init__(self, place, *wrapper):
        super().__init__(place.path, place.env)
        self.wrapper = (*getattr(place, "wrapper", ()), *wrapper)

    def run(self, *argv, **options):
        return super().run(*self.wrapper, *argv, **options)


def after_shell(place, line):
    """Commands inherit what `line` sets up, such as a limit or a redirection."""
    return Wrapped(place, "bash", "-c", f'{line} && exec "$@"', "bash")


def bound_by_permissions(place):
    """Root ignores permissions, so it gives up that right."""
    if os.geteuid():
        return place
    if not (setpriv := shutil.which("setpriv")):
        pytest.skip("root needs setpriv to be bound by permissions")
    return Wrapped(place, setpriv, "--bounding-set=-dac_override,-dac_read_search", "--")


def small_files(place, kib):
    """A write past `kib` in any file fails, as on a full disk. Python would leave a cut .pyc behind."""
    return after_shell(place, f"export PYTHONDONTWRITEBYTECODE=1; trap '' XFSZ; ulimit -S -f {kib}")


def at_nth_call(place, calls, fault, nth):
    """The kernel answers the `nth` of `calls` in rdd's main thread with `fault`."""
    injection = f"--inject={calls}:{fault}:when={nth}"
    return Wrapped(place, shutil.which("strace"), "-o", os.devnull, f"--trace={calls}", injection)


@contextmanager
def read_only(folder):
    modes = {path: path.stat().st_mode for path in (folder, *folder.rglob("*"))}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        yield
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


def planted(place, code):
    """The same folder, where Python runs `code` before it runs rdd."""
    site = place.at(place.home.parent / "planted")
    site.write("sitecustomize.py", code)
    shutil.rmtree(site.path / "__pycache__", ignore_errors=True)
    return Place(place.path, place.env | {"PYTHONPATH": str(site.path)})


def before_git(place, script):
    """The same folder, where the shell runs `script` before each call of git. $git is the real one."""
    tools = place.at(place.home.parent / "meddling")
    tools.write("git", f'#!/bin/sh\ngit="{shutil.which("git")}"\n{script}\nexec "$git" "$@"\n').chmod(0o755)
    return Place(place.path, place.env | {"PATH": f"{tools.path}{os.pathsep}{place.env['PATH']}"})


def users_files(place):
    """The working tree and all of .git, less rdd's own folder."""
    ours = place.path / ".git/rdd"
    return {path: data for path, data in files_under(place.path).items() if ours not in path.parents}


def scratch_left(place):
    return os.listdir(Path(place.env["TMPDIR"]))


def is_covered(place):
    result = place.rdd("review", "validate", "--gate", "post-apply", "--strict")
    assert result.outcome in ("covered", "uncovered"), result
    return result.outcome == "covered"
