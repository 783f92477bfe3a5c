"""List the backups that the set-up made, and put one back."""

import os
from pathlib import Path

from msgspec import Struct

from rdd.agents import backups, writer
from rdd.agents.backups import Backup
from rdd.agents.install_target import InstallTarget
from rdd.agents.plan import FileWrite, LeftAlone, WhyLeft, WritePlan, require_writable
from rdd.app.install import Confirm, SetupOutcome, SetupResult, result_of_writing
from rdd.model.advice import Action, Again, Refusal


class RestoreOptions(Struct, kw_only=True):
    backup: str  # its number, or its folder as `install` printed it
    files: list[str] = []  # absolute; none means all
    dry_run: bool = False


def list_backups() -> list[Backup]:
    return [backup for backup in backups.newest_first() if backup.copies()]


def restore(options: RestoreOptions, confirm: Confirm | None) -> SetupResult:
    """What it replaces is backed up too, so a restore can be undone. The record stays as it is."""
    copies = _chosen_copies(_find(options.backup), options.files)
    plan = _plan(copies)
    if options.dry_run:
        return SetupResult(SetupOutcome.DRY_RUN, [plan])
    if confirm and plan.writes and not confirm([plan]):
        return SetupResult(SetupOutcome.DECLINED)
    with writer.alone():
        backup = backups.new_folder()
        plan = _plan(copies)  # again: an agent may have saved its settings in the meantime
        writer.write_files(plan, backup)
    result = result_of_writing([plan], SetupOutcome.RESTORED, backup)
    if plan.writes:
        result.notes = ["Your choices are unchanged, so the next rdd sync writes what they ask for again."]
    return result


def _find(name: str) -> Backup:
    for backup in list_backups():
        if name.lstrip("0") == str(backup.number) or Path(name).name == backup.folder.name:
            return backup
    raise Refusal("usage", f"There is no backup {name}.", next=Action("restore"), exit_code=2)


def _chosen_copies(backup: Backup, files: list[str]) -> dict[Path, Path]:
    copies = backup.copies()
    chosen = {}
    for file in files:
        names = (Path(os.path.abspath(file)), Path(os.path.realpath(file)))
        original = next((name for name in names if name in copies), None)
        if not original:
            see_its_files = Again("--dry-run", without=("--file", "--dry-run"))
            message = f"Backup {backup.number} holds no copy of {file}."
            raise Refusal("usage", message, next=see_its_files, exit_code=2)
        chosen[original] = copies[original]
    return chosen or copies


def _plan(copies: dict[Path, Path]) -> WritePlan:
    plan = WritePlan(InstallTarget.for_user())
    for original, copy in copies.items():
        try:
            _plan_file(plan, original, copy)
        except (ValueError, OSError) as error:
            plan.leave_unusable(str(original), error)
    return plan


def _plan_file(plan: WritePlan, original: Path, copy: Path) -> None:
    target, name = plan.target, str(original)
    if target.real(name) != original:  # it was no link when it was copied, so this is some other file
        reason = f"it is now reached through a link; its copy is {target.shown(copy)}"
        plan.left.append(LeftAlone(name, reason, WhyLeft.USERS_OWN))
        return
    now, then = target.read(name), target.read(copy)
    if then is None or now == then:
        return
    write = FileWrite(name, original, now, then, executable=bool(copy.stat().st_mode & 0o100))
    if now is not None:
        require_writable(original)
        write.in_place = original.stat().st_nlink > 1
    plan.writes.append(write)
