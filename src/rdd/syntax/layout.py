"""Prove that two versions of a file differ only in comments and layout."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from rdd.syntax.languages import Language
from rdd.syntax.parse import Source, is_docstring, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_MOST_COMPARED_DEPTH = 200


def same_code(old: Source, new: Source, language: Language) -> bool:
    """Whether only comments and layout differ. In doubt, no."""
    if not language.marks:
        return False
    if old.tree and new.tree:
        return _same_tree(old.tree, new.tree, language)
    if language.has_grammar and not (old.parsed and new.parsed):
        return False
    # With no grammar, only whole lines are taken for comments.
    before, after = (
        [line for line, code in zip(source.lines, source.code, strict=True) if code.strip()]
        for source in (old, new)
    )
    return before == after and not any(map(_may_open_text, new.code))


def _may_open_text(code: str) -> bool:
    """Whether the next lines may be a string's or a here-document's, however much they look like comments."""
    has_open_quote = code.count('"') % 2 == 1 or code.count("'") % 2 == 1
    return (
        has_open_quote
        or code.endswith("\\")
        or any(sign in code for sign in ("<<", "''", "CDATA", "__DATA__"))
    )


def _same_tree(old: Node, new: Node, language: Language) -> bool:
    pairs = [(old, new, 0)]
    while pairs:
        before, after, depth = pairs.pop()
        if before.type != after.type or depth > _MOST_COMPARED_DEPTH:
            return False
        if language.name == "python" and _indent_differs(before, after):
            return False
        if before.text == after.text:
            continue
        if depth and (not before.child_count or before.type in language.strings.split()):
            if _requoted(before, language) != _requoted(after, language):
                return False
            continue
        ours, theirs = _children(before, language), _children(after, language)
        if len(ours) != len(theirs) or _skipped_text(before) != _skipped_text(after):
            return False
        pairs += [(one, other, depth + 1) for one, other in zip(ours, theirs, strict=True)]
    return True


def _skipped_text(node: Node) -> list[bytes]:
    """What lies in a node but in none of its children, such as the branch after `#else` in C#."""
    text, start = node.text or b"", node.start_byte
    edges = [0, *(edge - start for child in node.children for edge in child.byte_range), len(text)]
    gaps = (text[left:right].strip(b" \t\n\\") for left, right in zip(edges[::2], edges[1::2], strict=True))
    return [gap for gap in gaps if gap]


def _indent_differs(before: Node, after: Node) -> bool:
    """The grammar accepts some indents that Python rejects, so equal trees are not enough."""
    kind = before.type
    starts_a_line = kind.endswith(("_statement", "_definition", "_clause")) and "for_in" not in kind
    return starts_a_line and before.start_point[1] != after.start_point[1]


def _requoted(node: Node, language: Language) -> str:
    """The text, with one kind of quotes where the kind makes no difference."""
    plain = language.name in ("python", "javascript", "typescript", "tsx") and node.type == "string"
    return re.sub(r"\A(\w{0,2})'([^'\"]*+)'\Z", r'\1"\2"', text_of(node)) if plain else text_of(node)


def _children(node: Node, language: Language) -> list[Node]:
    """Without comments, docstrings and a comma before the closing bracket."""
    skipped = [*language.comments.split(), "line_continuation"]
    kept = [child for child in node.children if child.type not in skipped]
    if language.name == "python":
        kept = [child for child in kept if not is_docstring(child)]
    if len(kept) > 3 and kept[-2].type == "," and kept[-3].is_named and not kept[-1].is_named:
        comma_matters = node.type in ("subscript", "tuple_pattern", "tuple_type", "token_tree")
        return kept if comma_matters else [*kept[:-2], kept[-1]]
    return kept
