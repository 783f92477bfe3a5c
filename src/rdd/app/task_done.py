"""Judge a task's work against its contract, and close a phase on evidence."""

from msgspec import Struct

from rdd.app.known_secrets import secrets_of_worktree
from rdd.app.task import Asker, NoTask, require_trust, started_task
from rdd.git.repo import Repo
from rdd.model.advice import Action
from rdd.support.text import some
from rdd.tasks import breaches, claims, closing, status, verify
from rdd.tasks.breaches import Breach
from rdd.tasks.contract import Phase
from rdd.tasks.old_tests import OldTestCheck, OldTests
from rdd.tasks.state import Board, Task, TaskDecision, open_board
from rdd.tasks.verify import Failure, Progress
from rdd.tasks.work import Work, writable


class ContractCheck(Struct):
    """The work in this worktree, set against the contract."""

    task: Task
    phases: list[Phase]  # that it was judged by
    written: list[str]
    breaches: list[Breach]
    unstarted: list[Phase]  # that this worktree could start, and has already written files of
    holds_a_phase: bool
    edited: bool  # the task's file has an edit that nobody has accepted


class Closing(Struct):
    """How far `done` got. Each step is empty if the one before it stopped the run."""

    check: ContractCheck
    by_products: list[str] = []
    failure: Failure | None = None
    old_tests: OldTests | None = None
    accepted: str | None = None  # how a person accepted a change to the old tests
    closed: Task | None = None  # with the new evidence
    next_step: Action | None = None

    @property
    def changed_nothing(self) -> bool:
        return not any(map(writable(self.check.phases), self.check.written))


def check(repo: Repo) -> ContractCheck | NoTask:
    with open_board(repo) as board:
        task = board.current()
        if not task:
            return NoTask.on(board)
        phases = task.held_by(board.here) or task.phases(task.closed_by(board.here))
        return _judge(board, Work(board, task), phases)


def done(
    repo: Repo, name: str | None, phase: str | None, asker: Asker, progress: Progress, *, accept: bool
) -> Closing:
    with open_board(repo) as board:
        task = started_task(board, name)
        phases = closing.to_close(board, task, phase)
    require_trust(repo, list(verify.commands_of(phases)), asker)
    with open_board(repo) as board:
        work = Work(board, closing.still_as(board, task))
        result = Closing(_judge(board, work, phases))
        if result.check.breaches:
            return result
        secrets = secrets_of_worktree(repo, work.files.head, work.files.uncommitted)
        old_test_check = OldTestCheck(work, phases, secrets)

    result.failure = verify.in_worktree(repo.root, phases, secrets, progress)
    result.by_products = _excuse_by_products(repo, work)
    if result.failure:
        return result
    closing.require_same_files(work)

    old_tests = result.old_tests = old_test_check.run(progress)
    if old_tests.needs_a_person:
        question = f"The old tests in {some(old_tests.files)}: {old_tests.result}. Accept the change anyway?"
        result.accepted = asker.decides(question) if accept else None
        if not result.accepted:
            return result

    result.closed, result.next_step = _record(repo, work, phases, old_tests, result.accepted)
    return result


def _judge(board: Board, work: Work, phases: list[Phase]) -> ContractCheck:
    """Between two phases, work on a phase that is free to start is early, and no breach of the last one."""
    task = work.task
    holds_a_phase = bool(task.held_by(board.here))
    found = breaches.find(work, phases)
    unstarted = claims.at_work_here(board, task) if found else []
    if unstarted and not holds_a_phase:
        found = breaches.find(work, [*phases, *unstarted])
    return ContractCheck(
        task, phases, work.written, found, unstarted, holds_a_phase, status.is_edited(board.repo, task)
    )


def _excuse_by_products(repo: Repo, work: Work) -> list[str]:
    created = closing.created_by_commands(work)
    if created:
        with open_board(repo, write=True) as board:
            task = closing.still_as(board, work.task)
            task.baselines[board.here].by_products += created
            board.save(task)
        work.baseline.by_products += created
    return created


def _record(
    repo: Repo, work: Work, phases: list[Phase], old_tests: OldTests, accepted: str | None
) -> tuple[Task, Action | None]:
    with open_board(repo, write=True) as board:
        task = closing.still_as(board, work.task)
        closing.require_same_files(work)
        summary: str = old_tests.result
        if accepted:
            what = f"accepted the change to {some(old_tests.files)} (old tests {old_tests.result})"
            task.decisions.append(TaskDecision(what, accepted, claims.now()))
            summary += f", accepted ({accepted})"
        closing.close(board, task, work, phases, summary)
        return task, status.next_step(board, task, status.phase_states(board, task))
