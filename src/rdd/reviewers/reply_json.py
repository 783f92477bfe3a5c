"""Find the JSON in a model's reply, among its thoughts, prose and code fences. `replies` reads it."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

MOST_CHARACTERS = 2_000_000
_MOST_DEPTH = 50
# An object starts with a key, so most braces in quoted code start none.
_OPENING = re.compile(r"""\{\s*+(?:["'][^"'\n]{1,60}+["']|inspected|findings|verdicts|marks)\s*+:""")
_END_OF_THOUGHTS = re.compile(r"""(?<![`"'])</think(?:ing)?>""")  # in quotes, it is only talked about
# A string, a bracket, or a comma that comes last in its list or object.
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.?)*+"?|[][{}]|,\s*+(?=[]}])', re.DOTALL)
_PYTHON_TOKEN = re.compile(r"'(?:[^'\\]++|\\.?)*+'?|" + _TOKEN.pattern, re.DOTALL)
_PYTHON_OPENING = re.compile(r"\{\s*+'")
_LOOSE_SEVERITY = re.compile(r"""["']severity["']""")
_LOOSE_CLAIM = re.compile(r"""["']claim["']""")
_MORE_JSON = re.compile(r"""[]}]|["']\s*+:""")

Table = dict[str, Any]


class Unreadable(ValueError):
    """Its text completes the sentence "The reply cannot be used: …"."""


class _Source(NamedTuple):
    """One object's text, and where it stood in the reply."""

    text: str
    start: int
    end: int
    is_closed: bool


def objects_with(keys: tuple[str, ...], text: str) -> list[Table]:
    """Each outermost JSON object that has one of `keys`, with all its keys in lower case."""
    if len(text) > MOST_CHARACTERS:
        raise Unreadable(f"it is longer than {MOST_CHARACTERS:,} characters")
    text = _without_thoughts(text.lstrip("\ufeff").strip())
    if not text.strip():
        raise Unreadable("it is empty")
    sources = list(_sources(text, keys))
    # A stray bracket can close a broken object early, and leave the rest of its findings behind it.
    if sources:
        _refuse_loose_finding(text[sources[-1].end :])
    may_repair = len(sources) == 1 and not _MORE_JSON.search(text, sources[0].end)
    return [_unwrapped(_decoded(source, may_repair), keys) for source in sources]


def _without_thoughts(text: str) -> str:
    """Local models think aloud before they answer, and their thoughts hold drafts."""
    for tag in ("think", "thinking"):
        if text.startswith(f"<{tag}>"):
            return text.partition(f"</{tag}>")[2]
    # Some servers put the opening tag into the prompt, so that the reply has only the closing one.
    end = _END_OF_THOUGHTS.search(text)
    for source in _objects(text) if end else ():
        if end is None or end.start() < source.start:
            break
        ends_a_broken_draft = text[end.start() - 1] == "\n" and not _is_json(source.text)
        if end.start() < source.end and not ends_a_broken_draft:  # a finding quotes it
            end = _END_OF_THOUGHTS.search(text, source.end)
    return text[end.end() :] if end else text


def _sources(text: str, keys: tuple[str, ...]) -> Iterator[_Source]:
    has_key = re.compile(rf"\b(?:{'|'.join(keys)})[\"']?\s*+:", re.IGNORECASE)
    for source in _objects(text):
        if has_key.search(source.text):
            yield source
        else:
            _refuse_loose_finding(source.text)


def _refuse_loose_finding(text: str) -> None:
    if _LOOSE_SEVERITY.search(text) and _LOOSE_CLAIM.search(text):
        raise Unreadable('a finding stands outside its "findings" list')


def _objects(text: str) -> Iterator[_Source]:
    opening = _OPENING.search(text)
    while opening:
        source = _balanced(text, opening.start())
        yield source
        opening = _OPENING.search(text, source.end)


def _balanced(text: str, start: int) -> _Source:
    """The object that opens at `start`, less any trailing commas."""
    depth = 0
    parts = []
    rest = start
    tokens = _PYTHON_TOKEN if _PYTHON_OPENING.match(text, start) else _TOKEN
    for token in tokens.finditer(text, start):
        first = text[token.start()]
        if first == ",":
            parts.append(text[rest : token.start()])
            rest = token.end()
        elif first in "[{":
            depth += 1
        elif first in "]}":
            depth -= 1
        if depth > _MOST_DEPTH:
            raise Unreadable("it is nested too deeply")
        if depth == 0:
            return _Source("".join([*parts, text[rest : token.end()]]), start, token.end(), is_closed=True)
    return _Source("".join([*parts, text[rest:]]), start, len(text), is_closed=False)


def _is_json(text: str) -> bool:
    try:
        json.loads(text, strict=False)
    except ValueError:
        return False
    return True


def _decoded(source: _Source, may_repair: bool) -> Table:
    """A broken object is never skipped, nor a cut one completed: either may have held a blocker."""
    text: str | None = source.text
    if not _is_json(source.text):
        from rdd.reviewers.reply_repair import repaired

        text = repaired(source.text) if may_repair and source.is_closed else None
    if text is None:
        raise Unreadable("its JSON is broken or cut short")
    table: Table = json.loads(text, strict=False, object_pairs_hook=_table)
    return table


def _table(pairs: list[tuple[str, Any]]) -> Table:
    table: Table = {}
    for key, value in pairs:
        if table.setdefault(key.strip().lower(), value) != value:
            raise Unreadable("it gives one key two different values")
    return table


def _unwrapped(table: Table, keys: tuple[str, ...]) -> Table:
    """The answer inside a wrapper such as {"review": {…}}."""
    while len(table.keys() - {"marks"}) == 1 and not table.keys() & keys:
        [inner] = (value for key, value in table.items() if key != "marks")
        if not isinstance(inner, dict):
            break
        table = inner
    return table
