"""Run a phase's commands, and say how one failed."""

import re
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from rdd.git.repo import outside_git
from rdd.secrets import OUTPUT, shown
from rdd.secrets.known import KnownSecrets
from rdd.support import process
from rdd.tasks.contract import Phase

Progress = Callable[[str], None]
_FAILED_TEST = (
    r"^ *+(?:FAILED (?!\()|FAIL: |not ok \d++ - |--- FAIL: |"
    r"● |✖ (?!failing)|test (?=\S++ \.{3} FAILED))([^\n]{1,200})"
)


class Failure(Struct):
    command: str
    exit_code: int
    timed_out: bool
    tests: list[str]  # as far as the output names them
    output: list[str]

    def shortened(self) -> "Failure":
        return replace(self, output=self.output[-30:])


def in_worktree(root: str, phases: list[Phase], secrets: KnownSecrets, progress: Progress) -> Failure | None:
    for command, timeout in commands_of(phases).items():
        progress(f"Running: {command}")
        failure = run(command, command, root, outside_git(), timeout, secrets)
        if failure:
            return failure.shortened()
    return None


def commands_of(phases: list[Phase]) -> dict[str, float]:
    """Each with its timeout."""
    return {command: phase.timeout for phase in phases for command in phase.verify}


def run(
    command: str, spelled: str, cwd: str, env: dict[str, str], timeout: float, secrets: KnownSecrets
) -> Failure | None:
    """`command` is as the contract has it, and `spelled` as it is run."""
    done = process.run(spelled, cwd=cwd, env=env, timeout=timeout, keep_tail=True)
    if not done.exit_code and not done.timed_out:
        return None
    text = secrets.redact(shown(re.sub(r"\x1b\[[\d;]*+m", "", f"{done.stdout}\n{done.stderr}"), OUTPUT))
    tests = [
        re.split(r" - | \.{3} ", name)[0].strip() for name in re.findall(_FAILED_TEST, text, re.MULTILINE)
    ]
    tail = [line[:300] for line in text.splitlines() if line.strip()]
    return Failure(command, done.exit_code, done.timed_out, list(dict.fromkeys(tests)), tail)
