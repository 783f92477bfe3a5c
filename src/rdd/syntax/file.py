"""All that is known of one version of a file: by its grammar, and by its layout where that says nothing."""

import re
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from rdd.syntax.languages import language_of
from rdd.syntax.outline import STARTS_A_STATEMENT, Outline
from rdd.syntax.parse import Block, Source
from rdd.syntax.tags import Tag, tags

_CALL = r"\b([^\W\d]\w*+)\("
_SIGNS_AROUND_A_NAME = "#?!="  # JavaScript's `#private`, Ruby's `valid?`: a search by words has neither


class Reference(Struct, frozen=True, order=True):
    line: int
    name: str


class ParsedFile:
    def __init__(self, path: str, lines: list[str]) -> None:
        self.language = language_of(path, "\n".join(lines[:1]))
        self.source = Source(lines, self.language)

    @cached_property
    def outline(self) -> Outline:
        # After an error, such as at a C macro, the grammar may join two functions or cut one short.
        broken_at = self.source.broken_at
        trusted = [
            replace(block, name=block.name.strip(_SIGNS_AROUND_A_NAME))
            for block in self.source.definitions
            if broken_at is None or block.lines.stop <= broken_at
        ]
        return Outline(self.source.lines, trusted)

    def function_around(self, line: int) -> Block | None:
        """The innermost function with a name, so that a callback counts as part of the one that holds it."""
        functions = [block for block in self.outline.around(line) if block.is_function]
        named = [block for block in functions if block.name]
        if named:
            return named[-1]
        return functions[-1] if functions else None

    @cached_property
    def definitions(self) -> list[Block]:
        """Functions and types, and whatever else the grammar tags, such as constants. Outer before inner."""
        found = {(block.lines.start, block.name): block for block in self._named_blocks()}
        for tag in self._tags:
            is_outlined = any(block.name.endswith(tag.name) for block in self.outline.around(tag.line))
            if tag.role == "definition" and not is_outlined:
                block = Block(tag.lines, tag.name, is_function=tag.kind in ("function", "method"))
                found.setdefault((tag.lines.start, tag.name), block)
        return sorted(found.values(), key=lambda block: (block.lines.start, -block.lines.stop))

    @cached_property
    def references(self) -> list[Reference]:
        """What is called, and whatever else the grammar tags, such as types. None is in a comment."""
        found = {Reference(tag.line, tag.name) for tag in self._tags if tag.role == "reference"}
        found.update(self._calls_by_shape())  # many grammars tag no calls, or only some
        defining = {Reference(tag.line, tag.name) for tag in self._tags if tag.role == "definition"}
        defining.update(Reference(self.outline.naming_line(one), one.name) for one in self._named_blocks())
        return sorted(found - defining)

    @cached_property
    def _tags(self) -> list[Tag]:
        if not self.source.tree:
            return []
        found = tags(self.source.tree, self.language)
        return [replace(tag, name=tag.name.strip(_SIGNS_AROUND_A_NAME)) for tag in found]

    def _named_blocks(self) -> Iterator[Block]:
        """Layout alone also finds what a comment or a string only quotes."""
        for block in self.outline.blocks:
            if block.name and block.name in self.source.bare[self.outline.naming_line(block)]:
                yield block

    def _calls_by_shape(self) -> Iterator[Reference]:
        for at, line in enumerate(self.source.bare):
            for name in re.findall(_CALL, line):
                if not STARTS_A_STATEMENT.match(name):
                    yield Reference(at, name)
