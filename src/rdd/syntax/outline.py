"""Where a file's functions, types and values are defined, going by keywords and indentation.

A grammar reads only the changed files: parsing every file that mentions a name would take several
times as long as all the rest. Layout also serves the languages that have no grammar.
"""

import re
from functools import cached_property

from rdd.syntax import comments
from rdd.syntax.parse import Block

_FUNCTION_WORDS = "def|defp|defmacro|func|fn|fun|function|sub|proc|modifier|macro_rules!"
_TYPE_WORDS = (
    "class|struct|enum|union|interface|trait|type|module|defmodule|record|object|protocol|contract|message"
)
_MODIFIERS = r"(?:(?:[a-z]{1,20}+(?:\([a-z ]++\))?|@\w++|\"C\") ){0,5}?"
# `def name`, `func (receiver) name`, `class Name`
_AFTER_KEYWORD = re.compile(
    rf"(?!for |if |return ){_MODIFIERS}(?:(?:{_FUNCTION_WORDS})[ *&]++(?:\([^()]*+\) |<[^<>]*+> )?"
    r"(?:\w++[.:])*+(?P<function>\w++)"
    rf"|(?:{_TYPE_WORDS}) (?:\w++(?:\.|::))*+(?P<type>\w++)"
    r"(?= ?(?:$|[{(<:=\[,#/])| func\(| [a-z]++\b(?! ?[;=,()\[])))"
)
# `name = function`, `name: (a) =>`, and `name = (` where the parameters fill several lines
_GIVEN_A_NAME = re.compile(
    _MODIFIERS + r"(?:\w++\.)*+(\w++)(?:: [^=]{1,80})? ?[:=] (?:async )?(?:<[^()]*>)?"
    r"(?:function\b|(?:\([^()]*+\)|\w++)(?::[^=(]{0,80})? ?=>|(?P<open>\()$)"
)
# `Type name(`, and a method with no keyword
_TYPES_THEN_NAME = re.compile(
    r"(?P<types>[\w.:<>,\[\]*&?@ ]{0,120}?[ *&:])?~?(?P<name>\w++) ?(?:<[^()]*>)?\("
)
STARTS_A_STATEMENT = re.compile(
    r"(?:if|else|elif|elsif|for|foreach|while|do|switch|case|match|when|catch|return|throw|raise|new|await"
    r"|yield|with|using|lock|synchronized|try|go|defer|func|function|assert|unless|until|sizeof)\b"
)
_OPENS_A_BODY = re.compile(r"[^\n{}();=]{0,160}+(?:\n\s*+throws [\w\s,.]++)?\s*+\{")
_ARROW = re.compile(r"(?::[^=\n]*+)? ?=>")
_DECLARES_NOTHING = re.compile(
    r"(?:return|goto|throw|case|default|else|break)\b(?! ?[:=] ?\w)|(?:struct|class) \w++;"
)
_DECLARATIONS = tuple(
    map(
        re.compile,
        (
            r"#\s*define (\w++)",
            r"(?:[\w()]++ )*?(?:const|let|var|val|type|attr_\w++) (?:mut |[:$])?(\w++)(?= ?(?:$|[:=,;<\[]))",
            r"(?:const|var) (\w++)(?= [\w*\[.\]]++(?: =|$))",  # Go puts the type last
            r"(?:[\w()]++ )*?(?:self\.|this\.|@|\$)?(\w++)\??\s*+(?::(?!:)|=(?![=>~]))",
            r"(?:\} |BIT\()(\w++)\)?;",
            r"(?:[\w:<>,\[\]?]++[ *&]++)+?\(?[*$]?(\w++)\)?(?:\[\w*+\])*+"
            r" ?(?:[;,:{]|=(?!=)|\((?![*\w]++\) ?\())",
            r"(\w++)(?:,?\s*+(?:$|/[/*])|\s++[\w*\[])",  # a member of an enum, or a field in Go
        ),
    )
)
_SETS_A_FIELD = re.compile(r"(?:self\.|this\.|\$this->|@)(\w++)\s*+(?::[^=]++)?=(?![=>~])")
_CONSTRUCTORS = ("__init__", "constructor", "initialize", "__construct", "init")
_IMPORT = re.compile(
    r"\s*+(?:import\b|from \S++ import\b|#\s*include\b|(?:pub )?use [\w\\:]|using [\w.]++;"
    r"|require(?:_\w++)?\b|alias [A-Z]"
    r"|export (?:\*|\{[^}]*+\}) from\b|(?:const|let|var|local) [^=]++= require\b)"
)
_LABEL = re.compile(r"\w++:$")
_CLOSES = re.compile(r"[})\]]|(?:end|fi|done|esac)\b")
_GOES_ON = re.compile(r"(?:where|rescue|ensure)\b|[{:]")
_MOST_SIGNATURE_LINES, _MOST_SIGNATURE = 20, 2_000
_MOST_LEADING_LINES = 8
_MOST_HEADER = 300
_MOST_NESTING = 12  # or time and memory would grow with the square of the depth


