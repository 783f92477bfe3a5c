"""`rdd task`: make a plan binding on an agent."""

import re
from argparse import ArgumentTypeError

from rdd.cli.ask import RELAYED, at_terminal, confirm, persons_decision
from rdd.cli.tree import Call, arg, command, flag
from rdd.model.advice import Again, Choice, Command, Refusal
from rdd.model.reply import Line, Reply
from rdd.report.output import notice
from rdd.store import trust
from rdd.support.text import printable, some
from rdd.tasks import claims, contract, state, status
from rdd.tasks.state import Board, Task, open_board


def task_name(typed: str) -> str:
    name = typed.replace("\\", "/").lower().removeprefix(f"{contract.FOLDER}/").removesuffix(".toml")
    if not re.fullmatch(contract.NAME, name):
        raise ArgumentTypeError("a task's name is up to 64 letters, digits, dots and dashes")
    return name


NAME = arg("name", metavar="NAME", type=task_name, help="the task, as in .rdd/tasks/NAME.toml")
ANY_NAME = arg("name", metavar="NAME", type=task_name, nargs="?", help="the task; by default this worktree's")
TRUST = flag("--trust", "allow the contract's commands to run in this clone")


@command("task new", NAME, arg("--goal", help="what was asked for, in a sentence"))
def new(call: Call) -> Reply:
    """Write a commented contract to fill in. Small work needs none."""
    existing = contract.drafts(call.repo).get(call.name)
    path = existing or contract.draft(call.repo, call.name, call.goal)
    line = f"{path} is already there." if existing else f"Wrote {path}. Fill in its goal, paths and commands."
    start = Command("task", "start", call.name)
    trusting = Choice("To start and allow its commands to run", Command(*start.words, "--trust"))
    fields = {"task": call.name, "path": path}
    return Reply("exists" if existing else "created", [line], fields, 0, "edit", start, [trusting])


@command(
    "task start",
    NAME,
    arg("--phase", help="the phase to claim; by default the first that is ready"),
    TRUST,
    flag("--take-over", "take the lane from another worktree; a person decides"),
    RELAYED,
)
def start(call: Call) -> Reply:
    """Freeze the contract and the starting tree, and claim a phase's paths for this worktree."""
    with open_board(call.repo) as board:
        seen = board.tasks.get(call.name)
        task = seen or Task(call.name, contract.read(call.repo, call.name))
        phase = claims.named_phase(task, call.phase) if call.phase else claims.next_phase(board, task)
        if not phase:
            return status.report(board, task.name)
        rivals = [
            claims.held_message(board, *rival)
            for rival in (claims.rivals(board, task, phase) if call.take_over else ())
            if rival[2] != board.here
        ]
    _require_trust(call, task.contract.commands)
    how = persons_decision(call, printable(f"{' '.join(rivals)} Take the lane over?")) if rivals else None
    with open_board(call.repo, write=True) as board:
        if board.tasks.setdefault(task.name, task).contract != task.contract:
            raise Refusal("changed_meanwhile", f"Task {task.name} was changed by another command just now.")
        task = board.tasks[task.name]
        if how:
            claims.take_over(board, task, phase, how)
        elif not call.phase:  # another worktree may have claimed it since
            phase = claims.next_phase(board, task) or phase
        resumed = board.here in task.desks and phase.name in task.desks[board.here].begun
        claims.claim(board, task, phase)
        lacking = [
            f"Phase {earlier.name} was done {earlier.detail}."
            for earlier in (status.phase_states(board, task) if phase.after else ())
            if earlier.name in phase.after and earlier.detail
        ]
    first = f"{'Resumed' if resumed else 'Started'} phase {phase.name} of task {task.name}."
    lines: list[Line] = [[("✓ ", "bold green"), first + " Its starting tree is kept." * resumed]]
    lines += "\n".join([*status.goal_lines(task), *(f"  {term}" for term in status.terms(phase))]).split("\n")
    lines += [*lacking, *status.unaccepted_edit(call.repo, task)]
    fields = {
        "task": task.name,
        "phase": phase,
        "goal": task.contract.goal,
        "non_goals": task.contract.non_goals,
    }
    return Reply("started", lines, fields, needs="edit", next=claims.about("done", task, phase.name))


@command("task check")
def check(call: Call) -> Reply:
    """Report writes outside the phase's paths, and dependencies that it did not allow."""
    from rdd.tasks import closing

    with open_board(call.repo) as board:
        task = board.current()
        return closing.check(board, task) if task else _no_task(board)


@command(
    "task done",
    ANY_NAME,
    arg("--phase", help="the phase to close; by default the one that this worktree holds"),
    flag("--accept", "close it although the old tests fail or cannot be run; a person decides"),
    TRUST,
    RELAYED,
)
def done(call: Call) -> Reply:
    """Run the phase's commands and, if existing tests were changed, the old tests. Only this closes it."""
    from rdd.tasks import closing

    with open_board(call.repo) as board:
        task = _started(board, call.name)
        phases = closing.to_close(board, task, call.phase)
    _require_trust(call, [command for phase in phases for command in phase.verify])
    accept = (lambda question: persons_decision(call, question)) if call.accept else None
    return closing.done(call.repo, task, phases, accept, notice)


