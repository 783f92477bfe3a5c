"""The changes on which reviews are compared, and the fixed rules that chose them."""

import json
import subprocess
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from cases import HISTORY, Case, git_text, hashed, is_source, take

ORDINARY, LARGE, BRANCH = "ordinary", "large", "branch"
PULL_REQUESTS, RUNS, BRANCHES_OF_A_PROJECT, PUSHES = 12, 10, 3, 5
LEAST_PULL_REQUEST_LINES = 50
RUN_LINES = range(1800, 2400)
BRANCH_LINES = range(300, 1000)

CloneOf = Callable[[str], Path]


class Change(NamedTuple):
    set: str
    project: str
    base: str
    head: str
    fix: str = ""  # of the known regression in it


def read_list(path: Path) -> dict[str, Change]:
    """By a name that tells nothing of the project. A branch's pushes are listed in their order."""
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    changes = [Change(*line.split()) for line in lines if line.strip() and not line.startswith("#")]
    pushes = [change for change in changes if change.set == BRANCH]
    named = {f"case-{hashed('name', change.head)[:6]}": change for change in changes if change.set != BRANCH}
    return named | {f"push-{number}": push for number, push in enumerate(pushes, 1)}


def pull_requests(samples: Path, clone_of: CloneOf) -> list[Change]:
    """From each language in turn, by hash, among those whose commits are in a clone."""
    by_language: dict[str, list[Change]] = {}
    for sample in sorted(json.loads(samples.read_bytes()), key=lambda one: hashed(one["target_commit"])):
        project, head = "/".join(sample["githubPrUrl"].split("/")[3:5]), sample["target_commit"]
        clone = clone_of(project)
        try:
            base = git_text(clone, "merge-base", sample["source_commit"], head).strip()
        except (subprocess.CalledProcessError, FileNotFoundError):
            continue
        if _lines(clone, base, head) >= LEAST_PULL_REQUEST_LINES:
            language = sample["project_main_language"]
            by_language.setdefault(language, []).append(Change(ORDINARY, project, base, head))
    return _in_turn((by_language[language] for language in sorted(by_language)), PULL_REQUESTS)


def runs(regressions: list[Case], revisions: dict[str, str], clone_of: CloneOf) -> list[Change]:
    """From each project in turn."""
    by_project = [
        _runs(clone_of(project), revision, [case for case in regressions if case.project == project])
        for project, revision in revisions.items()
    ]
    return _in_turn(by_project, RUNS)


def branches(revisions: dict[str, str], clone_of: CloneOf) -> list[Change]:
    """The pushes of each project's newest."""
    pushes = []
    for project, revision in revisions.items():
        for branch in islice(_branches(project, revision, clone_of(project)), BRANCHES_OF_A_PROJECT):
            pushes += branch
    return pushes


def _branches(project: str, revision: str, clone: Path) -> Iterator[list[Change]]:
    """Five commits in a row that one author landed at once, the newest first."""
    log = git_text(clone, "log", "--first-parent", f"-{HISTORY}", "--format=%H %ae %ct", revision)
    for _, rows in groupby(log.splitlines(), key=lambda row: row.partition(" ")[2]):
        heads = [row.split()[0] for row in rows][::-1][:PUSHES]
        if len(heads) == PUSHES and _is_a_branch(clone, heads):
            base = git_text(clone, "rev-parse", f"{heads[0]}^").strip()
            yield [Change(BRANCH, project, base, head) for head in heads]


def _is_a_branch(clone: Path, heads: list[str]) -> bool:
    each_changes_source = all(_lines(clone, f"{head}^", head, is_source) for head in heads)
    return each_changes_source and _lines(clone, f"{heads[0]}^", heads[-1]) in BRANCH_LINES


def _runs(clone: Path, revision: str, regressions: list[Case]) -> Iterator[Change]:
    """No two share a commit, and at least half of the lines of each are source."""
    history = git_text(clone, "rev-list", "--first-parent", "--reverse", revision).split()
    taken: set[int] = set()
    for case in take(regressions, len(regressions)):
        if case.commit not in history or case.fix not in history:
            continue
        base, head = _grown(clone, history[: history.index(case.fix)], history.index(case.commit))
        lines = _lines(clone, history[base], history[head])
        is_mostly_source = _lines(clone, history[base], history[head], is_source) * 2 >= lines
        if lines in RUN_LINES and is_mostly_source and taken.isdisjoint(range(base, head)):
            taken.update(range(base, head))
            yield Change(LARGE, case.project, history[base], history[head], case.fix)


def _grown(clone: Path, history: list[str], culprit: int) -> tuple[int, int]:
    """Add a commit before and one after in turn, on each side while the run stays within its size."""
    base, head = culprit - 1, culprit
    steps = [(-1, 0), (0, 1)]
    lines = 0
    while steps and lines < RUN_LINES.start:
        back, on = steps.pop(0)
        if base + back < 0 or head + on >= len(history):
            continue
        grown = _lines(clone, history[base + back], history[head + on])
        if 0 < grown < RUN_LINES.stop:
            base, head, lines = base + back, head + on, grown
            steps.append((back, on))
    return base, head


def _lines(clone: Path, base: str, head: str, counts: Callable[[str], bool] = bool) -> int:
    try:
        rows = git_text(clone, "diff-tree", "-r", "--numstat", base, head).splitlines()
    except subprocess.CalledProcessError:
        return 0  # a filtered clone lacks a large file
    files = [row.split("\t") for row in rows]
    return sum(int(added) + int(removed) for added, removed, path in files if added != "-" and counts(path))


def _in_turn(groups: Iterable[Iterable[Change]], most: int) -> list[Change]:
    return list(islice((change for turn in zip_longest(*groups) for change in turn if change), most))
