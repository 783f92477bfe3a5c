"""What the worktrees of a clone share: the frozen contracts, the claims, the starting trees, the evidence.

A starting tree is a list of hashes plus a copy of the few files that are read again, so it needs nothing
that git could collect, and no ref.
"""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

import msgspec
from msgspec import Struct

from rdd.git.names import for_git
from rdd.git.repo import Repo
from rdd.git.worktree import oid_of
from rdd.model.advice import Action, Refusal
from rdd.support import database
from rdd.support.folders import write_atomically
from rdd.tasks import active_marker
from rdd.tasks.contract import Contract, Phase

_MIGRATIONS = [
    [
        "CREATE TABLE tasks (name TEXT PRIMARY KEY, record BLOB NOT NULL)",
        "CREATE TABLE content (hash TEXT PRIMARY KEY, data BLOB NOT NULL)",
    ]
]
_TOKEN_FILE = "rdd-worktree"


class Baseline(Struct):
    """What one worktree's work on a task is compared with. It moves on only when a phase is closed there."""

    git_dir: str  # from the common directory
    tree: str  # the key of the starting tree
    head: str
    last_move: str  # the newest line of the reflog at that time
    begun: list[str] = []  # the phases that have not been closed since
    by_products: list[str] = []  # files that the verify commands created


class TaskDecision(Struct):
    what: str
    how: str  # terminal or relayed
    at: str


class PhaseEvidence(Struct):
    worktree: str
    tree: str
    head: str
    uncommitted: bool
    wrote: dict[str, str | None]  # the version of each file, by its printable path
    commands: list[str]
    old_tests: str
    at: str


class TaskNote(Struct):
    text: str
    at: str
    phases: list[str]  # that the writer held


class Task(Struct, rename={"baselines": "desks"}):
    name: str
    contract: Contract
    baselines: dict[str, Baseline] = {}  # by worktree
    claims: dict[str, str] = {}  # phase: the worktree that holds it
    evidence: dict[str, PhaseEvidence] = {}  # by phase, in the order of closing
    decisions: list[TaskDecision] = []
    notes: list[TaskNote] = []
    abandoned: bool = False
    retired: bool = False  # finished, and other work has followed

    @property
    def finished(self) -> bool:
        return all(phase.name in self.evidence for phase in self.contract.phases)

    @property
    def active(self) -> bool:
        return not self.abandoned and not self.retired

    @property
    def trees(self) -> set[str]:
        return {baseline.tree for baseline in self.baselines.values()} | {
            proof.tree for proof in self.evidence.values()
        }

    def phases(self, names: Iterable[str]) -> list[Phase]:
        wanted = set(names)
        return [phase for phase in self.contract.phases if phase.name in wanted]

    def held_by(self, worktree: str) -> list[Phase]:
        return self.phases(name for name, holder in self.claims.items() if holder == worktree)

    def closed_by(self, worktree: str) -> list[str]:
        return [name for name, evidence in self.evidence.items() if evidence.worktree == worktree]


