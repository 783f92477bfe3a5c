"""The files of one worktree, and which of their changes were made there rather than brought in."""

import os
import re
from typing import NamedTuple

from rdd.git.freeze import stage_scope
from rdd.git.repo import Repo
from rdd.git.snapshot import Snapshot
from rdd.model.change import Scope

Tree = dict[str, str]  # path: "MODE HASH"

# How the reflog words a commit that was written here, and one that only joins or replays others.
_AUTHORED = r"commit(?: \((?:amend|initial|cherry-pick)\))?:|cherry-pick|revert|am:"
_REPLAYED = r"[^:]{0,300}\((?:pick|reword|edit|squash|fixup|continue)\):"


class Files(NamedTuple):
    tree: Tree  # as git would commit them
    head: str
    uncommitted: set[str]


class Arrivals(NamedTuple):
    """What pulls, merges, rebases and checkouts did."""

    versions: dict[str, str | None]  # the version that each file arrived in; None if it was removed
    committed_here: list[tuple[str, str | None]]  # each version that this worktree's own commits wrote
    landed: dict[str, str | None]  # how the files that arrived stand now, before uncommitted edits


def mode_of(version: str) -> str:
    return version.partition(" ")[0]


def oid_of(version: str) -> str:
    return version.partition(" ")[2]


def read_files(repo: Repo) -> Files:
    with Snapshot(repo) as snapshot:
        status = stage_scope(snapshot, Scope(), with_all_untracked=True)
        tree = _listing(snapshot.git("ls-files", "--stage", "-z"), hash_at=1)
    return Files(tree, status.head, {*map(os.fsdecode, status.staged + status.unstaged)})


def _listing(output: bytes, hash_at: int) -> Tree:
    rows = (row.partition("\t") for row in os.fsdecode(output).split("\0")[:-1])
    return {path: f"{facts[:6]} {facts.split()[hash_at]}" for facts, _, path in rows}


def reflog(repo: Repo) -> list[str]:
    """Each move of this worktree's HEAD, newest first."""
    layout = ("--no-show-signature", "--date=unix", "--format=%H %gd %gs")
    return [line for line in repo.ask("log", "--walk-reflogs", *layout, "HEAD", "--").split("\n") if line]


def arrivals(repo: Repo, old_head: str, last_move: str, head: str) -> Arrivals:
    """Since HEAD was `old_head`. Without a reflog that reaches back to then, nothing counts as arrived."""
    nothing = Arrivals({}, [], {})
    merging = os.path.exists(os.path.join(repo.git_dir, "MERGE_HEAD"))
    if head == old_head and not merging:
        return nothing
    moves = _moves_since(repo, last_move, head)
    if moves is None:
        return nothing
    authored = [commit for commit, how in moves if re.match(_AUTHORED, how)]
    made_here = {*authored, *(commit for commit, how in moves if re.match(_REPLAYED, how))}
    new_history = [head]
    if merging:
        new_history.append("MERGE_HEAD")
    if old_head:
        new_history.append(f"^{old_head}")

    def foreign(*revisions: str) -> list[tuple[str, str | None]]:
        commits = repo.ask("rev-list", "--no-merges", "--reverse", "--topo-order", *revisions, "--").split()
        return _written_by(repo, [commit for commit in commits if commit not in made_here])

    versions = dict(foreign(*new_history))
    left_behind = dict(foreign(old_head, f"^{head}")) if old_head else {}
    if not versions and not left_behind:
        return nothing
    if merging:
        landed = _listing(repo.git("ls-files", "--stage", "-z"), hash_at=1)
    else:
        landed = _listing(repo.git("ls-tree", "-r", "-z", head), hash_at=2)
    return Arrivals(
        versions, _written_by(repo, authored), {path: landed.get(path) for path in left_behind | versions}
    )


def _moves_since(repo: Repo, last_move: str, head: str) -> list[tuple[str, str]] | None:
    """Each commit that HEAD moved to, and how. None if the reflog lacks either end."""
    moves = reflog(repo)
    if not moves or not moves[0].startswith(head) or (last_move and last_move not in moves):
        return None
    recent = moves[: moves.index(last_move)] if last_move else moves
    return [(words[0], words[-1]) for words in (move.split(" ", 2) for move in recent)]


def _written_by(repo: Repo, commits: list[str]) -> list[tuple[str, str | None]]:
    if not commits:
        return []
    words = ("diff-tree", "--stdin", "-r", "--root", "--raw", "-z", "--no-abbrev", "--no-commit-id")
    fields = os.fsdecode(repo.git(*words, stdin="\n".join([*commits, ""]).encode())).split("\0")
    rows = zip(map(str.split, fields[::2]), fields[1::2], strict=False)
    return [(path, f"{facts[1]} {facts[3]}" if int(facts[1]) else None) for facts, path in rows]


def blob(repo: Repo, oid: str) -> bytes | None:
    done = repo.attempt("cat-file", "blob", oid)
    return None if done.returncode else done.stdout


def ignored(repo: Repo) -> list[str]:
    """The ignored files. A folder that is ignored whole stands for its content."""
    listed = repo.git("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    tops: list[str] = []
    for path in sorted(os.fsdecode(listed).split("\0")[:-1]):
        if not (tops and tops[-1].endswith("/") and path.startswith(tops[-1])):
            tops.append(path)
    return [path.rstrip("/") for path in tops]


def is_ignored(repo: Repo, path: str) -> bool:
    return repo.attempt("check-ignore", "--quiet", "--", f"./{path}").returncode == 0
