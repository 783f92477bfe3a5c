"""One changed file as a reviewer reads it: numbered, redacted, and under a heading."""

import re
from collections.abc import Iterator
from copy import copy
from functools import lru_cache

from rdd.context import rows
from rdd.context.rows import quoted
from rdd.model.change import SYMLINK, FileChange
from rdd.model.readable import Form
from rdd.risk import is_real_lock_file, kinds

_WHOLE = (0, 1, 1)
_UNREAD = {
    "binary": "a binary file, not shown",
    "too_large": "over 2 MiB, not shown",
    "submodule": "a submodule pointer",
    "lfs": "kept in Git LFS, not shown",
    "dropped": "its content is no longer kept",
}
_FORMS = {
    Form.UTF_16: "UTF-16, shown decoded",
    Form.UTF_32: "UTF-32, shown decoded",
    Form.NOTEBOOK: "a notebook, shown as its cells, without their outputs and metadata",
    Form.ESCAPED: "bytes that are not UTF-8 are escaped, like \\xe9; control bytes are symbols, like \u2400",
}


class Excerpt:
    """Some or all of the rows that must be read of a file, with the unchanged lines of `around`.

    Those rows are counted from 0, which is the heading. How they are counted does not depend on `around`.
    """

    def __init__(
        self, file: FileChange, around: set[int], summary: str | None = None, held: range | None = None
    ) -> None:
        self.file, self.summary = file, summary
        self.rows = [
            heading(file),
            *([summary] if summary else _rows_with_surroundings(file, frozenset(around))),
        ]
        self.held = held or range(len(self.rows))

    def cut_to(self, held: range) -> "Excerpt":
        piece = copy(self)
        piece.held = held
        return piece

    def widened(self, around: set[int]) -> "Excerpt":
        return Excerpt(self.file, around, self.summary, self.held)

    @property
    def text(self) -> str:
        opening = self.rows[0].replace("\n", " (continued)\n") if self.held.start else ""
        return opening + "".join(self.rows[self.held.start : self.held.stop])

    @property
    def is_whole(self) -> bool:
        return len(self.held) == len(self.rows)

    @property
    def piece(self) -> tuple[int, int, int]:
        """From which row, up to which, of how many. A receipt rests on this."""
        if self.is_whole:
            return _WHOLE
        return self.held.start, self.held.stop, len(self.rows)

    @property
    def indexes_shown(self) -> set[int]:
        return {int(number) - 1 for number in re.findall(r"(?m)^ *(\d+) [ +]\|", self.text)}


@lru_cache(maxsize=16)  # a long file fills many parts in a row, and each tries the same widths
def _rows_with_surroundings(file: FileChange, around: frozenset[int]) -> list[str]:
    """Each row that must be read. An unchanged line goes with the one before, or past a gap the next."""
    must_read_all = _starts_to_run(file)
    if not file.hunks and not must_read_all:
        return []
    groups: list[list[str]] = []
    waiting: list[str] = []
    for line in rows.diff_lines(file):
        if line.sign != " " or must_read_all:
            for row in rows.whole_rows(line):
                groups.append([*waiting, row])
                waiting = []
        elif line.at not in around:
            if waiting[-1:] != [rows.GAP]:
                waiting.append(rows.GAP)
        elif groups and not waiting:
            groups[-1].append(rows.row(line))
        else:
            waiting.append(rows.row(line))
    if groups:
        groups[-1] += waiting
    return ["".join(group) for group in groups]


def heading(file: FileChange) -> str:
    before, after = file.edit.before, file.edit.after
    notes = [f"renamed from {quoted(before.path)}" if before and file.status == "renamed" else file.status]
    if before and after and before.mode != after.mode:
        notes.append(f"mode {before.mode} to {after.mode}")
    if after and after.mode == SYMLINK:
        notes.append("a symbolic link; its text is its target")
    if file.unread:
        notes.append(_UNREAD[file.unread])
    if file.old_unread:
        notes.append(f"all that it held before is gone, and that was {_UNREAD[file.old_unread]}")
    if file.unread == "submodule":
        notes.append(" to ".join(version.oid[:12] for version in (before, after) if version))
    if _starts_to_run(file):
        notes.append("it could not run under its old name, so review all of it")
    notes += _form_notes(file)
    return f"FILE {quoted(file.path)} ({'; '.join(notes)})\n"


def _form_notes(file: FileChange) -> Iterator[str]:
    if file.form in _FORMS:
        yield _FORMS[file.form]
    if file.old_form != file.form:
        yield f"its form changed from {file.old_form} to {file.form}"
    if file.hides_a_change and not file.hunks:
        yield "its bytes changed, but no line that is shown did"


def _starts_to_run(file: FileChange) -> bool:
    """Prose passes unread and a lock file is summed up, so what is renamed from one has never been seen."""
    before = file.edit.before
    if not before or file.status != "renamed":
        return False
    unread_kinds = (kinds.PROSE, kinds.MEDIA, kinds.LOCK)
    return kinds.kind_of(before.path) in unread_kinds and kinds.kind_of(file.path) not in unread_kinds


def summary_of(file: FileChange, is_generated: bool) -> str | None:
    """What stands in place of the lines that a tool wrote. None for any other file."""
    is_lock_file = is_real_lock_file(file)
    if not is_lock_file and not is_generated:
        return None
    kind = "A lock file" if is_lock_file else "A generated file"
    if file.unread:
        return f"      {kind}.\n"
    added, removed = (sum(len(getattr(hunk, side)) for hunk in file.hunks) for side in ("new", "old"))
    before, after = (
        set(re.findall(r"://(?:[^/\s@]{1,200}@)?([\w.-]{1,200})", text))
        for text in (file.shown("old"), file.shown("new"))
    )
    hosts = ", ".join(sorted(after - before)[:20])[: rows.MOST_ROW] or "none"
    return f"      {kind}, summed up: +{added} and -{removed} lines. New hosts: {hosts}.\n"
