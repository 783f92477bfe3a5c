"""What an agent is told when a session starts: the task under way, and the notes that matter."""

from rdd.app import session


def opening(cwd: str) -> str:
    return "\n\n".join(part.strip() for part in session.opening(cwd) if part)
