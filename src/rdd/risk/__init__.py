"""Judge a change's risk from what its code does. Pure, deterministic and offline.

The rules and the parser take long to load, so each function here imports them only when it is called.

Rules are rows: kinds.py has those for paths, patterns.py for calls and options, topics.py for words,
guards.py for what is taken away, versions.py for chores, and comments.py and markup.py for what is never low.
A new one needs an example in tests/risk/examples.py and its name in docs/reference.md; a test asks for both.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rdd.config.policy import Policy
    from rdd.model.change import FileChange
    from rdd.model.risk import Assessment, Level


def assess(files: Sequence[FileChange], policy: Policy) -> Assessment:
    """Each file gets a level of its own, and the change gets the highest."""
    from rdd.risk import judge

    return judge.assess(files, policy)


def levels(files: Sequence[FileChange], policy: Policy) -> dict[str, Level]:
    """Those of `assess`, with no evidence to word and to search for secrets."""
    from rdd.risk import judge

    return judge.levels(files, policy)


def is_lock_file(path: str) -> bool:
    """By its name alone. To leave a file unread, ask `is_real_lock_file`."""
    from rdd.risk import kinds

    return kinds.is_named_as_lock_file(path)


def is_real_lock_file(file: FileChange) -> bool:
    """Whether both its name and its content are those of a known package manager's lock file."""
    if not is_lock_file(file.path):
        return False
    from rdd.risk import lock_files

    return file.derived(lock_files.is_real)