class Outline:
    def __init__(self, lines: list[str], parsed: list[Block] | None = None) -> None:
        """`parsed` is what a grammar found. Layout adds what it does not know."""
        self.lines = lines
        self._parsed = parsed or []
        self._definitions: dict[int, Block | None] = {}

    @cached_property
    def blocks(self) -> list[Block]:
        """Functions and types, outer before inner."""
        by_start = {block.lines.start: block for block in reversed(self._parsed)}
        named = {block.lines.start for block in by_start.values() if block.name}
        known = {(block.name, block.lines.stop) for block in self._parsed}
        for index in range(len(self.lines)):
            block = None if index in named else self._block_at(index)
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
            if len(around.get(block.lines.start, [])) < _MOST_NESTING:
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
        return comments.looks_like_comment(self.lines[index])

    def defined_at(self, index: int) -> Block | None:
        """The function, type, constant or field whose definition has its name on that line."""
        if index not in self._definitions:
            self._definitions[index] = self._find_definition(index)
        return self._definitions[index]

    def _find_definition(self, index: int) -> Block | None:
        around = self.around(index)
        for block in around:
            if block.name and index == self.naming_line(block):
                return block
        if index in self.imports or self.is_comment(index):
            return None
        functions = [block.name for block in around if block.is_function]
        if functions and functions[-1] not in _CONSTRUCTORS:
            return None  # a local variable
        text = self.lines[index].strip()[:_MOST_HEADER]
        if _DECLARES_NOTHING.match(text):
            return None
        for shape in [_SETS_A_FIELD] if functions else _DECLARATIONS:
            declared = shape.match(text)
            if declared:
                return Block(self.statement(index), declared[1], is_function=False)
        return None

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
            elif text.startswith(comments.LINE_STARTS) or (
                _LABEL.match(text) and self.lines[last].endswith((";", "{", "}"))
            ):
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

    def naming_line(self, block: Block) -> int:
        """A grammar counts annotations and a return type on lines of their own as part of a definition."""
        named = (index for index in block.lines[:_MOST_LEADING_LINES] if block.name in self.lines[index])
        return next(named, block.lines.start)

    def _block_at(self, index: int) -> Block | None:
        text = self.lines[index].strip()[:_MOST_HEADER]
        if not text or text.startswith(comments.LINE_STARTS):
            return None
        by_keyword = _AFTER_KEYWORD.match(text)
        if by_keyword:
            name = by_keyword["function"] or by_keyword["type"]
            return Block(self.statement(index), name, bool(by_keyword["function"]))
        given = _GIVEN_A_NAME.match(text) if "=>" in text or "function" in text or text[-1] == "(" else None
        if given and (not given["open"] or _ARROW.match(self._after_parameters(index, given.end()))):
            return Block(self.statement(index), given[1], True)
        if "(" not in text or text.endswith(";") or STARTS_A_STATEMENT.match(text):
            return None
        typed = _TYPES_THEN_NAME.match(text)
        if not typed or typed["name"] == "async":
            return None
        # A call looks the same, but no body follows it.
        after = self._after_parameters(index, typed.end())
        if _OPENS_A_BODY.match(after) or (typed["types"] and after.lstrip().startswith("=>")):
            return Block(self.statement(index), typed["name"], True)
        return None

    def _after_parameters(self, index: int, column: int) -> str:
        """The code after the bracket that closes the one before `column`."""
        text = "\n".join(self.lines[index : index + _MOST_SIGNATURE_LINES]).lstrip()[column:_MOST_SIGNATURE]
        depth = 1
        for bracket in re.finditer(r"[()]", text):
            depth += 1 if bracket[0] == "(" else -1
            if depth == 0:
                return comments.cut_from_signature(text[bracket.end() :])
        return ""


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
