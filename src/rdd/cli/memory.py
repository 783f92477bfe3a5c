"""`rdd memory`"""

import argparse
import sys
from typing import TYPE_CHECKING, Any

from msgspec.structs import asdict

from rdd.app import memory
from rdd.app.memory import NoteEdit, SavedNote, SeenNote
from rdd.cli.tree import Call, TypedPath, arg, command, conflicting_flags, flag
from rdd.memory.briefing import BUDGET
from rdd.memory.note import MOST_CHARACTERS, gist
from rdd.memory.project import Project
from rdd.model.advice import Action, Again, Refusal
from rdd.model.reply import Line, Reply, Span
from rdd.report.labels import place
from rdd.support.text import count, some

if TYPE_CHECKING:
    from rdd.memory.findings import PastFinding


def _positive(typed: str) -> int:
    if not (typed.isdecimal() and 0 < int(typed) < 10**9):
        raise argparse.ArgumentTypeError(f"{typed!r} is not a number from 1 up")
    return int(typed)


_KEY = arg("id", metavar="ID", help="a note's id, or its topic")
_TOPIC = arg("--topic", metavar="KEY", help="a short key; saving under it again replaces the note")
_FILES = arg(
    "--file",
    dest="files",
    action="append",
    metavar="PATH",
    help="a file that the note is about; the note is marked stale when it changes (repeatable)",
)
_PIN = flag("--pin", "put the note first at the start of every session")
_LIMIT = arg("--limit", type=_positive, default=10, metavar="N", help="at most N notes (default: 10)")
_ONLY_PERSONAL = flag("--personal", "only personal notes")


@command(
    "memory save",
    arg("text", metavar="TEXT", help="one fact, in a few sentences; - reads it from stdin"),
    _TOPIC,
    _FILES,
    flag("--personal", "about the user, and so for all their projects"),
    _PIN,
)
def save(call: Call) -> Reply:
    """Save a note for later sessions, and for other agents."""
    project = _project(call)
    edit = NoteEdit(text_or_stdin(call.text), call.topic, call.files or [], pinned=call.pin or None)
    return _written(memory.save(project, edit, personal=call.personal), project)


@command(
    "memory update",
    _KEY,
    arg("text", metavar="TEXT", nargs="?", help="the new text; - reads it from stdin"),
    _TOPIC,
    _FILES,
    _PIN,
    flag("--unpin", "undo --pin"),
)
def update(call: Call) -> Reply:
    """Change a note. With only an id, say that a stale note still holds."""
    if call.pin and call.unpin:
        raise conflicting_flags("--pin", "--unpin", "one undoes the other")
    project = _project(call)
    edit = NoteEdit(call.text and text_or_stdin(call.text), call.topic, call.files or [])
    if call.pin or call.unpin:
        edit.pinned = call.pin
    return _written(memory.update(project, call.id, edit), project)


@command(
    "memory search",
    arg("text", metavar="TEXT", nargs="+", help="any words, in any language"),
    _LIMIT,
    _ONLY_PERSONAL,
)
def search(call: Call) -> Reply:
    """Find notes of this project, personal ones, and this clone's past findings. The best come first."""
    project, text = _project(call), " ".join(call.text)
    notes = memory.search(project, text, call.limit, only_personal=call.personal)
    findings = [] if call.personal else memory.past_findings(project, text, call.limit)
    reply = _listed(notes, "No note matches.")
    reply.fields["findings"] = findings
    if findings:
        reply.outcome = "found"
        reply.lines += ["", "Past findings of this clone's reviews, in a model's words:"]
        reply.lines += [line for found in findings for line in _finding_lines(found)]
    return reply


@command("memory list", _LIMIT, _ONLY_PERSONAL)
def list_notes(call: Call) -> Reply:
    """List the pinned notes, then the newest."""
    notes = memory.newest(_project(call), call.limit + 1, only_personal=call.personal)
    reply = _listed(notes[: call.limit], "There are no notes here yet.")
    if len(notes) > call.limit:
        reply.lines.append("There are more.")
        reply.next = Again("--limit", str(call.limit * 10), without=("--limit",))
    return reply


@command("memory show", _KEY)
def show(call: Call) -> Reply:
    """Show a note in full, with its earlier texts."""
    seen = memory.show(_project(call), call.id)
    lines: list[Line] = [[_label(seen)], *seen.note.text.split("\n")]
    if seen.changed_files:
        lines += ["", f"{some(seen.changed_files)} changed since. Check the note, then update or forget it."]
    for earlier in seen.note.earlier:
        lines += ["", [(f"[earlier, {earlier.updated.date()}]", "dim")], *earlier.text.split("\n")]
    return Reply("found", lines, _fields(seen) | {"earlier": seen.note.earlier})


@command("memory forget", _KEY)
def forget(call: Call) -> Reply:
    """Delete a note for good."""
    seen = memory.forget(_project(call), call.id)
    return Reply("forgotten", [f"Forgot {seen.note.id}: {seen.note.gist(80)}"], _fields(seen))


