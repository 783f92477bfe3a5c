"""Tell code from comments and strings in one version of a file: by its grammar, or else by tokens."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from rdd.syntax import comments, grammars
from rdd.syntax.languages import Language, language_of

if TYPE_CHECKING:
    from tree_sitter import Node

# A tree is many times the size of its text, and each part that is blanked costs the length of its line.
_MOST_PARSED_CHARACTERS, _LONGEST_PARSED_LINE = 600_000, 4_000
_STRINGS = r"""(?s:\"\"\".*?(?:\"\"\"|\Z)|'''.*?(?:'''|\Z))|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
_PLAIN_STRING = r"""^[rRuU]?["']"""
_GIVEN_NAME = r"""\b(\w++)["']?(?:: [^=,(){}]++=| ?[:=]) ?$"""
_Role = Literal["comment", "docstring", "string", "definition"]


class Block(Struct, frozen=True):
    """A function, a type or a value, where it is defined."""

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
        self.definitions: list[Block] = []  # outer before inner
        self.broken_at: int | None = None  # the first line that the grammar cannot read
        self.tree: Node | None = None
        text = "\n".join([*lines, ""])
        longest_line = max(map(len, lines), default=0)
        fits = len(text) <= _MOST_PARSED_CHARACTERS and longest_line <= _LONGEST_PARSED_LINE
        self.parsed = language.has_grammar and fits
        if lines and self.parsed:
            self._read_syntax(text, language)
        elif lines and language.marks:
            self._read_tokens(text[:-1], language)

    @property
    def balanced(self) -> bool:
        return brackets_pair_up("".join(self.bare))

    def _read_syntax(self, text: str, language: Language) -> None:
        self.tree = grammars.parse(text, language)
        error = _first_error(self.tree)
        if error:
            self.broken_at = min(lines_of_node(error).start, len(self.lines) - 1)
        for node, role in _nodes_of_interest(self.tree, language):
            first, start = self._place(node.start_point)
            if role == "definition":
                name = _name_of(node, self.lines[first], start)
                is_function = "function" in node.type or "method" in node.type
                self.definitions.append(Block(lines_of_node(node), name, is_function))
            else:
                self._blank(first, start, *self._place(node.end_point), is_comment=role != "string")

    def _place(self, point: tuple[int, int]) -> tuple[int, int]:
        """The grammar counts a column in bytes, and Python in characters."""
        at, column = point
        if at >= len(self.lines) or self.lines[at].isascii():
            return at, column
        return at, len(self.lines[at].encode(errors="replace")[:column].decode(errors="ignore"))

    def _read_tokens(self, text: str, language: Language) -> None:
        code, bare, line, done = [], [], 0, 0
        for token in re.finditer(f"({comments.pattern(language)})|{_STRINGS}", text):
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


def without_comments(text: str, name: str) -> list[str]:
    """The lines of a file with that name or ending, with its comments blanked."""
    return Source(text.splitlines(), language_of(name, text)).code


def brackets_pair_up(code: str) -> bool:
    return all(code.count(opener) == code.count(closer) for opener, closer in ("()", "[]", "{}"))


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def lines_of_node(node: Node) -> range:
    (first, _), (last, _) = node.start_point, node.end_point
    return range(first, last + 1)


def is_docstring(node: Node) -> bool:
    """A plain Python string that is a whole statement."""
    if node.type != "expression_statement" or node.child_count != 1:
        return False
    string = node.children[0]
    return string.type == "string" and bool(re.match(_PLAIN_STRING, text_of(string)))


def _nodes_of_interest(root: Node, language: Language) -> list[tuple[Node, _Role]]:
    """Each comment, string and definition, outer before inner. What is inside a string is left alone.

    A query would find them faster, but to compile one takes longer than to walk a thousand lines.
    """
    roles = _roles(language)
    found, waiting = [], [root]
    while waiting:
        node = waiting.pop()
        role = roles.get(node.type)
        if role == "docstring" and not is_docstring(node):
            role = None
        if role and node.end_byte > node.start_byte:
            found.append((node, role))
        if role is None or role == "definition":
            waiting += node.named_children
    return sorted(found, key=lambda pair: pair[0].start_byte)


@cache
def _roles(language: Language) -> dict[str, _Role]:
    roles: dict[str, _Role] = dict.fromkeys(language.comments.split(), "comment")
    roles |= dict.fromkeys(language.strings.split(), "string")
    roles |= dict.fromkeys(language.definitions.split(), "definition")
    if language.name == "python":
        roles["expression_statement"] = "docstring"
    return roles


def _first_error(root: Node) -> Node | None:
    """What the parser skipped, or a token that it had to assume, such as a closing bracket."""
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if node.is_error or node.is_missing:
            return node
        waiting += reversed([child for child in node.children if child.has_error or child.is_error])
    return None


def _name_of(node: Node, line: str, column: int) -> str:
    """Where the grammar marks no name, it is the last word before the parameters."""
    name = node.child_by_field_name("name")
    if name:
        return text_of(name)
    if node.type in ("arrow_function", "function_expression"):
        given = re.search(_GIVEN_NAME, line[max(column - 200, 0) : column])
        return given[1] if given else ""
    head = line[:200].partition("(")[0].partition("{")[0].partition(": ")[0]
    return "".join(re.findall(r"\w+", head)[-1:])
