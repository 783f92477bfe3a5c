"""Draft, start, amend, annotate and abandon a task. `task_done` judges the work."""

from collections.abc import Callable

from msgspec import Struct

from rdd.git.repo import Repo
from rdd.model.advice import Action, Again, Choice, Refusal
from rdd.store import trust
from rdd.support.text import printable, some
from rdd.tasks import claims, contract, state, status
from rdd.tasks.contract import Contract, Phase
from rdd.tasks.state import Board, Task, TaskDecision, TaskNote, open_board
from rdd.tasks.status import Overview, PhaseState

MOST_NOTE_CHARACTERS = 2_000


class Asker(Struct):
    """How to put a question to the person, if there is one."""

    allows: Callable[[str], bool]  # may these commands run?
    decides: Callable[[str], str | None]  # how they said yes: terminal or relayed. None for a no.


class Started(Struct):
    task: Task
    phase: Phase
    resumed: bool
    done_elsewhere: list[PhaseState]  # the earlier phases that another worktree closed
    edited: bool


class Amendment(Struct):
    task: str
    changes: list[str]
    decided: str | None = None  # None: there was nothing to accept, or the person said no
    holds_a_phase: bool = False


class Abandoned(Struct):
    task: str
    released: list[str]
    kept: list[str]  # by other worktrees


class NoTask(Struct):
    others_under_way: bool  # in other worktrees

    @classmethod
    def on(cls, board: Board) -> "NoTask":
        return cls(any(task.active and not task.finished for task in board.tasks.values()))


def draft(repo: Repo, name: str, goal: str | None) -> tuple[str, bool]:
    """The path of the task's file, and whether it is new."""
    existing = contract.drafts(repo).get(name)
    if existing:
        return existing, False
    return contract.draft(repo, name, goal), True


def start(
    repo: Repo, name: str, phase_name: str | None, asker: Asker, *, take_over: bool
) -> Started | Overview:
    """Where no phase is left to start, the task's status."""
    with open_board(repo) as board:
        task = board.tasks.get(name) or Task(name, contract.read(repo, name))
        phase = claims.named_phase(task, phase_name) if phase_name else claims.next_phase(board, task)
        if not phase:
            return status.overview(board, name)
        question = _take_over_question(board, task, phase) if take_over else None
    # The questions come between the two openings, so that no lock is held while a person thinks.
    require_trust(repo, task.contract.commands, asker)
    decided = asker.decides(question) if question else None
    with open_board(repo, write=True) as board:
        board.tasks.setdefault(name, task)
        task = _with_same_contract(board, task)
        if decided:
            claims.take_over(board, task, phase, decided)
        elif not phase_name:  # another worktree may have claimed it since
            phase = claims.next_phase(board, task) or phase
        resumed = board.here in task.baselines and phase.name in task.baselines[board.here].begun
        claims.claim(board, task, phase)
        states = status.phase_states(board, task) if phase.after else []
    elsewhere = [earlier for earlier in states if earlier.name in phase.after and earlier.detail]
    return Started(task, phase, resumed, elsewhere, status.is_edited(repo, task))


def overview(repo: Repo, name: str | None) -> Overview:
    with open_board(repo) as board:
        if name and name not in board.tasks:
            contract.read(repo, name)  # refuses a name that is unknown, or a file with a mistake
        return status.overview(board, name)


def add_note(repo: Repo, name: str | None, typed: str) -> tuple[str, TaskNote]:
    """The name of the task that took the note, and the note as it is stored."""
    from rdd.secrets import redact

    text = typed.replace("\r\n", "\n").strip().encode(errors="replace").decode()
    if not 0 < len(text) <= MOST_NOTE_CHARACTERS:
        message = f"A task's note holds from 1 to {MOST_NOTE_CHARACTERS:,} characters: one decision or step."
        raise Refusal("note_invalid", message, needs="edit")
    with open_board(repo) as board:  # a reader, so that a refusal creates no store
        name = started_task(board, name, naming_flag="--task").name
    with open_board(repo, write=True) as board:
        task = started_task(board, name)
        note = TaskNote(redact(text), claims.now(), [phase.name for phase in task.held_by(board.here)])
        task.notes.append(note)
        board.save(task)
    return name, note


