"""Try the parts as an agent would use them, in a scratch folder with a scratch memory.

Only rdd itself and servers that the user declared are started: never a command from a project's files.
"""

import json
import logging
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from rdd.agents import shells
from rdd.agents.desired_entries import hook_command, launcher
from rdd.agents.interface import Agent, InstallScope, Moment
from rdd.agents.servers import Server
from rdd.git.repo import outside_git
from rdd.support import process
from rdd.support.scratch import scratch_folder
from rdd.support.text import count

SECONDS = 30
_NOTE = "The doctor was here."


class TrialFailed(Exception):
    """Its text says what happened."""


class Trials:
    """Each one returns what it showed, or raises TrialFailed."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.env = outside_git() | {
            "XDG_DATA_HOME": folder,
            "GIT_CEILING_DIRECTORIES": os.path.dirname(folder),
        }

    def _run(self, command: list[str] | str, stdin: str = "") -> str:
        try:
            done = process.run(command, cwd=self.folder, env=self.env, stdin=stdin.encode(), timeout=SECONDS)
        except OSError as error:
            raise TrialFailed(f"{command[0]} cannot be started: {error.strerror}") from None
        if done.exit_code:
            raise TrialFailed(done.stderr.strip()[-300:] or f"no answer in {SECONDS} s")
        return done.stdout

    def memory(self) -> str:
        self._run([*launcher(InstallScope.USER), "memory", "save", "--personal", _NOTE])
        if _NOTE not in self._run([*launcher(InstallScope.USER), "memory", "search", "doctor"]):
            raise TrialFailed("a note that was just saved is not found")
        return "a note is saved and found"

    def hooks(self, agent: Agent, scope: InstallScope) -> str:
        """A hook always exits 0, so the proof is that the note from `memory` comes back."""
        event = json.dumps({"cwd": self.folder, "session_id": "doctor"})
        in_shell = self._shell_of(agent)
        started, *_ = (self._run(in_shell(hook_command(agent, moment, scope)), event) for moment in Moment)
        if _NOTE not in started:
            raise TrialFailed("the session-start hook did not bring the memory")
        return "they run, and a session starts with the memory"

    def _shell_of(self, agent: Agent) -> Callable[[str], list[str] | str]:
        """Turns a hook's command into what the agent starts for it."""
        if os.name != "nt":
            return lambda command: command
        shell = next(filter(self._answers, shells.on_windows(agent)), None)
        if shell:
            return lambda command: [*shell, command]
        return lambda command: command.removesuffix(agent.hook_ending)  # cmd.exe would take it for arguments

    def _answers(self, shell: list[str]) -> bool:
        with suppress(TrialFailed):
            return "ready" in self._run([*shell, "echo ready"])
        return False

    def server(self, server: Server) -> str:
        import anyio

        if not shutil.which(server.command):
            raise TrialFailed(f"{server.command} is not on the PATH")
        try:
            return f"it connects, and offers {count(anyio.run(self._tools, server), 'tool')}"
        except Exception:  # the SDK wraps whatever went wrong in groups of its own
            raise TrialFailed(f"{server.command} ended, or gave no answer in {SECONDS} s") from None

    async def _tools(self, server: Server) -> int:
        import anyio
        from mcp import ClientSession, StdioServerParameters, stdio_client

        logging.getLogger("mcp").addHandler(logging.NullHandler())
        env = outside_git() | {name: os.path.expandvars(text) for name, text in server.env.items()}
        args = [*map(os.path.expandvars, server.args)]
        how = StdioServerParameters(command=server.command, args=args, env=env, cwd=self.folder)
        with anyio.fail_after(SECONDS), open(os.devnull, "w") as quiet:
            async with stdio_client(how, quiet) as streams, ClientSession(*streams) as session:
                offers = (await session.initialize()).capabilities
                return len((await session.list_tools()).tools) if offers.tools else 0


@contextmanager
def in_scratch_folder() -> Iterator[Trials]:
    with scratch_folder() as folder:
        yield Trials(folder)
