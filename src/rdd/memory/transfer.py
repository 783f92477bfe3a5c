"""Notes as a JSON file, for a backup, another machine or a teammate."""

import os
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

import msgspec

from rdd.memory.note import Note, clean_text, clean_topic
from rdd.memory.project import Project
from rdd.memory.store import Memory
from rdd.model.advice import Command, Refusal
from rdd.support.database import newer_format

FORMAT = 1
MOST_BYTES = 64 * 1024 * 1024


class Export(msgspec.Struct):
    notes: list[Note]
    format: int = FORMAT


class _Version(msgspec.Struct):
    format: int = FORMAT


def dump(notes: list[Note]) -> str:
    return msgspec.json.format(msgspec.json.encode(Export(notes))).decode() + "\n"


def locate(project: Project, typed: str) -> str:
    """A link in a repository is anyone's word, so it may not choose where notes go or come from."""
    path = Path(project.cwd, typed)
    for step in (path, *path.parents) if project.repo else ():
        if step.is_symlink() and Path(os.path.realpath(step.parent)).is_relative_to(project.root):
            real = os.path.realpath(path)
            message = f"{typed} leads through a link to {real}. If you mean that file, name it."
            raise Refusal("file_in_the_way", message, needs="edit")
    return str(path)


def require_replaceable(path: str, way_out: Command) -> None:
    with suppress(Refusal):
        if not os.path.exists(path):
            return
        if os.path.isfile(path):
            if os.path.getsize(path):
                read(path)
            return
    message = f"{path} holds something other than an export, so it is left alone."
    raise Refusal("file_in_the_way", message, next=way_out)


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
        notes = msgspec.json.decode(text, type=Export).notes
    except UnicodeDecodeError:
        raise _invalid(name, "it is not saved as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise _invalid(name, str(error).replace("`$.", "`")) from None
    for number, note in enumerate(notes, 1):
        try:
            note.id, note.text, note.topic = note.id.lower(), clean_text(note.text), clean_topic(note.topic)
        except Refusal as refusal:
            raise _invalid(name, f"note {number}: {refusal.message.rstrip('.')}") from None
    return notes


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