def amend(repo: Repo, name: str | None, asker: Asker, *, from_here: bool, grant_trust: bool) -> Amendment:
    with open_board(repo) as board:
        task = started_task(board, name)
        afresh = from_here and board.here in task.baselines
    edited: Contract = task.contract if afresh else contract.read(repo, task.name)
    changes = claims.differences(task.contract, edited)
    if afresh:
        changes.append("starting tree: what has been written so far is no longer checked")
    question = "\n  ".join([f"Task {task.name} would change:", *map(printable, changes)])
    decided = asker.decides(f"{question}\nAccept that?") if changes else None
    if not decided:
        return Amendment(task.name, changes)
    with open_board(repo, write=True) as board:
        task = _with_same_contract(board, task)
        if afresh:
            claims.start_afresh(board, task, decided)
        else:
            claims.amend(board, task, edited, decided)
    if grant_trust:
        trust.grant(repo, edited.commands)
    return Amendment(task.name, changes, decided, holds_a_phase=bool(task.held_by(board.here)))


def abandon(repo: Repo, name: str | None, asker: Asker, *, everywhere: bool) -> Abandoned | NoTask:
    """This worktree's lanes. Those of others are a person's to release, so that no guard falls silent."""
    with open_board(repo) as board:
        exists = name in board.tasks if name else any(task.active for task in board.tasks.values())
        if not exists:
            return NoTask.on(board)
        task = started_task(board, name)
        others = set(task.claims.values()) - {board.here}
        means_others = bool(others) and (everywhere or not task.held_by(board.here))
        question = printable(
            f"Task {task.name} has {some(_lanes_of(board, task, others))}. Release that too?"
        )
    decided = asker.decides(question) if means_others else None
    with open_board(repo, write=True) as board:
        task = board.tasks[task.name]
        leaving = {board.here}
        if decided:
            leaving |= others
            what = f"released {some(_lanes_of(board, task, others))}"
            task.decisions.append(TaskDecision(what, decided, claims.now()))
        released = _lanes_of(board, task, leaving)
        claims.abandon(board, task, leaving)
        return Abandoned(task.name, released, kept=_lanes_of(board, task, set(task.claims.values())))


def _lanes_of(board: Board, task: Task, worktrees: set[str]) -> list[str]:
    held = ((phase, holder) for phase, holder in task.claims.items() if holder in worktrees)
    return [f"{phase} in {claims.whereabouts(board, task, holder)}" for phase, holder in held]


def repair(repo: Repo) -> str | None:
    """Where the damaged record was moved to. None if it is sound."""
    return state.repair(repo)


def started_task(board: Board, name: str | None, naming_flag: str | None = None) -> Task:
    """The task that is named, or this worktree's, or the only one. `naming_flag` goes before a name."""
    if name and name not in board.tasks:
        message = f"Task {name} has not been started."
        raise Refusal("phase_not_held", message, next=Action("task start", {"name": name}))
    if name:
        return board.tasks[name]
    current = board.current()
    if current:
        return current
    active = [task for task in board.tasks.values() if task.active]
    if len(active) == 1:
        return active[0]
    flag = [naming_flag] if naming_flag else []
    choices = [Choice(f"For task {task.name}", Again(*flag, task.name)) for task in active]
    message = "This worktree holds no phase of a task."
    raise Refusal("phase_not_held", message, next=Action("task status"), choices=choices)


def require_trust(repo: Repo, commands: list[str], asker: Asker) -> None:
    untrusted = trust.untrusted(repo, commands)
    if not untrusted:
        return
    listed = "\n  ".join(
        ["The task would run commands that you have not allowed:", *map(printable, untrusted)]
    )
    if not asker.allows(f"{listed}\nAllow them in this clone?"):
        raise Refusal(
            "task_untrusted", listed, choices=[Choice("Allow them in this clone", Again("--trust"))]
        )
    trust.grant(repo, untrusted)


def _take_over_question(board: Board, task: Task, phase: Phase) -> str | None:
    rivals = [rival for rival in claims.rivals(board, task, phase) if rival.holder != board.here]
    if not rivals:
        return None
    holders = " ".join(claims.held_message(board, rival) for rival in rivals)
    return printable(f"{holders} Take the lane over?")


def _with_same_contract(board: Board, seen: Task) -> Task:
    task = board.tasks[seen.name]
    if task.contract != seen.contract:
        raise Refusal("changed_meanwhile", f"Task {seen.name} was changed by another command just now.")
    return task
