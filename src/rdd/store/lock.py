"""Make a second review of the same content wait for the first."""

import math
import os
from collections.abc import Callable
from contextlib import AbstractContextManager

from rdd.git.repo import Repo
from rdd.support.lock import locked


def exclusive(repo: Repo, key: str, on_wait: Callable[[], None]) -> AbstractContextManager[None]:
    path = os.path.join(repo.store_dir, "locks", key[:2])  # so there are never more than 256
    return locked(path, most_seconds=math.inf, on_wait=on_wait)
