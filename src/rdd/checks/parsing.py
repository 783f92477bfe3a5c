"""A file that no longer parses.

A bundled grammar lags behind its language, so it blocks only when a second, independent test agrees.
"""

import re
import warnings
from collections.abc import Callable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from rdd.checks.hit import Hit
from rdd.model.change import FileChange
from rdd.risk import kinds
from rdd.risk.kinds import FileKind
from rdd.risk.reading import Reading, read

_TEMPLATE = r"\{%|<%|\{\{[ .\w-]|@flow|\?>"
_LENIENT_JSON = (
    "tsconfig",
    "jsconfig",
    ".vscode/",
    "devcontainer",
    "eslintrc",
    "settings",
    "babelrc",
    "deno.",
)
_UNPAIRED_BRACKETS = ("bash", "html", "yaml")


class _Error(Struct, frozen=True):
    line: int
    detail: str
    certain: bool


def hits(file: FileChange, kind: FileKind) -> Iterator[Hit]:
    reading = read(file)
    if reading.language.name == "python" and reading.new.broken_at is None and _same_blocks(reading):
        return  # all that Python's parser could add is a wrong indent
    exact = _PARSERS.get(file.path.rpartition(".")[2].lower())
    error = _by_parser(file, reading, exact) if exact else _by_grammar(reading)
    if not error or (not file.old_bytes and re.search(_TEMPLATE, file.new_text)):
        return
    # A test's data may be broken on purpose.
    is_data = kind is kinds.TEST and (not file.old_bytes or re.search("fixture|data|invalid", file.path))
    changed = [number for number, _ in file.changed("new")] or [min(error.line, len(file.new_lines))]
    nearest = min(changed, key=lambda number: abs(number - error.line))
    claim = f"This file does not parse at line {error.line}: {error.detail}."
    blocks = error.certain and not is_data
    yield Hit("syntax", max(nearest, 1), "blocker" if blocks else "warning", claim, "Fix the syntax.")


def _same_blocks(reading: Reading) -> bool:
    """Every line keeps its indent, and its brackets, colons, backslashes and comment signs."""
    return len(reading.old.lines) == len(reading.new.lines) and all(
        old == new or _shape(old) == _shape(new)
        for old, new in zip(reading.old.lines, reading.new.lines, strict=True)
    )


def _shape(line: str) -> list[str]:
    return re.findall(r"^\s*+(?=\S)|[][(){}:#\\]", line)


def _by_parser(file: FileChange, reading: Reading, parse: Callable[[bytes], _Error | None]) -> _Error | None:
    try:
        error = parse(file.new_bytes)
        if not error or (file.old_bytes and parse(file.old_bytes)):
            return None
    except (RecursionError, MemoryError, ValueError):
        return None  # too deep for this parser, or not in its encoding: nothing is known
    if reading.language.name == "python" and not error.certain:
        # The project's Python may be newer than the one that runs rdd.
        return replace(error, certain=True) if reading.new.broken_at is not None else None
    is_lenient = reading.new.comments or any(name in file.path for name in _LENIENT_JSON)
    if reading.language.name == "json" and is_lenient:
        return None if reading.new.balanced else error
    return error


def _by_grammar(reading: Reading) -> _Error | None:
    old, new, name = reading.old, reading.new, reading.language.name
    if new.broken_at is None:
        return None
    must_pair = name not in _UNPAIRED_BRACKETS and not _has_preprocessor_branches(reading)
    if must_pair and old.balanced and not new.balanced:
        certain = old.broken_at is None or name in ("c", "cpp")  # macros break their grammar in any case
        return _Error(new.broken_at + 1, "its brackets do not pair up", certain)
    if old.broken_at is None and name not in ("c", "cpp", "html", "css"):
        return _Error(new.broken_at + 1, "the syntax is wrong, or newer than rdd knows", False)
    return None


def _has_preprocessor_branches(reading: Reading) -> bool:
    """Each branch of an `#if` may open the same block, so the file's brackets need not pair up."""
    if reading.language.name not in ("c", "cpp", "csharp"):
        return False
    return any("#" in line and line.lstrip("# ").startswith(("else", "elif")) for line in reading.new.bare)


def _python(data: bytes) -> _Error | None:
    from symtable import symtable  # it parses without building objects for the tree

    try:
        with warnings.catch_warnings(action="ignore"):
            symtable(data.decode("utf-8-sig"), "<changed file>", "exec")
    except SyntaxError as error:
        if "too many" not in error.msg:
            return _Error(error.lineno or 1, error.msg, isinstance(error, IndentationError))
    return None


def _json(data: bytes) -> _Error | None:
    import json

    try:
        json.loads(data)
    except json.JSONDecodeError as error:
        return _Error(error.lineno, error.msg, error.msg != "Extra data" or not data.rstrip().endswith(b"}"))
    return None


def _toml(data: bytes) -> _Error | None:
    import tomllib

    from rdd.config import typed_toml

    try:
        typed_toml.loads(data.decode("utf-8-sig"))
    except tomllib.TOMLDecodeError as error:
        detail, _, place = str(error).partition(" (at line ")
        line = int(place.partition(",")[0] or data.count(b"\n") or 1)
        may_be_newer = re.search(rb"\{\s{0,9}\n", data)  # TOML 1.1 lets an inline table span lines
        return _Error(line, detail[:200], not may_be_newer)
    return None


_PARSERS = {"py": _python, "pyi": _python, "json": _json, "toml": _toml}
