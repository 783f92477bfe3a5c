"""The names that tie a change to other code, and how much each one matters."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from rdd.context.changed import ParsedSide, touched_lines
from rdd.context.relevance import is_prose, is_test
from rdd.context.shown import MOST_FUNCTION_LINES
from rdd.model.change import FileChange
from rdd.support.secrets import redact

_NAME = re.compile(r"(\.|->|::|@)?\b([^\W\d]\w{2,80}+)\b(\s?\(|!\()?")
_KEY = re.compile(r"""["'`]([A-Za-z_/-][\w./:-]{2,60}+)["'`]""")
_KEYWORDS = frozenset(
    """
    and any assert async await bool boolean break byte case catch char class cls const continue def default
    defer define defined del double elif else elsif end endif enum err error except export extends false False
    final finally float fmt for foreach from func function ifdef ifndef impl import include instanceof int
    interface isinstance lambda len let long match mut new nil None not null NULL package pass private
    protected pub public raise range require return self Self size_t sizeof static str string String struct
    super switch the then this throw throws true True try type typedef typeof undefined unless unsigned use
    val var void when while with yield
    """.split()  # noqa: SIM905
)
_MOST_CUES = 400
_MOST_LINES_READ = 3_000  # of one file: a change of this size has cues enough


@dataclass
class Cue:
    """Weights from 0 to about 1."""

    definition: float = 0.0  # of seeing where it is defined
    uses: float = 0.0  # of seeing who else uses it
    is_changed: bool = False  # the change alters or removes its definition
    home: str | None = None  # the only file that can mean the same by this name


class Cues:
    def __init__(self) -> None:
        self._by_name: dict[str, Cue] = {}

    def strongest(self) -> dict[str, Cue]:
        ranked = sorted(self._by_name.items(), key=lambda item: -max(item[1].definition, item[1].uses))
        return dict(ranked[:_MOST_CUES])

    def add_file(self, file: FileChange, old: ParsedSide, new: ParsedSide) -> None:
        if is_prose(file.path):
            return
        found = [
            *_changed_definitions(file, old, new),
            *_on_changed_lines(file, old, new),
            *_in_changed_functions(file, new),
        ]
        # A secret must not become a name to search for, nor be given as a reason.
        visible = redact(file.old_text) + redact(file.new_text)
        share = 0.3 if is_test(file.path) else 1.0
        is_visible = {name: name in visible for name in {name for name, _ in found}}
        for name, cue in found:
            if is_visible[name] and name not in _KEYWORDS and len(name) > 1:
                self._add(name, cue, share)

    def _add(self, name: str, cue: Cue, share: float) -> None:
        known = self._by_name.setdefault(name, Cue(home=cue.home))
        known.definition = max(known.definition, cue.definition * share)
        known.uses = max(known.uses, cue.uses * share)
        known.is_changed |= cue.is_changed
        if known.home != cue.home:
            known.home = None


def _changed_definitions(file: FileChange, old: ParsedSide, new: ParsedSide) -> Iterator[tuple[str, Cue]]:
    removed = [index for hunk in file.hunks for index in hunk.old][:_MOST_LINES_READ]
    added = [index for hunk in file.hunks for index in hunk.new][:_MOST_LINES_READ]
    for index in touched_lines(file)[:_MOST_LINES_READ]:
        around = new.outline.around(index)
        for block in around:
            if block.is_function:
                yield block.name, Cue(definition=0.5, uses=1.0, is_changed=True)
            elif block is around[-1]:
                yield block.name, Cue(uses=0.5, is_changed=True)
            else:
                yield block.name, Cue(uses=0.15)
    # Whoever relied on a definition that was rewritten or removed is the most likely to break.
    for side, indexes, weight in ((old, removed, 2.0), (new, added, 1.0)):
        for index in indexes:
            for name in _defined_on(side, index):
                yield name, Cue(definition=0.5, uses=weight, is_changed=True)


def _defined_on(side: ParsedSide, index: int) -> list[str]:
    first_names = [match[2] for match in _NAME.finditer(side.bare[index])][:6]
    return [name for name in first_names if name not in _KEYWORDS and side.outline.definition(name, index)]


def _on_changed_lines(file: FileChange, old: ParsedSide, new: ParsedSide) -> Iterator[tuple[str, Cue]]:
    for hunk in file.hunks:
        before = list(_names(old, hunk.old[:_MOST_LINES_READ]))
        after = list(_names(new, hunk.new[:_MOST_LINES_READ]))
        counts_before, counts_after = (Counter(name for name, _ in side) for side in (before, after))
        for name, is_shared in (*before, *after):
            # A name that came or went is what the change is about. One that stayed is its setting.
            weight = 1.0 if counts_before[name] != counts_after[name] else 0.5
            if is_shared:
                yield name, Cue(definition=weight, uses=weight * 0.55)
            else:
                yield name, Cue(definition=weight * 0.5, uses=weight * 0.25, home=file.path)


def _in_changed_functions(file: FileChange, new: ParsedSide) -> Iterator[tuple[str, Cue]]:
    touched = set(touched_lines(file)[:_MOST_LINES_READ])
    functions = {new.outline.function_at(index, MOST_FUNCTION_LINES) for index in touched}
    lines = sorted({index for function in functions if function for index in function.lines} - touched)
    for index in lines[:_MOST_LINES_READ]:
        is_close = not touched.isdisjoint(range(index - 6, index + 7))
        weight = 0.35 if is_close else 0.12
        for name, is_shared in _names(new, [index]):
            yield name, Cue(definition=weight, uses=weight * 0.3, home=None if is_shared else file.path)


def _names(side: ParsedSide, indexes: Iterable[int]) -> Iterator[tuple[str, bool]]:
    """Each name and key, with whether other files may share it. A plain variable is taken for a local."""
    for index in indexes:
        is_outside_functions = not any(block.is_function for block in side.outline.around(index))
        for member, name, call in _NAME.findall(side.bare[index]):
            is_compound = "_" in name.strip("_") or not name.islower()
            yield name, bool(member or call or name[0].isupper() or (is_outside_functions and is_compound))
        if index not in side.outline.imports:
            yield from ((key, True) for key in _KEY.findall(side.code[index]))
