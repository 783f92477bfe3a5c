"""`rdd task`: make a plan binding on an agent."""

import re
from argparse import ArgumentTypeError

from rdd.app import task
from rdd.cli.ask import RELAYED, at_terminal, confirm, persons_decision
from rdd.cli.tree import Call, arg, command, flag
from rdd.model.advice import Action, Choice
from rdd.model.reply import Line, Reply
from rdd.report import task as report
from rdd.report.output import notice
from rdd.support.text import some
from rdd.tasks import contract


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
    path, is_new = task.draft(call.repo, call.name, call.goal)
    said = f"Wrote {path}. Fill in its goal, paths and commands." if is_new else f"{path} is already there."
    name = {"name": call.name}
    return Reply(
        "created" if is_new else "exists",
        [said],
        {"task": call.name, "path": path},
        needs="edit",
        next=Action("task start", name),
        choices=[Choice("To start and allow its commands to run", Action("task start", name, trust=True))],
    )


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
    result = task.start(call.repo, call.name, call.phase, _asker(call), take_over=call.take_over)
    if isinstance(result, task.Started):
        return report.started(result)
    return report.overview(result, named=True)


@command("task check")
def check(call: Call) -> Reply:
    """Report writes outside the phase's paths, and dependencies that it did not allow."""
    from rdd.app import task_done
    from rdd.report.task_done import checked

    result = task_done.check(call.repo)
    return report.no_task(result) if isinstance(result, task.NoTask) else checked(result)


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
    from rdd.app import task_done
    from rdd.report.task_done import closed

    return closed(task_done.done(call.repo, call.name, call.phase, _asker(call), notice, accept=call.accept))


@command(
    "task note",
    arg("text", metavar="TEXT", help="a decision and its reason, or a step; - reads it from stdin"),
    arg("--task", type=task_name, metavar="NAME", help="the task; by default this worktree's"),
)
def note(call: Call) -> Reply:
    """Keep a decision or a step with the task, for whoever resumes it."""
    from rdd.cli.memory import text_or_stdin

    name, noted = task.add_note(call.repo, call.task, text_or_stdin(call.text))
    return Reply(
        "noted", [f"Noted for task {name}: {' '.join(noted.text.split())}"], {"task": name, "note": noted}
    )


@command("task status", arg("name", metavar="NAME", type=task_name, nargs="?", help="show only this task"))
def show_status(call: Call) -> Reply:
    """Show the phases, their holders and their evidence, and the notes."""
    return report.overview(task.overview(call.repo, call.name), named=bool(call.name))


@command(
    "task amend",
    ANY_NAME,
    flag("--from-here", "take this worktree's files as they are now for the starting tree"),
    TRUST,
    RELAYED,
)
def amend(call: Call) -> Reply:
    """Accept an edit of a started task's file. A person decides."""
    result = task.amend(call.repo, call.name, _asker(call), from_here=call.from_here, grant_trust=call.trust)
    if not result.changes:
        return Reply(
            "unchanged", [f"{contract.FOLDER}/{result.task}.toml says what the frozen contract says."]
        )
    if not result.decided:
        return Reply("declined", ["The contract stays as it was."])
    lines: list[Line] = [f"Amended task {result.task} ({result.decided}):"]
    lines += [f"  {change}" for change in result.changes]
    fields = {"task": result.task, "changes": result.changes, "decided": result.decided}
    return Reply(
        "amended", lines, fields, next=Action("task check" if result.holds_a_phase else "task status")
    )


@command(
    "task abandon",
    ANY_NAME,
    flag("--everywhere", "release other worktrees' lanes too; a person decides"),
    RELAYED,
)
def abandon(call: Call) -> Reply:
    """Release this worktree's lanes. Starting again finds the same contract and starting tree."""
    result = task.abandon(call.repo, call.name, _asker(call), everywhere=call.everywhere)
    if isinstance(result, task.NoTask):
        return report.no_task(result)
    fields = {"task": result.task, "released": result.released, "kept": result.kept}
    if result.kept and not result.released:
        return Reply("declined", ["Nothing was released."], fields)
    released = f" Released {some(result.released)}." if result.released else ""
    reply = Reply(
        "abandoned", [f"Abandoned task {result.task}.{released} Your files are as they were."], fields
    )
    if result.kept:
        reply.lines.append(f"It goes on with {some(result.kept)}.")
        everywhere = Action("task abandon", {"name": result.task}, everywhere=True)
        reply.choices = [Choice("To release that too", everywhere)]
    return reply


@command("task repair")
def repair(call: Call) -> Reply:
    """Move a damaged record of tasks aside, so that they can be started again."""
    aside = task.repair(call.repo)
    if not aside:
        return Reply("unchanged", ["The record of tasks is sound."], next=Action("task status"))
    said = f"Moved the damaged record to {aside}. Its claims, starting trees, evidence and notes are lost."
    return Reply("repaired", [said], next=Action("task status"))


def _asker(call: Call) -> task.Asker:
    return task.Asker(
        allows=lambda question: call.trust or (at_terminal() and confirm(question)),
        decides=lambda question: persons_decision(call, question),
    )
