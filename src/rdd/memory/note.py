"""A note, and the rules for what goes into one."""

import os
import unicodedata
from datetime import UTC, datetime
from typing import Annotated

from msgspec import Meta, Struct, field

from rdd.memory.project import Project
from rdd.model.advice import Refusal
from rdd.support.text import some

MOST_CHARACTERS = 10_000
_MOST_TOPIC_CHARACTERS = 100
_MOST_EARLIER_TEXTS = 20


def new_id() -> str:
    return os.urandom(4).hex()


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


class EarlierText(Struct, frozen=True):
    text: str
    updated: Annotated[datetime, Meta(tz=True)]


class Note(Struct, forbid_unknown_fields=True):
    text: str
    id: Annotated[str, Meta(pattern=r"^[0-9a-fA-F]{8}\Z")] = field(default_factory=new_id)
    topic: str | None = None
    personal: bool = False
    pinned: bool = False
    files: dict[str, str] = {}  # a path from the project's top, and the stamp of what it held
    updated: Annotated[datetime, Meta(tz=True)] = field(default_factory=now)
    earlier: list[EarlierText] = []  # the newest first

    def succeed(self, old: "Note") -> None:
        """Keep each text that this note takes the place of."""
        texts: dict[str, EarlierText] = {}
        versions = [EarlierText(old.text, old.updated), *old.earlier, *self.earlier]
        for version in sorted(versions, key=lambda version: version.updated, reverse=True):
            texts.setdefault(version.text, version)
        texts.pop(self.text, None)
        self.earlier = list(texts.values())[:_MOST_EARLIER_TEXTS]

    def changed_files(self, project: Project) -> list[str]:
        return [path for path, stamp in self.files.items() if project.has_changed(path, stamp)]

    def label(self, changed_files: list[str]) -> str:
        marks = [self.id, self.topic, str(self.updated.date())]
        if self.personal:
            marks.append("personal")
        if self.pinned:
            marks.append("pinned")
        marks.append(f"stale: {some(changed_files, 3)} changed" if changed_files else some(self.files, 3))
        return f"[{', '.join(filter(None, marks))}]"

    def gist(self, most: int = 300) -> str:
        return gist(self.text, most)


def gist(text: str, most: int = 300) -> str:
    line = " ".join(text.split())
    return line if len(line) <= most else line[: most - 1].rstrip() + "…"


def clean_text(typed: str) -> str:
    text = typed.replace("\r\n", "\n").strip()
    if not text:
        raise _invalid("A note cannot be empty.")
    if len(text) > MOST_CHARACTERS:
        raise _invalid(f"A note holds at most {MOST_CHARACTERS:,} characters. Keep one fact to a note.")
    return _without_secrets(text)


def clean_topic(typed: str | None) -> str | None:
    if len(typed or "") > _MOST_TOPIC_CHARACTERS:
        raise _invalid(f"A topic holds at most {_MOST_TOPIC_CHARACTERS} characters.")
    return topic_key(_without_secrets(typed or "")) or None


def topic_key(typed: str) -> str:
    return "-".join(unicodedata.normalize("NFKC", storable(typed)).lower().split())


def storable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _without_secrets(text: str) -> str:
    from rdd.secrets import redact

    return redact(storable(text))


def _invalid(message: str) -> Refusal:
    return Refusal("note_invalid", message, needs="edit")
