"""Decide what is compared with what, and freeze it."""

import os
from typing import Literal, NamedTuple

from msgspec import Struct

from rdd.advice import Again, Choice, Command, Refusal
from rdd.change import FileChange
from rdd.git.refs import Refs, read_refs
from rdd.git.repo import Repo
from rdd.git.snapshot import Snapshot
from rdd.git.status import Status, read_status
from rdd.text import some

_TRIES_WHILE_FILES_MOVE = 4


class Scope(Struct, frozen=True):
    projection: Literal["workspace", "staged"] = "workspace"
    base_ref: str | None = None
    committed_only: bool = False

    @property
    def flags(self) -> list[str]:
        return [
            *(["--projection", "staged"] if self.projection == "staged" else []),
            *(["--base-ref", self.base_ref] if self.base_ref else []),
            *(["--committed-only"] if self.committed_only else []),
        ]


class Base(NamedTuple):
    commit: str  # or the empty tree
    name: str
    published: bool = False


class Frozen(Struct):
    files: list[FileChange]
    compared: str
    base: Base
    tip: str | None  # a commit; None for the index or the working tree
    status: Status
    refs: Refs
    policy_from: str  # the commit whose policy applies: never one that the change could have written


def freeze(snapshot: Snapshot, scope: Scope) -> Frozen:
    status = stage_scope(snapshot, scope)
    refs = read_refs(snapshot.repo, status.branch)
    tip = (status.head or snapshot.repo.empty_tree) if scope.committed_only else None
    base = _find_base(snapshot, scope, status, refs)
    side = "HEAD" if tip else "the index" if scope.projection == "staged" else "the working tree"
    # A staged change sits on the branch's own commits, so its base is not beyond the author's reach.
    own_base = scope.projection == "staged" and not refs.on_default
    policy_from = refs.default.oid if refs.default and (refs.default.remote or own_base) else base.commit
    files = snapshot.load(snapshot.edits(base.commit, tip))
    return Frozen(files, f"{side} against {base.name}", base, tip, status, refs, policy_from)


def stage_scope(snapshot: Snapshot, scope: Scope) -> Status:
    """Put the scope's side of the comparison in the snapshot."""
    whole_tree = scope.projection == "workspace" and not scope.committed_only
    tries_left = _TRIES_WHILE_FILES_MOVE
    while True:
        try:
            status = read_status(snapshot.repo, untracked=whole_tree)
            if status.conflicted and not scope.committed_only:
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


def _find_base(snapshot: Snapshot, scope: Scope, status: Status, refs: Refs) -> Base:
    repo = snapshot.repo
    if scope.base_ref:
        return _named_base(snapshot, scope.base_ref, status.head)
    if not status.head:
        return Base(repo.empty_tree, "an empty repository")
    if scope.projection == "staged":
        return Base(status.head, "HEAD")
    others = [refs.upstream] if refs.upstream else []
    if refs.default and (refs.default.remote if refs.upstream else not refs.on_default):
        others.append(refs.default)
    if not others:
        return Base(status.head, "HEAD")
    heads = [status.head, *([] if scope.committed_only else _being_merged(repo))]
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


def _named_base(snapshot: Snapshot, name: str, head: str) -> Base:
    repo = snapshot.repo
    found = snapshot.objects.info([f"{name}^{{commit}}"])
    usual = Again(without=("--base-ref",))
    if not found or not head:
        message = f"--base-ref {name} names no commit here." if head else "There is no commit to compare yet."
        raise Refusal(
            "unknown_base", f"{message} Without --base-ref, unpublished work is compared.", next=usual
        )
    if shared := repo.ask("merge-base", "--all", head, found.popitem()[1].oid).split():
        return Base(snapshot.merged(shared), name)
    if os.path.exists(os.path.join(repo.common_dir, "shallow")):
        deepen = Choice("Fetch the rest of the history", Command("fetch", "--unshallow", program="git"))
        message = f"This shallow clone lacks the commit where HEAD left {name}."
        raise Refusal("no_merge_base", message, choices=[deepen])
    raise Refusal("no_merge_base", f"HEAD and {name} share no history.", next=usual)


def _being_merged(repo: Repo) -> list[str]:
    try:
        with open(os.path.join(repo.git_dir, "MERGE_HEAD"), encoding="ascii") as heads:
            return heads.read().split()
    except FileNotFoundError:
        return []
