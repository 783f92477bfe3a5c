"""What each gate's delivery is compared with. Each rule names its base as a revision, where it has one."""

import re

from rdd.git import bases
from rdd.git.freeze import Base, BaseRule
from rdd.git.refs import Refs
from rdd.git.snapshot import Snapshot


def pushed_refs(hook_input: bytes) -> list[tuple[str, str]] | None:
    """From the lines that git gives a pre-push hook: each commit to push, and what the remote has there."""
    rows = [line.decode(errors="replace").rsplit(" ", 3) for line in hook_input.splitlines() if line.strip()]
    if not rows or not all(
        len(row) == 4 and re.fullmatch(r"[0-9a-f]{80,128}", row[1] + row[3]) for row in rows
    ):
        return None
    return [(ours, theirs) for _, ours, ref, theirs in rows if ours.strip("0") and is_delivery(ref)]


def is_delivery(ref: str) -> bool:
    return not ref.startswith(("refs/rdd/", "refs/notes/"))


def since_published(snapshot: Snapshot, theirs: str) -> BaseRule:
    def rule(head: str, refs: Refs) -> Base:
        return bases.what_no_remote_has(snapshot, head, refs, [theirs] if theirs.strip("0") else [])

    return rule


def since_default_branch(snapshot: Snapshot) -> BaseRule:
    def rule(head: str, refs: Refs) -> Base | None:
        default = refs.default
        return default and bases.where_it_left(snapshot, [head], [default])

    return rule


def since_last_tag(snapshot: Snapshot) -> BaseRule:
    def rule(head: str, refs: Refs) -> Base:
        repo = snapshot.repo
        if tag := repo.ask("describe", "--tags", "--abbrev=0", f"{head}^"):  # a tag on HEAD is this release
            return Base(repo.ask("rev-parse", f"refs/tags/{tag}^{{commit}}"), tag, True)
        return Base(repo.empty_tree, "an empty repository", True)

    return rule
