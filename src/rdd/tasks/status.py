"""Where each task stands, in enough detail for a new agent to take it up."""

from enum import StrEnum

from msgspec import Struct

from rdd.git.repo import Repo
from rdd.model.advice import Action, Refusal
from rdd.support.text import printable, some
from rdd.tasks import claims, contract
from rdd.tasks.contract import Phase
from rdd.tasks.state import Board, Task
from rdd.tasks.work import Work, read_files, writable


class Stage(StrEnum):
    WAITING = "waiting"
    READY = "ready"
    STARTED = "started"
    DONE = "done"
    STALE = "stale"


class TaskState(StrEnum):
    NOT_STARTED = "not started"
    UNDER_WAY = "under way"
    FINISHED = "finished"
    STALE = "stale"
    ABANDONED = "abandoned"


class PhaseState(Struct):
    name: str
    state: Stage
    detail: str = ""
    holder: str | None = None
    held_here: bool = False


class TaskStatus(Struct):
    task: Task
    state: TaskState
    phases: list[PhaseState]
    next_step: Action | None
    edited: bool  # its file differs from the frozen contract


class Overview(Struct):
    tasks: list[TaskStatus]
    others: dict[str, TaskState]  # those that are only named
    next_step: Action | None
    holds_a_phase: bool  # this worktree does, so work comes before the next step


def overview(board: Board, only: str | None) -> Overview:
    """All that is under way, and the names of the rest; or one task, whatever its state."""
    current = board.current()
    shown = [_status_of(board, task) for task in _worth_showing(board, only)]
    states = dict.fromkeys(contract.drafts(board.repo), TaskState.NOT_STARTED)
    states |= {name: _state_of(task) for name, task in board.tasks.items()}
    for status in shown:
        del states[status.task.name]
    others = {name: state for name, state in states.items() if only in (None, name)}
    own_first = sorted(shown, key=lambda status: status.task is not current)
    step = next((status.next_step for status in own_first if status.next_step), None)
    return Overview(shown, others, step, any(status.task.held_by(board.here) for status in shown))


def _worth_showing(board: Board, only: str | None) -> list[Task]:
    if only:
        return [task for task in board.tasks.values() if task.name == only]
    current = board.current()
    under_way = [
        task for task in board.tasks.values() if task.active and (task is current or not task.finished)
    ]
    if under_way or not current:
        return under_way
    return [current]


def _status_of(board: Board, task: Task) -> TaskStatus:
    phases = phase_states(board, task)
    step = next_step(board, task, phases)
    state = TaskState.STALE if task.finished and step else _state_of(task)
    return TaskStatus(task, state, phases, step, is_edited(board.repo, task))


def _state_of(task: Task) -> TaskState:
    if task.abandoned:
        return TaskState.ABANDONED
    return TaskState.FINISHED if task.finished else TaskState.UNDER_WAY


def phase_states(board: Board, task: Task) -> list[PhaseState]:
    work = Work(board, task) if board.here in task.baselines else None
    present: dict[str, str] = {}
    if len(task.evidence) > len(task.closed_by(board.here)):  # only then is the listing needed
        files = work.files if work else read_files(board.repo)
        present = {printable(path): version for path, version in files.tree.items()}

    def state_of(phase: Phase) -> PhaseState:
        if phase.name in task.claims:
            return _held(board, task, phase, work)
        if phase.name not in task.evidence:
            return _not_begun(task, phase)
        if work and phase.name in task.closed_by(board.here):
            return _closed_here(phase, work)
        return _closed_elsewhere(board, task, phase, present)

    return [state_of(phase) for phase in task.contract.phases]


def _held(board: Board, task: Task, phase: Phase, work: Work | None) -> PhaseState:
    holder = task.claims[phase.name]
    detail = f"in {claims.whereabouts(board, task, holder)}"
    written = list(filter(writable([phase]), work.written)) if work and holder == board.here else []
    if written:
        detail += f", and has written {printable(some(written))}"
    return PhaseState(phase.name, Stage.STARTED, detail, board.place(task, holder), holder == board.here)


def _not_begun(task: Task, phase: Phase) -> PhaseState:
    missing = [earlier for earlier in phase.after if earlier not in task.evidence]
    if missing:
        return PhaseState(phase.name, Stage.WAITING, f"for {some(missing)}")
    return PhaseState(phase.name, Stage.READY)


def _closed_here(phase: Phase, work: Work) -> PhaseState:
    edits = [printable(path) for path in work.edits_since(phase.name)]
    if edits:
        return PhaseState(phase.name, Stage.STALE, f"as {some(edits)} changed after it was verified")
    return PhaseState(phase.name, Stage.DONE)


def _closed_elsewhere(board: Board, task: Task, phase: Phase, present: dict[str, str]) -> PhaseState:
    evidence = task.evidence[phase.name]
    detail = f"in {claims.whereabouts(board, task, evidence.worktree)}"
    lacking = [path for path, version in evidence.wrote.items() if present.get(path) != version]
    if lacking:
        detail += f"; this worktree does not have its {some(lacking)}"
    return PhaseState(phase.name, Stage.DONE, detail)


def next_step(board: Board, task: Task, states: list[PhaseState]) -> Action | None:
    held = task.held_by(board.here)
    if held:
        return claims.about("done", task, held[0].name)
    if any(phase.state is Stage.STALE for phase in states) and not task.abandoned:
        return Action("task done", {"name": task.name})
    startable = [*claims.at_work_here(board, task), *claims.ready(task)]
    return claims.about("start", task, startable[0].name) if startable else None


def is_edited(repo: Repo, task: Task) -> bool:
    """Whether the task's file says something that no person has accepted. A missing file says nothing."""
    try:
        return bool(claims.differences(task.contract, contract.read(repo, task.name)))
    except Refusal as refusal:
        return refusal.code != "task_unknown"
