"""Task contracts: a plan that binds an agent. Hooks import this on every turn, so it stays light."""

from __future__ import annotations

import os

from rdd.git.repo import Repo


def is_active(repo: Repo) -> bool:
    """Whether a task is under way in this clone, or was finished and may still be awaiting its review."""
    return os.path.exists(active_marker(repo))


def active_marker(repo: Repo) -> str:
    return os.path.join(repo.store_dir, "task-active")