@command(
    "memory context",
    arg(
        "--budget",
        type=_positive,
        default=BUDGET,
        metavar="N",
        help=f"at most N characters (default: {BUDGET})",
    ),
)
def context(call: Call) -> Reply:
    """Print the few notes that a session starts with."""
    notes, text = memory.context(_project(call), call.budget)
    fields = {"context": text, "ids": [note.id for note in notes]}
    return Reply("found" if notes else "none_found", fields=fields, document=text)


@command(
    "memory export",
    arg(
        "file",
        type=TypedPath,
        metavar="FILE",
        nargs="?",
        default="-",
        help="a new file or an older export (default: stdout)",
    ),
    flag("--personal", "the personal notes, in place of this project's"),
    flag("--force", "replace an export even if notes that only it holds are lost"),
)
def export(call: Call) -> Reply:
    """Write this project's notes as JSON."""
    from rdd.memory import transfer

    if call.file == "-":
        notes = memory.exported(_project(call), personal=call.personal)
        return Reply("exported", fields=transfer.as_fields(notes), document=transfer.dump(notes))
    written = memory.export_to(_project(call), call.file, personal=call.personal, force=call.force)
    said = f"Exported {count(written, 'note')} to {call.file}."
    return Reply("exported", [said], {"file": call.file, "count": written})


@command(
    "memory import",
    arg("file", type=TypedPath, metavar="FILE", help="what `rdd memory export` wrote; - reads stdin"),
)
def import_notes(call: Call) -> Reply:
    """Add exported notes to this project. Of two versions of a note, the later one is kept."""
    tally = memory.import_from(_project(call), None if call.file == "-" else call.file)
    said = f"Added {count(tally['added'], 'note')}, updated {tally['updated']:,}, kept {tally['kept']:,}."
    return Reply("imported", [said], dict(tally))


@command("memory repair")
def repair(call: Call) -> Reply:
    """Rebuild a damaged memory from the notes that can still be read."""
    repaired = memory.repair()
    if not repaired:
        return Reply("healthy", ["The memory is sound. Nothing was changed."])
    recovered, kept_as = repaired
    said = f"Rebuilt the memory with {count(recovered, 'note')}. The damaged file is kept as {kept_as}."
    fields = {"recovered": recovered, "damaged_file": kept_as}
    return Reply("repaired", [said], fields, next=Action("memory list"))


def _project(call: Call) -> Project:
    return Project(call.repo_if_any, call.cwd)


def text_or_stdin(text: str) -> str:
    if text != "-":
        return text
    try:
        return sys.stdin.buffer.read(1024 * 1024).decode("utf-8-sig")
    except UnicodeDecodeError:
        message = f"The note on stdin must be UTF-8 text of at most {MOST_CHARACTERS:,} characters."
        raise Refusal("note_invalid", message, needs="edit") from None


def _fields(seen: SeenNote) -> dict[str, Any]:
    staleness = {"stale": bool(seen.changed_files), "changed_files": seen.changed_files}
    fields = asdict(seen.note) | {"files": list(seen.note.files)} | staleness
    del fields["earlier"]  # an agent pays for each character, so only `show` has them
    return fields


def _label(seen: SeenNote) -> Span:
    return seen.note.label(seen.changed_files), "yellow" if seen.changed_files else "cyan"


def _listed(notes: list[SeenNote], if_none: str) -> Reply:
    if not notes:
        return Reply("none_found", [if_none], {"notes": []})
    lines: list[Line] = [[_label(seen), f" {seen.note.gist()}"] for seen in notes]
    return Reply("found", lines, {"notes": [_fields(seen) for seen in notes]})


def _finding_lines(found: "PastFinding") -> list[Line]:
    marks = filter(None, [found.id, found.date, f"{found.state} {found.severity}"])
    label = (f"[{', '.join(marks)}]", "magenta")
    lines: list[Line] = [[label, f" {place(found.path, found.line)}: {gist(found.claim)}"]]
    if found.fix:
        lines.append(f"  Advice: {gist(found.fix)}")
    if found.reason:
        lines.append(f"  {found.state.capitalize()}: {gist(found.reason)}")
    return lines


def _written(written: SavedNote, project: Project) -> Reply:
    seen, outcome = written.seen, "updated" if written.replaced else "saved"
    where = "this project" if project.repo else "this folder"
    if seen.note.personal:
        where = "all your projects"
    lines: list[Line] = [[f"{outcome.capitalize()} ", _label(seen), f" for {where}."]]
    if written.replaced_text:
        lines.append(f"It said before, and `rdd memory show {seen.note.id}` keeps: {written.replaced_text}")
    if written.redacted:
        lines.append(f"A secret was taken out: {seen.note.gist()}")
    return Reply(
        outcome, lines, _fields(seen) | {"redacted": written.redacted, "replaced_text": written.replaced_text}
    )
