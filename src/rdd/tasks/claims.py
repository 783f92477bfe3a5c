"""Starting, amending and abandoning: who holds which lane, under which contract."""

import time
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from rdd.model.advice import Action, Again, Choice, Refusal
from rdd.support.text import count, some
from rdd.tasks import lanes
from rdd.tasks.contract import Contract, Phase
from rdd.tasks.state import Board, Task, TaskDecision
from rdd.tasks.work import Work, read_files, set_start, writable


class Rival(NamedTuple):
    """A claim whose lane overlaps with another."""

    task: Task
    phase: Phase
    holder: str
    shared_path: str


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def about(verb: str, task: Task, phase: str, *, take_over: bool = False) -> Action:
    return Action(f"task {verb}", {"name": task.name}, phase=phase, take_over=take_over)


def named_phase(task: Task, name: str) -> Phase:
    found = task.phases([name.strip().lower()])
    if found:
        return found[0]
    names = some((phase.name for phase in task.contract.phases), 20)
    message = f"Task {task.name} has no phase {name!r}. Its contract has: {names}."
    raise Refusal("phase_unknown", message, next=Again(without=("--phase",)))


def ready(task: Task) -> list[Phase]:
    """The phases that nobody holds or has closed, and that wait for no other."""
    free = [phase for phase in task.contract.phases if phase.name not in task.evidence | task.claims]
    return [phase for phase in free if all(earlier in task.evidence for earlier in phase.after)]


def next_phase(board: Board, task: Task) -> Phase | None:
    """The default phase. If none is free, one that is held, so that the refusal names its holder."""
    held = task.held_by(board.here)
    if held:
        return held[0]
    baseline = task.baselines.get(board.here)
    begun = [phase for phase in ready(task) if baseline and phase.name in baseline.begun]
    return next(iter([*begun, *at_work_here(board, task), *ready(task), *task.phases(task.claims)]), None)


def at_work_here(board: Board, task: Task) -> list[Phase]:
    """The phases that this worktree could start, and whose files it has already written."""
    if board.here not in task.baselines or not ready(task):
        return []
    own = writable(task.phases(task.baselines[board.here].begun) or task.phases(task.closed_by(board.here)))
    strays = [path for path in Work(board, task).written if not own(path)]
    touched = [phase for phase in ready(task) if any(map(writable([phase]), strays))]
    return [phase for phase in touched if not any(rivals(board, task, phase))]


def claim(board: Board, task: Task, phase: Phase) -> None:
    if task.claims.get(phase.name) == board.here:
        return
    _require_earlier_phases(board, task, phase)
    _require_no_other_task(board, task)
    _require_free_lane(board, task, phase)
    board.sign_in()
    if board.here not in task.baselines:
        files = read_files(board.repo)
        set_start(board, task, files, files.tree)
    baseline = task.baselines[board.here]
    baseline.begun = list(dict.fromkeys([*baseline.begun, phase.name]))
    task.claims[phase.name] = board.here
    task.evidence.pop(phase.name, None)
    task.abandoned = task.retired = False
    board.save(task)


def _require_no_other_task(board: Board, task: Task) -> None:
    for other, held, holder in board.claims():
        if holder == board.here and other is not task:
            message = (
                f"This worktree holds phase {held.name} of task {other.name}, and does one task at a time."
            )
            abandon = Choice(f"Or give up {other.name}", Action("task abandon", {"name": other.name}))
            raise Refusal("worktree_busy", message, next=about("done", other, held.name), choices=[abandon])


def _require_free_lane(board: Board, task: Task, phase: Phase) -> None:
    rival = next(rivals(board, task, phase), None)
    if not rival:
        return
    message = held_message(board, rival)
    if rival.holder == board.here:
        raise Refusal("lane_held", message, next=about("done", rival.task, rival.phase.name))
    take_over = Choice("If that work has stopped, take the lane over", Again("--take-over"))
    raise Refusal(
        "lane_held", f"{message} Wait until it is done.", needs="world", next=Again(), choices=[take_over]
    )


