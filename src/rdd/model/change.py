"""A change as plain values: which version of each file became which, and their content."""

from collections.abc import Mapping
from functools import cached_property
from typing import Literal

from msgspec import Struct

from rdd.support import linediff

MOST_FILE_BYTES = 2 * 1024 * 1024
SYMLINK, SUBMODULE = "120000", "160000"

Side = Literal["new", "old"]
Unread = Literal["binary", "too_large", "submodule", "dropped"]
Content = bytes | Unread  # the bytes of a text file, or why they were not read


class Scope(Struct, frozen=True):
    projection: Literal["workspace", "staged"] = "workspace"
    base_ref: str | None = None
    committed_only: bool = False
    tip: str | None = None  # a commit to take in place of HEAD

    @property
    def of_commits(self) -> bool:
        return self.committed_only or bool(self.tip)

    @property
    def flags(self) -> list[str]:
        return [
            *(["--projection", "staged"] if self.projection == "staged" else []),
            *(["--base-ref", self.base_ref] if self.base_ref else []),
            *(["--tip", self.tip] if self.tip else ["--committed-only"] if self.committed_only else []),
        ]


class Version(Struct, frozen=True, array_like=True):
    path: str
    mode: str
    oid: str  # git's hash of the content


class Edit(Struct, frozen=True, array_like=True):
    before: Version | None  # None where the file does not exist
    after: Version | None

    @property
    def path(self) -> str:
        version = self.after or self.before
        assert version, "an edit has at least one side"
        return version.path

    @property
    def status(self) -> str:
        if not self.before or not self.after:
            return "added" if self.after else "deleted"
        return "modified" if self.before.path == self.after.path else "renamed"


class FileChange:
    """An edit with its content. Both sides of an unread file are empty; a symlink's text is its target."""

    def __init__(self, edit: Edit, contents: Mapping[str, Content]) -> None:
        self.edit = edit
        self.path = edit.path
        self.status = edit.status
        old, new = (contents[version.oid] if version else b"" for version in (edit.before, edit.after))
        self.unread: Unread | None = new if isinstance(new, str) else None
        if isinstance(old, str) and not edit.after:
            self.unread = old
        # Text that replaces a binary file is read whole, as an addition.
        self.old_bytes = old if isinstance(old, bytes) and not self.unread else b""
        self.new_bytes = new if isinstance(new, bytes) else b""

    @cached_property
    def old_text(self) -> str:
        return _decode(self.old_bytes)

    @cached_property
    def new_text(self) -> str:
        return _decode(self.new_bytes)

    @cached_property
    def old_lines(self) -> list[str]:
        return lines_of(self.old_text)

    @cached_property
    def new_lines(self) -> list[str]:
        return lines_of(self.new_text)

    @cached_property
    def hunks(self) -> list[linediff.Hunk]:
        return linediff.diff(linediff.split(self.old_bytes), linediff.split(self.new_bytes))

    @property
    def changed_lines(self) -> int:
        return sum(len(hunk.old) + len(hunk.new) for hunk in self.hunks)

    def lines(self, side: Side) -> list[str]:
        return self.new_lines if side == "new" else self.old_lines

    def changed(self, side: Side) -> list[tuple[int, str]]:
        """The added (`new`) or removed (`old`) lines, numbered from one."""
        lines = self.lines(side)
        return [(index + 1, lines[index]) for hunk in self.hunks for index in getattr(hunk, side)]


def _decode(data: bytes) -> str:
    # Escapes keep two different Latin-1 bytes different. The byte order mark becomes nothing, or a
    # space where it is the whole file, which git counts as one line.
    return data.decode("utf-8-sig", "backslashreplace") or " " * bool(data)


def lines_of(text: str) -> list[str]:
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")] if text else []
