"""A branch's past commits, each with what it changed."""

from typing import NamedTuple

from rdd.git.repo import Repo


class Commit(NamedTuple):
    oid: str
    parent: str  # the first one, or the empty tree
    subject: str


def commits(repo: Repo, revisions: str, most: int) -> list[Commit] | None:
    """Newest first, with a merged branch as one commit. None if `revisions` names nothing."""
    layout = ("--no-commit-header", "--format=%H %P%x00%s", "--encoding=UTF-8")
    walk = ("--first-parent", f"--max-count={most}", "--end-of-options", revisions, "--")
    done = repo.attempt("rev-list", *layout, *walk)
    if done.returncode:
        return None
    found = []
    for row in done.stdout.decode(errors="replace").split("\n")[:-1]:
        hashes, _, subject = row.partition("\0")
        oid, parent, *_ = [*hashes.split(), repo.empty_tree]
        found.append(Commit(oid, parent, subject))
    # Where a shallow clone ends, a commit only seems to have added every file.
    if found and found[-1].parent == repo.empty_tree and repo.is_shallow:
        found.pop()
    return found
