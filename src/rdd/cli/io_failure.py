"""Why a file could not be used, in words that lead to the cure."""

import errno

from rdd.model.advice import Refusal
from rdd.support.caller import calling_agent

_DENIED = (errno.EROFS, errno.EACCES, errno.EPERM)  # Linux's sandboxes give the first, macOS's the last
_DENIED_BY_SQLITE = ("readonly database", "unable to open database")  # it has no errno to give
_IN_CODEX = (
    "Codex's sandbox keeps .git and the home folder read-only, and rdd keeps its reviews and notes there. "
    "Run the same command outside the sandbox, which Codex asks the user to approve: set "
    'sandbox_permissions to "require_escalated". Where Codex cannot ask, as in `codex exec`, the user '
    "has to run it."
)


def io_failed(error: OSError) -> Refusal:
    problem = f"Cannot use {error.filename or 'a file'}: {error.strerror or error}."
    return Refusal("io_failed", f"{problem} {_cure(error)}", needs="world")


def _cure(error: OSError) -> str:
    is_denied = error.errno in _DENIED or any(words in str(error.strerror) for words in _DENIED_BY_SQLITE)
    if not is_denied:
        return "Check that the disk has room and that you may read and write there."
    agent = calling_agent()
    if agent == "Codex":
        return _IN_CODEX
    if agent:
        return (
            f"If {agent} runs commands in a sandbox, ask the user to approve this one outside it. "
            "Otherwise check that you may read and write there."
        )
    return "Check that you may read and write there: the folder may be read-only, or outside a sandbox."
