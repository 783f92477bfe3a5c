"""The code that one finding is about: its place, the changes that it names, and their definitions."""

import re
from collections import Counter
from collections.abc import Sequence

from rdd.context import choice, rows, shown
from rdd.context.changed import has_rows, new_side
from rdd.context.cues import is_compound
from rdd.context.looks import Seen
from rdd.context.relevance import Purpose, purpose_of
from rdd.context.tree import Tree, shown_files
from rdd.model.change import FileChange, lines_of
from rdd.model.finding import Finding
from rdd.support.text import clipped
from rdd.syntax.file import ParsedFile

_WIDTHS = (shown.Width(80, 25), shown.Width(40, 12), shown.Width(0, 3))
_SHARE_OF_THE_PLACE = 0.6
_MOST_REMOVED = 40  # lines of one hunk
_MOST_NAMES, _MOST_HUNKS, _MOST_HUNK_LINES = 12, 3, 20
_MOST_FILES_SEARCHED = 200


def code_of(found: Finding, files: Sequence[FileChange], tree: Tree, budget: int, seen: Seen) -> str:
    """In at most `budget` characters. `files` are shown as diffs. Adds its lines to `seen`."""
    file = next((file for file in files if file.path == found.path), None)
    most = int(budget * _SHARE_OF_THE_PLACE)
    text = _place_in_diff(found, file, tree, most, seen) if file else _place_as_it_is(found, tree, most, seen)
    names = _names(found)
    if not file:  # the change must break it through what stands on that line
        names += _identifiers(found.quote)
    text += _hunks_with(set(names), files, (budget - len(text)) * 2 // 3, seen)
    related = choice.definitions_of(names, found.path, tree, budget - len(text), seen)
    for excerpt in related.excerpts:
        seen.setdefault(excerpt.path, set()).update(excerpt.indexes)
    return text + related.text


def _place_as_it_is(found: Finding, tree: Tree, most: int, seen: Seen) -> str:
    lines = dict(shown_files(tree, [found.path])).get(found.path)
    if not lines:
        return ""
    outline, known = ParsedFile(found.path, lines).outline, seen.setdefault(found.path, set())
    for width in _WIDTHS:
        indexes = shown.around(outline, [min(max(found.line, 1), len(lines)) - 1], width) - known
        text = f"FILE {rows.quoted(found.path)} (as it is now)\n" + rows.rows(lines, indexes)
        if len(text) <= most:
            known.update(indexes)
            break
    return clipped(text, most) if indexes else ""


def _place_in_diff(found: Finding, file: FileChange, tree: Tree, most: int, seen: Seen) -> str:
    at, known = max(found.line - 1, 0), seen.setdefault(file.path, set())
    is_removed = found.side == "old" or file.status == "deleted"
    hunk = next((hunk for hunk in file.hunks if is_removed and at in hunk.old), None)
    if not found.line:  # it is about the file as a whole
        hunk = next(iter(file.hunks), None)
    for width in _WIDTHS:
        new = shown.around(new_side(file).outline, [hunk.new.start if hunk else at], width) - known
        old = rows.removed_among(file, new, min(_MOST_REMOVED, 2 * width.in_a_longer_one))
        if hunk:
            old.update(index for index in hunk.old if abs(index - at) <= width.in_a_longer_one)
        text = _diff_heading(file) + rows.diff_rows(file, new, old)
        if len(text) <= most:
            known.update(new)
            break
    return clipped(tree.secrets.hide(text), most)


def _diff_heading(file: FileChange) -> str:
    before = file.edit.before
    status = (
        f"renamed from {rows.quoted(before.path)}" if before and file.status == "renamed" else file.status
    )
    return f"FILE {rows.quoted(file.path)} ({status})\n"


def _hunks_with(names: set[str], files: Sequence[FileChange], room: int, seen: Seen) -> str:
    """The changed lines that have most of those names, or that lie in a function of such a name."""
    scores: Counter[tuple[FileChange, int]] = Counter()
    code = [file for file in files if purpose_of(file.path) is Purpose.PRODUCT and has_rows(file)]
    for file in code[:_MOST_FILES_SEARCHED]:
        text = file.shown("old") + file.shown("new")
        if any(name in text for name in names):
            scores.update(_scores(names, file, seen.get(file.path, set())))
    texts = []
    for (file, at), _ in scores.most_common(_MOST_HUNKS):
        hunk = next(hunk for hunk in file.hunks if hunk.new.start <= at <= hunk.new.stop)
        near = [index for index in (at, *hunk.new) if 0 <= index - at < _MOST_HUNK_LINES]
        known = seen.setdefault(file.path, set())
        new = shown.around(new_side(file).outline, near, shown.WIDTHS[0]) - known
        text = _diff_heading(file) + rows.diff_rows(
            file, new, rows.removed_among(file, new, _MOST_HUNK_LINES)
        )
        if at not in known and len(text) <= room:
            texts.append(text)
            known.update(new)
            room -= len(text)
    return "".join(texts)


def _scores(names: set[str], file: FileChange, known: set[int]) -> dict[tuple[FileChange, int], int]:
    """For each hunk, from the first of its lines that has one of the names."""
    old, new = (lines_of(file.shown(side)) for side in ("old", "new"))
    scores = {}
    for hunk in file.hunks:
        named = {at: names.intersection(_identifiers(new[at])) for at in hunk.new if at not in known}
        start = next((at for at in named if named[at]), hunk.new.start)
        function = new_side(file).function_around(start)
        found = {name for at in hunk.old for name in _identifiers(old[at])}.union(*named.values()) & names
        score = len(found) + 2 * bool(function and function.name in names)
        if score and start not in known:
            scores[file, start] = score
    return scores


def _names(found: Finding) -> list[str]:
    """The words of the claim that are code: by their shape, by backticks, or as the quote has them too."""
    claim = " ".join((found.claim, *found.also))
    marked = _identifiers(" ".join([*re.findall(r"`([^`]*)`", claim), *re.findall(r"(\w++)\(", claim)]))
    in_code = {*marked, *_identifiers(found.quote)}
    names = [name for name in _identifiers(claim) if name in in_code or is_compound(name)]
    return list(dict.fromkeys(names))[:_MOST_NAMES]


def _identifiers(text: str) -> list[str]:
    return re.findall(r"\b[^\W\d]\w{3,}", text)
