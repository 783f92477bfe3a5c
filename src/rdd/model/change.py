"""A change as plain values: which version of each file became which, and their content."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Literal, TypeVar, cast

from msgspec import Struct

from rdd import secrets
from rdd.model.readable import MOST_FILE_BYTES as MOST_FILE_BYTES
from rdd.model.readable import Form, Readable, has_control_bytes, is_lfs_pointer, readable
from rdd.support import linediff

SYMLINK, SUBMODULE = "120000", "160000"
FROM_THE_TOP = ":/"  # git's own way to spell a path from the top of the repository
_NOTHING = Readable(b"")

Side = Literal["new", "old"]
Unread = Literal["binary", "too_large", "submodule", "lfs", "dropped"]
Content = bytes | Unread  # a text file's bytes as git has them, or why they were not read
Derived = TypeVar("Derived")


class Scope(Struct, frozen=True):
    """What the user asked to have compared."""

    projection: Literal["workspace", "staged"] = "workspace"
    base_ref: str | None = None
    committed_only: bool = False
    tip: str | None = None  # a commit to take in place of HEAD
    paths: tuple[str, ...] = ()  # files and folders, from the top of the repository; with none, all
    typed_as: Literal["commit", "range"] | None = None  # the one flag that gave `base_ref` and `tip`

    @property
    def of_commits(self) -> bool:
        return self.committed_only or bool(self.tip)

    @property
    def of_working_tree(self) -> bool:
        return self.projection == "workspace" and not self.of_commits

    def holds(self, path: str) -> bool:
        return not self.paths or any(f"{path}/".startswith(f"{chosen}/") for chosen in self.paths)

    def among(self, edits: list["Edit"]) -> list["Edit"]:
        """Those of `edits` that are in the chosen paths. A rename is, if either of its names is."""
        if not self.paths:
            return edits
        return [
            edit for edit in edits if self.holds(edit.path) or (edit.before and self.holds(edit.before.path))
        ]

    @property
    def options(self) -> dict[str, Any]:
        """The flags that ask for this scope from any folder of the repository, for an `Action`."""
        options = {**self._revision_options, "path": [FROM_THE_TOP + path for path in self.paths]}
        return {name: value for name, value in options.items() if value}

    @property
    def _revision_options(self) -> dict[str, Any]:
        if self.tip and self.typed_as == "commit":
            return {"commit": self.tip}
        if self.typed_as == "range":
            return {"range": f"{self.base_ref}..{self.tip}"}
        return {
            "projection": "staged" if self.projection == "staged" else None,
            "base_ref": self.base_ref,
            "tip": self.tip,
            "committed_only": self.committed_only and not self.tip,
        }


class Version(Struct, frozen=True, array_like=True):
    path: str
    mode: str
    oid: str  # git's hash of the content


class Edit(Struct, frozen=True, array_like=True):
    before: Version | None  # None where the file does not exist
    after: Version | None

    @property
    def version(self) -> Version:
        """The file as it is now, or as it was if it is deleted."""
        version = self.after or self.before
        assert version, "an edit has at least one side"
        return version

    @property
    def path(self) -> str:
        return self.version.path

    @property
    def status(self) -> str:
        if not self.before or not self.after:
            return "added" if self.after else "deleted"
        return "modified" if self.before.path == self.after.path else "renamed"


class FileChange:
    """An edit with its content, in its readable form.

    Both sides of an unread file are empty. A symlink's text is its target.
    """

    def __init__(self, edit: Edit, contents: Mapping[str, Content]) -> None:
        self.edit = edit
        self.path = edit.path
        self.status = edit.status
        new = _read(edit.after, contents)
        # A notebook that no longer parses is compared as the JSON that it is.
        is_raw = edit.after and isinstance(new, Readable) and new.converted_from != Form.NOTEBOOK
        old = _read(edit.before, contents, by_cells=not is_raw)
        present = new if edit.after else old
        self.unread: Unread | None = present if isinstance(present, str) else None
        # Text that replaces a binary file is read whole, as an addition.
        self.old_unread: Unread | None = old if isinstance(old, str) and not self.unread else None
        self._old = old if isinstance(old, Readable) and not self.unread else _NOTHING
        self._new = new if isinstance(new, Readable) else _NOTHING
        self.old_bytes = self._old.data
        self.new_bytes = self._new.data

    @cached_property
    def form(self) -> Form:
        """How the text came from the file's bytes. Only plain text can be quoted back into the file."""
        return self._new.form if self.edit.after else self._old.form

    @cached_property
    def old_form(self) -> Form:
        return self._old.form if self.old_bytes else self.form

    @cached_property
    def hides_a_change(self) -> bool:
        """Whether more may have changed than its lines seem to say. Then they cannot prove low risk."""
        before, after = self.edit.before, self.edit.after
        if before and after and before.oid == after.oid:
            return False
        if self.old_unread or self.form == Form.NOTEBOOK or self.form != self.old_form:
            return True
        if self.form == Form.PLAIN:
            return False
        # To many languages a lone carriage return ends a comment, and a NUL ends the file.
        return not self.hunks or has_control_bytes(self.old_bytes) or has_control_bytes(self.new_bytes)

    @cached_property
    def old_text(self) -> str:
        return self._old.text

    @cached_property
    def new_text(self) -> str:
        return self._new.text

    @cached_property
    def old_lines(self) -> list[str]:
        return lines_of(self.old_text)

    @cached_property
    def new_lines(self) -> list[str]:
        return lines_of(self.new_text)

    @cached_property
    def paths(self) -> list[str]:
        """Its names before and after. A file of secrets is still one after a rename."""
        versions = (self.edit.before, self.edit.after)
        return [version.path for version in versions if version and version.mode != SYMLINK]

    def shown(self, side: Side) -> str:
        """What may leave the machine of that side. Its lines are numbered as those of the text are."""
        return self._new_shown if side == "new" else self._old_shown

    @cached_property
    def _old_shown(self) -> str:
        return secrets.shown(self.old_text, *self.paths)

    @cached_property
    def _new_shown(self) -> str:
        return secrets.shown(self.new_text, *self.paths)

    @cached_property
    def hunks(self) -> list[linediff.Hunk]:
        return linediff.diff(linediff.split(self.old_bytes), linediff.split(self.new_bytes))

    @property
    def changed_lines(self) -> int:
        return sum(len(hunk.old) + len(hunk.new) for hunk in self.hunks)

    @cached_property
    def _derived(self) -> dict[object, object]:
        return {}

    def derived(self, compute: Callable[["FileChange"], Derived]) -> Derived:
        """What `compute` makes of this file. It runs once, and its result lives as long as the file."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        return cast(Derived, self._derived[compute])

    def known(self, compute: Callable[["FileChange"], Derived]) -> Derived | None:
        return cast("Derived | None", self._derived.get(compute))

    def adopt(self, compute: Callable[["FileChange"], Derived], result: Derived | None) -> None:
        """A result that `compute` gave for the same edit, in another process."""
        if result is not None:
            self._derived[compute] = result

    def forget(self, compute: Callable[["FileChange"], object]) -> None:
        self._derived.pop(compute, None)

    def reads_like(self, replayed: "FileChange") -> bool:
        """Whether the same edit of the bytes, made on another base, is still the edit that was read.

        In a notebook it may not be: a line of output that nobody saw can land in a cell's source.
        """
        if self.unread != replayed.unread:
            return False
        if not self._new.converted_from and not replayed._new.converted_from:
            return True
        return all(
            [line for _, line in self.changed(side)] == [line for _, line in replayed.changed(side)]
            for side in ("old", "new")
        )

    def lines(self, side: Side) -> list[str]:
        return self.new_lines if side == "new" else self.old_lines

    def changed(self, side: Side) -> list[tuple[int, str]]:
        """The added (`new`) or removed (`old`) lines, numbered from one."""
        lines = self.lines(side)
        return [(index + 1, lines[index]) for hunk in self.hunks for index in getattr(hunk, side)]


def _read(
    version: Version | None, contents: Mapping[str, Content], by_cells: bool = True
) -> Readable | Unread:
    if not version:
        return _NOTHING
    content = contents[version.oid]
    if isinstance(content, str):
        return content
    if is_lfs_pointer(content):
        return "lfs"
    found = readable(content, version.path if by_cells else "")
    size = len(found.data if found.converted_from == Form.NOTEBOOK else content)
    return "too_large" if size > MOST_FILE_BYTES else found


def lines_of(text: str) -> list[str]:
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")] if text else []
