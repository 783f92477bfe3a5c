"""Freeze a change: find its two sides, and read the files that differ."""

import os
from collections.abc import Callable

from msgspec import Struct

from rdd.git import bases
from rdd.git.bases import Base as Base
from rdd.git.names import as_text
from rdd.git.refs import LIST_REFS, Refs, parse_refs
from rdd.git.repo import Repo, output_of
from rdd.git.snapshot import Snapshot
from rdd.git.status import Status, status_for
from rdd.model.advice import Action, Choice, Command, Refusal
from rdd.model.change import FileChange, Scope
from rdd.support.text import some

_TRIES_WHILE_FILES_MOVE = 4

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
    paths: tuple[str, ...] = ()  # all that is outside them was left out

    @property
    def compared(self) -> str:
        only = f", {some(self.paths)} only" if self.paths else ""
        return f"{self.side} against {self.base.name}{only}"

    @property
    def left_out(self) -> dict[str, str]:
        """The untracked files in the chosen paths that are no part of the change, each with the reason."""
        named = ((as_text(path), why) for path, why in self.status.left_out.items())
        return {path: why for path, why in named if Scope(paths=self.paths).holds(path)}

    def submodule_reviews(self, repo: Repo) -> dict[str, Action]:
        """By path, for those with work that only a review inside them can see."""
        paths = filter(Scope(paths=self.paths).holds, map(as_text, self.status.edited_submodules))
        return {path: Action("review", cwd=os.path.join(repo.root, path)) for path in paths}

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
    with snapshot.repo.start(*LIST_REFS) as listing:
        status = stage_scope(snapshot, scope)
        snapshot.start_reading()
        refs = parse_refs(output_of(listing), status.branch)
    head = status.head
    if scope.tip:
        head = bases.commit_named(snapshot, f"--{scope.typed_as or 'tip'}", scope.tip)
    tip = (head or snapshot.repo.empty_tree) if scope.of_commits else None

    base = None
    if choose_base and head and not scope.base_ref:
        base = choose_base(head, refs)
    base = base or bases.of_scope(snapshot, scope, head, refs)

    files = snapshot.load(scope.among(snapshot.edits(base.commit, tip)))
    policy_from = _policy_source(scope, base, refs)
    return Frozen(files, _side(scope, head), base, head, tip, status, refs, policy_from, scope.paths)


def stage_scope(snapshot: Snapshot, scope: Scope, with_all_untracked: bool = False) -> Status:
    """Put the scope's side of the comparison in the snapshot. Only what is not sent may take all files."""
    for _ in range(_TRIES_WHILE_FILES_MOVE - 1):
        try:
            return _stage(snapshot, scope, with_all_untracked)
        except FileNotFoundError:
            continue
        except Refusal as refusal:
            if refusal.code != "git_failed":
                raise
    return _stage(snapshot, scope, with_all_untracked)


def _stage(snapshot: Snapshot, scope: Scope, with_all_untracked: bool) -> Status:
    status = status_for(snapshot.repo, scope)
    if status.conflicted:
        raise _conflicts(snapshot.repo, status)
    if scope.of_working_tree:
        if status.untracked and not with_all_untracked:
            from rdd.git import untracked

            status.left_out = untracked.left_out(snapshot.repo, status)
        snapshot.stage([path for path in status.unstaged if path not in status.left_out])
    return status


def _side(scope: Scope, head: str) -> str:
    if scope.typed_as == "commit":
        return f"commit {head[:7]}"
    if scope.of_commits:
        return scope.tip or "HEAD"
    return "the index" if scope.projection == "staged" else "the working tree"


def _policy_source(scope: Scope, base: Base, refs: Refs) -> str:
    # A staged change sits on the branch's own commits, so its base is not beyond the author's reach.
    base_is_own = scope.projection == "staged" and not refs.on_default
    if refs.default and (refs.default.remote or base_is_own):
        return refs.default.oid
    return base.commit


def _conflicts(repo: Repo, status: Status) -> Refusal:
    paths = [os.fsdecode(path) for path in status.conflicted]
    places = paths if os.getcwd() == repo.root else [f":(top,literal){path}" for path in paths]
    message = f"Unresolved conflicts in {some(paths)}. Resolve them, then tell git."
    resolved = Choice("Mark them as resolved", Command("add", "--", *places, program="git"))
    return Refusal("unresolved_conflicts", message, needs="edit", choices=[resolved])
