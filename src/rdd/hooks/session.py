"""What an agent is told when a session starts: the task under way, and the notes that matter."""

from contextlib import suppress

from rdd.git.repo import find_if_any
from rdd.memory.briefing import BUDGET, briefing
from rdd.memory.project import Project
from rdd.tasks import is_active


def opening(cwd: str) -> str:
    repo, parts = find_if_any(cwd), []
    # Each on its own, so that a damaged memory does not hide the task, nor the other way round.
    with suppress(Exception):
        if repo and is_active(repo):
            from rdd.tasks.guard import session_note

            parts.append(session_note(repo))
    with suppress(Exception):
        parts.append(briefing(Project(repo, cwd), BUDGET)[1])
    return "\n\n".join(part.strip() for part in parts if part)
