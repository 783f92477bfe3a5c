"""`rdd memory`"""

import argparse
import sys
from typing import Any

from msgspec.structs import asdict, replace

from rdd.cli.tree import Call, arg, command, conflicting_flags, flag
from rdd.memory import briefing
from rdd.memory.note import MOST_CHARACTERS, Note, clean_text, clean_topic, now, storable
from rdd.memory.project import Project
from rdd.memory.store import Memory
from rdd.model.advice import Again, Command, Refusal
from rdd.model.reply import Line, Reply
from rdd.support.folders import write_atomically
from rdd.support.text import count, some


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
    project, typed = _project(call), _typed(call.text)
    note = Note(clean_text(typed), topic=clean_topic(call.topic), personal=call.personal, pinned=call.pin)
    note.files = _stamp(call, project, note)
    with Memory.open(project, write=True) as memory:
        if old := memory.twin(note):
            note.topic, note.pinned = note.topic or old.topic, note.pinned or old.pinned
            note.files = note.files or _restamp(project, old)
        memory.put(note, replacing=old)
    return _written("updated" if old else "saved", note, project, typed)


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
    project, typed = _project(call), call.text and _typed(call.text)
    _find(project, call.id)  # a wrong id must not create the store
    with Memory.open(project, write=True) as memory:
        old = memory.find(call.id)
        note = replace(old, updated=now(), pinned=call.pin or (old.pinned and not call.unpin))
        if typed is not None:
            note.text = clean_text(typed)
        if call.topic is not None:
            note.topic = clean_topic(call.topic)
            holder = memory.twin(Note("", topic=note.topic, personal=note.personal))
            if holder and holder.id != note.id:
                message = f"Note {holder.id} already has the topic {note.topic}."
                raise Refusal("topic_taken", message, next=Again(without=("--topic",)))
        is_only_filing = typed is None and (call.pin or call.unpin or call.topic is not None)
        note.files = _stamp(call, project, note) or (old.files if is_only_filing else _restamp(project, old))
        memory.put(note, replacing=old)
    return _written("updated", note, project, typed)


@command(
    "memory search",
    arg("text", metavar="TEXT", nargs="+", help="any words, in any language"),
    _LIMIT,
    _ONLY_PERSONAL,
)
def search(call: Call) -> Reply:
    """Find notes of this project, and personal ones. The best match comes first."""
    project, text = _project(call), " ".join(call.text)[:MOST_CHARACTERS]
    with Memory.open(project) as memory:
        return _listed(memory.search(text, call.limit, call.personal or None), project, "No note matches.")


@command("memory list", _LIMIT, _ONLY_PERSONAL)
def list_notes(call: Call) -> Reply:
    """List the pinned notes, then the newest."""
    project = _project(call)
    with Memory.open(project) as memory:
        notes = memory.newest(call.limit + 1, call.personal or None)
    reply = _listed(notes[: call.limit], project, "There are no notes here yet.")
    if len(notes) > call.limit:
        reply.lines.append("There are more.")
        reply.next = Again("--limit", str(call.limit * 10), without=("--limit",))
    return reply


@command("memory show", _KEY)
def show(call: Call) -> Reply:
    """Show a note in full."""
    project = _project(call)
    note = _find(project, call.id)
    lines: list[Line] = [[_label(note, project), f" {note.updated.date()}"], *note.text.split("\n")]
    if changed := note.changed_files(project):
        lines += ["", f"{some(changed)} changed since. Check the note, then update or forget it."]
    return Reply("found", lines, _fields(note, project))


@command("memory forget", _KEY)
def forget(call: Call) -> Reply:
    """Delete a note for good."""
    project = _project(call)
    note = _find(project, call.id)
    with Memory.open(project, write=True) as memory:
        memory.forget(note)
    return Reply("forgotten", [f"Forgot {note.id}: {note.gist(80)}"], _fields(note, project))


@command(
    "memory context",
    arg(
        "--budget",
        type=_positive,
        default=briefing.BUDGET,
        metavar="N",
        help=f"at most N characters (default: {briefing.BUDGET})",
    ),
)
def context(call: Call) -> Reply:
    """Print the few notes that a session starts with."""
    project = _project(call)
    notes, text = briefing.briefing(project, call.budget)
    fields = {"context": text, "ids": [note.id for note in notes]}
    return Reply("found" if notes else "none_found", fields=fields, document=text)


