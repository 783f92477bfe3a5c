"""What a reviewer must reply: one definition yields the schema in the prompt and the parser.

Lenient about form, strict about fact.
"""

import json
import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, overload

from msgspec import Meta, Struct, inspect

from rdd.model.change import Side
from rdd.model.finding import Severity
from rdd.reviewers.interface import Role

MOST_CHARACTERS = 2_000_000
_MOST_DEPTH = 50
_SUMMARY = "what you checked, in one sentence"
_CLAIM = "what goes wrong, and when"
_ID = "the finding's id"


class Unreadable(ValueError):
    """Its text completes the sentence "The reply cannot be used: …"."""


class Claim(Struct, frozen=True):
    path: Annotated[str, Meta(description="the file, as the diff names it")]
    line: int  # 0 if none was given
    side: Side
    quote: Annotated[str, Meta(description="the code on that line, copied exactly")]
    severity: Severity
    claim: Annotated[str, Meta(description=_CLAIM)]
    fix: Annotated[str, Meta(description="the smallest change that cures it")]


class Verdict(Struct, frozen=True):
    id: Annotated[str, Meta(description=_ID)]
    verdict: str  # one of the role's _VERDICTS
    reason: Annotated[str, Meta(description="the code that shows it")]


class LensReply(Struct, frozen=True):
    inspected: bool
    summary: Annotated[str, Meta(description=_SUMMARY)]
    findings: list[Claim]


class RefuterReply(Struct, frozen=True):
    verdicts: list[Verdict]


class ValidatorReply(Struct, frozen=True):
    verdicts: list[Verdict]
    findings: list[Claim]


AnyReply = LensReply | RefuterReply | ValidatorReply
_SHAPES = {"lens": LensReply, "refuter": RefuterReply, "validator": ValidatorReply}
# The last of each stands for any other word, and leaves a finding open.
_VERDICTS = {"refuter": ("stands", "refuted", "unsure"), "validator": ("fixed", "open")}
_SEVERITIES: dict[Severity, str] = {
    "blocker": "blocker blocking block critical fatal severe high major error p0 p1",
    "warning": "warning warn medium moderate p2",
    "suggestion": "suggestion low minor nit nitpick info informational note style trivial p3",
}
_OTHER_NAMES = {
    "path": ("file", "filename", "file_path"),
    "line": ("line_number", "start_line"),
    "quote": ("code", "snippet"),
    "claim": ("message", "description", "issue", "problem", "title"),
    "fix": ("suggestion", "recommendation"),
}


def schema(role: Role) -> str:
    """The reply's form, as one line of JSON with a <placeholder> for each value."""
    return json.dumps(_sketch(inspect.type_info(_SHAPES[role]), role))


def _sketch(kind: inspect.Type, role: Role) -> Any:
    match kind:
        case inspect.StructType():
            return {field.name: _sketch(field.type, role) for field in kind.fields}
        case inspect.ListType():
            return [_sketch(kind.item_type, role)]
        case inspect.Metadata():
            return f"<{(kind.extra_json_schema or {})['description']}>"
        case inspect.LiteralType():
            return "|".join(map(str, kind.values))
        case inspect.StrType():
            return "|".join(_VERDICTS[role])
    return True if isinstance(kind, inspect.BoolType) else 1


@overload
def parse(role: Literal["lens"], text: str) -> LensReply: ...
@overload
def parse(role: Literal["refuter"], text: str) -> RefuterReply: ...
@overload
def parse(role: Literal["validator"], text: str) -> ValidatorReply: ...
@overload
def parse(role: Role, text: str) -> AnyReply: ...
def parse(role: Role, text: str) -> AnyReply:
    if len(text) > MOST_CHARACTERS:
        raise Unreadable(f"it is longer than {MOST_CHARACTERS:,} characters")
    text = text.lstrip("\ufeff").strip()
    if text.startswith("<think>"):  # local models think aloud, drafts included
        text = text.partition("</think>")[2]
    if not text.strip():
        raise Unreadable("it is empty")
    keys = ("inspected", "findings") if role == "lens" else ("verdicts",)
    replies = [_read(role, found) for found in _answers(text, keys)]
    if not replies:
        raise Unreadable(f'it holds no JSON object with "{keys[0]}"')
    if any(reply != replies[0] for reply in replies):
        raise Unreadable("it holds two different answers")
    return replies[0]


# An object starts with a key, so most braces in quoted code start none.
_OPENING = re.compile(r"""\{\s*+["'][^"'\n]{1,60}+["']\s*+:""")
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.?)*+"?|[][{}]|,\s*+(?=[]}])', re.DOTALL)


