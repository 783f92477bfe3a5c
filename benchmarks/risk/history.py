"""Draw three groups of changes from a project's history, by a fixed rule.

security  a fix that names a CVE or GHSA, source files only, applied backwards
control   an ordinary commit, treated the same way, so that flagging every deletion gains nothing
ordinary  an ordinary commit, whole and forwards: what review costs day to day
"""

import hashlib
import re
import subprocess
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

RECENT_COMMITS, MOST_FILES, MOST_SOURCE_LINES = 1500, 30, 150
ADVISORY = re.compile(r"(?im)CVE-20\d\d-\d+|GHSA-|^Merge commit from fork")
HOUSEKEEPING = re.compile(r"(?i)bump|upgrad|deps|release|changelog|revert|^docs?\b|updat\w* .* to v?\d")
ABOUT_SECURITY_OR_BY_A_BOT = re.compile(r"(?i)secur|vulnerab|CVE-|GHSA-|from fork|\[bot\]")
SOURCE_SUFFIXES = (".c", ".go", ".h", ".java", ".js", ".mjs", ".php", ".py", ".rb", ".rs", ".ts", ".tsx")
ASIDE_FOLDER = re.compile(
    r"(?i)\w*test\w*|spec|__mocks__|fixtures?|e2e|docs?|examples?|vendor|benchmarks?|deno_dist"
)
ASIDE_FILE = re.compile(r"(?i)(^|/)((test|spec)_|_?version\.)|test\.|[._-](spec|pb|min)\.")


class File(NamedTuple):
    path: str
    before: bytes | None
    after: bytes | None


class Case(NamedTuple):
    project: str
    group: str
    commit: str
    subject: str
    files: list[File]


def git(folder: Path, *words: str) -> bytes:
    return subprocess.run(["git", *words], cwd=folder, capture_output=True, check=True).stdout


def draw(project: str, clone: Path, revision: str, most: int) -> list[Case]:
    """Up to `most` cases of each group, and no more of the others than there are security fixes."""
    log = git(clone, "log", "--first-parent", "--min-parents=1", "-z", "--format=%H%n%an%n%B", revision)
    commits = [entry.split("\n", 2) for entry in log.decode(errors="replace").split("\0")[:-1]]
    fixes = [c for c in commits if ADVISORY.search(c[2]) and not HOUSEKEEPING.search(c[2].split("\n")[0])]
    plain = [c for c in commits[:RECENT_COMMITS] if not ABOUT_SECURITY_OR_BY_A_BOT.search(c[1] + c[2])]
    plain.sort(key=lambda commit: hashlib.sha256(commit[0].encode()).digest())

    def cases(group: str, pool: list[list[str]], read: Callable[[Path, str], list[File]]) -> Iterator[Case]:
        for commit, _, message in pool:
            try:
                if files := read(clone, commit):
                    yield Case(project, group, commit, message.split("\n")[0], files)
            except subprocess.CalledProcessError:
                continue  # a filtered clone lacks a large file

    security = list(islice(cases("security", fixes, source_backwards), most))
    return [
        *security,
        *islice(cases("control", plain[::2], source_backwards), len(security)),
        *islice(cases("ordinary", plain[1::2], whole), len(security)),
    ]


def whole(clone: Path, commit: str) -> list[File]:
    rows = _changed(clone, commit)
    return [_read(clone, *row) for row in rows] if len(rows) <= MOST_FILES else []


def source_backwards(clone: Path, commit: str) -> list[File]:
    rows = [row for row in _changed(clone, commit) if _is_source(row[0])]
    if not rows or len(rows) > MOST_FILES:
        return []
    counts = git(clone, "diff-tree", "-r", "--numstat", f"{commit}^", commit, "--", *(row[0] for row in rows))
    size = sum(int(count) for line in counts.splitlines() for count in line.split()[:2] if count.isdigit())
    return [_read(clone, path, new, old) for path, old, new in rows] if 0 < size <= MOST_SOURCE_LINES else []


def _is_source(path: str) -> bool:
    aside = any(map(ASIDE_FOLDER.fullmatch, path.split("/")[:-1])) or ASIDE_FILE.search(path)
    return path.endswith(SOURCE_SUFFIXES) and not aside


def _changed(clone: Path, commit: str) -> list[tuple[str, str, str]]:
    """The path and both hashes of each regular file."""
    raw = git(clone, "diff-tree", "-r", "-z", "--no-renames", f"{commit}^", commit)
    fields = iter(raw.decode(errors="replace").split("\0")[:-1])
    rows = [(header[1:].split(), next(fields)) for header in fields]
    return [(path, row[2], row[3]) for row, path in rows if not {"120000", "160000"} & {*row[:2]}]


def _read(clone: Path, path: str, *hashes: str) -> File:
    before, after = (git(clone, "cat-file", "blob", oid) if int(oid, 16) else None for oid in hashes)
    return File(path, before, after)
