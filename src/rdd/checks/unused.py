"""A new function that nothing refers to: a guard that nothing calls is no guard."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from rdd.checks.hit import Hit, NewFunction
from rdd.model.change import FileChange
from rdd.risk.reading import read
from rdd.syntax.parse import Block, Source

# What a runtime or a framework calls by name.
_CALLED_FOR_YOU = r"(?i:main|init|setup|teardown|handler|lambda_handler|test\w*+)|__\w*+|[A-Z]++|on[A-Z_]\w*+"
_DECORATORS = ("@", "#[", "[")
_MARKS_AN_ENTRY = (*_DECORATORS, "export default", "override", "extern ")


def hits(
    functions: dict[FileChange, list[NewFunction]], used_elsewhere: Callable[[set[str]], set[str]]
) -> Iterator[tuple[FileChange, Hit]]:
    """`functions` has every file of the change."""
    names = {function.name for found in functions.values() for function in found}
    words = (word for file in functions for word in re.findall(r"\w+", file.new_text))
    mentions = Counter(word for word in words if word in names)
    lonely = {name for name in names if mentions[name] == 1}
    if lonely:
        lonely -= used_elsewhere(lonely)
    for file, found in functions.items():
        for function in found:
            if function.name in lonely:
                claim = f"Nothing refers to the new function `{function.name}`."
                yield (
                    file,
                    Hit("unused-function", function.line, "suggestion", claim, "Call it, or remove it."),
                )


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
            yield NewFunction(name, start + 1)


def _may_be_called_from_outside(function: Block, source: Source, is_in_class: bool) -> bool:
    start, name = function.lines.start, function.name
    head = source.code[start].lstrip()
    above = source.code[start - 1].lstrip() if start else ""
    is_method = is_in_class or head.startswith(("func (", name, f"async {name}"))
    if is_method and not name.startswith("_") and not head.startswith("private "):
        return True  # it may implement an interface that is declared outside the repository
    is_marked = head.startswith(_MARKS_AN_ENTRY) or above.startswith((*_DECORATORS, ")"))
    return is_marked or bool(re.fullmatch(_CALLED_FOR_YOU, name))
