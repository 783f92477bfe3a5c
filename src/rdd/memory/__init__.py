"""Notes that all of a person's agents share."""

import os
from collections.abc import Iterable

from rdd.git.repo import Repo
from rdd.memory import store
from rdd.memory.project import Project
from rdd.model.advice import Refusal
from rdd.support.text import some

_MOST_NOTES_FOR_A_REVIEW = 10
_MOST_CHARACTERS_OF_EACH = 600


def notes_on(repo: Repo, paths: Iterable[str]) -> list[str]:
    """The project's notes about these files, a line each, for a reviewer. Never personal ones.

    It creates nothing, and a memory that cannot be read gives no notes: that must not stop a review.
    """
    if not os.path.exists(store.path()):
        return []
    try:
        with store.Memory.open(Project(repo, repo.root)) as memory:
            notes = memory.about(list(paths), _MOST_NOTES_FOR_A_REVIEW)
    except (Refusal, OSError):
        return []
    return [
        f"{some(note.files, 3)} ({note.updated.date()}): {note.gist(_MOST_CHARACTERS_OF_EACH)}"
        for note in notes
    ]
