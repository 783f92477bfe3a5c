"""May an agent write these files? Asked before each of its edits, so it imports next to nothing."""

from rdd.git.repo import Repo
from rdd.tasks import is_active


def why_denied(repo: Repo, paths: list[str]) -> str | None:
    if not is_active(repo):
        return None
    from rdd.tasks.guard import denial

    return denial(repo, paths)
