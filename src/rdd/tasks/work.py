"""What a worktree has written since its starting tree, and which of that breaks the contract."""

import os
import posixpath
import re
from functools import cached_property

from msgspec import Struct

from rdd.git import worktree
from rdd.git.repo import Repo
from rdd.git.worktree import Files, Tree
from rdd.model.change import SUBMODULE, SYMLINK
from rdd.risk import is_lock_file
from rdd.support.secrets import redact
from rdd.support.text import printable
from rdd.tasks import dependencies, testfiles
from rdd.tasks.contract import Phase, is_contract
from rdd.tasks.lanes import Lane, lane
from rdd.tasks.state import Board, Desk, Task

MOST_KEPT_BYTES = 16 * 1024 * 1024
CACHE = re.compile(r"(?:^|/)(?:__pycache__|\.(?:pytest|mypy|ruff)_cache|\.DS_Store|\.coverage)(?:/|$)")


class Breach(Struct):
    kind: str  # outside_paths, new_dependency or unreadable_manifest
    path: str
    reason: str
    dependency: str | None = None


def read_files(repo: Repo, desk: Desk | None = None) -> Files:
    """The worktree's files, less those that no contract is about."""
    files = worktree.read_files(repo)
    made = set(desk.by_products if desk else ())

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
    needed = {
        version[7:]: path
        for path, version in start.items() & files.tree.items()
        if testfiles.may_hold_tests(path) or dependencies.is_manifest(path)
    }
    board.keep_files(needed, lambda path: read_file(repo, path))
    desk = task.desks.setdefault(board.here, Desk(os.path.relpath(repo.git_dir, repo.common_dir), "", "", ""))
    desk.tree, desk.head = board.keep_tree(start), files.head
    desk.last_move = next(iter(worktree.reflog(repo)), "")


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
        self.board, self.task, self.desk = board, task, task.desks[board.here]
        self.files = read_files(board.repo, self.desk)

    @cached_property
    def start(self) -> Tree:
        """The starting tree, brought up to date with what pulls and merges brought in."""
        frozen = self.board.tree(self.desk.tree)
        arrived = worktree.arrivals(self.board.repo, self.desk.head, self.desk.last_move, self.files.head)
        ours = {path for path, version in arrived.committed_here if version != frozen.get(path)}
        start: dict[str, str | None] = dict(frozen)
        for path, landed in arrived.landed.items():
            if self.files.tree.get(path) != frozen.get(path) and not (
                is_contract(path) or CACHE.search(path)
            ):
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
        later = writable(self.task.phases([*closed[closed.index(name) + 1 :], *self.desk.begun]))
        own, anyones = writable(self.task.phases([name])), writable(self.task.contract.phases)
        edited = differing(self.board.tree(self.task.evidence[name].tree), self.files.tree)
        return [path for path in edited if not later(path) and (own(path) or not anyones(path))]

    def breaches(self, phases: list[Phase]) -> list[Breach]:
        """Judged by `phases`, and by the others that were begun in this worktree."""
        phases = self.task.phases([*(phase.name for phase in phases), *self.desk.begun])
        allowed = writable(phases)
        found = [
            Breach("outside_paths", printable(path), f"was {self._verb(path)} outside the phase's paths")
            for path in self.written
            if not allowed(path)
        ]
        return found + self._new_dependencies(phases)

    def _verb(self, path: str) -> str:
        return "added" if path not in self.start else "changed" if path in self.files.tree else "deleted"

    def _new_dependencies(self, phases: list[Phase]) -> list[Breach]:
        def allowed(name: str) -> bool:
            return any(dependencies.allows(phase.new_dependencies, name) for phase in phases)

        if any(phase.new_dependencies is True for phase in phases):
            return []
        manifests = list(filter(dependencies.is_manifest, self.written))
        known: set[tuple[str, str]] = set()
        for path in filter(self.start.__contains__, manifests):  # so that moving one adds nothing
            declared = dependencies.declared(path, self.old(path) or b"") or ()
            known |= {(ecosystem, name.removesuffix(dependencies.INDIRECT)) for ecosystem, name in declared}
        found = []
        for path in filter(self.files.tree.__contains__, manifests):
            if testfiles.is_fixture(path) or self.files.tree[path].startswith(SYMLINK):
                continue
            if (data := self.new(path)) is None or (now := dependencies.declared(path, data)) is None:
                reason = "does not parse or is over 1 MiB, so its dependencies cannot be checked"
                found.append(Breach("unreadable_manifest", printable(path), reason))
                continue
            added = sorted(
                name for kind, name in now if (kind, name.removesuffix(dependencies.INDIRECT)) not in known
            )
            # Go marks as indirect what a new dependency needs in turn, and until `go mod tidy` that one too.
            direct = [name for name in added if not name.endswith(dependencies.INDIRECT)]
            for name in direct if direct or any(map(allowed, added)) else added:
                if not allowed(name):
                    name = printable(redact(name.removesuffix(dependencies.INDIRECT)))
                    reason = f"adds the dependency {name}, which the phase does not allow"
                    found.append(Breach("new_dependency", printable(path), reason, name))
        return found
