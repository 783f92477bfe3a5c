"""The exact commands from tracked files that the user allows rdd to run in this clone."""

import os
from collections.abc import Iterable

from rdd.git.repo import Repo
from rdd.support.folders import write_atomically
from rdd.support.hashes import sha256


def untrusted(repo: Repo, commands: Iterable[str]) -> list[str]:
    return [command for command in dict.fromkeys(commands) if not os.path.exists(_marker(repo, command))]


def grant(repo: Repo, commands: Iterable[str]) -> None:
    for command in untrusted(repo, commands):
        write_atomically(_marker(repo, command), command.encode())


def _marker(repo: Repo, command: str) -> str:
    return os.path.join(repo.store_dir, "trusted", sha256(command.encode()).hexdigest())