@command("task status", arg("name", metavar="NAME", type=task_name, nargs="?", help="show only this task"))
def show_status(call: Call) -> Reply:
    """Show the phases, their holders and their evidence."""
    with open_board(call.repo) as board:
        if call.name and call.name not in board.tasks:
            contract.read(call.repo, call.name)
        return status.report(board, call.name)


@command(
    "task amend",
    ANY_NAME,
    flag("--from-here", "take this worktree's files as they are now for the starting tree"),
    TRUST,
    RELAYED,
)
def amend(call: Call) -> Reply:
    """Accept an edit of a started task's file. A person decides."""
    with open_board(call.repo) as board:
        task = _started(board, call.name)
        afresh = call.from_here and board.here in task.desks
    edited = task.contract if afresh else contract.read(call.repo, task.name)
    changes = claims.differences(task.contract, edited)
    changes += ["starting tree: what has been written so far is no longer checked"] * afresh
    if not changes:
        return Reply("unchanged", [f"{contract.FOLDER}/{task.name}.toml says what the frozen contract says."])
    question = "\n  ".join([f"Task {task.name} would change:", *map(printable, changes)])
    if not (how := persons_decision(call, f"{question}\nAccept that?")):
        return Reply("declined", ["The contract stays as it was."])
    with open_board(call.repo, write=True) as board:
        if board.tasks[task.name].contract != task.contract:
            raise Refusal("changed_meanwhile", f"Task {task.name} was changed by another command just now.")
        task = board.tasks[task.name]
        if afresh:
            claims.start_afresh(board, task, how)
        else:
            claims.amend(board, task, edited, how)
        step = Command("task", "check" if task.held_by(board.here) else "status")
    if call.trust:
        trust.grant(call.repo, edited.commands)
    lines: list[Line] = [f"Amended task {task.name} ({how}):", *(f"  {change}" for change in changes)]
    return Reply("amended", lines, {"task": task.name, "changes": changes, "decided": how}, next=step)


@command("task abandon", ANY_NAME)
def abandon(call: Call) -> Reply:
    """Release all of a task's lanes. Starting it again finds the same contract and starting tree."""
    with open_board(call.repo) as board:
        if not (call.name in board.tasks if call.name else any(task.active for task in board.tasks.values())):
            return _no_task(board)
        name = _started(board, call.name).name
    with open_board(call.repo, write=True) as board:
        task = board.tasks[name]
        held = [
            f"{phase} in {claims.whereabouts(board, task, holder)}" for phase, holder in task.claims.items()
        ]
        claims.abandon(board, task)
    released = f" Released {some(held)}." if held else ""
    return Reply(
        "abandoned", [f"Abandoned task {name}.{released} Your files are as they were."], {"task": name}
    )


@command("task repair")
def repair(call: Call) -> Reply:
    """Move a damaged record of tasks aside, so that they can be started again."""
    if aside := state.repair(call.repo):
        line = f"Moved the damaged record to {aside}. Its claims, starting trees and evidence are lost."
        return Reply("repaired", [line], next=Command("task", "status"))
    return Reply("unchanged", ["The record of tasks is sound."], next=Command("task", "status"))


def _no_task(board: Board) -> Reply:
    others = any(task.active and not task.finished for task in board.tasks.values())
    step = Command("task", "status") if others else None
    return Reply("no_task", ["This worktree holds no phase of a task."], next=step)


def _started(board: Board, name: str | None) -> Task:
    """The task that is named, or this worktree's, or the only one."""
    if name and name not in board.tasks:
        raise Refusal(
            "phase_not_held", f"Task {name} has not been started.", next=Command("task", "start", name)
        )
    active = [task for task in board.tasks.values() if task.active]
    if task := board.tasks[name] if name else board.current() or (active[0] if len(active) == 1 else None):
        return task
    choices = [Choice(f"For task {task.name}", Again(task.name)) for task in active]
    message = "This worktree holds no phase of a task."
    raise Refusal("phase_not_held", message, next=Command("task", "status"), choices=choices)


def _require_trust(call: Call, commands: list[str]) -> None:
    if not (untrusted := trust.untrusted(call.repo, commands)):
        return
    listed = "\n  ".join(
        ["The task would run commands that you have not allowed:", *map(printable, untrusted)]
    )
    if not call.trust and not (at_terminal() and confirm(f"{listed}\nAllow them in this clone?")):
        raise Refusal(
            "task_untrusted", listed, choices=[Choice("Allow them in this clone", Again("--trust"))]
        )
    trust.grant(call.repo, untrusted)
