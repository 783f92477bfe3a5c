"""Whether a person has agreed, at a terminal, that reviewers may read this clone's changes."""

import os

from rdd.git.repo import Repo
from rdd.support.folders import write_atomically


def is_given(repo: Repo) -> bool:
    return os.path.exists(os.path.join(repo.store_dir, "consent"))


def give(repo: Repo) -> None:
    write_atomically(os.path.join(repo.store_dir, "consent"), b"granted\n")
