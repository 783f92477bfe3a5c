"""What `install`, `sync`, `uninstall` and `restore` changed or would change, as a reply."""

from collections.abc import Sequence

from rdd.agents.backups import Backup
from rdd.agents.install_target import InstallTarget
from rdd.agents.plan import WriteKind, WritePlan
from rdd.agents.preview import diff
from rdd.app.install import Remedy, SetupOutcome, SetupResult, count_writes, remedy_for_applied
from rdd.model.advice import Action, Choice
from rdd.model.reply import Line, Reply
from rdd.support.text import count

_SIGNS = {
    WriteKind.CREATE: ("+ ", "green"),
    WriteKind.UPDATE: ("~ ", "yellow"),
    WriteKind.REMOVE: ("- ", "red"),
}


def carried_out(result: SetupResult, verb: str, was_listed: bool = False) -> Reply:
    """`was_listed`: the person has just seen the files, in the question."""
    if result.outcome is SetupOutcome.DECLINED:
        return declined()
    files = count(count_writes(result.plans), "file")
    if result.outcome is SetupOutcome.DRY_RUN:
        reply = _reply(result, Remedy(), f"{files} would change. Nothing was written.")
        reply.document = reply.fields["diff"] = "".join(diff(plan) for plan in result.plans)
        return reply
    summary = f"{verb}: {files} changed." if count_writes(result.plans) else "No file changed."
    if result.backup:
        summary += f" Backups are in {InstallTarget.for_user().shown(result.backup)}"
    reply = _reply(result, remedy_for_applied(result.plans), summary, was_listed)
    reply.fields["backup"] = str(result.backup) if result.backup else None
    if result.outcome is SetupOutcome.INCOMPLETE:
        reply.exit_code = 3
    return reply


def checked(result: SetupResult, remedy: Remedy) -> Reply:
    if result.outcome is SetupOutcome.UP_TO_DATE:
        return _reply(result, remedy, "Up to date.")
    reply = _reply(result, remedy, "These differ from what rdd would write.")
    reply.exit_code = 1
    return reply


def backup_list(backups: list[Backup]) -> Reply:
    shown = InstallTarget.for_user().shown
    lines: list[Line] = []
    rows = []
    for backup in backups:
        files = [shown(original) for original in backup.copies()]
        lines += [[(str(backup.number), "bold"), f"  {backup.created}"], *(f"    {file}" for file in files)]
        rows.append(
            {"id": backup.number, "created": backup.created, "path": str(backup.folder), "files": files}
        )
    if not backups:
        return Reply(
            "listed",
            ["There are no backups. One is made when rdd changes a file of yours."],
            {"backups": rows},
        )
    newest = {"backup": str(backups[0].number)}
    choices = [
        Choice("See what the newest would change", Action("restore", newest, dry_run=True)),
        Choice("Put the newest back", Action("restore", newest)),
    ]
    return Reply("listed", lines, {"backups": rows}, choices=choices)


def declined() -> Reply:
    return Reply(SetupOutcome.DECLINED, ["Nothing was changed."])


def write_lines(plans: Sequence[WritePlan]) -> list[Line]:
    """One line a file, but one for all that happens to a folder of skills."""
    groups: dict[tuple[WriteKind, str], list[str]] = {}
    for plan in plans:
        for write in plan.writes:
            shown = plan.target.shown(write.file)
            above, skills, _ = shown.partition("/skills/")
            groups.setdefault((write.kind, above + skills), []).append(shown)
    return [
        [_SIGNS[kind], f"{place} ({len(files)} files)" if len(files) > 1 else files[0]]
        for (kind, place), files in groups.items()
    ]


def note_lines(notes: list[str]) -> list[Line]:
    lines: list[Line] = []
    for note in notes:
        first, *to_copy = note.split("\n")
        lines += [[("· ", "yellow"), first], *to_copy]
    return lines


def _reply(result: SetupResult, remedy: Remedy, summary: str, was_listed: bool = False) -> Reply:
    lines = [] if was_listed else write_lines(result.plans)
    files, left_alone = [], []
    for plan in result.plans:
        shown = plan.target.shown
        lines += [[("! ", "bold yellow"), plan.describe(left)] for left in plan.left]
        files += [{"path": shown(write.file), "action": write.kind} for write in plan.writes]
        left_alone += [{"path": shown(left.file), "reason": left.reason} for left in plan.left]
    lines.append(summary)
    lines += note_lines(result.notes)
    fields = {"files": files, "left": left_alone, "notes": result.notes}
    return Reply(result.outcome, lines, fields, needs=remedy.needs, next=remedy.next, choices=remedy.choices)
