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
from rdd.syntax.parse import brackets_pair_up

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
# Python up to 3.15 that the grammar does not know yet.
_NEWER_PYTHON = (
    r"\b(?:def|class|type) \w++\[[^=]{0,300}+="  # a type parameter's default
    r"|\blazy (?:import|from) "
    r"|\{\s*+\*\*[^}]{0,300}?\sfor\s"  # unpacking in a comprehension
    r"|\bcase [^\n+]{0,100}+\+\d"
)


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
        if reading.new.broken_at is None:
            return None
        return replace(error, certain=not re.search(_NEWER_PYTHON, "\n".join(reading.new.bare)))
    is_lenient = reading.new.comments or any(name in file.path for name in _LENIENT_JSON)
    if reading.language.name == "json" and is_lenient:
        return None if reading.new.balanced else error
    return error


def _by_grammar(reading: Reading) -> _Error | None:
    old, new, name = reading.old, reading.new, reading.language.name
    if new.broken_at is None:
        return None
    must_pair = name not in _UNPAIRED_BRACKETS and not _may_leave_brackets_open(reading)
    if must_pair and old.balanced and not new.balanced:
        certain = old.broken_at is None or name in ("c", "cpp")  # macros break their grammar in any case
        return _Error(new.broken_at + 1, "its brackets do not pair up", certain)
    if old.broken_at is None and name not in ("c", "cpp", "html", "css"):
        return _Error(new.broken_at + 1, "the syntax is wrong, or newer than rdd knows", False)
    return None


def _may_leave_brackets_open(reading: Reading) -> bool:
    """Whether some of its brackets are only text to the compiler."""
    code = "\n".join(reading.new.bare)
    if reading.language.name in ("javascript", "tsx", "php", "scala"):
        return "</" in code and code.count("{") == code.count("}")  # markup's text may hold a `1)`
    if reading.language.name not in ("c", "cpp", "csharp"):
        return False
    lines = code.replace("\\\n", " ").split("\n")
    directives = [line.lstrip("# \t") for line in lines if line.lstrip().startswith("#")]
    # Each branch of an `#if` may open the same block, and a macro may open one for its caller.
    has_branches = any(line.startswith(("else", "elif", "if 0", "if false")) for line in directives)
    return has_branches or not all(map(brackets_pair_up, directives))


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
        is_a_stream = error.msg == "Extra data" and error.doc[error.pos] in "{["  # such as JSON Lines
        return _Error(error.lineno, error.msg, not is_a_stream)
    return None


def _toml(data: bytes) -> _Error | None:
    import tomllib

    from rdd.config import typed_toml

    text = data.decode("utf-8-sig")
    try:
        typed_toml.loads(text)  # it refuses a key that would stall either parser
    except tomllib.TOMLDecodeError:
        return _newest_toml(text)
    return None


def _newest_toml(text: str) -> _Error | None:
    """Before Python 3.15, tomllib knows only TOML 1.0. tomli is the same parser, kept up to date."""
    import tomli

    try:
        tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        return _Error(error.lineno, error.msg[:200], certain=True)
    return None


_PARSERS = {"py": _python, "pyi": _python, "json": _json, "toml": _toml}
