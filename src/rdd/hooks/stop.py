"""The end of an agent's turn. Most turns change nothing, and that is found out with one `git status`."""

from __future__ import annotations

import os

from rdd import __version__
from rdd.git.repo import Repo
from rdd.git.status import Status, read_status
from rdd.store.switch import Switch
from rdd.support.folders import write_atomically

_JUDGED = "-judged"


def begin_session(repo: Repo, session_id: str) -> None:
    """Only its first start counts. Nothing is its work yet, so a stop in this state has nothing to judge."""
    from rdd.hooks import starts

    switch, start_file = Switch(repo), _start_file(repo, session_id)
    if switch.off_in or os.path.exists(start_file):
        return
    status = read_status(repo)
    fingerprint = _fingerprint(repo, status, switch.last_flip)
    starts.record(repo, status, start_file)
    write_atomically(start_file + _JUDGED, fingerprint)


def nudge(repo: Repo, session_id: str, may_speak: bool) -> str | None:
    switch = Switch(repo)
    if switch.off_in:
        return None
    status = read_status(repo)
    start_file = _start_file(repo, session_id)
    last_judged = os.path.join(_folder(repo), "last-judged")
    if os.path.exists(start_file):  # what is settled for one session may be news to another
        last_judged = start_file + _JUDGED
    # Taken before judging, so that an edit made meanwhile is judged the next time.
    fingerprint = _fingerprint(repo, status, switch.last_flip)
    if os.path.exists(last_judged):
        with open(last_judged, "rb") as file:
            if file.read() == fingerprint:
                return None
    from rdd.hooks.judge import judge
    from rdd.hooks.starts import changed_since

    own_paths = changed_since(repo, status, start_file)
    said_file = os.path.join(_folder(repo), "said.sqlite")
    message, is_settled = judge(repo, status, own_paths, said_file, may_speak)
    if is_settled:
        write_atomically(last_judged, fingerprint)
    return message


def _folder(repo: Repo) -> str:
    return os.path.join(repo.git_dir, "rdd", "hook")


def _start_file(repo: Repo, session_id: str) -> str:
    """In hex, because an id may hold any character."""
    return os.path.join(_folder(repo), "sessions", f"id-{session_id.encode(errors='replace').hex()[-128:]}")


def _fingerprint(repo: Repo, status: Status, last_flip: str) -> bytes:
    """The status has HEAD and the index. A change to the store may be a review that has finished."""
    top = os.fsencode(os.path.join(repo.root, ""))
    places = [top + path for path in status.unstaged + status.conflicted]
    if os.path.isdir(repo.store_dir):
        places += sorted(entry.path for entry in os.scandir(os.fsencode(repo.store_dir)) if entry.is_file())
    return b"\n".join([f"{__version__} {last_flip}".encode(), status.porcelain, *map(_stamp, places)])


def _stamp(place: bytes) -> bytes:
    try:
        facts = os.lstat(place)
    except OSError:
        return b"gone"
    return b"%d %d %d" % (facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns)
