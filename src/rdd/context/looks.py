"""Answer what a reviewer asks to see. A look picks from the tree's list of files, and opens no other.

Raw content only decides which files are opened. All that is said comes from their redacted text, so a
search cannot tell what a secret holds.
"""

import posixpath
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from rdd.context import rows
from rdd.context.mentions import likely_defined, lines_with
from rdd.context.places import SourceFile
from rdd.context.relevance import is_real_code, purpose_of
from rdd.context.tree import Tree, shown_files
from rdd.model.change import lines_of
from rdd.model.look import Look
from rdd.secrets import redact
from rdd.support.text import count, some

Seen = dict[str, set[int]]  # by path, the indexes of the lines that a reader has

_LEAST_SHARE = 400  # characters; with less, an answer is of no use
_MOST_FOR_MATCHES = 1_500  # of one search, which a `path` can narrow
_MOST_ASKED = 200
_MOST_MATCHES_IN_A_FILE = 12
_FEW_FILES = 4
_FEW_MATCHES = 8  # with no more, there is room to show each in its setting
_MOST_LINES_TO_FINISH = 10  # a function that the asked lines end in
_CUT = "(Cut here: the rest does not fit. Ask for less: a longer text, or a path with lines.)\n"
_CUT_IN_A_FILE = "(Cut here: the rest, from line {}, does not fit.)\n"
_KNOWN = "(Lines that you have are not repeated.)\n"


class _Lines(NamedTuple):
    """A piece of an answer. Any other piece is plain text."""

    file: SourceFile
    why: str
    indexes: set[int]
    has_signs: bool = False  # a changed file is then shown as a diff


Piece = _Lines | str


