"""What a worktree has written since its starting tree, and which of that breaks the contract."""

import os
import posixpath
import re
from functools import cached_property

from rdd.git import worktree
from rdd.git.names import as_text
from rdd.git.repo import Repo
from rdd.git.worktree import Files, Tree, oid_of
from rdd.model.change import SUBMODULE, SYMLINK
from rdd.risk import is_lock_file
from rdd.support.text import printable
from rdd.tasks import dependencies, includes, testfiles
from rdd.tasks.contract import Phase, is_contract
from rdd.tasks.lanes import Lane, lane
from rdd.tasks.state import Baseline, Board, Task

MOST_KEPT_BYTES = 16 * 1024 * 1024
CACHE = re.compile(r"(?:^|/)(?:__pycache__|\.(?:pytest|mypy|ruff)_cache|\.DS_Store|\.coverage)(?:/|$)")


def read_files(repo: Repo, baseline: Baseline | None = None) -> Files:
    """The worktree's files, less those that no contract is about."""
    files = worktree.read_files(repo)
    made = set(baseline.by_products if baseline else ())

    def counts(path: str) -> bool:
        return not (is_contract(path) or CACHE.search(path) or (made and printable(path) in made))

    tree = {path: version for path, version in files.tree.items() if counts(path)}
    return Files(tree, files.head, set(filter(counts, files.uncommitted)))


def differing(first: Tree, second: Tree) -> list[str]:
    return sorted({path for path, _ in first.items() ^ second.items()})


def read_file(repo: Repo, path: str) -> bytes | None:
    place = os.path.join(repo.root, path)
    if os.path.islink(place) or not os.path.isfile(place) or os.path.getsize(place) > MOST_KEPT_BYTES:
        return None
    with open(place, "rb") as file:
        return file.read()


def set_start(board: Board, task: Task, files: Files, start: Tree) -> None:
    """Make `start` this worktree's starting tree."""
    repo = board.repo
    manifests = includes.reached_from(
        filter(dependencies.is_manifest, start), lambda path: read_file(repo, path)
    )
    # Only these are read again later, and only while they are on disk as they are in the starting tree.
    needed = {
        oid_of(version): path
        for path, version in start.items() & files.tree.items()
        if testfiles.may_hold_tests(path) or path in manifests
    }
    board.keep_files(needed, lambda path: read_file(repo, path))
    baseline = task.baselines.setdefault(
        board.here, Baseline(as_text(os.path.relpath(repo.git_dir, repo.common_dir)), "", "", "")
    )
    baseline.tree, baseline.head = board.keep_tree(start), files.head
    baseline.last_move = next(iter(worktree.reflog(repo)), "")


def writable(phases: list[Phase]) -> Lane:
    """The phases' paths, and the lock files that go with a manifest among them."""
    in_paths = lane(*(phase.paths for phase in phases))
    listed = [glob.strip().lstrip("/") for phase in phases for glob in phase.paths]
    folders = {
        posixpath.dirname(posixpath.normpath(glob)) for glob in listed if dependencies.is_manifest(glob)
    }
    return lambda path: in_paths(path) or (posixpath.dirname(path) in folders and is_lock_file(path))


class Work:
    def __init__(self, board: Board, task: Task) -> None:
        self.board, self.task, self.baseline = board, task, task.baselines[board.here]
        self.files = read_files(board.repo, self.baseline)

    @cached_property
    def start(self) -> Tree:
        """The starting tree, brought up to date with what pulls and merges brought in."""
        frozen = self.board.tree(self.baseline.tree)
        arrived = worktree.arrivals(
            self.board.repo, self.baseline.head, self.baseline.last_move, self.files.head
        )
        ours = {path for path, version in arrived.committed_here if version != frozen.get(path)}
        start: dict[str, str | None] = dict(frozen)
        for path, landed in arrived.landed.items():
            if self.files.tree.get(path) == frozen.get(path) or is_contract(path) or CACHE.search(path):
                continue
            # Where both sides wrote, what landed holds our edit too, and that must still count as a write.
            start[path] = arrived.versions.get(path, frozen.get(path)) if path in ours else landed
        return {path: version for path, version in start.items() if version}

    @cached_property
    def written(self) -> list[str]:
        return differing(self.start, self.files.tree)

    def old(self, path: str) -> bytes | None:
        """A file's content at the start; None if it cannot be had."""
        mode, oid = self.start[path].split()
        if mode in (SYMLINK, SUBMODULE):
            return worktree.blob(self.board.repo, oid)
        kept = self.board.content(oid)
        return worktree.blob(self.board.repo, oid) if kept is None else kept

    def new(self, path: str) -> bytes | None:
        return read_file(self.board.repo, path) if path in self.files.tree else None

    def edits_since(self, name: str) -> list[str]:
        """What makes the evidence of a phase stale: any edit that another phase does not answer for."""
        closed = self.task.closed_by(self.board.here)
        later = writable(self.task.phases([*closed[closed.index(name) + 1 :], *self.baseline.begun]))
        own, anyones = writable(self.task.phases([name])), writable(self.task.contract.phases)
        edited = differing(self.board.tree(self.task.evidence[name].tree), self.files.tree)
        return [path for path in edited if not later(path) and (own(path) or not anyones(path))]
