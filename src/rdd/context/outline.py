"""Where a file's functions, types and values are defined, going by keywords and indentation.

A grammar reads only the changed files: parsing every file that mentions a name would take several
times as long as all the rest. Layout also serves the languages that have no grammar.
"""

import re
from functools import cached_property
from typing import NamedTuple

_FUNCTION_WORDS = "def|defp|defmacro|func|fn|fun|function|sub|proc|modifier|macro_rules!"
_TYPE_WORDS = (
    "class|struct|enum|union|interface|trait|type|module|defmodule|record|object|protocol|contract|message"
)
_MODIFIERS = r"(?:(?:[a-z]++(?:\([a-z ]++\))?|@\w++|\"C\") ){0,5}?"
_AFTER_KEYWORD = re.compile(
    rf"{_MODIFIERS}(?:(?:{_FUNCTION_WORDS})[ *&]++(?:\([^()]*+\) |<[^<>]*+> )?"
    r"(?:\w++[.:])*+(?P<function>\w++)"
    rf"|(?:{_TYPE_WORDS}) (?:\w++(?:\.|::))*+(?P<type>\w++)(?= ?(?:$|[{{(<:=\[,])| [a-z]++\b(?! ?[;=,()\[])))"
)
_GIVEN_A_NAME = re.compile(
    rf"{_MODIFIERS}(?:\w++\.)*+(\w++)(?:: [^=]{{1,80}})? ?[:=] (?:async )?"
    r"(?:function\b|(?:\([^()]*+\)|\w++)[^=(]{{0,60}}=>)"
)
_TYPES_THEN_NAME = re.compile(r"(?:[\w:<>,\[\]*&?@ ]{0,120}?[ *&:])?~?(\w++) ?(?:<[\w, ]++>)?\(")
_STARTS_A_STATEMENT = re.compile(
    r"(?:if|else|elif|elsif|for|foreach|while|do|switch|case|match|when|catch|return|throw|raise|new|await"
    r"|yield|with|using|lock|synchronized|try|go|defer|func|function|assert|unless|until|sizeof)\b"
)
_OPENS_A_BODY = re.compile(r"(?:[\w\s,.:<>\[\]|&*?-]{0,120}+\{|\s*+=>)")
_DECLARES = (
    r"#\s*define {name}\b",
    r"(?:[\w()]++ )*?(?:const|let|var|val|static|type|attr_\w++) (?:mut |[:$])?{name}\b",
    r"(?:[\w()]++ )*?(?:self\.|this\.|@|\$)?{name}\??\s*+(?::(?!:)|=(?![=>~]))",
    r"(?:[\w:<>,\[\]?]++[ *&]++)++\(?[*$]?{name}\)?(?:\[\w*+\])*+ ?(?:[;,:(]|=(?!=)|\{{)",
    r"{name}(?:,?\s*+(?:$|/[/*])|\s++[\w*\[])",
    r"(?:\}} |BIT\(){name}\)?;",
)
_SETS_A_FIELD = r"(?:self\.|this\.|this->|@){name}\s*+(?::[^=]++)?=(?![=>~])"
_CONSTRUCTORS = ("__init__", "constructor", "initialize", "__construct", "init")
_IMPORT = re.compile(
    r"\s*+(?:import\b|from \S++ import\b|#\s*include\b|(?:pub )?use [\w\\:]|using [\w.]++;"
    r"|require(?:_\w++)?\b|alias [A-Z]"
    r"|export (?:\*|\{[^}]*+\}) from\b|(?:const|let|var|local) [^=]++= require\b)"
)
_COMMENT = ("//", "/*", "* ", "*/", "#", "-- ")
_LABEL = re.compile(r"\w++:$")
_CLOSES = re.compile(r"[})\]]|(?:end|fi|done|esac)\b")
_GOES_ON = re.compile(r"(?:where|rescue|ensure)\b|[{:]")
_MOST_SIGNATURE_LINES = 20
_MOST_LEADING_LINES = 8
_MOST_HEADER = 300


class Block(NamedTuple):
    lines: range  # indexed from zero
    name: str
    is_function: bool


