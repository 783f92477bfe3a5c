"""A new function that nothing refers to: a guard that nothing calls is no guard."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from rdd.checks.hit import Hit, NewFunction
from rdd.model.change import FileChange
from rdd.risk.reading import read
from rdd.syntax.parse import Block, Source

# What a runtime or a framework calls by name.
_CALLED_FOR_YOU = r"(?i:main|init|setup|teardown|handler|lambda_handler|test\w*+)|__\w*+|[A-Z]++|on[A-Z_]\w*+"
_DECORATORS = ("@", "#[", "[")
_MARKS_AN_ENTRY = (*_DECORATORS, "export default", "override", "extern ")


def hits(
    functions: list[NewFunction], files: Sequence[FileChange], used_elsewhere: Callable[[set[str]], set[str]]
) -> Iterator[tuple[FileChange, Hit]]:
    names = {function.name for function in functions}
    mentions = Counter(word for file in files for word in re.findall(r"\w+", file.new_text) if word in names)
    lonely = {name for name in names if mentions[name] == 1}
    if lonely:
        lonely -= used_elsewhere(lonely)
    for file, name, line in functions:
        if name in lonely:
            claim, fix = f"Nothing refers to the new function `{name}`.", "Call it, or remove it."
            yield file, Hit("unused-function", line, "suggestion", claim, fix)


def new_functions(file: FileChange) -> Iterator[NewFunction]:
    """Those that only the repository's own code could call."""
    reading = read(file)
    known = {definition.name for definition in reading.old.definitions}
    added = set(reading.added)
    class_ends = 0
    for definition in reading.new.definitions:
        start, name = definition.lines.start, definition.name
        if not definition.is_function:
            class_ends = max(class_ends, definition.lines.stop)
            continue
        is_new = start in added and name not in known and name.isidentifier()
        if is_new and not _may_be_called_from_outside(
            definition, reading.new, is_in_class=start < class_ends
        ):
            yield NewFunction(file, name, start + 1)


def _may_be_called_from_outside(function: Block, source: Source, is_in_class: bool) -> bool:
    start, name = function.lines.start, function.name
    head = source.code[start].lstrip()
    above = source.code[start - 1].lstrip() if start else ""
    is_method = is_in_class or head.startswith(("func (", name, f"async {name}"))
    if is_method and not name.startswith("_") and not head.startswith("private "):
        return True  # it may implement an interface that is declared outside the repository
    is_marked = head.startswith(_MARKS_AN_ENTRY) or above.startswith((*_DECORATORS, ")"))
    return is_marked or bool(re.fullmatch(_CALLED_FOR_YOU, name))
