"""How each session found the working tree, so that its agent is not told of work that was there before."""

from __future__ import annotations

import json
import os
import stat
import zlib
from contextlib import suppress

from rdd.git.names import as_text
from rdd.git.repo import Repo
from rdd.git.status import Status
from rdd.support.folders import write_atomically

_MOST_RECORDS = 400  # two for each session
_MOST_BYTES_READ = 256 * 1024  # a larger file is known by its size and time


def record(repo: Repo, status: Status, start_file: str) -> None:
    states = {name: _state(repo, path) for name, path in _dirty(status).items()}
    write_atomically(start_file, json.dumps({"head": status.head, "dirty": states}).encode())
    with os.scandir(os.path.dirname(start_file)) as entries:
        oldest_first = sorted(entries, key=lambda entry: entry.stat().st_mtime_ns)
    for entry in oldest_first[:-_MOST_RECORDS]:
        os.unlink(entry.path)


def changed_since(repo: Repo, status: Status, start_file: str) -> set[str] | None:
    """The paths that differ from what the session found. None if that is not known."""
    try:
        with open(start_file, "rb") as file:
            start = json.load(file)
        head, states = start["head"], dict(start["dirty"])
    except (OSError, ValueError, LookupError, TypeError):
        return None
    paths = _dirty(status)
    if head != status.head:
        # A branch with no commit had no file but the dirty ones.
        words = ["diff-tree", "--no-renames", head] if head else ["ls-tree"]
        listed = repo.attempt(words[0], "-r", "-z", "--name-only", *words[1:], "HEAD")
        if listed.returncode:
            return None
        paths |= {as_text(path): path for path in listed.stdout.split(b"\0") if path}
    return {name for name, path in paths.items() if name not in states or states[name] != _state(repo, path)}


def _dirty(status: Status) -> dict[str, bytes]:
    return {as_text(path): path for path in status.unstaged + status.staged + status.conflicted}


def _state(repo: Repo, path: bytes) -> str:
    """By content, because a stash, a commit or an editor's save changes only a file's time."""
    place = os.path.join(os.fsencode(repo.root), path)
    with suppress(OSError):
        facts = os.lstat(place)
        if not stat.S_ISREG(facts.st_mode) or facts.st_size > _MOST_BYTES_READ:
            return f"{facts.st_mode} {facts.st_size} at {facts.st_mtime_ns}"
        with open(place, "rb") as file:
            return f"{facts.st_mode} {facts.st_size} {zlib.crc32(file.read())}"
    return "gone"
