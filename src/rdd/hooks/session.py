"""The start of a session: what the agent is told, and how it found the working tree."""

from contextlib import suppress

from rdd.app import session
from rdd.git.repo import find_if_any
from rdd.hooks import stop
from rdd.model.advice import Refusal


def opening(cwd: str) -> str:
    return "\n\n".join(part.strip() for part in session.opening(cwd) if part)


def record_start(cwd: str, session_id: str) -> None:
    """If this fails, all work counts as the session's, and the agent still gets its notes."""
    with suppress(OSError, Refusal):
        repo = find_if_any(cwd) if session_id else None
        if repo:
            stop.begin_session(repo, session_id)
