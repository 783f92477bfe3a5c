"""Draw changes from a project's history by a fixed rule, and split them into two parts by a hash.

regression  a commit that a later one blames, by hash or pull request, for the bug that it mends
ordinary    a commit of the same size limits that no later one blames
"""

import hashlib
import re
import subprocess
from collections.abc import Iterable, Iterator
from enum import StrEnum
from itertools import islice, zip_longest
from pathlib import Path

from msgspec import Struct

HISTORY = 8000
TOO_RECENT = 300  # commits; their regressions may not have been found yet
ORDINARY_PER_PROJECT = 24
MOST_FILES, MOST_CHANGE_LINES, MOST_FIX_LINES = 15, 300, 40
TUNING_SHARE = 0.4

COMMIT_OR_PULL = r"(?:commit\s+|PR\s+|https://github\.com/\S+/(?:pull|commit)/)?#?([0-9a-f]{7,40}|\d{3,6})\b"
BLAMES = re.compile(
    r"(?im)(?:(?:regress\w*|introduced|broken?|caused)\b[^\n#]{0,12}?\b(?:in|by|from|since|of)\s+"
    r"|^Fixes: (?=[0-9a-f]{7}))" + COMMIT_OR_PULL
)
NOT_ABOUT_BEHAVIOUR = re.compile(
    r"(?i)\b(?:revert|build|compil\w+|warning|lint|typo|docs?|tests?|ci|perf\w*|flak\w+)\b"
)
SOURCE_ENDINGS = (".c", ".go", ".h", ".java", ".js", ".mjs", ".php", ".py", ".rb", ".rs", ".ts", ".tsx")
ASIDE = re.compile(
    r"(?:^|/)(?:(?:[\w-]*test[\w-]*|spec|fixtures?|e2e|docs?|examples?|vendor)/|test_)|[._-](?:test|spec)\."
)


class Part(StrEnum):
    TUNING = "tuning"
    MEASURING = "measuring"


class Case(Struct, frozen=True):
    project: str
    commit: str
    fix: str | None = None  # None for an ordinary commit
    is_called_a_regression: bool = False

    @property
    def name(self) -> str:
        """It tells neither the project nor the kind, and sorting by it shuffles."""
        return f"case-{hashed('name', self.commit)[:6]}"

    @property
    def part(self) -> Part:
        fraction = int(hashed("part", self.commit)[:4], 16) / 0x10000
        return Part.TUNING if fraction < TUNING_SHARE else Part.MEASURING


def hashed(*words: str) -> str:
    return hashlib.sha256(" ".join(words).encode()).hexdigest()


def git(folder: Path, *words: str, stdin: bytes = b"") -> bytes:
    return subprocess.run(["git", *words], cwd=folder, input=stdin, capture_output=True, check=True).stdout


def git_text(folder: Path, *words: str) -> str:
    return git(folder, *words).decode(errors="replace")


def is_source(path: str) -> bool:
    return path.endswith(SOURCE_ENDINGS) and not ASIDE.search(path)


def draw(project: str, clone: Path, revision: str) -> list[Case]:
    log = git_text(clone, "log", "--no-merges", f"--max-count={HISTORY}", "-z", "--format=%H%n%B", revision)
    messages = dict(entry.split("\n", 1) for entry in log.split("\0")[:-1])
    blamed = dict(_blamed(messages))
    regressions: dict[str, Case] = {}
    for fix, culprit in sorted(blamed.items()):
        if culprit in regressions or NOT_ABOUT_BEHAVIOUR.search(_subject(messages[fix])):
            continue
        if _is_within(clone, culprit, MOST_CHANGE_LINES) and _is_within(clone, fix, MOST_FIX_LINES):
            regressions[culprit] = Case(project, culprit, fix, "regress" in messages[fix].lower())

    suspects = {*blamed, *blamed.values()}
    others = sorted(set(list(messages)[TOO_RECENT:]) - suspects, key=hashed)
    ordinary = (Case(project, commit) for commit in others if _is_within(clone, commit, MOST_CHANGE_LINES))
    return [*regressions.values(), *islice(ordinary, ORDINARY_PER_PROJECT)]


def take(cases: Iterable[Case], most: int) -> list[Case]:
    """From each project in turn: first where the fix says "regression", and otherwise by hash."""
    by_project: dict[str, list[Case]] = {}
    for case in sorted(cases, key=lambda case: (not case.is_called_a_regression, case.name)):
        by_project.setdefault(case.project, []).append(case)
    in_turn = [case for turn in zip_longest(*by_project.values()) for case in turn if case]
    return in_turn[:most]


def _subject(message: str) -> str:
    return message.partition("\n")[0]


def _blamed(messages: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Each fix with its culprit."""
    commits = {commit[:7]: commit for commit in messages}
    for commit, message in messages.items():
        pull_request = re.search(r"\(#(\d+)\)$", _subject(message))
        if pull_request:
            commits[pull_request[1]] = commit
    for fix, message in messages.items():
        blame = BLAMES.search(message)
        culprit = commits.get(blame[1][:7].lower()) if blame else None
        if culprit and culprit != fix:
            yield fix, culprit


def _is_within(clone: Path, commit: str, most_lines: int) -> bool:
    try:
        counts = git_text(clone, "diff-tree", "-r", "--numstat", f"{commit}^", commit)
    except subprocess.CalledProcessError:
        return False  # the first commit, or a filtered clone lacks a large file
    files = [row.split("\t") for row in counts.splitlines()]
    lines = sum(
        int(added) + int(removed) for added, removed, path in files if added != "-" and is_source(path)
    )
    return len(files) <= MOST_FILES and 0 < lines <= most_lines
