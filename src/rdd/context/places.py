"""Cut the lines that show a definition or a use out of a file."""

from enum import StrEnum
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from rdd.context.mentions import lines_with
from rdd.secrets import MARK, without_marks
from rdd.syntax.outline import Outline
from rdd.syntax.parse import Block

_MOST_FUNCTION_LINES = 40
_START_OF_A_LONG_FUNCTION = 12
_MOST_TYPE_LINES = 20
_MOST_WHOLE_TYPE_LINES = 100
_MOST_USER_LINES = 12
_BEFORE_A_USE, _AFTER_A_USE = 3, 5
_MOST_PLACES_IN_A_FILE = 40
_MOST_LINES_WITH_A_NAME = 400


class Role(StrEnum):
    DEFINES = "defines"
    USES = "uses"


class Place(NamedTuple):
    role: Role
    named_at: int  # the line with the name
    lines: frozenset[int]  # what to show of it


class SourceFile:
    """A file of the tree, already redacted."""

    def __init__(self, path: str, lines: list[str], outline: Outline | None = None) -> None:
        self.path, self.lines = path, lines
        self.outline = outline or Outline(lines)

    @cached_property
    def text(self) -> str:
        """What is searched. A match inside a mark would tell that the secret holds the same letters."""
        return without_marks("\n".join(self.lines)).replace(MARK, "\0")

    @property
    def imports(self) -> list[str]:
        return [self.lines[index] for index in self.outline.imports]

    def places(self, name: str, with_imports: bool = False) -> list[Place]:
        """Where code defines and uses `name`. A comment says nothing of how it is used."""
        definitions, uses = [], []
        for index in islice(lines_with(name, self.text), _MOST_LINES_WITH_A_NAME):
            if index in self.outline.imports:
                if with_imports:
                    uses.append(index)
            elif not self.outline.is_comment(index):
                defined = self.outline.defined_at(index)
                if defined and defined.name == name:
                    definitions.append((index, defined))
                else:
                    uses.append(index)
        return [
            *(
                Place(Role.DEFINES, index, self._show_definition(defined))
                for index, defined in definitions[:_MOST_PLACES_IN_A_FILE]
            ),
            *(Place(Role.USES, index, self._show_use(index)) for index in uses[:_MOST_PLACES_IN_A_FILE]),
        ]

    def whole_definitions(self, name: str) -> set[int]:
        """Of a long type, its start and the first line of each method."""
        lines: set[int] = set()
        for place in self.places(name):
            defined = self.outline.defined_at(place.named_at)
            if place.role is Role.DEFINES and defined:
                lines.update(place.lines)
                if defined.is_function or len(defined.lines) <= _MOST_WHOLE_TYPE_LINES:
                    lines.update(defined.lines)
                else:
                    starts = (block.lines.start for block in self.outline.blocks)
                    lines.update(start for start in starts if start in defined.lines)
        return lines

    def _show_definition(self, defined: Block) -> frozenset[int]:
        kept = defined.lines
        if not defined.is_function:
            kept = kept[:_MOST_TYPE_LINES]
        elif len(kept) > _MOST_FUNCTION_LINES:
            kept = kept[:_START_OF_A_LONG_FUNCTION]
        return frozenset({*self.outline.with_leading_comment(kept), *self.headers(kept.start)})

    def _show_use(self, index: int) -> frozenset[int]:
        function = self.outline.function_at(index, _MOST_USER_LINES)
        if not function:
            return frozenset({*self.headers(index), *self.near(index, 1, 2)})
        if len(function.lines) <= _MOST_USER_LINES:
            return frozenset({*self.headers(index), *function.lines})
        near = [line for line in self.near(index, _BEFORE_A_USE, _AFTER_A_USE) if line in function.lines]
        return frozenset({*self.headers(index), *near})

    def headers(self, index: int) -> list[int]:
        return [block.lines.start for block in self.outline.around(index)]

    def near(self, index: int, before: int, after: int) -> range:
        return range(max(index - before, 0), min(index + after + 1, len(self.lines)))