class Outline:
    def __init__(self, lines: list[str], parsed: list[Block] | None = None) -> None:
        """`parsed` is what a grammar found. Layout adds what it does not know."""
        self.lines = lines
        self._parsed = parsed or []

    @cached_property
    def blocks(self) -> list[Block]:
        """Functions and types, outer before inner."""
        by_start = {block.lines.start: block for block in self._parsed if block.name}
        known = {(block.name, block.lines.stop) for block in self._parsed}
        for index in range(len(self.lines)):
            block = None if index in by_start else self._block_at(index)
            if block and (block.name, block.lines.stop) not in known:
                by_start[index] = block
        return [by_start[start] for start in sorted(by_start)]

    @cached_property
    def imports(self) -> set[int]:
        found: set[int] = set()
        for index, line in enumerate(self.lines):
            if index not in found and _IMPORT.match(line):
                found.update(self.statement(index) if line.endswith(("(", "{")) else [index])
        return found

    @cached_property
    def _around(self) -> dict[int, list[Block]]:
        around: dict[int, list[Block]] = {}
        for block in self.blocks:
            for index in block.lines:
                around.setdefault(index, []).append(block)
        return around

    def around(self, index: int) -> list[Block]:
        """The blocks that hold a line, outer before inner."""
        return self._around.get(index, [])

    def function_at(self, index: int, most_lines: int) -> Block | None:
        """The outermost function around a line that is no longer than `most_lines`, or else the innermost."""
        functions = [block for block in self.around(index) if block.is_function]
        fitting = [block for block in functions if len(block.lines) <= most_lines]
        if fitting:
            return fitting[0]
        return functions[-1] if functions else None

    def is_comment(self, index: int) -> bool:
        text = self.lines[index].lstrip()
        return text == "*" or (text.startswith(_COMMENT) and not re.match(r"#\s*define |#if|#\[", text))

    def definition(self, name: str, index: int) -> range | None:
        """The lines that define `name`, if that line starts to."""
        around = self.around(index)
        for block in around:
            if block.name == name and index == self._naming_line(block):
                return block.lines
        text = self.lines[index].strip()[:_MOST_HEADER]
        functions = [block.name for block in around if block.is_function]
        if not functions:
            is_declared = any(re.match(shape.format(name=re.escape(name)), text) for shape in _DECLARES)
        else:
            is_declared = functions[-1] in _CONSTRUCTORS and bool(
                re.match(_SETS_A_FIELD.format(name=re.escape(name)), text)
            )
        return self.statement(index) if is_declared and index not in self.imports else None

    def with_leading_comment(self, lines: range) -> range:
        start = lines.start
        while start > max(lines.start - _MOST_LEADING_LINES, 0):
            if not (self.is_comment(start - 1) or self.lines[start - 1].lstrip().startswith(("@", "#["))):
                break
            start -= 1
        return range(start, lines.stop)

    def statement(self, start: int) -> range:
        """A line, all that is indented under it, and what closes it."""
        depth, last = _indent(self.lines[start]), start
        for index in range(start + 1, len(self.lines)):
            line = self.lines[index]
            text = line.strip()
            if not text:
                continue
            if _indent(line) > depth:
                last = index
            elif text.startswith(_COMMENT) or (_LABEL.match(text) and self.lines[last].endswith((";", "}"))):
                continue  # preprocessor lines and labels stand at the margin
            elif _indent(line) == depth and _GOES_ON.match(text):
                last = index
            elif _indent(line) == depth and _CLOSES.match(text):
                last = index
                if text.startswith(("}", "end")) and not text.endswith(("{", "(")):
                    break
            else:
                break
        return range(start, last + 1)

    def _naming_line(self, block: Block) -> int:
        """A grammar counts annotations and a return type on lines of their own as part of a definition."""
        named = (index for index in block.lines[:_MOST_LEADING_LINES] if block.name in self.lines[index])
        return next(named, block.lines.start)

    def _block_at(self, index: int) -> Block | None:
        text = self.lines[index].strip()[:_MOST_HEADER]
        if not text or text.startswith(_COMMENT):
            return None
        by_keyword = _AFTER_KEYWORD.match(text)
        if by_keyword:
            name = by_keyword["function"] or by_keyword["type"]
            return Block(self.statement(index), name, bool(by_keyword["function"]))
        given = _GIVEN_A_NAME.match(text) if "=>" in text or "function" in text else None
        if given:
            return Block(self.statement(index), given[1], True)
        if "(" not in text or text.endswith(";") or _STARTS_A_STATEMENT.match(text):
            return None
        typed = _TYPES_THEN_NAME.match(text)
        if typed and self._has_body(index, typed.end()):
            return Block(self.statement(index), typed[1], True)
        return None

    def _has_body(self, index: int, column: int) -> bool:
        """Whether the parameters that open at `column` are followed by a body, as a call's are not."""
        text = "\n".join(self.lines[index : index + _MOST_SIGNATURE_LINES]).lstrip()[column:]
        depth = 1
        for bracket in re.finditer(r"[()]", text):
            depth += 1 if bracket[0] == "(" else -1
            if depth == 0:
                after = text[bracket.end() :]
                rest_of_line, _, following = after.partition("\n")
                return bool(_OPENS_A_BODY.match(rest_of_line)) or following.lstrip().startswith("{")
        return False


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
