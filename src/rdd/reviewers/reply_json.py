"""Find the JSON in a model's reply, among its thoughts, prose and code fences. `replies` reads it."""

import json
import re
from collections.abc import Iterator
from typing import Any

MOST_CHARACTERS = 2_000_000
_MOST_DEPTH = 50
# An object starts with a key, so most braces in quoted code start none.
_OPENING = re.compile(r"""\{\s*+["'][^"'\n]{1,60}+["']\s*+:""")
# A string, a bracket, or a comma that comes last in its list or object.
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.?)*+"?|[][{}]|,\s*+(?=[]}])', re.DOTALL)

Table = dict[str, Any]


class Unreadable(ValueError):
    """Its text completes the sentence "The reply cannot be used: …"."""


def objects_with(keys: tuple[str, ...], text: str) -> list[Table]:
    """Each outermost JSON object that has one of `keys`, with all its keys in lower case."""
    if len(text) > MOST_CHARACTERS:
        raise Unreadable(f"it is longer than {MOST_CHARACTERS:,} characters")
    text = _without_thoughts(text.lstrip("\ufeff").strip())
    if not text.strip():
        raise Unreadable("it is empty")
    return [_unwrapped(_decoded(source), keys) for source in _sources(text, keys)]


def _without_thoughts(text: str) -> str:
    """Local models think aloud before they answer, and their thoughts hold drafts."""
    if text.startswith("<think>"):
        return text.partition("</think>")[2]
    return text


def _sources(text: str, keys: tuple[str, ...]) -> Iterator[str]:
    has_key = re.compile(rf"\b(?:{'|'.join(keys)})[\"']?\s*+:", re.IGNORECASE)
    opening = _OPENING.search(text)
    while opening:
        source, end = _balanced(text, opening.start())
        if has_key.search(source):
            yield source
        elif '"severity"' in source and '"claim"' in source:
            raise Unreadable('a finding stands outside its "findings" list')
        opening = _OPENING.search(text, end)


def _balanced(text: str, start: int) -> tuple[str, int]:
    """The object that opens at `start`, less any trailing commas, and where it ends."""
    depth = 0
    parts = []
    for token in _TOKEN.finditer(text, start):
        first = text[token.start()]
        if first == ",":
            parts.append(text[start : token.start()])
            start = token.end()
        elif first in "[{":
            depth += 1
        elif first in "]}":
            depth -= 1
        if depth > _MOST_DEPTH:
            raise Unreadable("it is nested too deeply")
        if depth == 0:
            return "".join([*parts, text[start : token.end()]]), token.end()
    return "".join([*parts, text[start:]]), len(text)


def _decoded(source: str) -> Table:
    try:
        table: Table = json.loads(source, strict=False, object_pairs_hook=_table)
    except Unreadable:
        raise
    except ValueError:  # skipping it could lose a blocker
        raise Unreadable("its JSON is broken or cut short") from None
    return table


def _table(pairs: list[tuple[str, Any]]) -> Table:
    table: Table = {}
    for key, value in pairs:
        if table.setdefault(key.strip().lower(), value) != value:
            raise Unreadable("it gives one key two different values")
    return table


def _unwrapped(table: Table, keys: tuple[str, ...]) -> Table:
    """The answer inside a wrapper such as {"review": {…}}."""
    while len(table) == 1 and not table.keys() & keys:
        [inner] = table.values()
        if not isinstance(inner, dict):
            break
        table = inner
    return table