def _require_earlier_phases(board: Board, task: Task, phase: Phase) -> None:
    for earlier in phase.after:
        message = f"Phase {phase.name} comes after {earlier}, which"
        holder = task.claims.get(earlier)
        if holder and holder != board.here:
            take_over = about("start", task, earlier, take_over=True)
            choices = [Choice("If that work has stopped, take it over", take_over)]
            message += f" is under way in {whereabouts(board, task, holder)}."
            raise Refusal("phase_waiting", message, needs="world", next=Again(), choices=choices)
        if earlier not in task.evidence:
            step = about("done" if holder else "start", task, earlier)
            raise Refusal("phase_waiting", f"{message} is not done.", next=step)
        edits = Work(board, task).edits_since(earlier) if earlier in task.closed_by(board.here) else []
        if edits:
            message += f" is stale: {some(edits)} changed after it was verified."
            raise Refusal("phase_waiting", message, next=about("done", task, earlier))


def rivals(board: Board, task: Task, phase: Phase) -> Iterator[Rival]:
    for other, held, holder in list(board.claims()):
        if other is task and held.name == phase.name and holder == board.here:
            continue
        shared = lanes.overlap(phase.paths, held.paths, board.repo.root)
        if shared:
            yield Rival(other, held, holder, shared)


def held_message(board: Board, rival: Rival) -> str:
    task, phase, holder, shared_path = rival
    where = whereabouts(board, task, holder)
    lane = some(phase.paths)
    return f"Phase {phase.name} of task {task.name} holds {lane} in {where}, which covers {shared_path}."


def whereabouts(board: Board, task: Task, worktree: str) -> str:
    if worktree == board.here:
        return "this worktree"
    place = board.place(task, worktree)
    if not place:
        return "a worktree that is gone"
    minutes = max(0, int(time.time() - board.last_active(task, worktree)) // 60)
    idle = count(minutes, "minute") if minutes < 120 else count(minutes // 60, "hour")
    return f"the worktree {place} (last seen {idle} ago)"


def take_over(board: Board, task: Task, phase: Phase, how: str) -> None:
    for other, held, holder, _ in rivals(board, task, phase):
        if holder != board.here:
            del other.claims[held.name]
            other.decisions.append(
                TaskDecision(f"took the lane of phase {held.name} for {task.name}", how, now())
            )
            board.save(other)


def differences(old: Contract, new: Contract) -> list[str]:
    def terms(contract: Contract) -> dict[str, object]:
        return {"goal": contract.goal, "non_goals": contract.non_goals} | {
            f"phase {phase.name}: {key}": getattr(phase, key)
            for phase in contract.phases
            for key in phase.__struct_fields__[1:]
        }

    before, after = terms(old), terms(new)
    changed = [key for key in before | after if before.get(key) != after.get(key)]
    return [f"{key}: {before.get(key, '(none)')} → {after.get(key, '(none)')}" for key in changed]


def amend(board: Board, task: Task, contract: Contract, how: str) -> None:
    """PhaseEvidence stays only for the phases that are as they were."""
    changes, before = differences(task.contract, contract), task.contract.phases
    task.contract = contract
    names = [phase.name for phase in contract.phases]
    same = [phase.name for phase in contract.phases if phase in before]
    task.evidence = {name: evidence for name, evidence in task.evidence.items() if name in same}
    task.claims = {name: holder for name, holder in task.claims.items() if name in names}
    for baseline in task.baselines.values():
        baseline.begun = [name for name in baseline.begun if name in names]
    for phase in task.phases(task.claims):
        for rival in rivals(board, task, phase):
            if (rival.task.name, rival.phase.name) != (task.name, phase.name):
                message = held_message(board, rival)
                raise Refusal("lane_held", f"{message} Narrow the paths of {phase.name}.", needs="edit")
    task.retired = task.retired and task.finished
    task.decisions.append(TaskDecision(f"amended {'; '.join(changes)}", how, now()))
    board.save(task)


def start_afresh(board: Board, task: Task, how: str) -> None:
    files = read_files(board.repo, task.baselines[board.here])
    set_start(board, task, files, files.tree)
    task.decisions.append(TaskDecision("took the files as they stood for the starting tree", how, now()))
    board.save(task)


def abandon(board: Board, task: Task, worktrees: set[str]) -> None:
    """The contract and the starting trees stay, so that starting again does not excuse a breach."""
    task.claims = {phase: holder for phase, holder in task.claims.items() if holder not in worktrees}
    task.abandoned = not task.claims
    board.save(task)
