"""Answer what a reviewer asks to see. A look picks from the tree's list of files, and opens no other.

Raw content only decides which files are opened. All that is said comes from their redacted text, so a
search cannot tell what a secret holds.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from rdd.context import rows
from rdd.context.mentions import likely_defined, lines_with
from rdd.context.places import Role, SourceFile
from rdd.context.relevance import purpose_of
from rdd.context.tree import Tree, shown_files
from rdd.model.change import lines_of
from rdd.model.look import Look
from rdd.secrets import redact
from rdd.support.text import count, some

_LEAST_SHARE = 1_500  # characters; with less, an answer is of no use
_MOST_ASKED = 200
_MOST_MATCHES_IN_A_FILE = 12
_FEW_FILES = 4  # with matches in no more files, there is room to show each in its setting
_CUT = "(Cut here: the rest does not fit. Ask for less: a longer text, or a path with lines.)\n"


def answer(looks: Sequence[Look], tree: Tree, budget: int) -> str:
    """In at most `budget` characters. Each look gets an equal share, and what a short answer leaves over."""
    asked = list(dict.fromkeys(looks))
    kept = asked[: max(budget // _LEAST_SHARE, 1)]
    dropped = len(asked) - len(kept)
    closing = f"({count(dropped, 'more look')} did not fit.)\n" if dropped else ""
    room = budget - len(closing)
    whole = {look: _gather(look, tree, room) for look in kept}
    fitted = {}
    for done, look in enumerate(sorted(kept, key=lambda look: len(whole[look]))):
        fitted[look] = _cut(whole[look], room // (len(kept) - done))
        room -= len(fitted[look])
    return "".join(fitted[look] for look in kept) + closing


def _gather(look: Look, tree: Tree, room: int) -> str:
    pieces = [f"LOOK {_described(look, tree)}\n"]
    for piece in _pieces(look, tree):
        pieces.append(piece)
        room -= len(piece)
        if room < 0:
            break
    return "".join(pieces)


def _cut(text: str, room: int) -> str:
    if len(text) <= room:
        return text
    end_of_row = text.rfind("\n", 0, max(room - len(_CUT), 0))
    return text[: end_of_row + 1] + _CUT


def _described(look: Look, tree: Tree) -> str:
    fields = {"symbol": look.symbol, "text": look.text, "path": look.path}
    asked = {name: tree.secrets.redact(redact(value)) for name, value in fields.items() if value}
    words = [f"{name} {rows.quoted(value[:_MOST_ASKED])}" for name, value in asked.items()]
    lines = [f"{name} {value}" for name, value in (("from", look.first), ("to", look.last)) if value]
    return ", ".join([*words, *lines])


def _pieces(look: Look, tree: Tree) -> Iterator[str]:
    paths = _paths_under(look.path, tree)
    if not paths:
        yield _no_such_path(look.path or "", tree)
    elif look.symbol:
        yield from _or_nothing(_symbol(look.symbol, paths, tree), tree)
    elif look.text:
        yield from _or_nothing(_text(look.text, paths, tree), tree)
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


def _or_nothing(pieces: Iterator[str], tree: Tree) -> Iterator[str]:
    yield next(pieces, None) or f"Nothing matches.{_caveat(tree)}\n"
    yield from pieces


def _lines_of_file(look: Look, path: str, tree: Tree) -> str:
    lines = dict(shown_files(tree, [path])).get(path)
    if lines is None:
        return "That file is binary or too large, and is not shown.\n"
    first, last = max(look.first or 1, 1), look.last or len(lines)
    if look.first and look.last:
        first, last = sorted((first, max(last, 1)))
    indexes = range(first - 1, min(last, len(lines)))
    return rows.heading(path, count(len(lines), "line")) + rows.rows(lines, indexes)


def _files_with(needle: str, paths: list[str], tree: Tree) -> Iterator[tuple[str, bytes]]:
    """Product code first, then tests, then prose and data."""
    wanted = needle.encode(errors="backslashreplace")
    ordered = sorted(paths, key=purpose_of)
    return ((path, content) for path, content in tree.read_each(ordered) if wanted in content)


def _opened(contents: Iterable[tuple[str, bytes]], tree: Tree) -> Iterator[SourceFile]:
    return (SourceFile(path, lines_of(tree.shown(path, content))) for path, content in contents)


def _symbol(symbol: str, paths: list[str], tree: Tree) -> Iterator[str]:
    """Its definitions whole, and then its uses. Of `Type.method(...)`, the method is meant."""
    words = re.findall(r"\w+", symbol[:_MOST_ASKED].partition("(")[0])
    if not words:
        return
    name = words[-1]
    guesses = {path: likely_defined(content) for path, content in _files_with(name, paths, tree)}
    # A file that defines the type as well as the method is the one that was asked for.
    definers = sorted(
        (path for path in guesses if name in guesses[path]), key=lambda path: -len(guesses[path] & {*words})
    )
    defined: dict[str, set[int]] = {}
    for file in _opened(tree.read_each(definers or guesses), tree):
        lines = {line for place in file.places(name) if place.role is Role.DEFINES for line in place.lines}
        if lines:
            defined[file.path] = lines
            yield rows.heading(file.path, f"defines {name}") + rows.rows(file.lines, lines)
    files = _opened(tree.read_each(guesses), tree)
    found = ((file, set(lines_with(name, file.text)) - defined.get(file.path, set())) for file in files)
    yield from _matches(found, f"uses {name}")


def _text(text: str, paths: list[str], tree: Tree) -> Iterator[str]:
    # Line ends differ between files, so the first line stands for a text of several.
    needle = text.strip("\r\n").partition("\n")[0].removesuffix("\r")
    if needle and "\0" not in needle:
        files = _opened(_files_with(needle, paths, tree), tree)
        found = ((file, set(lines_with(needle, file.text, whole_word=False))) for file in files)
        yield from _matches(found, "has the text")


def _matches(found: Iterator[tuple[SourceFile, set[int]]], why: str) -> Iterator[str]:
    matching = ((file, sorted(indexes)) for file, indexes in found if indexes)
    first_ones = list(islice(matching, _FEW_FILES + 1))
    is_narrow = len(first_ones) <= _FEW_FILES
    reach = 6 if is_narrow else 2
    for file, indexes in chain(first_ones, matching):
        listed = indexes if is_narrow else indexes[:_MOST_MATCHES_IN_A_FILE]
        lines = {line for index in listed for line in (*file.headers(index), *file.near(index, reach, reach))}
        note = why if listed == indexes else f"{why}; the first {len(listed)} of {len(indexes):,} places"
        yield rows.heading(file.path, note) + rows.rows(file.lines, lines)
