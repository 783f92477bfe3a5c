"""Notes as a JSON file, for a backup, another machine or a teammate."""

import os
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import msgspec

from rdd.memory.note import EarlierText, Note, clean_text, clean_topic
from rdd.memory.project import Project
from rdd.memory.store import Memory, forgotten_ids
from rdd.model.advice import Refusal
from rdd.support.database import newer_format

FORMAT = 1
MOST_BYTES = 64 * 1024 * 1024


class Export(msgspec.Struct):
    notes: list[Note]
    format: int = FORMAT
    earlier: dict[str, list[EarlierText]] = {}  # by id, and not in the notes: an older rdd would refuse those


class _Version(msgspec.Struct):
    format: int = FORMAT


def as_fields(notes: list[Note]) -> dict[str, Any]:
    fields: dict[str, Any] = {"notes": msgspec.to_builtins(notes), "format": FORMAT}
    earlier = {note["id"]: note.pop("earlier") for note in fields["notes"]}
    if any(earlier.values()):
        fields["earlier"] = {id: texts for id, texts in earlier.items() if texts}
    return fields


def dump(notes: list[Note]) -> str:
    return msgspec.json.format(msgspec.json.encode(as_fields(notes))).decode() + "\n"


def require_no_link(project: Project, path: str) -> None:
    """Anyone may commit a link, so one in the repository must not choose where notes go or come from."""
    if not project.repo:
        return
    for step in (Path(path), *Path(path).parents):
        if step.is_symlink() and Path(os.path.realpath(step.parent)).is_relative_to(project.root):
            message = (
                f"{path} leads through a link to {os.path.realpath(path)}. If you mean that file, name it."
            )
            raise Refusal("file_in_the_way", message, needs="edit")


def notes_in(path: str) -> list[Note] | None:
    """What a file holds that an export would replace. None if that is something other than notes."""
    if not os.path.exists(path):
        return []
    if not os.path.isfile(path):
        return None
    try:
        return read(path) if os.path.getsize(path) else []
    except Refusal:
        return None


def lost_by_replacing(old: list[Note], new: list[Note]) -> list[Note]:
    """The notes of `old` that `new` has neither as they are nor in a later version, and nobody deleted."""
    texts = {(note.personal, note.text) for note in new}
    dates = {note.id: note.updated for note in new}
    forgotten = forgotten_ids()

    def is_lost(note: Note) -> bool:
        if (note.personal, note.text) in texts:
            return False
        if note.id in dates:
            return note.updated > dates[note.id]
        return note.id not in forgotten

    return list(filter(is_lost, old))


def read(path: str | None) -> list[Note]:
    """All the notes of a file, or none. With no path, from stdin."""
    name = path or "The input"
    try:
        with sys.stdin.buffer if path is None else open(path, "rb") as file:
            data = file.read(MOST_BYTES + 1)
    except (FileNotFoundError, IsADirectoryError):
        raise _invalid(name, "there is no such file") from None
    if len(data) > MOST_BYTES:
        raise _invalid(name, "it is larger than 64 MiB")
    try:
        text = data.decode("utf-8-sig")
        if msgspec.json.decode(text, type=_Version).format > FORMAT:
            raise newer_format(name)
        export = msgspec.json.decode(text, type=Export)
    except UnicodeDecodeError:
        raise _invalid(name, "it is not saved as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise _invalid(name, str(error).replace("`$.", "`")) from None
    for number, note in enumerate(export.notes, 1):
        earlier = export.earlier.get(note.id, note.earlier)
        try:
            note.earlier = [EarlierText(clean_text(one.text), one.updated) for one in earlier]
            note.id, note.text, note.topic = note.id.lower(), clean_text(note.text), clean_topic(note.topic)
        except Refusal as refusal:
            raise _invalid(name, f"note {number}: {refusal.message.rstrip('.')}") from None
    return export.notes


def merge(memory: Memory, notes: list[Note]) -> Counter[str]:
    """Of two versions of a note, the later one wins; in a tie, the file's."""
    tally = Counter(added=0, updated=0, kept=0)
    for note in notes:
        old = memory.twin(note)
        if old and (old.updated > note.updated or _content(old) == _content(note)):
            tally["kept"] += 1
        else:
            memory.put(note, replacing=old)
            tally["updated" if old else "added"] += 1
    return tally


def _content(note: Note) -> object:
    return note.text, note.topic, note.pinned, note.files


def _invalid(name: str, why: str) -> Refusal:
    message = f"{name} is not a memory export: {why}. Nothing was imported."
    return Refusal("import_invalid", message, needs="edit")
