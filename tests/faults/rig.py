"""Ways to make the machine misbehave around the real command."""

import os
import shutil
from pathlib import Path

import pytest
from harness import Place, files_under

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs signals, limits or a POSIX shell")
STORE = ".git/rdd/reviews.sqlite3"


class Wrapped(Place):
    """The same folder, with every command started by `wrapper`."""

    def __init__(self, place, *wrapper):
        super().__init__(place.path, place.env)
        self.wrapper = wrapper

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