def answer(looks: Sequence[Look], tree: Tree, budget: int, seen: Seen) -> str:
    """In at most `budget` characters. Each look gets an equal share, and what a short answer leaves over.

    The lines in `seen` are not repeated, and those of the answer are added to it.
    """
    asked = list(dict.fromkeys(looks))
    kept = asked[: max(budget // _LEAST_SHARE, 1)]
    dropped = len(asked) - len(kept)
    closing = f"({count(dropped, 'more look')} did not fit.)\n" if dropped else ""
    room = budget - len(closing)
    writer = _Writer(tree, seen)
    pieces = {look: writer.gather(_pieces(look, tree, seen), room) for look in kept}
    sizes = {look: sum(len(writer.text_of(piece)) for piece in pieces[look]) for look in kept}
    fitted = {}
    for done, look in enumerate(sorted(kept, key=sizes.__getitem__)):
        share = room // (len(kept) - done)
        title = f"LOOK {_described(look, tree)}"[: share // 2] + "\n"
        fitted[look] = title + writer.write(pieces[look], share - len(title))
        room -= len(fitted[look])
    return "".join(fitted[look] for look in kept) + closing


class _Writer:
    def __init__(self, tree: Tree, seen: Seen) -> None:
        self._tree, self._seen = tree, seen

    def gather(self, pieces: Iterable[Piece], room: int) -> list[Piece]:
        """Up to the first that is too much, so that no more files are opened."""
        gathered = []
        for piece in pieces:
            gathered.append(piece)
            room -= len(self.text_of(piece))
            if room < 0:
                break
        return gathered

    def write(self, pieces: list[Piece], room: int) -> str:
        written = ""
        for piece in pieces:
            left = room - len(written) - len(_CUT)
            if len(self.text_of(piece)) > left:
                return written + self._start_of(piece, left)
            written += self._take(piece)
        return written

    def text_of(self, piece: Piece) -> str:
        if isinstance(piece, str):
            return piece
        path = piece.file.path
        new = piece.indexes - self._seen.get(path, set())
        note = _KNOWN if len(new) < len(piece.indexes) else ""
        change = self._tree.change_of(path)
        if not (change and new and piece.has_signs):
            return rows.heading(path, piece.why, bool(change)) + note + rows.rows(piece.file.lines, new)
        signed = rows.diff_rows(change, new, rows.removed_among(change, new, len(new)))
        heading = f"FILE {rows.quoted(path)} ({change.status}; {piece.why})\n"
        return heading + note + self._tree.secrets.hide(signed)

    def _take(self, piece: Piece) -> str:
        text = self.text_of(piece)
        if isinstance(piece, _Lines):
            self._seen.setdefault(piece.file.path, set()).update(piece.indexes)
        return text

    def _start_of(self, piece: Piece, room: int) -> str:
        """As much as fits, and if it can be, up to the end of a function."""
        if isinstance(piece, str):
            return _CUT
        lines, indexes = piece, sorted(piece.indexes)

        def first(number: int) -> _Lines:
            return lines._replace(indexes=set(indexes[:number]))

        numbers = range(1, min(len(indexes), room))
        fitting = bisect_right(numbers, room, key=lambda number: len(self.text_of(first(number))))
        if not fitting:
            return _CUT
        function = piece.file.outline.function_at(indexes[fitting], fitting)
        before = bisect_left(indexes, function.lines.start) if function else 0
        kept = before if before > fitting // 2 else fitting
        return self._take(first(kept)) + _CUT_IN_A_FILE.format(indexes[kept] + 1)


def _described(look: Look, tree: Tree) -> str:
    fields = {"symbol": look.symbol, "word": look.word, "text": look.text, "path": look.path}
    asked = {name: tree.secrets.redact(redact(value)) for name, value in fields.items() if value}
    words = [f"{name} {rows.quoted(value[:_MOST_ASKED])}" for name, value in asked.items()]
    lines = [f"{name} {value}" for name, value in (("from", look.first), ("to", look.last)) if value]
    return ", ".join([*words, *lines])


def _pieces(look: Look, tree: Tree, seen: Seen) -> Iterator[Piece]:
    paths = _paths_under(look.path, tree)
    if not paths:
        yield _no_such_path(look.path or "", tree)
    elif look.symbol:
        yield from _or_nothing(_symbol(look.symbol, paths, tree, seen), tree)
    elif look.word or look.text:
        yield from _or_nothing(_text(look, paths, tree, seen), tree)
    elif paths == [_normal(look.path or "")]:
        yield _lines_of_file(look, paths[0], tree)
    else:
        yield f"A folder with {count(len(paths), 'file')}:\n"
        yield from (f"{rows.quoted(path)}\n" for path in sorted(paths, key=lambda path: path.count("/")))


def _normal(path: str) -> str:
    return posixpath.normpath(path.strip())


def _paths_under(asked: str | None, tree: Tree) -> list[str]:
    paths = tree.paths()
    place = _normal(asked or "")
    return paths if place == "." else [path for path in paths if f"{path}/".startswith(f"{place}/")]


def _no_such_path(asked: str, tree: Tree) -> str:
    name = posixpath.basename(_normal(asked.replace("\\", "/"))).lower()
    alike = [rows.quoted(path) for path in tree.paths() if posixpath.basename(path).lower() == name]
    hint = f" Files of that name: {some(alike)}." if alike else ""
    return f"The repository has no such file.{hint}{_caveat(tree)}\n"


def _caveat(tree: Tree) -> str:
    return "" if tree.is_whole() else " This clone lacks some files, so that proves nothing."


def _or_nothing(pieces: Iterator[Piece], tree: Tree) -> Iterator[Piece]:
    yield next(pieces, None) or f"Nothing matches.{_caveat(tree)}\n"
    yield from pieces


def _lines_of_file(look: Look, path: str, tree: Tree) -> Piece:
    lines = dict(shown_files(tree, [path])).get(path)
    if lines is None:
        return "That file is binary or too large, and is not shown.\n"
    first, last = max(look.first or 1, 1), look.last or len(lines)
    if look.first and look.last:
        first, last = sorted((first, max(last, 1)))
    indexes = range(first - 1, min(last, len(lines)))
    file = SourceFile(path, lines)
    return _Lines(file, count(len(lines), "line"), _with_whole_ends(indexes, file), has_signs=True)


def _with_whole_ends(indexes: range, file: SourceFile) -> set[int]:
    """A reader can only guess where a function starts and ends."""
    whole = set(indexes)
    for end in (*indexes[:1], *indexes[-1:]):
        whole.update(file.headers(end))
        for block in file.outline.around(end):
            if block.is_function and len(set(block.lines).difference(indexes)) <= _MOST_LINES_TO_FINISH:
                whole.update(block.lines)
    return whole


def _files_with(needle: str, paths: list[str], tree: Tree) -> Iterator[tuple[str, bytes]]:
    """Product code first, then tests, then prose and data. Of each, what the change alters comes first."""
    wanted = needle.encode(errors="backslashreplace")
    ordered = sorted(
        paths, key=lambda path: (purpose_of(path), not tree.change_of(path), not is_real_code(path))
    )
    return ((path, content) for path, content in tree.read_each(ordered) if wanted in content)


def _opened(contents: Iterable[tuple[str, bytes]], tree: Tree) -> Iterator[SourceFile]:
    return (SourceFile(path, lines_of(tree.shown(path, content))) for path, content in contents)


def _symbol(symbol: str, paths: list[str], tree: Tree, seen: Seen) -> Iterator[Piece]:
    """Its definitions whole, and then its uses. Of `Type.method(...)`, the method is meant."""
    words = re.findall(r"\w+", symbol[:_MOST_ASKED].partition("(")[0])
    if not words:
        return
    name = words[-1]
    guesses = {path: likely_defined(content) for path, content in _files_with(name, paths, tree)}
    definers = [path for path in guesses if name in guesses[path]]
    # A file that defines the type as well as the method is the one that was asked for.
    definers = [path for path in definers if guesses[path] >= {*words[-2:]}] or definers
    defined: dict[str, set[int]] = {}
    for file in _opened(tree.read_each(definers or guesses), tree):
        is_a_stand_in = any(map(is_real_code, defined)) and not is_real_code(file.path)
        if len(defined) == _FEW_FILES or is_a_stand_in:
            break  # the others turn up among the matches
        if lines := file.whole_definitions(name):
            defined[file.path] = lines
            yield _Lines(file, f"defines {name}", lines)
    files = _opened(tree.read_each(guesses), tree)
    found = ((file, set(lines_with(name, file.text)) - defined.get(file.path, set())) for file in files)
    yield from _matches(found, f"uses {name}", seen)


def _text(look: Look, paths: list[str], tree: Tree, seen: Seen) -> Iterator[Piece]:
    # Line ends differ between files, so the first line stands for a text of several.
    needle = (look.word or look.text or "").strip("\r\n").partition("\n")[0].removesuffix("\r")
    if needle and "\0" not in needle:
        files = _opened(_files_with(needle, paths, tree), tree)
        found = ((file, set(lines_with(needle, file.text, whole_word=bool(look.word)))) for file in files)
        yield from _matches(found, "has the text", seen)


def _matches(found: Iterator[tuple[SourceFile, set[int]]], why: str, seen: Seen) -> Iterator[Piece]:
    matching = ((file, sorted(indexes)) for file, indexes in found if indexes)
    first_ones = list(islice(matching, _FEW_MATCHES + 1))
    are_few = sum(len(indexes) for file, indexes in first_ones if is_real_code(file.path)) <= _FEW_MATCHES
    remaining = chain(first_ones, matching)
    room = _MOST_FOR_MATCHES
    for file, indexes in remaining:
        if room < 0:
            others = [file.path, *(other.path for other, _ in islice(remaining, _FEW_FILES - 1))]
            yield f"(Cut here. Add a path to see more. Next are {some(map(rows.quoted, others))}.)\n"
            return
        known = seen.get(file.path, set())
        new = [index for index in indexes if index not in known] or indexes
        listed = new if len(first_ones) == 1 else new[:_MOST_MATCHES_IN_A_FILE]
        reach = 2 if are_few and (is_real_code(file.path) or len(first_ones) == 1) else 0
        lines = {line for at in listed for line in (*file.headers(at)[-1:], *file.near(at, reach, reach))}
        note = why if listed == new else f"{why}; the first {len(listed)} of {len(new):,} places"
        room -= len(file.path) + rows.size(file.lines, lines - known) + len(listed) * len(rows.GAP)
        yield _Lines(file, note, lines)
