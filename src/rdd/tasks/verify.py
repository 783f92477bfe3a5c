"""Run a phase's commands: in the worktree, and with the tests as they were at the start."""

import re
from collections.abc import Callable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from rdd.git.repo import outside_git
from rdd.support import process
from rdd.support.secrets import redact
from rdd.support.text import printable, some
from rdd.tasks import testfiles
from rdd.tasks.contract import Phase
from rdd.tasks.scratch import scratch_copy
from rdd.tasks.work import Work, writable

Progress = Callable[[str], None]
Versions = dict[str, tuple[str, bytes] | None]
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


class OldTests(Struct):
    result: Literal["unchanged", "only_added", "passed", "failed", "inconclusive"]
    files: list[str] = []
    reason: str = ""
    failure: Failure | None = None


def in_worktree(root: str, phases: list[Phase], progress: Progress) -> Failure | None:
    for command, timeout in _commands(phases).items():
        progress(f"Running: {command}")
        if failure := _run(command, command, root, outside_git(), timeout):
            return failure.shortened()
    return None


def _commands(phases: list[Phase]) -> dict[str, float]:
    return {command: phase.timeout for phase in phases for command in phase.verify}


def _run(command: str, spelled: str, cwd: str, env: dict[str, str], timeout: float) -> Failure | None:
    done = process.run(spelled, cwd=cwd, env=env, timeout=timeout, keep_tail=True)
    if not done.exit_code and not done.timed_out:
        return None
    text = redact(re.sub(r"\x1b\[[\d;]*+m", "", f"{done.stdout}\n{done.stderr}"))
    tests = [
        re.split(r" - | \.{3} ", name)[0].strip() for name in re.findall(_FAILED_TEST, text, re.MULTILINE)
    ]
    tail = [line[:300] for line in text.splitlines() if line.strip()]
    return Failure(command, done.exit_code, done.timed_out, list(dict.fromkeys(tests)), tail)


class OldTestCheck:
    """Reads all that it needs from the store at once, so that none is held open while tests run."""

    def __init__(self, work: Work, phases: list[Phase]) -> None:
        self.repo, self.tree, self.commands = work.board.repo, work.files.tree, _commands(phases)
        self.restored: Versions = {}  # None for a new file that could silence old tests
        self.added: list[str] = []
        self.lost: list[str] = []
        self.only_added = True
        for path in filter(writable(phases), filter(testfiles.may_hold_tests, work.written)):
            new = work.new(path)
            if path not in work.start:
                if testfiles.silences_others(path, new or b"") and any(map(testfiles.is_test, work.start)):
                    self.restored[path], self.only_added = None, False
                elif testfiles.is_test(path):
                    self.added.append(path)
            elif (old := work.old(path)) is None:
                self.lost.append(path)
            elif (wanted := testfiles.with_old_tests(path, old, new)) not in (None, new):
                self.restored[path] = work.start[path][:6], wanted or b""
                self.only_added &= new is not None and testfiles.only_adds(wanted or b"", new)

    def run(self, progress: Progress) -> OldTests:
        files = [printable(path) for path in [*self.restored, *self.lost]]
        if self.lost:
            return OldTests("inconclusive", files, f"the old content of {files[-1]} is no longer there")
        if self.only_added:
            return OldTests("only_added" if files or self.added else "unchanged", files)
        progress("Existing tests were changed. Running them as they were, in a scratch copy.")
        try:
            return self._experiment(files)
        except OSError as error:
            return OldTests("inconclusive", files, f"the scratch copy could not be made ({error.strerror})")

    def _experiment(self, files: list[str]) -> OldTests:
        # New test files may need the new helpers, but the commands may also name them.
        old: Versions = self.restored | dict.fromkeys(self.added)
        failures = self._try(old)
        if failures and self.added:
            failures = self._try(old := self.restored)
        unusable = self._try({}) if failures else {}  # these passed in the worktree, so it is the copy
        for command, failure in failures.items():
            if command not in unusable:
                return OldTests("failed", files, failure=failure.shortened())
        cases = {
            path: was for path, was in self.restored.items() if was and testfiles.holds_cases(path, was[1])
        }
        not_run = self._never_run(old, cases, set(unusable))
        if unusable and (not_run or len(cases) < len(self.restored)):
            reason = "a command fails in the scratch copy even with the new tests"
            return OldTests("inconclusive", files, reason, next(iter(unusable.values())).shortened())
        if not_run:
            return OldTests(
                "inconclusive", files, f"none of the phase's commands runs {printable(some(not_run))}"
            )
        if not cases and not self._runs_any_test(old):
            return OldTests(
                "inconclusive", files, "none of the phase's commands runs a test that could use them"
            )
        return OldTests("passed", files)

    def _runs_any_test(self, old: Versions) -> bool:
        cases = [path for path in self.tree if testfiles.holds_cases(path, b"")]
        spoiled = {path: (self.tree[path][:6], testfiles.failing(path)) for path in cases}
        return bool(self._try(old | spoiled) if spoiled else self.commands)

    def _never_run(self, old: Versions, cases: dict[str, tuple[str, bytes]], unusable: set[str]) -> list[str]:
        """A pass means nothing for a file that can be made to fail without any command noticing."""
        unproven, at_once = list(cases), len(cases)
        while tried := unproven[:at_once]:
            failures = self._try(old | {path: (cases[path][0], testfiles.failing(path)) for path in tried})
            if not (noticed := [failure for command, failure in failures.items() if command not in unusable]):
                return tried
            said = "\n".join(line for failure in noticed for line in failure.output)
            named = {path for path in tried if path in said or len(tried) == 1}
            unproven, at_once = [path for path in unproven if path not in named], at_once if named else 1
        return []

    def _try(self, instead: Versions) -> dict[str, Failure]:
        with scratch_copy(self.repo, self.tree, instead) as copy:
            results = [
                _run(command, copy.relocated(command), copy.root, copy.environment, timeout)
                for command, timeout in self.commands.items()
            ]
        return {failure.command: failure for failure in results if failure}
