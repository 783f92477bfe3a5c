"""Which phases `done` is about, and what is recorded when they close."""

from rdd.model.advice import Action, Refusal
from rdd.support.text import printable, some
from rdd.tasks import claims
from rdd.tasks.contract import Phase
from rdd.tasks.state import Board, PhaseEvidence, Task
from rdd.tasks.work import Work, differing, read_files, set_start, writable


def to_close(board: Board, task: Task, name: str | None) -> list[Phase]:
    """The phase that is named, or the first that is held here, or else those that have gone stale."""
    closed = [] if task.abandoned else task.closed_by(board.here)
    held = task.held_by(board.here)
    if name:
        phase = claims.named_phase(task, name)
        if phase in held or phase.name in closed:
            return [phase]
        message = f"This worktree does not hold phase {phase.name} of task {task.name}."
        raise Refusal("phase_not_held", message, next=claims.about("start", task, phase.name))
    if held:
        return held[:1]
    if not closed:
        message = f"This worktree holds no phase of task {task.name}."
        raise Refusal("phase_not_held", message, next=Action("task start", {"name": task.name}))
    stale = list(filter(Work(board, task).edits_since, closed))
    if stale:
        return task.phases(stale)
    for phase in claims.at_work_here(board, task):
        message = f"Phase {closed[-1]} is done. The new work belongs to phase {phase.name}: start that phase."
        raise Refusal("phase_not_held", message, next=claims.about("start", task, phase.name))
    return task.phases(closed[-1:])


def created_by_commands(work: Work) -> list[str]:
    """New files outside every lane, such as a coverage report. They are nobody's write."""
    anyones = writable(work.task.contract.phases)
    now = read_files(work.board.repo, work.baseline).tree
    created = now.keys() - work.files.tree.keys() - work.start.keys()
    return sorted(printable(path) for path in created if not anyones(path))


def require_same_files(work: Work) -> None:
    moved = differing(work.files.tree, read_files(work.board.repo, work.baseline).tree)
    if moved:
        message = (
            f"{some(moved)} changed while the commands ran, so their result is not about what is there. "
            "If they write it on every run, have git ignore it."
        )
        raise Refusal("changed_meanwhile", message)


def still_as(board: Board, was: Task) -> Task:
    """The board's own record of a task, if no other command has changed what this one relies on."""

    def terms(task: Task) -> object:
        return task.contract, task.abandoned, task.baselines.get(board.here), task.held_by(board.here)

    task = board.tasks.get(was.name)
    if not task or terms(task) != terms(was):
        raise Refusal(
            "changed_meanwhile", f"Task {was.name} was changed by another command while this one ran."
        )
    return task


def close(board: Board, task: Task, work: Work, phases: list[Phase], old_tests: str) -> None:
    files, baseline = work.files, task.baselines[board.here]
    verified = board.keep_tree(files.tree)
    for phase in phases:
        earlier = task.evidence.pop(phase.name, None)
        wrote = earlier.wrote if earlier else {}
        wrote |= {printable(path): files.tree.get(path) for path in filter(writable([phase]), work.written)}
        task.claims.pop(phase.name, None)
        baseline.begun = [name for name in baseline.begun if name != phase.name]
        task.evidence[phase.name] = PhaseEvidence(
            worktree=board.here,
            tree=verified,
            head=files.head,
            uncommitted=bool(files.uncommitted),
            wrote=wrote,
            commands=phase.verify,
            old_tests=old_tests,
            at=claims.now(),
        )
    # The starting tree moves on only in these lanes. What other phases wrote is still theirs to answer for.
    in_lanes = writable(phases)
    start = {path: version for path, version in work.start.items() if not in_lanes(path)}
    start |= {path: version for path, version in files.tree.items() if in_lanes(path)}
    set_start(board, task, files, start)
    board.sign_in()
    task.retired = False
    board.save(task)
    board.drop_unused()