class Board:
    """All tasks, as one worktree sees them. `here` is empty until it takes part in one."""

    def __init__(self, repo: Repo, connection: sqlite3.Connection, write: bool = False) -> None:
        self.repo, self._connection = repo, connection
        self.here = _token(repo.git_dir)
        rows = connection.execute("SELECT name, record FROM tasks ORDER BY rowid")
        self.tasks = {name: msgspec.json.decode(record, type=Task) for name, record in rows}
        for task in self.tasks.values():
            if not task.baselines.keys() >= {*task.claims.values()}:
                raise _damaged()
            alive = {name: holder for name, holder in task.claims.items() if self.place(task, holder)}
            if alive != task.claims:
                task.claims = alive
                if write:  # stored, or a worktree that came back would share its lane with the next holder
                    self.save(task)

    def sign_in(self) -> None:
        """A worktree is known by a token, because git gives a new one the folder of one that was removed."""
        self.here = self.here or os.urandom(8).hex()
        write_atomically(os.path.join(self.repo.git_dir, _TOKEN_FILE), self.here.encode())

    def place(self, task: Task, worktree: str) -> str | None:
        """Where a worktree is now; None if it is gone."""
        if worktree == self.here:
            return self.repo.root
        git_dir = os.path.normpath(
            os.path.join(self.repo.common_dir, for_git(task.baselines[worktree].git_dir))
        )
        if _token(git_dir) != worktree:
            return None
        if git_dir == self.repo.common_dir:
            return os.path.dirname(git_dir) if os.path.basename(git_dir) == ".git" else git_dir
        link = os.path.normpath(os.path.join(git_dir, _first_line(os.path.join(git_dir, "gitdir"))))
        locked = os.path.exists(os.path.join(git_dir, "locked"))  # on a disk that is not always there
        return os.path.dirname(link) if os.path.isfile(link) or locked else None

    def last_active(self, task: Task, worktree: str) -> float:
        git_dir = os.path.join(self.repo.common_dir, for_git(task.baselines[worktree].git_dir))
        signs = [os.path.join(git_dir, name) for name in (_TOKEN_FILE, "index", "logs/HEAD")]
        return max(map(os.path.getmtime, filter(os.path.exists, signs)), default=0)

    def claims(self) -> Iterator[tuple[Task, Phase, str]]:
        for task in self.tasks.values():
            yield from ((task, phase, task.claims[phase.name]) for phase in task.phases(task.claims))

    def current(self) -> Task | None:
        """The task that this worktree holds a phase of, or else the latest that it closed one of."""
        tasks = [task for task in reversed(self.tasks.values()) if not task.abandoned]
        holding = [task for task in tasks if task.held_by(self.here)]
        return next(iter(holding or [task for task in tasks if task.closed_by(self.here)]), None)

    def save(self, task: Task) -> None:
        self.tasks[task.name] = task
        self._connection.execute("REPLACE INTO tasks VALUES (?, ?)", (task.name, msgspec.json.encode(task)))

    def content(self, oid: str) -> bytes | None:
        row = self._connection.execute("SELECT data FROM content WHERE hash = ?", (oid,)).fetchone()
        return row[0] if row else None

    def tree(self, key: str) -> dict[str, str]:
        data = self.content(key)
        if data is None or hashlib.sha256(data).hexdigest() != key:
            raise _damaged()
        fields = os.fsdecode(data).split("\0")
        return dict(zip(fields[::2], fields[1::2], strict=False))

    def keep_tree(self, tree: dict[str, str]) -> str:
        data = os.fsencode("".join(f"{path}\0{version}\0" for path, version in sorted(tree.items())))
        key = hashlib.sha256(data).hexdigest()
        self._connection.execute("REPLACE INTO content VALUES (?, ?)", (key, data))
        return key

    def keep_files(self, paths: dict[str, str], read: Callable[[str], bytes | None]) -> None:
        """Store the content of each file that is not stored yet. `paths` has them by their hash."""
        for oid in paths.keys() - self._kept():
            data = read(paths[oid])
            if data is not None:
                self._connection.execute("INSERT INTO content VALUES (?, ?)", (oid, data))

    def drop_unused(self) -> None:
        tasks = self.tasks.values()
        starts = {baseline.tree for task in tasks for baseline in task.baselines.values()}
        used = {key for task in tasks for key in task.trees}
        used |= {oid_of(version) for key in starts for version in self.tree(key).values()}
        self._connection.executemany("DELETE FROM content WHERE hash = ?", zip(self._kept() - used))

    def is_sound(self) -> bool:
        for task in self.tasks.values():
            for key in task.trees:
                self.tree(key)
        return bool(self._connection.execute("PRAGMA quick_check").fetchone()[0] == "ok")

    def _kept(self) -> set[str]:
        return {key for (key,) in self._connection.execute("SELECT hash FROM content")}


@contextmanager
def open_board(repo: Repo, write: bool = False) -> Iterator[Board]:
    """A writer holds the lock throughout, so of two claims at the same moment one sees the other."""
    with database.connect(_path(repo), _MIGRATIONS, write=write, damaged=_damaged) as connection:
        connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        with connection:
            try:
                board = Board(repo, connection, write)
            except (msgspec.DecodeError, UnicodeError, KeyError, TypeError):
                raise _damaged() from None
            yield board
            if write and any(task.active for task in board.tasks.values()):
                open(active_marker(repo), "ab").close()  # before the commit: no claim is ever unguarded
        if write:
            with database.transaction(connection):
                if not any(task.active for task in Board(repo, connection).tasks.values()):
                    _remove(active_marker(repo))


def repair(repo: Repo) -> str | None:
    """Move a damaged store aside, and say where to."""
    try:
        with open_board(repo) as board:
            if board.is_sound():
                return None
    except Refusal as refusal:
        if refusal.code != "task_store_damaged":
            raise
    aside = f"{_path(repo)}.damaged-{os.urandom(4).hex()}"
    os.replace(_path(repo), aside)  # nothing is salvaged: half a starting tree would excuse or accuse work
    _remove(f"{_path(repo)}-journal")
    _remove(active_marker(repo))
    return aside


def _path(repo: Repo) -> str:
    return os.path.join(repo.store_dir, "tasks.sqlite")


def _damaged() -> Refusal:
    message = "The record of started tasks cannot be read. Their files in .rdd/tasks are not affected."
    return Refusal("task_store_damaged", message, next=Action("task repair"))


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)


def _token(git_dir: str) -> str:
    return _first_line(os.path.join(git_dir, _TOKEN_FILE))


def _first_line(path: str) -> str:
    with suppress(FileNotFoundError), open(path, "rb") as file:
        return os.fsdecode(file.readline()).strip()
    return ""
