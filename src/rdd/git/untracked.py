"""What lies in the working tree, and is no part of the change."""

import os
import stat
from functools import partial

from rdd.git.repo import Repo
from rdd.git.status import Status
from rdd.model.readable import SAMPLE_BYTES, readable
from rdd.secrets.untracked import HIDDEN, why_left_out


def left_out(repo: Repo, status: Status) -> dict[bytes, str]:
    """The untracked files that nobody meant to send, each with the reason."""
    if repo.ask("config", "status.showUntrackedFiles").lower() in ("no", "false", "off", "0"):
        return dict.fromkeys(status.untracked, HIDDEN)
    reasons = {}
    for path in status.untracked:
        name = os.fsdecode(path)
        place = os.path.join(repo.root, name)
        if stat.S_ISREG(os.lstat(place).st_mode) and (why := why_left_out(name, partial(_start_of, place))):
            reasons[path] = why
    return reasons


def _start_of(place: str) -> str:
    try:
        with open(place, "rb") as file:
            return readable(file.read(SAMPLE_BYTES)).text
    except PermissionError:  # git will say so, in its own words
        return ""