@command(
    "memory export",
    arg(
        "file", metavar="FILE", nargs="?", default="-", help="a new file or an older export (default: stdout)"
    ),
    flag("--personal", "the personal notes, in place of this project's"),
)
def export(call: Call) -> Reply:
    """Write this project's notes as JSON."""
    from rdd.memory import transfer

    project = _project(call)
    with Memory.open(project) as memory:
        notes = memory.newest(personal=call.personal)[::-1]
    if call.file == "-":
        fields = {"format": transfer.FORMAT, "notes": notes}
        return Reply("exported", fields=fields, document=transfer.dump(notes))
    target = transfer.locate(project, call.file)
    transfer.require_replaceable(target, Command("memory", "export", *["--personal"] * call.personal))
    write_atomically(target, transfer.dump(notes).encode())
    said = f"Exported {count(len(notes), 'note')} to {call.file}."
    return Reply("exported", [said], {"file": target, "count": len(notes)})


@command("memory import", arg("file", metavar="FILE", help="what `rdd memory export` wrote; - reads stdin"))
def import_notes(call: Call) -> Reply:
    """Add exported notes to this project. Of two versions of a note, the later one is kept."""
    from rdd.memory import transfer

    project = _project(call)
    notes = transfer.read(None if call.file == "-" else transfer.locate(project, call.file))
    with Memory.open(project, write=True) as memory:
        tally = transfer.merge(memory, notes)
    said = f"Added {count(tally['added'], 'note')}, updated {tally['updated']:,}, kept {tally['kept']:,}."
    return Reply("imported", [said], dict(tally))


@command("memory repair")
def repair_memory(call: Call) -> Reply:
    """Rebuild a damaged memory from the notes that can still be read."""
    from rdd.memory.repair import repair

    if not (repaired := repair()):
        return Reply("healthy", ["The memory is sound. Nothing was changed."])
    saved, kept = repaired
    said = f"Rebuilt the memory with {count(saved, 'note')}. The damaged file is kept as {kept}."
    return Reply(
        "repaired", [said], {"recovered": saved, "damaged_file": kept}, next=Command("memory", "list")
    )


def _project(call: Call) -> Project:
    return Project(call.repo_if_any, call.cwd)


def _find(project: Project, key: str) -> Note:
    with Memory.open(project) as memory:
        return memory.find(key)


def _typed(text: str) -> str:
    if text != "-":
        return text
    try:
        return sys.stdin.buffer.read(1024 * 1024).decode("utf-8-sig")
    except UnicodeDecodeError:
        message = f"The note on stdin must be UTF-8 text of at most {MOST_CHARACTERS:,} characters."
        raise Refusal("note_invalid", message, needs="edit") from None


def _stamp(call: Call, project: Project, note: Note) -> dict[str, str]:
    if call.files and note.personal:
        raise conflicting_flags("A personal note", "--file", "a file belongs to one project")
    return project.stamp(call.files or [])


def _restamp(project: Project, note: Note) -> dict[str, str]:
    return {path: digest for path in note.files if (digest := project.digest(path))}


def _fields(note: Note, project: Project) -> dict[str, Any]:
    changed = note.changed_files(project)
    return asdict(note) | {"files": list(note.files), "stale": bool(changed), "changed_files": changed}


def _label(note: Note, project: Project) -> tuple[str, str]:
    return briefing.label(note, project), "yellow" if note.changed_files(project) else "cyan"


def _listed(notes: list[Note], project: Project, if_none: str) -> Reply:
    lines: list[Line] = [[_label(note, project), f" {note.gist()}"] for note in notes]
    fields = {"notes": [_fields(note, project) for note in notes]}
    return Reply("found" if notes else "none_found", lines or [if_none], fields)


def _written(outcome: str, note: Note, project: Project, typed: str | None) -> Reply:
    where = "all your projects" if note.personal else "this project" if project.repo else "this folder"
    lines: list[Line] = [[f"{outcome.capitalize()} ", _label(note, project), f" for {where}."]]
    if redacted := bool(typed and storable(typed).split() != note.text.split()):
        lines.append(f"A secret was taken out: {note.gist()}")
    return Reply(outcome, lines, _fields(note, project) | {"redacted": redacted})
