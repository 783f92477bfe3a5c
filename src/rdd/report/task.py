"""Where tasks stand, as text and as JSON."""

from msgspec.structs import asdict

from rdd.app.task import NoTask, Started
from rdd.model.advice import Action, Choice
from rdd.model.reply import Line, Reply
from rdd.support.text import some
from rdd.tasks import claims
from rdd.tasks.contract import FOLDER, Phase
from rdd.tasks.state import PhaseEvidence, Task, TaskNote
from rdd.tasks.status import Overview, Stage, TaskStatus

_STYLES = {Stage.DONE: "green", Stage.STALE: "yellow", Stage.STARTED: "cyan"}


def started(result: Started) -> Reply:
    task, phase = result.task, result.phase
    headline = f"Started phase {phase.name} of task {task.name}."
    if result.resumed:
        headline = f"Resumed phase {phase.name} of task {task.name}. Its starting tree is kept."
    lines: list[Line] = [[("✓ ", "bold green"), headline]]
    lines += _split([*task.contract.goal_lines, *(f"  {term}" for term in _terms(phase))])
    lines += [f"Phase {earlier.name} was done {earlier.detail}." for earlier in result.done_elsewhere]
    lines += _note_lines(task.notes)
    if result.edited:
        lines.append(unaccepted_edit(task))
    fields = {
        "task": task.name,
        "phase": phase,
        "goal": task.contract.goal,
        "non_goals": task.contract.non_goals,
        "notes": task.notes,
    }
    return Reply("started", lines, fields, needs="edit", next=claims.about("done", task, phase.name))


def overview(result: Overview, *, named: bool) -> Reply:
    lines = [line for status in result.tasks for line in _task_lines(status)]
    if not result.tasks and not named:
        lines.append("No task is started.")
    lines += [f"Task {name}: {state}" for name, state in result.others.items()]
    edited = [status.task.name for status in result.tasks if status.edited]
    return Reply(
        "status" if result.tasks else "no_task",
        lines,
        {"tasks": [_task_fields(status) for status in result.tasks], "other_tasks": result.others},
        needs="edit" if result.holds_a_phase else None,
        next=result.next_step,
        choices=[
            Choice("Accept the edited contract", Action("task amend", {"name": name})) for name in edited
        ],
    )


def no_task(result: NoTask) -> Reply:
    step = Action("task status") if result.others_under_way else None
    return Reply("no_task", ["This worktree holds no phase of a task."], next=step)


def unaccepted_edit(task: Task) -> str:
    return f"{FOLDER}/{task.name}.toml was edited. That binds nobody until a person accepts it."


def proof(evidence: PhaseEvidence) -> str:
    ran = "had no command to run"
    if evidence.commands:
        ran = f"passed {', '.join(f'`{command}`' for command in evidence.commands)}"
    old_tests = evidence.old_tests.replace("_", " ")
    return f"{ran} on content {evidence.tree[:12]} at {evidence.at}; old tests: {old_tests}"


def _task_lines(status: TaskStatus) -> list[Line]:
    task = status.task
    lines: list[Line] = [
        [(f"Task {task.name}", "bold"), f": {status.state}"],
        *_split(task.contract.goal_lines),
    ]
    for phase, state in zip(task.contract.phases, status.phases, strict=True):
        stage = (str(state.state), _STYLES.get(state.state, ""))
        lines.append([f"  {phase.name}: ", stage, f" {state.detail}".rstrip()])
        lines += [f"      {term}" for term in _terms(phase)]
        if phase.name in task.evidence:
            lines.append(f"      {proof(task.evidence[phase.name])}")
    lines += [f"  A person {made.what} ({made.how}, {made.at})" for made in task.decisions]
    lines += _note_lines(task.notes)
    if status.edited:
        lines.append(unaccepted_edit(task))
    return lines


def _task_fields(status: TaskStatus) -> dict[str, object]:
    task = status.task
    phases = [
        asdict(phase) | asdict(state) | {"evidence": task.evidence.get(phase.name)}
        for phase, state in zip(task.contract.phases, status.phases, strict=True)
    ]
    return {
        "name": task.name,
        "state": status.state,
        "goal": task.contract.goal,
        "non_goals": task.contract.non_goals,
        "phases": phases,
        "decisions": task.decisions,
        "notes": task.notes,
        "edited": status.edited,
    }


def _note_lines(notes: list[TaskNote]) -> list[Line]:
    lines: list[Line] = ["Notes:"] if notes else []
    for note in notes:
        first, *rest = note.text.split("\n")
        when = f"{note.at[:10]}, {some(note.phases)}" if note.phases else note.at[:10]
        lines += [[(f"  {when}: ", "dim"), first], *(f"    {line}" for line in rest)]
    return lines


def _terms(phase: Phase) -> list[str]:
    packages = "any"
    if phase.new_dependencies is not True:
        packages = ", ".join(phase.new_dependencies or ["none"])
    return [
        f"may write: {', '.join(phase.paths)}",
        f"may add dependencies: {packages}",
        *(f"verify: {command}" for command in phase.verify),
    ]


def _split(texts: list[str]) -> list[str]:
    """A goal or a command may span lines."""
    return "\n".join(texts).split("\n")
