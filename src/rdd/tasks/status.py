"""Where each task stands, in enough detail for a new agent to take it up."""

from msgspec import Struct
from msgspec.structs import asdict

from rdd.git.repo import Repo
from rdd.model.advice import Choice, Command, Refusal
from rdd.model.reply import Line, Reply
from rdd.support.text import printable, some
from rdd.tasks import claims, contract
from rdd.tasks.contract import Phase
from rdd.tasks.state import Board, Evidence, Task
from rdd.tasks.work import Work, read_files, writable

_STYLES = {"done": "green", "stale": "yellow", "started": "cyan"}


class PhaseState(Struct):
    name: str
    state: str  # waiting, ready, started, done or stale
    detail: str = ""
    holder: str | None = None
    held_here: bool = False


def phase_states(board: Board, task: Task) -> list[PhaseState]:
    work = Work(board, task) if board.here in task.desks else None
    elsewhere = len(task.evidence) > len(task.closed_by(board.here))
    tree = (work.files if work else read_files(board.repo)).tree if elsewhere else {}
    present = {printable(path): version for path, version in tree.items()}

    def state(phase: Phase) -> PhaseState:
        name = phase.name
        if holder := task.claims.get(name):
            where = f"in {claims.whereabouts(board, task, holder)}"
            if work and holder == board.here and (written := list(filter(writable([phase]), work.written))):
                where += f", and has written {printable(some(written))}"
            return PhaseState(name, "started", where, board.place(task, holder), holder == board.here)
        if not (evidence := task.evidence.get(name)):
            missing = [earlier for earlier in phase.after if earlier not in task.evidence]
            return (
                PhaseState(name, "waiting", f"for {some(missing)}") if missing else PhaseState(name, "ready")
            )
        if work and evidence.worktree == board.here:
            if edits := [printable(path) for path in work.edits_since(name)]:
                return PhaseState(name, "stale", f"as {some(edits)} changed after it was verified")
            return PhaseState(name, "done")
        other = [path for path, version in evidence.wrote.items() if present.get(path) != version]
        unlike = f"; this worktree does not have its {some(other)}" if other else ""
        return PhaseState(name, "done", f"in {claims.whereabouts(board, task, evidence.worktree)}{unlike}")

    return [state(phase) for phase in task.contract.phases]


def next_step(board: Board, task: Task, states: list[PhaseState]) -> Command | None:
    if held := task.held_by(board.here):
        return claims.about("done", task, held[0].name)
    if any(phase.state == "stale" for phase in states) and not task.abandoned:
        return Command("task", "done", task.name)
    return next((claims.about("start", task, phase.name) for phase in claims.ready(task)), None)


def proof(evidence: Evidence) -> str:
    passed = f"passed {', '.join(f'`{command}`' for command in evidence.commands)}"
    return (
        f"{passed if evidence.commands else 'had no command to run'} on content {evidence.tree[:12]} "
        f"at {evidence.at}; old tests: {evidence.old_tests.replace('_', ' ')}"
    )


def unaccepted_edit(repo: Repo, task: Task) -> list[Line]:
    try:
        if not claims.differences(task.contract, contract.read(repo, task.name)):
            return []
    except Refusal as refusal:
        if refusal.code == "task_unknown":
            return []
    return [f"{contract.FOLDER}/{task.name}.toml was edited. That binds nobody until a person accepts it."]


def goal_lines(task: Task) -> list[str]:
    return [
        f"Goal: {task.contract.goal.strip()}",
        *(f"Not a goal: {text}" for text in task.contract.non_goals),
    ]


def terms(phase: Phase) -> list[str]:
    allowance = phase.new_dependencies
    return [
        f"may write: {', '.join(phase.paths)}",
        f"may add dependencies: {'any' if allowance is True else ', '.join(allowance or ['none'])}",
        *(f"verify: {command}" for command in phase.verify),
    ]


def report(board: Board, only: str | None) -> Reply:
    """All that is under way, and the names of the rest; or one task, whatever its state."""
    current = board.current()
    shown = [
        task
        for task in board.tasks.values()
        if (task.name == only if only else task.active and (task is current or not task.finished))
    ] or [task for task in [current] if task and not only]
    lines: list[Line] = []
    described, steps, choices = [], {}, []
    for task in shown:
        states = phase_states(board, task)
        steps[task.name] = next_step(board, task, states)
        edited = unaccepted_edit(board.repo, task)
        choices += [Choice("Accept the edited contract", Command("task", "amend", task.name))] * bool(edited)
        standing = "stale" if task.finished and steps[task.name] else _standing(task)
        lines += [[(f"Task {task.name}", "bold"), f": {standing}"], *"\n".join(goal_lines(task)).split("\n")]
        phases = []
        for phase, state in zip(task.contract.phases, states, strict=True):
            evidence = task.evidence.get(phase.name)
            lines.append(
                [
                    f"  {phase.name}: ",
                    (state.state, _STYLES.get(state.state, "")),
                    f" {state.detail}".rstrip(),
                ]
            )
            lines += [f"      {line}" for line in [*terms(phase), *([proof(evidence)] if evidence else [])]]
            phases.append(asdict(phase) | asdict(state) | {"evidence": evidence})
        lines += [f"  A person {made.what} ({made.how}, {made.at})" for made in task.decisions] + edited
        described.append(
            {
                "name": task.name,
                "state": standing,
                "goal": task.contract.goal,
                "non_goals": task.contract.non_goals,
            }
            | {"phases": phases, "decisions": task.decisions, "edited": bool(edited)}
        )
    rest = dict.fromkeys(contract.drafts(board.repo), "not started")
    rest |= {name: _standing(task) for name, task in board.tasks.items()}
    rest = {name: standing for name, standing in rest.items() if name not in steps and only in (None, name)}
    lines += ["No task is started."] * (not shown and not only)
    lines += [f"Task {name}: {standing}" for name, standing in rest.items()]
    own = steps.get(current.name) if current else None
    step = own or next(filter(None, steps.values()), None)
    needs = "edit" if current and own and current.held_by(board.here) else None
    fields = {"tasks": described, "other_tasks": rest}
    return Reply("status" if shown else "no_task", lines, fields, needs=needs, next=step, choices=choices)


def _standing(task: Task) -> str:
    return "abandoned" if task.abandoned else "finished" if task.finished else "under way"
