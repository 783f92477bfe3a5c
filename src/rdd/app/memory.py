"""Save, find, change and move the notes that a person's agents share."""

import os
from collections import Counter
from contextlib import suppress
from itertools import count as count_from
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from rdd.memory.briefing import briefing
from rdd.memory.note import MOST_CHARACTERS, Note, clean_text, clean_topic, now, storable
from rdd.memory.project import Project
from rdd.memory.store import Memory, record_forgotten
from rdd.model.advice import Action, Again, Choice, Refusal
from rdd.support.folders import write_atomically
from rdd.support.text import count

if TYPE_CHECKING:
    from rdd.memory.findings import PastFinding


class NoteEdit(Struct):
    """As the user typed it. None, or no files, leaves that part as it is."""

    text: str | None = None
    topic: str | None = None
    files: list[str] = []
    pinned: bool | None = None


class SeenNote(Struct):
    note: Note
    changed_files: list[str]  # since it was written; with any, it is stale


class SavedNote(Struct):
    seen: SeenNote
    replaced: bool
    redacted: bool
    replaced_text: str | None = None  # in brief, where a save took the place of another text


def save(project: Project, edit: NoteEdit, *, personal: bool) -> SavedNote:
    """A note with the same topic or text is replaced, and passes on what the new one does not say."""
    note = Note(clean_text(edit.text or ""), topic=clean_topic(edit.topic), personal=personal)
    note.pinned = bool(edit.pinned)
    note.files = _stamp(project, note, edit.files)
    with Memory.open(project, write=True) as memory:
        old = memory.twin(note)
        if old:
            note.topic = note.topic or old.topic
            note.pinned = note.pinned or old.pinned
            note.files = note.files or project.restamp(old.files)
        memory.put(note, replacing=old)
    replaced_text = old.gist() if old and old.text != note.text else None
    return SavedNote(_seen(project, note), bool(old), _lost_a_secret(edit, note), replaced_text)


def update(project: Project, key: str, edit: NoteEdit) -> SavedNote:
    show(project, key)  # refuses a wrong key before a writer creates the store
    with Memory.open(project, write=True) as memory:
        old = memory.find(key)
        note = replace(old, updated=now())
        if edit.pinned is not None:
            note.pinned = edit.pinned
        if edit.text is not None:
            note.text = clean_text(edit.text)
        if edit.topic is not None:
            note.topic = clean_topic(edit.topic)
            _require_free_topic(memory, note)
        if edit.files:
            note.files = _stamp(project, note, edit.files)
        elif _vouches_for_the_text(edit):
            note.files = project.restamp(old.files)
        memory.put(note, replacing=old)
    return SavedNote(_seen(project, note), replaced=True, redacted=_lost_a_secret(edit, note))


def show(project: Project, key: str) -> SeenNote:
    with Memory.open(project) as memory:
        return _seen(project, memory.find(key))


def forget(project: Project, key: str) -> SeenNote:
    seen = show(project, key)
    with Memory.open(project, write=True) as memory:
        memory.forget(seen.note)
        record_forgotten(seen.note)
    return seen


def search(project: Project, text: str, most: int, *, only_personal: bool) -> list[SeenNote]:
    with Memory.open(project) as memory:
        notes = memory.search(text[:MOST_CHARACTERS], most, only_personal or None)
    return [_seen(project, note) for note in notes]


def past_findings(project: Project, text: str, most: int) -> list["PastFinding"]:
    """A review store that cannot be read must not hide the notes. The next review names its cure."""
    if not project.repo or not os.path.isdir(project.repo.store_dir):
        return []
    from rdd.memory import findings
    from rdd.store.ledger import Ledger

    found = []
    with suppress(Refusal, OSError), Ledger(project.repo) as ledger:
        found = findings.search(ledger, storable(text[:MOST_CHARACTERS]), most)
    if not found:
        return []
    from rdd.app.known_secrets import with_local_secrets
    from rdd.secrets.known import KnownSecrets

    secrets = with_local_secrets(KnownSecrets(), project.repo)
    return [secrets.redact_all(one) for one in found]


def newest(project: Project, most: int, *, only_personal: bool) -> list[SeenNote]:
    with Memory.open(project) as memory:
        notes = memory.newest(most, only_personal or None)
    return [_seen(project, note) for note in notes]


def context(project: Project, budget: int) -> tuple[list[Note], str]:
    """The notes that a session starts with, and their text."""
    return briefing(project, budget)


def exported(project: Project, *, personal: bool) -> list[Note]:
    """Oldest first, so that an import brings them back in their order."""
    with Memory.open(project) as memory:
        return memory.newest(personal=personal)[::-1]


def export_to(project: Project, path: str, *, personal: bool, force: bool) -> int:
    """How many notes were written."""
    from rdd.memory import transfer

    transfer.require_no_link(project, path)
    notes, in_the_file = exported(project, personal=personal), transfer.notes_in(path)
    if in_the_file is None:
        message = f"{path} holds something other than an export, so it is left alone."
        raise Refusal("file_in_the_way", message, next=Action("memory export", personal=personal))
    lost = transfer.lost_by_replacing(in_the_file, notes)
    if lost and not force:
        raise _would_lose(lost, path, personal)
    write_atomically(path, transfer.dump(notes).encode())
    return len(notes)


def import_from(project: Project, path: str | None) -> Counter[str]:
    """How many notes were added, updated and kept. With no path, they come from stdin."""
    from rdd.memory import transfer

    if path is not None:
        transfer.require_no_link(project, path)
    notes = transfer.read(path)
    with Memory.open(project, write=True) as memory:
        return transfer.merge(memory, notes)


def repair() -> tuple[int, str] | None:
    """How many notes were recovered, and where the damaged file is kept. None if nothing is wrong."""
    from rdd.memory.repair import rebuild_if_damaged

    return rebuild_if_damaged()


def _seen(project: Project, note: Note) -> SeenNote:
    return SeenNote(note, note.changed_files(project))


def _stamp(project: Project, note: Note, files: list[str]) -> dict[str, str]:
    if files and note.personal:
        message = "A personal note and --file cannot go together: a file belongs to one project."
        raise Refusal("conflicting_flags", message, next=Again(without=("--file",)), exit_code=2)
    return project.stamp(files)


def _require_free_topic(memory: Memory, note: Note) -> None:
    holder = memory.twin(Note("", topic=note.topic, personal=note.personal))
    if holder and holder.id != note.id:
        message = f"Note {holder.id} already has the topic {note.topic}."
        raise Refusal("topic_taken", message, next=Again(without=("--topic",)))


def _vouches_for_the_text(edit: NoteEdit) -> bool:
    """A new text does, and so does an edit of nothing. Pinning or renaming a stale note leaves it stale."""
    return edit.text is not None or (edit.pinned is None and edit.topic is None)


def _lost_a_secret(edit: NoteEdit, note: Note) -> bool:
    return edit.text is not None and storable(edit.text).split() != note.text.split()


def _would_lose(lost: list[Note], path: str, personal: bool) -> Refusal:
    stem, ending = os.path.splitext(path)
    beside = (f"{stem}-{number}{ending}" for number in count_from(2))
    unused = next(other for other in beside if not os.path.lexists(other))
    message = (
        f"{path} holds {count(len(lost), 'note')} that this export lacks, so it is left alone. "
        f'The first is "{lost[0].gist(80)}"'
    )
    elsewhere = Action("memory export", {"file": unused}, personal=personal)
    replace_it = Choice("Or replace the file, and lose what only it holds", Again("--force"))
    return Refusal("file_in_the_way", message, next=elsewhere, choices=[replace_it])