def _answers(text: str, keys: tuple[str, ...]) -> Iterator[dict[str, Any]]:
    """Each outermost JSON object with one of `keys`, in one pass. A broken one may have held a blocker."""
    position, has_key = 0, re.compile(f"(?:{'|'.join(keys)})[\"']?\\s*+:", re.IGNORECASE)
    while opening := _OPENING.search(text, position):
        source, position = _balanced(text, opening.start())
        if not has_key.search(source):
            if '"severity"' in source and '"claim"' in source:
                raise Unreadable('a finding stands outside its "findings" list')
            continue
        try:
            found = json.loads(source, strict=False, object_pairs_hook=_table)
        except Unreadable:
            raise
        except ValueError:
            raise Unreadable("its JSON is broken or cut short") from None
        while len(found) == 1 and isinstance(inner := next(iter(found.values())), dict):
            if found.keys() & keys:
                break
            found = inner  # such as {"review": {…}}
        yield found


def _balanced(text: str, start: int) -> tuple[str, int]:
    """The object that opens at `start`, less any trailing commas, and where it ends."""
    depth, parts, end = 0, [], len(text)
    for token in _TOKEN.finditer(text, start):
        first = text[token.start()]
        depth += (first in "[{") - (first in "]}")
        if depth > _MOST_DEPTH:
            raise Unreadable("it is nested too deeply")
        if first == ",":
            parts.append(text[start : token.start()])
            start = token.end()
        elif not depth:
            end = token.end()
            break
    return "".join([*parts, text[start:end]]), end


def _table(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if table.setdefault(key.strip().lower(), value) != value:
            raise Unreadable("it gives one key two different values")
    return table


def _read(role: Role, found: dict[str, Any]) -> AnyReply:
    inspected = _text(found.get("inspected", role != "lens")).lower()
    if inspected not in ("true", "yes"):
        raise Unreadable('it does not say "inspected": true, so the change may not have been read')
    _refuse_echo(found.get("summary"), _SUMMARY)
    findings = [_claim(item) for item in _items(found.get("findings"))]
    if role == "lens":
        if "findings" not in found:  # they may stand under a name that we do not know
            raise Unreadable('it has no "findings" list')
        return LensReply(True, _text(found.get("summary")), findings)
    verdicts = _verdicts(found.get("verdicts"), _VERDICTS[role])
    return RefuterReply(verdicts) if role == "refuter" else ValidatorReply(verdicts, findings)


def _claim(item: Any) -> Claim:
    """A malformed finding keeps its words. With no path or quote, it cannot be placed."""
    given = item if isinstance(item, dict) else {"claim": item}
    said = {
        name: next(filter(None, (_text(given.get(key)) for key in (name, *others))), "")
        for name, others in _OTHER_NAMES.items()
    }
    _refuse_echo(said["claim"], _CLAIM)
    word = _text(given.get("severity")).lower()
    severity = next((name for name, words in _SEVERITIES.items() if word in words.split()), None)
    claim = said["claim"] or f"The reviewer gave no reason: {_text(item)[:500]}"
    if not severity:  # the refuter still gets to judge it
        claim += (
            f" (Counted as a blocker, because its severity was {repr(word[:40]) if word else 'missing'}.)"
        )
    line = re.search(r"\d{1,9}", said["line"])
    old = _text(given.get("side")).lower() in ("old", "left", "before", "removed", "deleted", "-")
    side: Side = "old" if old else "new"
    number = int(line[0]) if line else 0
    return Claim(said["path"], number, side, said["quote"], severity or "blocker", claim, said["fix"])


def _verdicts(given: Any, valid: tuple[str, ...]) -> list[Verdict]:
    verdicts: dict[str, Verdict] = {}
    for item in _items(given):
        if isinstance(item, dict) and (id := _text(item.get("id")).lower()):
            _refuse_echo(id, _ID)
            word = _text(item.get("verdict")).lower()
            verdict = Verdict(id, word if word in valid else valid[-1], _text(item.get("reason")))
            if verdicts.setdefault(id, verdict).verdict != verdict.verdict:
                raise Unreadable("it gives one finding two different verdicts")
    if not verdicts:
        raise Unreadable("it gives no verdict with an id")
    return list(verdicts.values())


def _items(value: Any) -> list[Any]:
    if isinstance(value, list):
        return [item for item in value if item not in (None, "", {})]
    if value and not isinstance(value, dict):
        raise Unreadable("it has something else where a list belongs")
    return [value] if value else []


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(map(_text, value))
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="replace").decode().strip()  # JSON can spell a lone surrogate


def _refuse_echo(value: Any, description: str) -> None:
    if value == f"<{description}>":
        raise Unreadable("it repeats the form from the prompt")
