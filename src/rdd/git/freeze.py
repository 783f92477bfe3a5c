"""Decide what is compared with what, and freeze it."""

import os
from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct

from rdd.git.refs import Refs, read_refs
from rdd.git.repo import Repo
from rdd.git.snapshot import Snapshot
from rdd.git.status import Status, read_status
from rdd.model.advice import Again, Choice, Command, Refusal
from rdd.model.change import FileChange, Scope
from rdd.support.text import some

_TRIES_WHILE_FILES_MOVE = 4


class Base(NamedTuple):
    commit: str  # or the empty tree
    name: str
    published: bool = False


BaseRule = Callable[[str, Refs], Base | None]  # given the head commit


class Frozen(Struct):
    files: list[FileChange]
    side: str
    base: Base
    head: str  # empty before the first commit
    tip: str | None  # a commit; None for the index or the working tree
    status: Status
    refs: Refs
    policy_from: str  # the commit whose policy applies: never one that the change could have written

    @property
    def compared(self) -> str:
        return f"{self.side} against {self.base.name}"

    @property
    def is_own_work(self) -> bool:
        """False for a commit that is not checked out here: someone else's branch, or an old commit."""
        return self.head == self.status.head

    @property
    def line_of_work(self) -> str:
        """What a review of this change is filed under."""
        return self.status.branch if self.is_own_work else self.side


def freeze(snapshot: Snapshot, scope: Scope, choose_base: BaseRule | None = None) -> Frozen:
    """`choose_base` replaces the usual rule, wherever it finds a base."""
    status = stage_scope(snapshot, scope)
    refs = read_refs(snapshot.repo, status.branch)
    head = _commit_named(snapshot, "--tip", scope.tip) if scope.tip else status.head
    tip = (head or snapshot.repo.empty_tree) if scope.of_commits else None
    base = choose_base(head, refs) if choose_base and head and not scope.base_ref else None
    base = base or _find_base(snapshot, scope, head, refs)
    side = scope.tip or (
        "HEAD" if tip else "the index" if scope.projection == "staged" else "the working tree"
    )
    # A staged change sits on the branch's own commits, so its base is not beyond the author's reach.
    own_base = scope.projection == "staged" and not refs.on_default
    policy_from = refs.default.oid if refs.default and (refs.default.remote or own_base) else base.commit
    files = snapshot.load(snapshot.edits(base.commit, tip))
    files = [file for file in files if scope.holds(file.path)]
    return Frozen(files, side, base, head, tip, status, refs, policy_from)


def stage_scope(snapshot: Snapshot, scope: Scope) -> Status:
    """Put the scope's side of the comparison in the snapshot."""
    whole_tree = scope.projection == "workspace" and not scope.of_commits
    tries_left = _TRIES_WHILE_FILES_MOVE
    while True:
        try:
            status = read_status(snapshot.repo, untracked=whole_tree)
            if status.conflicted and not scope.of_commits:
                raise _conflicts(snapshot.repo, status)
            if whole_tree:
                snapshot.stage(status.unstaged)
            return status
        except (Refusal, FileNotFoundError) as error:
            tries_left -= 1
            if not tries_left or (isinstance(error, Refusal) and error.code != "git_failed"):
                raise


def _conflicts(repo: Repo, status: Status) -> Refusal:
    paths = [os.fsdecode(path) for path in status.conflicted]
    places = [f":(top,literal){path}" if os.getcwd() != repo.root else path for path in paths]
    message = f"Unresolved conflicts in {some(paths)}. Resolve them, then tell git."
    resolved = Choice("Mark them as resolved", Command("add", "--", *places, program="git"))
    return Refusal("unresolved_conflicts", message, needs="edit", choices=[resolved])


def _find_base(snapshot: Snapshot, scope: Scope, head: str, refs: Refs) -> Base:
    repo = snapshot.repo
    if scope.base_ref == repo.empty_tree or not (head or scope.base_ref):
        return Base(repo.empty_tree, "an empty repository")
    if scope.base_ref:
        return _named_base(snapshot, scope.base_ref, head)
    if scope.projection == "staged":
        return Base(head, "HEAD")
    others = [refs.upstream] if refs.upstream and not scope.tip else []
    if refs.default and (refs.default.remote if others else scope.tip or not refs.on_default):
        others.append(refs.default)
    if not others:
        return Base(head, scope.tip or "HEAD")
    heads = [head, *([] if scope.of_commits else _being_merged(repo))]
    commit = common_base(snapshot, heads, [ref.oid for ref in others])
    return Base(commit, others[0].name, others[0].remote)


def common_base(snapshot: Snapshot, heads: list[str], others: list[str]) -> str:
    """A commit with all that `heads` share with any of `others`."""
    repo = snapshot.repo
    shared = [
        commit
        for head in heads
        for commit in ([head] if head in others else repo.ask("merge-base", "--all", head, *others).split())
    ]
    if shared:
        return snapshot.merged(list(dict.fromkeys(shared)))
    if os.path.exists(os.path.join(repo.common_dir, "shallow")):  # the oldest commit here was fetched
        return repo.ask("rev-list", "--max-parents=0", heads[0]).split()[0]
    return repo.empty_tree


def _commit_named(snapshot: Snapshot, flag: str, name: str) -> str:
    for found in snapshot.objects.info([f"{name}^{{commit}}"]).values():
        return found.oid
    message = f"{flag} {name} names no commit here. Without {flag}, your unpublished work is compared."
    raise Refusal("unknown_revision", message, next=Again(without=(flag,)))


def _named_base(snapshot: Snapshot, name: str, head: str) -> Base:
    repo = snapshot.repo
    if shared := repo.ask("merge-base", "--all", head, _commit_named(snapshot, "--base-ref", name)).split():
        return Base(snapshot.merged(shared), name)
    if os.path.exists(os.path.join(repo.common_dir, "shallow")):
        deepen = Choice("Fetch the rest of the history", Command("fetch", "--unshallow", program="git"))
        message = f"This shallow clone lacks the commit where HEAD left {name}."
        raise Refusal("no_merge_base", message, choices=[deepen])
    raise Refusal("no_merge_base", f"HEAD and {name} share no history.", next=Again(without=("--base-ref",)))


def _being_merged(repo: Repo) -> list[str]:
    try:
        with open(os.path.join(repo.git_dir, "MERGE_HEAD"), encoding="ascii") as heads:
            return heads.read().split()
    except FileNotFoundError:
        return []
