"""Tell code from comments and strings in one version of a file: by its grammar, or else by tokens."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from rdd.risk.languages import Language

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# Past these, the parser's time stops being linear: it counts each node's column from the start of its line.
_MOST_PARSED_CHARACTERS, _LONGEST_PARSED_LINE = 600_000, 4_000
_COMMENTS = {
    "#": r"(?<!\S)#[^\n]*+",
    "//": r"(?<![:\\])//[^\n]*+",
    "--": r"--(?!\S)[^\n]*+",
    "/*": r"/\*(?s:.*?)(?:\*/|\Z)",
    "<!--": r"<!--(?s:.*?)(?:-->|\Z)",
}
_STRINGS = r"""(?s:\"\"\".*?(?:\"\"\"|\Z)|'''.*?(?:'''|\Z))|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
_PLAIN_STRING = r"""^[rRuU]?["']"""
_GIVEN_NAME = r"""\b(\w++)["']?(?:: [^=,(){}]++=| ?[:=]) ?$"""


class FunctionOrClass(Struct, frozen=True):
    lines: range
    name: str
    is_function: bool


class Source:
    """Lines are indexed from zero, and keep their columns when a part is blanked."""

    def __init__(self, lines: list[str], language: Language) -> None:
        self.lines = lines
        self.code = lines[:]  # comments and docstrings are blanked
        self.bare = lines[:]  # the insides of strings are blanked too
        self.comments: dict[int, str] = {}
        self.definitions: list[FunctionOrClass] = []  # outer before inner
        self.broken_at: int | None = None  # the first line that the grammar cannot read
        self.tree: SgNode | None = None
        text = "\n".join([*lines, ""])
        longest_line = max(map(len, lines), default=0)
        fits = len(text) <= _MOST_PARSED_CHARACTERS and longest_line <= _LONGEST_PARSED_LINE
        self.parsed = bool(language.comments) and fits
        if lines and self.parsed:
            self._read_syntax(text, language)
        elif lines and language.marks:
            self._read_tokens(text[:-1], language)

    @property
    def balanced(self) -> bool:
        code = "".join(self.bare)
        return all(code.count(opener) == code.count(closer) for opener, closer in ("()", "[]", "{}"))

    def _read_syntax(self, text: str, language: Language) -> None:
        from ast_grep_py import SgRoot

        self.tree = SgRoot(text, language.name).root()
        comments, strings = language.comments.split(), language.strings.split()
        done = 0
        for node in self.tree.find_all(any=_wanted_nodes(language)):
            kind, place = node.kind(), node.range()
            start, end = place.start, place.end
            if kind == "ERROR" or start.index == end.index:
                if self.broken_at is None and not _may_be_empty(node):
                    self.broken_at = min(start.line, len(self.lines) - 1)
            elif start.index < done or not node.is_named():
                continue  # inside a string
            elif kind in comments or kind in strings or is_docstring(node):
                self._blank(start.line, start.column, end.line, end.column, is_comment=kind not in strings)
                done = end.index
            elif kind != "expression_statement":
                name = _name_of(node, self.lines[start.line], start.column)
                is_function = "function" in kind or "method" in kind
                self.definitions.append(FunctionOrClass(range(start.line, end.line + 1), name, is_function))

    def _read_tokens(self, text: str, language: Language) -> None:
        comments = "|".join(_COMMENTS[mark] for mark in language.marks.split())
        code, bare, line, done = [], [], 0, 0
        for token in re.finditer(f"({comments})|{_STRINGS}", text):
            between, done = text[done : token.start()], token.end()
            line += between.count("\n")
            parts = token[0].split("\n")
            blank = "\n".join(" " * len(part) for part in parts)
            if token[1]:
                self.comments |= {line + step: part for step, part in enumerate(parts)}
            code += [between, blank if token[1] else token[0]]
            bare += [between, blank if token[1] else f'"{blank[1:]}']
            line += len(parts) - 1
        self.code, self.bare = ("".join([*kept, text[done:]]).split("\n") for kept in (code, bare))

    def _blank(self, first: int, start: int, last: int, end: int, is_comment: bool) -> None:
        for at in range(first, min(last + 1, len(self.lines))):
            line = self.bare[at]
            left = start if at == first else 0
            right = end if at == last else len(line)
            # A string keeps one quote, so that a bare line still shows where it was.
            blank = ('"' if at == first and not is_comment else "").ljust(right - left)
            self.bare[at] = line[:left] + blank + line[right:]
            if is_comment and right > left:
                self.comments[at] = self.comments.get(at, "") + line[left:right]
                self.code[at] = self.code[at][:left] + blank + self.code[at][right:]


def _wanted_nodes(language: Language) -> list[Any]:
    """One search finds them all. Asking a node for its parent instead takes as long as the node is deep."""
    kinds = f"{language.comments} {language.strings} {language.definitions} ERROR".split()
    made_up_token = {"regex": "^$"}  # such as a bracket that the parser had to assume
    wanted: list[Any] = [{"kind": ", ".join(kinds)}, made_up_token]
    if language.name == "python":
        wanted.append({"kind": "expression_statement", "regex": _PLAIN_STRING})
    return wanted


def is_docstring(node: SgNode) -> bool:
    """A plain Python string that is a whole statement."""
    string = node.child(0) if node.kind() == "expression_statement" and not node.child(1) else None
    return bool(string and string.kind() == "string" and re.match(_PLAIN_STRING, string.text()))


def _name_of(node: SgNode, line: str, column: int) -> str:
    """Where the grammar marks no name, it is the last word before the parameters."""
    name = node.field("name")
    if name:
        return name.text()
    if node.kind() in ("arrow_function", "function_expression"):
        given = re.search(_GIVEN_NAME, line[max(column - 200, 0) : column])
        return given[1] if given else ""
    head = line[:200].partition("(")[0].partition("{")[0].partition(": ")[0]
    return "".join(re.findall(r"\w+", head)[-1:])


def _may_be_empty(node: SgNode) -> bool:
    return node.kind().endswith(("content", "body", "text", "block", "fragment", "heredoc_end"))
