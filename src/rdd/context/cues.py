"""The names that tie a change to other code, and how much each one matters."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from rdd.context.changed import new_side, old_side, touched_lines
from rdd.context.relevance import Purpose, purpose_of, stem
from rdd.context.shown import MOST_FUNCTION_LINES
from rdd.model.change import FileChange
from rdd.syntax.file import ParsedFile
from rdd.syntax.outline import STARTS_A_STATEMENT

_NAME = re.compile(r"(\.|->|::|@)?\b([^\W\d]\w{2,80}+)\b(\s?\(|!\()?")
_KEY = re.compile(r"""["'`]([A-Za-z_/-][\w./:-]{2,60}+)["'`]""")
_JOINS_WORDS = re.compile(r"[a-z0-9][A-Z]|[A-Za-z0-9][_./-]++[A-Za-z0-9]|[A-Z]{2}[a-z]")
_KEYWORDS = frozenset(
    """
    and any assert async await bool boolean break byte case catch char class cls const continue def default
    defer define defined del double elif else elsif end endif enum err error except export extends false False
    final finally float fmt for foreach from func function ifdef ifndef impl import include instanceof int
    interface isinstance lambda len let long match mut new nil None not null NULL Override package pass
    private protected pub public raise range require return self Self size_t sizeof static str string
    String struct super switch the then this throw throws true True try type typedef typeof undefined
    unless unsigned use val var void when while with yield
    """.split()  # noqa: SIM905
)
_MOST_CUES = 300
_SHARE_OF_A_TEST = 0.1
_CLOSE = 6  # lines from a change
_MOST_LINES_READ = 3_000  # of one file: a change of this size has cues enough


def is_compound(name: str) -> bool:
    """Of several words, as `max_age`, `maxAge` and `max-age` are. Such a name is rarely shared by chance."""
    return bool(_JOINS_WORDS.search(name))


@dataclass
class Cue:
    """Weights from 0 to about 1."""

    definition: float = 0.0  # of seeing where it is defined
    uses: float = 0.0  # of seeing who else uses it
    is_changed: bool = False  # the change alters or removes its definition
    is_gone: bool = False  # so whatever imports it is broken too
    is_called: bool = False  # or otherwise referred to as a function or a type is
    is_shared: bool = True  # other files can mean the same by this name
    origins: set[str] = field(default_factory=set)  # the changed files that have it


def cues_of(files: Iterable[FileChange], moved: Iterable[FileChange]) -> dict[str, Cue]:
    """The strongest cues in the lines of `files` and in the old paths of `moved`, by name."""
    cues = _Cues()
    for file in files:
        cues.add_lines(file)
    for file in moved:
        cues.add_old_path(file)
    return cues.strongest()


class _Cues:
    def __init__(self) -> None:
        self._by_name: dict[str, Cue] = {}

    def strongest(self) -> dict[str, Cue]:
        ranked = sorted(self._by_name.items(), key=lambda item: -max(item[1].definition, item[1].uses))
        return dict(ranked[:_MOST_CUES])

    def add_lines(self, file: FileChange) -> None:
        purpose = purpose_of(file.path)
        if purpose in (Purpose.PROSE, Purpose.DATA):
            return
        share = _SHARE_OF_A_TEST if purpose is Purpose.TEST else 1.0
        for name, cue in file.derived(_in_lines):  # a long file is in several prompts
            self._add(name, cue, share, file.path)

    def add_old_path(self, file: FileChange) -> None:
        """Other code names a file to import, build or open it."""
        if file.edit.before and file.status in ("deleted", "renamed"):
            name = stem(file.edit.before.path)
            if purpose_of(file.edit.before.path) is Purpose.PRODUCT and re.search(r"\w\w", name):
                self._add(name, Cue(uses=1.5, is_changed=True, is_gone=True), 1.0, file.path)

    def _add(self, name: str, cue: Cue, share: float, path: str) -> None:
        known = self._by_name.setdefault(name, Cue(is_shared=False))
        known.definition = max(known.definition, cue.definition * share)
        known.uses = max(known.uses, cue.uses * share)
        known.is_changed |= cue.is_changed
        known.is_gone |= cue.is_gone
        known.is_called |= cue.is_called
        known.is_shared |= cue.is_shared
        known.origins.add(path)


def _in_lines(file: FileChange) -> list[tuple[str, Cue]]:
    old, new = old_side(file), new_side(file)
    found = [
        *_changed_definitions(file, old, new),
        *_on_changed_lines(file, old, new),
        *_in_changed_functions(file, new),
        *_in_enclosing_types(file, new),
    ]
    names = {name for name, _ in found if len(name) > 2 and not _is_a_keyword(name)}
    if not any(block.is_function for side in (old, new) for block in side.outline.blocks):
        names = set(filter(is_compound, names))  # in configuration, a plain word is the format's own
    visible = _outside_secrets(names, file)
    return [(name, cue) for name, cue in found if name in visible]


def _is_a_keyword(name: str) -> bool:
    return name in _KEYWORDS or bool(STARTS_A_STATEMENT.fullmatch(name))


def _outside_secrets(names: set[str], file: FileChange) -> set[str]:
    """A secret must not become a name to search for, nor be given as a reason."""
    text = file.shown("old") + file.shown("new")
    words = set(re.findall(r"\w+", text))  # spares most names a search of the whole text
    return {name for name in names if name in words or name in text}


def _changed_definitions(file: FileChange, old: ParsedFile, new: ParsedFile) -> Iterator[tuple[str, Cue]]:
    removed = [index for hunk in file.hunks for index in hunk.old][:_MOST_LINES_READ]
    added = [index for hunk in file.hunks for index in hunk.new][:_MOST_LINES_READ]
    for index in touched_lines(file)[:_MOST_LINES_READ]:
        around = new.outline.around(index)
        for block in around:
            if block.is_function:
                yield block.name, Cue(definition=0.5, uses=1.0, is_changed=True)
            elif block is around[-1]:
                yield block.name, Cue(uses=0.25, is_changed=True)
    # Whoever relied on a definition that was rewritten or removed is the most likely to break.
    before, after = _defined_on(old, removed), _defined_on(new, added)
    for name in before:
        yield name, Cue(definition=0.5, uses=2.0, is_changed=True, is_gone=name not in after)
    for name in after:
        yield name, Cue(definition=0.5, uses=1.0, is_changed=True)


def _defined_on(side: ParsedFile, indexes: list[int]) -> Collection[str]:
    in_code = [index for index in indexes if side.source.bare[index].strip(' "')]
    names = [defined.name for defined in map(side.outline.defined_at, in_code) if defined]
    return dict.fromkeys(name for name in names if side.language.name or is_compound(name))


def _on_changed_lines(file: FileChange, old: ParsedFile, new: ParsedFile) -> Iterator[tuple[str, Cue]]:
    called = {reference.name for side in (old, new) for reference in side.references}
    for hunk in file.hunks:
        before = list(_names(old, hunk.old[:_MOST_LINES_READ]))
        after = list(_names(new, hunk.new[:_MOST_LINES_READ]))
        counts_before, counts_after = (Counter(name for name, _ in side) for side in (before, after))
        for name, is_shared in (*before, *after):
            # A name that came or went is what the change is about. One that stayed is its setting.
            weight = 1.0 if counts_before[name] != counts_after[name] else 0.5
            if is_shared:
                yield name, Cue(definition=weight, uses=weight * 0.55, is_called=name in called)
            else:
                yield name, Cue(definition=weight * 0.5, is_shared=False)


def _in_changed_functions(file: FileChange, new: ParsedFile) -> Iterator[tuple[str, Cue]]:
    touched = set(touched_lines(file)[:_MOST_LINES_READ])
    functions = {new.outline.function_at(index, MOST_FUNCTION_LINES) for index in touched}
    lines = sorted({index for function in functions if function for index in function.lines} - touched)
    for index in lines[:_MOST_LINES_READ]:
        if not touched.isdisjoint(range(index - _CLOSE, index + _CLOSE + 1)):
            for name, is_shared in _names(new, [index]):
                yield name, Cue(definition=0.3, is_shared=is_shared)


def _in_enclosing_types(file: FileChange, new: ParsedFile) -> Iterator[tuple[str, Cue]]:
    """A base class or an interface says what its methods must do."""
    around = (
        block for index in touched_lines(file)[:_MOST_LINES_READ] for block in new.outline.around(index)
    )
    for name, is_shared in _names(new, sorted({block.lines.start for block in around})):
        if is_shared:
            yield name, Cue(definition=0.3)


def _names(side: ParsedFile, indexes: Iterable[int]) -> Iterator[tuple[str, bool]]:
    """Each name and key, with whether other files may share it."""
    for index in indexes:
        is_in_function = any(block.is_function for block in side.outline.around(index))
        in_code = _NAME.findall(side.source.bare[index])
        for member, name, call in in_code:
            if member or call or (name[0].isupper() and side.language.name):
                yield name, True
            elif is_in_function:
                yield name, False  # most likely a local variable
            else:
                yield name, is_compound(name)
        if index not in side.outline.imports and side.source.code[index] != side.source.bare[index]:
            yield from (
                (key, True) for key in _keys(side.source.code[index], {name for _, name, _ in in_code})
            )


def _keys(line: str, names_in_code: set[str]) -> list[str]:
    """Strings of one word, and names inside longer strings, such as a query's tables."""
    inside = [name for _, name, _ in _NAME.findall(line) if name not in names_in_code and is_compound(name)]
    return list(dict.fromkeys([*_KEY.findall(line), *inside]))
