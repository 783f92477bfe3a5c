"""The commits of a change that no remote has yet, each with the files that it wrote."""

import os
from collections.abc import Iterator

from msgspec import Struct

from rdd.git.freeze import Frozen
from rdd.git.names import as_text
from rdd.git.snapshot import Snapshot
from rdd.model.change import SUBMODULE

_MOST_LOOKED_UP = 100
_LOG = (
    *("log", "--topo-order", "--reverse", "-z", "--format=%H %P%x00%B", "--encoding=UTF-8"),
    *("--raw", "--root", "--no-abbrev", "--diff-merges=combined", "--find-renames", "-l1000"),
    # The user's settings would add to the output, or take from it.
    *("--no-show-signature", "--no-notes", "--no-color", "--no-relative", "--no-ext-diff"),
)


class Written(Struct, frozen=True):
    """A version of a file that none of the commit's parents has."""

    path: str
    oid: str
    earlier: list[str]  # what each parent has in its place


class Unpublished(Struct, frozen=True):
    oid: str
    parents: list[str]
    message: str
    written: list[Written]


def unpublished_commits(snapshot: Snapshot, frozen: Frozen) -> list[Unpublished]:
    """Parents come first. A lone commit needs no git process, and lists only the files edited since."""
    base, head = frozen.base.commit, frozen.head
    if not head or head == base or any(ref.oid == head for ref in frozen.refs.remote_branches):
        return []
    newest = snapshot.objects.commit(head)
    is_alone = (newest.parents or [snapshot.repo.empty_tree]) == [base]
    edited = [] if frozen.tip else sorted({*frozen.status.staged, *frozen.status.unstaged})
    is_all_shown = not any(file.unread == "too_large" for file in frozen.files)
    if is_alone and is_all_shown and frozen.is_own_work and _can_be_looked_up(edited):
        return [
            Unpublished(
                head, newest.parents, newest.message, _written_by_lone_commit(snapshot, frozen, edited)
            )
        ]
    before = [] if base == snapshot.repo.empty_tree else [base]
    output = snapshot.git(*_LOG, head, "--not", "--remotes", *before, "--")
    return _parse(iter(output.split(b"\0")))


def _can_be_looked_up(paths: list[bytes]) -> bool:
    """cat-file takes one name to a line, and reads the trees again for each."""
    return len(paths) <= _MOST_LOOKED_UP and not any(b"\n" in path or b"\r" in path for path in paths)


def _written_by_lone_commit(snapshot: Snapshot, frozen: Frozen, edited: list[bytes]) -> list[Written]:
    """The change shows each file as that commit left it, but for those that were `edited` since."""
    base, head = frozen.base.commit, frozen.head
    paths = [os.fsdecode(path) for path in edited]
    found = snapshot.objects.info(f"{commit}:{path}" for path in paths for commit in (base, head))
    written = []
    for path in paths:
        before, after = found.get(f"{base}:{path}"), found.get(f"{head}:{path}")
        if after and after != before:
            written.append(Written(as_text(path), after.oid, [before.oid] if before else []))
    return written


def _parse(fields: Iterator[bytes]) -> list[Unpublished]:
    """A commit is its hashes, its message, and for each file a line of modes and hashes, then a path."""
    commits: list[Unpublished] = []
    for field in fields:
        words = field.decode().split()
        if words and words[0].startswith(":"):
            commits[-1].written.extend(_written(words, fields))
        elif words:
            commits.append(Unpublished(words[0], words[1:], as_text(next(fields)), []))
    return commits


def _written(words: list[str], fields: Iterator[bytes]) -> list[Written]:
    parents = words[0].count(":")
    mode, (*earlier, oid), letter = words[parents], words[parents + 1 : -1], words[-1]
    path = next(fields)
    if parents == 1 and letter.startswith("R"):
        path = next(fields)
    if mode == SUBMODULE or not oid.strip("0") or oid in earlier:
        return []
    return [Written(as_text(path), oid, [known for known in earlier if known.strip("0")])]
