"""Run the tests as they were at the start against the new code, in a copy of the worktree."""

import posixpath
import re
from typing import Literal

from msgspec import Struct

from rdd.git.worktree import mode_of
from rdd.risk.kinds import is_named_as_test_case, is_test
from rdd.secrets.known import KnownSecrets
from rdd.support.text import printable, some
from rdd.tasks import runner_settings, testfiles, verify
from rdd.tasks.contract import Phase
from rdd.tasks.verify import Failure, Progress
from rdd.tasks.work import Work, writable
from rdd.tasks.worktree_copy import copy_of_worktree

_ERROR_PLACE = r"""ERROR|FAIL|\.\w{1,6}(?::\d|", line \d)"""
File = tuple[str, bytes]  # a mode, and content
Versions = dict[str, File | None]  # what the copy has in place of a file; None leaves it out


class OldTests(Struct):
    result: Literal["unchanged", "only_added", "passed", "failed", "inconclusive"]
    files: list[str] = []
    reason: str = ""
    failure: Failure | None = None

    @property
    def needs_a_person(self) -> bool:
        return self.result in ("failed", "inconclusive")


class OldTestCheck:
    """Reads all that it needs from the store at once, so that none is held open while tests run."""

    def __init__(self, work: Work, phases: list[Phase], secrets: KnownSecrets) -> None:
        self._secrets = secrets
        self.repo, self.tree, self.commands = work.board.repo, work.files.tree, verify.commands_of(phases)
        self.old_cases = list(filter(is_named_as_test_case, work.start))
        self.has_old_tests = any(map(is_test, work.start))
        self.restored: dict[
            str, File
        ] = {}  # old test files and runners' settings that were changed or deleted
        self.lost: list[str] = []  # those whose old content cannot be had
        self.swaying: list[str] = []  # new files that could change how the old tests end
        self.added: list[str] = []  # other new test files
        self.edits_only_add = True
        for path in filter(writable(phases), work.written):
            if path not in work.start:
                self._sort_new_file(path, work)
            elif testfiles.may_hold_tests(path) and (
                self.has_old_tests or not runner_settings.may_be_in(path)
            ):
                self._sort_old_file(path, work)

    def _sort_new_file(self, path: str, work: Work) -> None:
        if self.has_old_tests and testfiles.may_sway_old_tests(path, work.new(path) or b""):
            self.swaying.append(path)
        elif is_test(path):
            self.added.append(path)
        elif self.has_old_tests and runner_settings.may_be_in(path):
            self._restore(path, work, old=b"")

    def _sort_old_file(self, path: str, work: Work) -> None:
        old = work.old(path)
        if old is None:
            self.lost.append(path)
        else:
            self._restore(path, work, old)

    def _restore(self, path: str, work: Work, old: bytes) -> None:
        new = work.new(path)
        wanted = testfiles.with_old_tests(path, old, new)
        if wanted is not None and wanted != new:
            self.restored[path] = mode_of(work.start.get(path) or self.tree[path]), wanted
            may_only_add = not runner_settings.may_be_in(path)
            self.edits_only_add &= may_only_add and new is not None and testfiles.only_adds(wanted, new)

    def run(self, progress: Progress) -> OldTests:
        files = [printable(path) for path in [*self.restored, *self.swaying, *self.lost]]
        if self.lost:
            return OldTests("inconclusive", files, f"the old content of {files[-1]} is no longer there")
        if self.edits_only_add and not self.swaying:
            return OldTests("only_added" if files or self.added else "unchanged", files)
        cause = (
            "Existing tests were changed" if self.restored else "New files could affect the existing tests"
        )
        progress(f"{cause}. Running them as they were, in a scratch copy.")
        try:
            return self._experiment(files)
        except OSError as error:
            return OldTests("inconclusive", files, f"the scratch copy could not be made ({error.strerror})")

    def _experiment(self, files: list[str]) -> OldTests:
        old, failures = self._try_old_tests()
        # These passed in the worktree. If they fail in a copy with nothing replaced, the copy is to blame.
        unusable = self._try({}) if failures else {}
        for command, failure in failures.items():
            if command not in unusable:
                return OldTests("failed", files, failure=failure.shortened())
        changed = {} if self.edits_only_add else self.restored
        cases = {path: file for path, file in changed.items() if testfiles.holds_cases(path, file[1])}
        not_run = self._never_run(old, cases, set(unusable))
        only_cases_changed = len(cases) == len(changed) and not self.swaying
        if unusable and (not_run or not only_cases_changed):
            reason = "a command fails in the scratch copy even with the new tests"
            return OldTests("inconclusive", files, reason, next(iter(unusable.values())).shortened())
        if not_run:
            return OldTests(
                "inconclusive", files, f"none of the phase's commands runs {printable(some(not_run))}"
            )
        has_helpers = not all(map(runner_settings.may_be_in, changed))
        if has_helpers and not cases and not self._runs_any_test(old):
            return OldTests(
                "inconclusive", files, "none of the phase's commands runs a test that could use them"
            )
        return OldTests("passed", files)

    def _try_old_tests(self) -> tuple[Versions, dict[str, Failure]]:
        """What the copy had, and what failed there.

        New files are left out if possible. But a command may name one, and fail for the lack of it.
        """
        restored: Versions = {**self.restored}
        new_files = [*self.added, *self.swaying]
        attempts = [restored | dict.fromkeys(new_files)]
        new_cases = list(filter(is_named_as_test_case, new_files))
        if self.swaying and new_cases:
            attempts.append(attempts[0] | {path: (mode_of(self.tree[path]), b"") for path in new_cases})
        for attempt in attempts:
            failures = self._try(attempt)
            if not failures or not new_files:
                return attempt, failures
            if self.swaying and any(map(self._is_about_an_old_test, failures.values())):
                return attempt, failures  # with the new files back, they could hide it again
        return restored, self._try(restored)

    def _is_about_an_old_test(self, failure: Failure) -> bool:
        """A test failed, or an error points into an old test's file. Not a list of what was run."""
        if failure.tests:
            return True
        errors = "\n".join(line for line in failure.output if re.search(_ERROR_PLACE, line))
        return any(posixpath.basename(path) in errors for path in self.old_cases)

    def _runs_any_test(self, old: Versions) -> bool:
        cases = filter(is_named_as_test_case, self.tree)
        spoiled = {path: (mode_of(self.tree[path]), testfiles.failing(path)) for path in cases}
        return bool(self._try(old | spoiled) if spoiled else self.commands)

    def _never_run(self, old: Versions, cases: dict[str, File], unusable: set[str]) -> list[str]:
        """A pass means nothing for a file that can be made to fail without any command noticing.

        All are spoiled at once, and those that the output names are proved. If it names none, one by one.
        """
        unproven, at_once = list(cases), len(cases)
        while unproven:
            tried = unproven[:at_once]
            failures = self._try(old | {path: (cases[path][0], testfiles.failing(path)) for path in tried})
            noticed = [failure for command, failure in failures.items() if command not in unusable]
            if not noticed:
                return tried
            output = "\n".join(line for failure in noticed for line in failure.output)
            proved = {path for path in tried if path in output or len(tried) == 1}
            unproven = [path for path in unproven if path not in proved]
            if not proved:
                at_once = 1
        return []

    def _try(self, instead: Versions) -> dict[str, Failure]:
        """The commands that fail in a copy with these files replaced."""
        with copy_of_worktree(self.repo, self.tree, instead) as copy:
            results = [
                verify.run(
                    command, copy.relocated(command), copy.root, copy.environment, timeout, self._secrets
                )
                for command, timeout in self.commands.items()
            ]
        return {failure.command: failure for failure in results if failure}
