"""The change as a reviewer reads it: numbered, redacted, and cut into parts that fit a prompt."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rdd.model.change import SYMLINK, FileChange, Side, lines_of
from rdd.model.readable import Form
from rdd.model.round import Shown
from rdd.risk import is_lock_file
from rdd.support.secrets import redact

_WHOLE_FILE_LINES = 300
_CONTEXT_LINES = 30
_HEAD_LINES = 25  # imports say what the names below mean
_MOST_ROW = 3000
_ROOM_FOR_INSTRUCTIONS = 24_000
_UNREAD = {
    "binary": "a binary file, not shown",
    "too_large": "over 2 MiB, not shown",
    "submodule": "a submodule pointer",
    "dropped": "its content is no longer kept",
}
_FORMS = {
    Form.UTF_16: "UTF-16, shown decoded",
    Form.UTF_32: "UTF-32, shown decoded",
    Form.NOTEBOOK: "a notebook, shown as its cells, without their outputs and metadata",
    Form.ESCAPED: "bytes that are not UTF-8 are escaped, like \\xe9; control bytes are symbols, like \u2400",
}


class Row(NamedTuple):
    text: str
    completes: tuple[Side, int] | None = None  # the changed line that this row is the end of


class Part(NamedTuple):
    """As much of the change as fits one prompt."""

    text: str
    shown: list[Shown]  # a receipt rests on this, so it is taken from the very rows that make up `text`


def room(prompt_size: int) -> int:
    return max(prompt_size - _ROOM_FOR_INSTRUCTIONS, prompt_size // 2)


def parts(files: Iterable[FileChange], prompt_size: int) -> list[Part]:
    """Every row is in exactly one part. A file is cut only if it is too long for a part of its own."""
    most = room(prompt_size)
    filled: list[dict[FileChange, list[Row]]] = [{}]
    used = 0
    for file in files:
        title, rows = Row(heading(file)), list(_rows(file))
        size = sum(len(row.text) for row in (title, *rows))
        if used and used + size > most >= size:
            filled.append({})
            used = 0
        for row in (title, *rows):
            if used and used + len(row.text) > most:
                opening = [] if row is title else [Row(title.text.replace("\n", " (continued)\n"))]
                filled.append({file: opening})
                used = sum(len(first.text) for first in opening)
            filled[-1].setdefault(file, []).append(row)
            used += len(row.text)
    return [_part(rows_by_file) for rows_by_file in filled]


def _part(rows_by_file: dict[FileChange, list[Row]]) -> Part:
    text = "".join(row.text for rows in rows_by_file.values() for row in rows)
    return Part(text, [_shown(file, rows) for file, rows in rows_by_file.items()])


def _shown(file: FileChange, rows: list[Row]) -> Shown:
    runs: dict[Side, list[tuple[int, int]]] = {"old": [], "new": []}
    for side, number in (row.completes for row in rows if row.completes):
        if runs[side] and runs[side][-1][1] == number - 1:
            runs[side][-1] = (runs[side][-1][0], number)
        else:
            runs[side].append((number, number))
    return Shown(file.path, runs["old"], runs["new"], file.changed_lines, summed_up=is_lock_file(file.path))


def heading(file: FileChange) -> str:
    before, after = file.edit.before, file.edit.after
    notes = [f"renamed from {_quoted(before.path)}" if before and file.status == "renamed" else file.status]
    if before and after and before.mode != after.mode:
        notes.append(f"mode {before.mode} to {after.mode}")
    if after and after.mode == SYMLINK:
        notes.append("a symbolic link; its text is its target")
    if file.unread:
        notes.append(_UNREAD[file.unread])
    if file.unread == "submodule":
        notes.append(" to ".join(version.oid[:12] for version in (before, after) if version))
    notes += _form_notes(file)
    return f"FILE {_quoted(file.path)} ({'; '.join(notes)})\n"


def _form_notes(file: FileChange) -> Iterator[str]:
    if file.form in _FORMS:
        yield _FORMS[file.form]
    if file.old_form != file.form:
        yield f"its form changed from {file.old_form} to {file.form}"
    if file.hides_a_change and not file.hunks:
        yield "its bytes changed, but no line that is shown did"


def _quoted(path: str) -> str:
    return json.dumps(path, ensure_ascii=False)


def _rows(file: FileChange) -> Iterator[Row]:
    if not file.hunks:
        return
    if is_lock_file(file.path):
        yield Row(_lock_summary(file))
        return
    old, new = lines_of(redact(file.old_text)), lines_of(redact(file.new_text))
    around = len(new) if len(new) <= _WHOLE_FILE_LINES else _CONTEXT_LINES
    at = 0
    for hunk in (*file.hunks, None):
        gap = range(at, hunk.new.start if hunk else len(new))
        first = around if hunk is not file.hunks[0] else _HEAD_LINES
        last = around if hunk else 0
        kept = gap if len(gap) <= first + last else [*gap[:first], *gap[len(gap) - last :]]
        yield from map(Row, numbered(new, kept, at))
        if hunk:
            yield from (row for index in hunk.old for row in _changed_rows("old", index, old[index]))
            yield from (row for index in hunk.new for row in _changed_rows("new", index, new[index]))
            at = hunk.new.stop
        elif len(gap) > first:
            yield Row("      ...\n")


def _changed_rows(side: Side, index: int, line: str) -> list[Row]:
    *others, last = _row(index, "+" if side == "new" else "-", line)
    return [*map(Row, others), Row(last, completes=(side, index + 1))]


def numbered(lines: list[str], indexes: Iterable[int], expected: int = 0) -> Iterator[str]:
    for index in indexes:
        if index != expected:
            yield "      ...\n"
        yield from _row(index, " ", lines[index])
        expected = index + 1


def _row(index: int, sign: str, line: str) -> Iterator[str]:
    for start in range(0, len(line) or 1, _MOST_ROW):  # a very long line goes on under the same number
        yield f"{index + 1:5} {sign}|{line[start : start + _MOST_ROW]}\n"


def _lock_summary(file: FileChange) -> str:
    added, removed = file.changed("new"), file.changed("old")
    before, after = (
        set(re.findall(r"://(?:[^/\s@]{1,200}@)?([\w.-]{1,200})", text))
        for text in (file.old_text, file.new_text)
    )
    hosts = ", ".join(sorted(after - before)[:20]) or "none"
    return f"      A lock file, summed up: +{len(added)} and -{len(removed)} lines. New hosts: {hosts}.\n"
