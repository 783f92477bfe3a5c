"""The shells that agents give their hooks to on Windows. Elsewhere it is sh."""

import os
import shutil
from collections.abc import Iterator

from rdd.agents.interface import Agent, WindowsShell


def on_windows(agent: Agent) -> Iterator[list[str]]:
    """Those that are installed, in the agent's order. Each takes the command as one more word."""
    for shell in agent.windows_shells:
        if shell is WindowsShell.GIT_BASH:
            yield from ([program, "-c"] for program in _git_bash() if os.path.isfile(program))
        else:
            found = filter(None, map(shutil.which, ("pwsh", "powershell")))
            absolute = filter(os.path.isabs, found)  # not one in the current folder, the repository
            yield from ([program, "-NoProfile", "-NonInteractive", "-Command"] for program in absolute)


def _git_bash() -> Iterator[str]:
    """It is found beside git. The `bash` on the PATH is often WSL's."""
    yield os.environ.get("CLAUDE_CODE_GIT_BASH_PATH", "")
    git = shutil.which("git")
    if git and os.path.isabs(git):
        for up in ("..", "../.."):  # from cmd/, and from mingw64/bin/
            yield os.path.normpath(os.path.join(os.path.dirname(git), up, "bin", "bash.exe"))
