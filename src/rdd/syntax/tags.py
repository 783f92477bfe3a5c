"""The names that a file defines and uses, by its grammar's own tag query."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from msgspec import Struct

from rdd.syntax import grammars
from rdd.syntax.languages import Language
from rdd.syntax.parse import lines_of_node, text_of

if TYPE_CHECKING:
    from tree_sitter import Node, Query

# A query keeps each match that may yet succeed, so without these its time can grow with the square.
_MOST_DEPTH, _MOST_OPEN_MATCHES = 100, 64


class Tag(Struct, frozen=True):
    role: str  # `definition` or `reference`
    kind: str  # such as `function`, `class` or `call`
    name: str
    line: int  # of the name
    lines: range


def tags(tree: Node, language: Language) -> Iterator[Tag]:
    from tree_sitter import QueryCursor

    cursor = QueryCursor(_query(language.name), match_limit=_MOST_OPEN_MATCHES)
    cursor.set_max_start_depth(_MOST_DEPTH)
    for _, captures in cursor.matches(tree):
        for label, nodes in captures.items():
            role, _, kind = label.partition(".")
            if role in ("definition", "reference") and "name" in captures:
                name = captures["name"][0]
                yield Tag(role, kind, text_of(name), lines_of_node(name).start, lines_of_node(nodes[0]))


@cache
def _query(name: str) -> Query:
    from tree_sitter import Query

    query = Query(grammars.grammar(name), grammars.tag_query(name))
    query.disable_capture("doc")
    return query
