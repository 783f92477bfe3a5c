"""What a later fix shows to have mattered, as lines of the culprit's tree. It shares no code with rdd."""

import difflib
import re
import subprocess
from pathlib import Path

from cases import Case, git_text, is_source
from msgspec import Struct

DEFINITION = re.compile(
    r"\s*(?:(?:export|pub|public|private|protected|static|async) )*"
    r"(?:def|class|fn|function|type|func(?: \([^)]*\))?) (\w+)"
    r"|#\s*define (\w+)"
    r"|(?=\w)[\w *]*?\b(\w+)\([^;]*$"
)
MOST_NAMESAKES = 2  # with more, nobody can say which one the fix means

Line = tuple[str, int]  # a path, and a number from one


class Targets(Struct):
    fixed: list[Line]  # what the fix changed, or inserted next to
    definitions: list[Line]  # of the names in its message and on its lines
    callers: list[Line]  # where a function that it names or changes calls one that the culprit changed


def targets_of(case: Case, clone: Path, staged: Path) -> Targets:
    fixed, words = [], set(_names_in_message(git_text(clone, "log", "-1", "--format=%B", case.fix)))
    mended = set()
    for path in _source_paths(clone, case.fix):
        then, before, after = (
            _lines(clone, commit, path) for commit in (case.commit, f"{case.fix}^", case.fix)
        )
        old, new = _changed(before, after)
        words.update(
            re.findall(r"(\w{4,})\(|\b([A-Z]\w{3,})", "\n".join(_code(before, old) + _code(after, new)))
        )
        same = _unchanged(before, then)
        fixed += [(path, same[index] + 1) for index in old if index in same and before[index].strip()]
        mended.update(_function_at(before, index) for index in old)
    named = {"".join(word) for word in words}

    changed = set()
    for path in _source_paths(clone, case.commit):
        before, after = _lines(clone, f"{case.commit}^", path), _lines(clone, case.commit, path)
        changed.update(_function_at(after, index) for index in _changed(after, before)[0])
    return Targets(fixed, _definitions(staged, named), _callers(staged, changed - {""}, named | mended))


def _names_in_message(message: str) -> list[str]:
    """Only what cannot be plain English."""
    return re.findall(r"\b(?:\w+_\w+|[a-zA-Z][a-z]+[A-Z]\w+|\w{4,}(?=\(|`))", message)


def _code(lines: list[str], indexes: list[int]) -> list[str]:
    return [
        lines[index] for index in indexes if not lines[index].lstrip().startswith(("#", "//", "/*", "* "))
    ]


def _source_paths(clone: Path, commit: str) -> list[str]:
    return list(
        filter(
            is_source, git_text(clone, "diff-tree", "-r", "--name-only", f"{commit}^", commit).splitlines()
        )
    )


def _lines(clone: Path, commit: str, path: str) -> list[str]:
    try:
        return git_text(clone, "cat-file", "blob", f"{commit}:{path}").split("\n")
    except subprocess.CalledProcessError:
        return []


def _changed(old: list[str], new: list[str]) -> tuple[list[int], list[int]]:
    """The changed lines of each side. For an insertion, the old side has the line before it."""
    olds, news = [], []
    for kind, start, stop, new_start, new_stop in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            olds += range(start, stop) or range(max(start - 1, 0), start)
            news += range(new_start, new_stop)
    return olds, news


def _unchanged(one: list[str], other: list[str]) -> dict[int, int]:
    blocks = difflib.SequenceMatcher(None, one, other).get_matching_blocks()
    return {block.a + step: block.b + step for block in blocks for step in range(block.size)}


def _defined_by(line: str) -> str:
    match = DEFINITION.match(line)
    return match[match.lastindex] if match else ""


def _function_at(lines: list[str], index: int) -> str:
    return next(filter(None, map(_defined_by, reversed(lines[: index + 1]))), "")


def _grep(staged: Path, names: set[str]) -> list[tuple[str, int, str]]:
    if not names:
        return []
    words = ["git", "grep", "-z", "-n", "-I", "-w", "-E", "|".join(sorted(names))]
    found = subprocess.run(words, cwd=staged, capture_output=True).stdout.decode(errors="replace")
    rows = re.findall(r"([^\0]+)\0(\d+)\0(.*)\n", found)
    return [(path, int(number), text) for path, number, text in rows if is_source(path)]


def _definitions(staged: Path, names: set[str]) -> list[Line]:
    places: dict[str, list[Line]] = {name: [] for name in sorted(names)}
    for path, number, text in _grep(staged, names):
        if _defined_by(text) in places:
            places[_defined_by(text)].append((path, number))
    return [line for lines in places.values() if len(lines) <= MOST_NAMESAKES for line in lines]


def _callers(staged: Path, changed: set[str], named: set[str]) -> list[Line]:
    callers, files = [], {}
    for path, number, text in _grep(staged, changed):
        if _defined_by(text) or changed.isdisjoint(re.findall(r"(\w+)\(", text)):
            continue
        if path not in files:
            files[path] = (staged / path).read_text(encoding="utf-8", errors="replace").split("\n")
        if _function_at(files[path], number - 1) in named - changed:
            callers.append((path, number))
    return callers
