"""The change as a reviewer reads it: numbered, redacted, and cut into parts that fit a prompt."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from rdd.model.change import SYMLINK, FileChange, lines_of
from rdd.model.readable import Form
from rdd.risk import is_real_lock_file, kinds

_WHOLE_FILE_LINES = 300
_CONTEXT_LINES = 30
_HEAD_LINES = 25  # imports say what the names below mean
_MOST_ROW = 2000
_LONGEST_VALUE = 200
_ROOM_FOR_INSTRUCTIONS = 24_000
_LEAST_FOR_INSTRUCTIONS = 5_200
_SHARE_OF_THE_DIFF = 0.75  # the rest is for whole functions, related code and looks
_WHOLE = (0, 1, 1)
_GAP = "      ...\n"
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


class Row(NamedTuple):
    text: str
    number: int = 0  # among the rows of its file, whose heading is 0
    total: int = 1


class Part:
    """As much of the change as fits one prompt."""

    def __init__(self, rows_by_file: dict[FileChange, list[Row]], summed_up: set[FileChange]) -> None:
        self.rows_by_file, self.summed_up = rows_by_file, summed_up
        self.text = "".join(row.text for rows in rows_by_file.values() for row in rows)
        # A receipt rests on this, so it is taken from the very rows that make up `text`.
        self.pieces = {file: _piece(rows) for file, rows in rows_by_file.items()}

    def only(self, files: Collection[FileChange]) -> "Part":
        return Part({file: rows for file, rows in self.rows_by_file.items() if file in files}, self.summed_up)

    @property
    def files_in_lines(self) -> list[FileChange]:
        return [file for file in self.rows_by_file if file not in self.summed_up]

    @property
    def cut_files(self) -> set[FileChange]:
        """Those that have rows in another part."""
        return {file for file in self.files_in_lines if self.pieces[file] != _WHOLE}


def _room(prompt_size: int) -> int:
    after_instructions = max(prompt_size - _ROOM_FOR_INSTRUCTIONS, prompt_size // 2)
    return min(int(after_instructions * _SHARE_OF_THE_DIFF), prompt_size - _LEAST_FOR_INSTRUCTIONS)


def parts(files: Iterable[FileChange], prompt_size: int, generated: Collection[str] = ()) -> list[Part]:
    """Every row is in exactly one part. A file is cut only if it is too long for a part of its own.

    The hunks have fixed margins here, so the split needs no parser, and is the same in every process.
    """
    most = _room(prompt_size)
    generated_paths = set(generated)
    filled: list[dict[FileChange, list[Row]]] = [{}]
    summed_up = set()
    used = 0
    for file in files:
        summary = _summary(file, file.path in generated_paths)
        if summary:
            summed_up.add(file)
        title, *rows = _numbered_rows(file, [summary] if summary else _rows(file, _with_margins(file)))
        size = _size([title, *rows])
        if used and used + size > most >= size:
            filled.append({})
            used = 0
        for row in (title, *rows):
            if used and used + len(row.text) > most:
                opening = (
                    [] if row is title else [row._replace(text=title.text.replace("\n", " (continued)\n"))]
                )
                filled.append({file: opening})
                used = _size(opening)
            filled[-1].setdefault(file, []).append(row)
            used += len(row.text)
    return [Part(rows_by_file, summed_up) for rows_by_file in filled]


def with_whole_functions(part: Part, spare: int) -> Part:
    """The same changed lines, each in its whole function, as far as `spare` more characters allow."""
    from rdd.context import shown_lines  # it parses, which planning must not pay for

    rows_by_file = dict(part.rows_by_file)
    cut_files = part.cut_files
    for file in part.files_in_lines:
        if file in cut_files:
            continue
        wanted = {index for lines in shown_lines(file) for index in lines}
        rows = _numbered_rows(file, _rows(file, wanted))
        growth = _size(rows) - _size(rows_by_file[file])
        if growth <= max(spare, 0):
            rows_by_file[file] = rows
            spare -= growth
    return Part(rows_by_file, part.summed_up)


def _size(rows: list[Row]) -> int:
    return sum(len(row.text) for row in rows)


def _numbered_rows(file: FileChange, texts: Iterable[str]) -> list[Row]:
    texts = [heading(file), *texts]
    return [Row(text, number, len(texts)) for number, text in enumerate(texts)]


def _piece(rows: list[Row]) -> tuple[int, int, int]:
    """From which of its file's rows, up to which, of how many."""
    start, stop, total = rows[0].number, rows[-1].number + 1, rows[0].total
    return _WHOLE if stop - start == total else (start, stop, total)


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


