"""A file that can run and cannot be read is a blocker, until a person accepts it."""

import posixpath

from rdd.config.policy import is_generated
from rdd.model.change import Edit, FileChange
from rdd.model.finding import Finding
from rdd.review.content_cache import ContentCache
from rdd.support.hashes import sha256

UNREADABLE = "unreadable"
_WHY = {"binary": "is binary", "too_large": "is over 2 MiB", "lfs": "is kept in Git LFS"}


def unreadable_findings(edits: list[Edit], cache: ContentCache) -> list[Finding]:
    """Pictures and other files that cannot run are low risk, and need nobody's word."""
    return [
        _finding(file)
        for file in cache.files(edits)
        if file.unread in _WHY
        and _brings_new_content(file.edit)
        and cache.level(file.edit) != "low"
        and not is_generated(cache.policy, file.path)
    ]


def _brings_new_content(edit: Edit) -> bool:
    return bool(edit.after) and not is_mere_rename(edit)


def is_mere_rename(edit: Edit) -> bool:
    """Another ending, folder or mode can make the same bytes run, so that is more than a rename."""
    before, after = edit.before, edit.after
    if not before or not after:
        return False
    if (before.oid, before.mode) != (after.oid, after.mode):
        return False
    from rdd.risk.kinds import kind_of

    same_ending = posixpath.splitext(before.path)[1] == posixpath.splitext(after.path)[1]
    return same_ending and kind_of(before.path) is kind_of(after.path)


def _finding(file: FileChange) -> Finding:
    version = file.edit.version
    return Finding(
        id=sha256(repr(version).encode()).hexdigest()[:8],  # a dismissal is of these bytes alone
        path=file.path,
        line=0,
        quote="",
        severity="blocker",
        claim=f"This file {_WHY[str(file.unread)]}, so nobody can read it, and it may run.",
        fix=(
            "Take it out of the change, or dismiss this to accept it unread. "
            "If a tool writes it, the default branch's policy can call its path `generated`."
        ),
        source="builtin",
        rule=UNREADABLE,
        digest=version.oid,
    )
