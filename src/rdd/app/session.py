"""What an agent should know when its session starts."""

from contextlib import suppress
from typing import NamedTuple

from rdd.git.repo import find_if_any
from rdd.memory.briefing import BUDGET, briefing
from rdd.memory.project import Project
from rdd.tasks import is_active


class Opening(NamedTuple):
    tasks: str | None
    notes: str | None


def opening(cwd: str) -> Opening:
    """Each part fails on its own, so that a damaged memory does not hide the task, nor the reverse."""
    repo, tasks, notes = find_if_any(cwd), None, None
    with suppress(Exception):
        if repo and is_active(repo):
            from rdd.tasks.guard import session_note

            tasks = session_note(repo)
    with suppress(Exception):
        _, notes = briefing(Project(repo, cwd), BUDGET)
    return Opening(tasks, notes)