def quoted(path: str) -> str:
    return json.dumps(path, ensure_ascii=False)


def _with_margins(file: FileChange) -> set[int]:
    """Indexes of the new version's lines: all of a short file, else its head and those near a hunk."""
    if not file.hunks:
        return set()
    if len(file.new_lines) <= _WHOLE_FILE_LINES:
        return set(range(len(file.new_lines)))
    wanted = set(range(_HEAD_LINES))
    for hunk in file.hunks:
        wanted.update(range(hunk.new.start - _CONTEXT_LINES, hunk.new.stop + _CONTEXT_LINES))
    return wanted


def _rows(file: FileChange, wanted: set[int]) -> Iterator[str]:
    """Every changed line, and the unchanged ones whose indexes are wanted."""
    if _starts_to_run(file):
        wanted = set(range(len(file.new_lines)))
    elif not file.hunks:
        return
    old, new = file.derived(_redacted_sides)

    def unchanged(gap: range) -> Iterator[str]:
        kept = [index for index in gap if index in wanted]
        yield from numbered(new, kept, gap.start)
        if gap and gap[-1] not in wanted:
            yield _GAP

    at = 0
    for hunk in file.hunks:
        yield from unchanged(range(at, hunk.new.start))
        yield from (row for index in hunk.old for row in _row(index, "-", old[index]))
        yield from (row for index in hunk.new for row in _row(index, "+", new[index]))
        at = hunk.new.stop
    yield from unchanged(range(at, len(new)))


def _starts_to_run(file: FileChange) -> bool:
    """Prose passes unread and a lock file is summed up, so what is renamed from one has never been seen."""
    before = file.edit.before
    if not before or file.status != "renamed":
        return False
    unread_kinds = (kinds.PROSE, kinds.MEDIA, kinds.LOCK)
    return kinds.kind_of(before.path) in unread_kinds and kinds.kind_of(file.path) not in unread_kinds


def _redacted_sides(file: FileChange) -> tuple[list[str], list[str]]:
    return lines_of(file.shown("old")), lines_of(file.shown("new"))


def numbered(lines: list[str], indexes: Iterable[int], expected: int = 0) -> Iterator[str]:
    for index in indexes:
        if index != expected:
            yield _GAP
        yield from _row(index, " ", lines[index])
        expected = index + 1


def _row(index: int, sign: str, line: str) -> Iterator[str]:
    """A very long line goes on under the same number."""
    start = 0
    while len(line) - start > _MOST_ROW:
        end = _end_of_row(line, start + _MOST_ROW)
        yield f"{index + 1:5} {sign}|{line[start:end]}\n"
        start = end
    yield f"{index + 1:5} {sign}|{line[start:]}\n"


def _end_of_row(line: str, latest: int) -> int:
    """Between two values if it can be, since neither a mark nor a secret is known by its halves."""
    cut = max(line.rfind(sign, latest - _LONGEST_VALUE, latest) for sign in "\"'[")
    if cut < 0:
        cut = line.rfind(" ", latest - _LONGEST_VALUE, latest)
    return latest if cut < 0 else cut


def _summary(file: FileChange, is_generated: bool) -> str | None:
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
    hosts = ", ".join(sorted(after - before)[:20])[:_MOST_ROW] or "none"
    return f"      {kind}, summed up: +{added} and -{removed} lines. New hosts: {hosts}.\n"
