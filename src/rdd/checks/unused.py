"""A new function that nothing refers to: a guard that nothing calls is no guard."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from rdd.checks.hit import Hit
from rdd.model.change import FileChange
from rdd.risk.reading import read

# What a runtime or a framework calls by name.
_CALLED_FOR_YOU = r"(?i:main|init|setup|teardown|handler|lambda_handler|test\w*+)|__\w*+|[A-Z]++|on[A-Z_]\w*+"
_MARKS_AN_ENTRY = ("@", "#[", "[", "export default", "override", "extern ")


def hits(
    code_files: list[FileChange], files: Sequence[FileChange], used_elsewhere: Callable[[set[str]], set[str]]
) -> Iterator[tuple[FileChange, Hit]]:
    new = [(file, *function) for file in code_files for function in _new_functions(file)]
    if not new:
        return
    names = {name for _, name, _ in new}
    mentions = Counter(word for file in files for word in re.findall(r"\w+", file.new_text) if word in names)
    if not (lonely := {name for name in names if mentions[name] == 1}):
        return
    lonely -= used_elsewhere(lonely)
    for file, name, line in new:
        if name in lonely:
            claim, fix = f"Nothing refers to the new function `{name}`.", "Call it, or remove it."
            yield file, Hit("unused-function", line, "suggestion", claim, fix)


def _new_functions(file: FileChange) -> Iterator[tuple[str, int]]:
    reading = read(file)
    known, added, class_ends = {found.name for found in reading.old.definitions}, set(reading.added), 0
    for lines, name, is_function in reading.new.definitions:
        if not is_function:
            class_ends = max(class_ends, lines.stop)
        if not is_function or lines.start not in added or name in known or not name.isidentifier():
            continue
        head = reading.new.code[lines.start].lstrip()
        above = reading.new.code[lines.start - 1].lstrip() if lines.start else ""
        # A public method may implement an interface that is declared outside the repository.
        is_method = lines.start < class_ends or head.startswith(("func (", name, "async " + name))
        if is_method and not (name.startswith("_") or head.startswith("private ")):
            continue
        is_entry = head.startswith(_MARKS_AN_ENTRY) or above.startswith((*_MARKS_AN_ENTRY[:3], ")"))
        if not is_entry and not re.fullmatch(_CALLED_FOR_YOU, name):
            yield name, lines.start + 1
