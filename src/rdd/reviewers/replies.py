"""What a reviewer must reply: one definition yields the schema in the prompt and the parser.

Lenient about form, strict about fact.
"""

import json
import re
from contextlib import suppress
from functools import cache
from typing import Annotated, Any, Literal, overload

from msgspec import Meta, Struct, inspect
from msgspec.structs import replace

from rdd.model.change import Side
from rdd.model.finding import Severity
from rdd.model.job import Role
from rdd.model.look import Look
from rdd.model.proof import Proof
from rdd.reviewers.reply_json import MOST_CHARACTERS as MOST_CHARACTERS
from rdd.reviewers.reply_json import Table, objects_with
from rdd.reviewers.reply_json import Unreadable as Unreadable

_SUMMARY = "the change, in one sentence"
_CLAIM = "what goes wrong, and when"
_MOST_PROOF, _MOST_WORDS_OF_A_COMMAND = 20_000, 50
_ID = "the finding's id"
_PATH = "the file"
_QUOTE = "the code, copied exactly"
_FIX = "the smallest cure"
_REPLACEMENT = "new text for the quote if that is the whole cure, or null"
_LENS = "its lens"
_REASON = "the code that shows it"
# What models write where they have no reason to give.
_NO_REASON = {"", "n a", "na", "none", "null", "false", "true", "no reason", "reason", "refuted", _REASON}


class GivenFinding(Struct, frozen=True, omit_defaults=True):
    path: Annotated[str, Meta(description=_PATH)]
    line: int  # 0 if none was given
    side: Side
    quote: Annotated[str, Meta(description=_QUOTE)]
    severity: Severity
    claim: Annotated[str, Meta(description=_CLAIM)]
    fix: Annotated[str, Meta(description=_FIX)]
    # Its whitespace is kept, and the quote's is trimmed.
    replacement: Annotated[str | None, Meta(description=_REPLACEMENT)] = None
    lens: Annotated[str, Meta(description=_LENS)] = ""  # matters where one reply answers several
    proof: Proof | None = None


class SecurityNote(Struct, frozen=True):
    """A lens's word that the change touches security. It counts only if the quote is in the change."""

    path: str
    quote: str
    reason: str


class GivenVerdict(Struct, frozen=True):
    id: Annotated[str, Meta(description=_ID)]
    verdict: str  # one of the role's VERDICTS
    reason: Annotated[str, Meta(description=_REASON)]
    proof: Proof | None = None  # the refuter's, in place of a broken one


class LensReply(Struct, frozen=True, omit_defaults=True):
    inspected: bool
    summary: Annotated[str, Meta(description=_SUMMARY)]
    findings: list[GivenFinding]
    security: SecurityNote | None = None
    verdicts: list[GivenVerdict] = []  # a host's second thoughts on findings of its own


class RefuterReply(Struct, frozen=True):
    verdicts: list[GivenVerdict]


class ValidatorReply(Struct, frozen=True):
    verdicts: list[GivenVerdict]
    findings: list[GivenFinding]


class LookReply(Struct, frozen=True):
    """No verdict: the reviewer asks to see more first."""

    look: list[Look]


AnyReply = LensReply | RefuterReply | ValidatorReply
SHAPES = {"lens": LensReply, "refuter": RefuterReply, "validator": ValidatorReply}
# The optional fields that the prompt's form has.
_IN_THE_FORM = {"lens": ("replacement", "lens"), "refuter": (), "validator": ("replacement",)}
_ANSWER_KEYS = {"lens": ("inspected", "findings"), "refuter": ("verdicts",), "validator": ("verdicts",)}
# The last of each stands for any other word, and leaves a finding open.
VERDICTS = {"refuter": ("stands", "refuted", "unsure"), "validator": ("fixed", "open")}
_SEVERITIES: dict[Severity, str] = {
    "blocker": "blocker blocking block critical fatal severe high major error p0 p1",
    "warning": "warning warn medium moderate p2",
    "suggestion": "suggestion low minor nit nitpick info informational note style trivial p3",
}
_OLD_SIDE = ("old", "left", "before", "removed", "deleted", "-")
_OTHER_NAMES = {
    "path": ("file", "filename", "file_path"),
    "line": ("line_number", "start_line"),
    "quote": ("code", "snippet"),
    "claim": ("message", "description", "issue", "problem", "title"),
    "fix": ("suggestion", "recommendation"),
    "reason": ("reasoning", "explanation", "rationale", "evidence", "why"),
    "from": ("first", "start", "start_line"),
    "to": ("last", "end", "end_line"),
}


@cache
def schema(role: Role) -> str:
    """The reply's plain form, as one line of JSON with a <placeholder> for each value."""
    return json.dumps(_sketch(inspect.type_info(SHAPES[role]), role))


def _sketch(kind: inspect.Type, role: Role) -> Any:
    match kind:
        case inspect.StructType():
            fields = [field for field in kind.fields if field.required or field.name in _IN_THE_FORM[role]]
            return {field.name: _sketch(field.type, role) for field in fields}
        case inspect.ListType():
            return [_sketch(kind.item_type, role)]
        case inspect.Metadata():
            return f"<{(kind.extra_json_schema or {})['description']}>"
        case inspect.LiteralType():
            return "|".join(map(str, kind.values))
        case inspect.StrType():
            return "|".join(VERDICTS[role])
        case inspect.BoolType():
            return True
    return 1  # a line number


@overload
def parse(role: Literal["lens"], text: str) -> LensReply: ...
@overload
def parse(role: Literal["refuter"], text: str) -> RefuterReply: ...
@overload
def parse(role: Literal["validator"], text: str) -> ValidatorReply: ...
@overload
def parse(role: Role, text: str) -> AnyReply: ...
@overload
def parse(role: Role, text: str, may_look: bool) -> AnyReply | LookReply: ...
def parse(role: Role, text: str, may_look: bool = False) -> AnyReply | LookReply:
    """With `may_look`, a reply that asks to see more is no verdict, whatever else it holds."""
    keys = _ANSWER_KEYS[role]
    tables = objects_with((*keys, "look"), text)
    looks = [look for table in tables for look in _looks(table.get("look"))]
    if looks and may_look:
        return LookReply(list(dict.fromkeys(looks)))
    answers = [_answer(role, table) for table in tables if not _only_looks(table, keys)]
    if looks and not answers:
        raise Unreadable("it asks to see more, where it had to answer")
    if not answers:
        raise Unreadable(f'it holds no JSON object with "{keys[0]}"')
    if any(answer != answers[0] for answer in answers):
        raise Unreadable("it holds two different answers")
    return answers[0]


def _only_looks(table: Table, answer_keys: tuple[str, ...]) -> bool:
    return "look" in table and not table.keys() & {*answer_keys, "findings"}


def _answer(role: Role, table: Table) -> AnyReply:
    inspected = _text(table.get("inspected", role != "lens")).lower()
    if inspected not in ("true", "yes"):
        raise Unreadable('it does not say "inspected": true, so the change may not have been read')
    _refuse_echo(_text(table.get("summary")), _SUMMARY)
    findings = [_claim(item) for item in _items(table.get("findings"))]
    if role == "lens":
        if "findings" not in table:  # they may stand under a name that we do not know
            raise Unreadable('it has no "findings" list')
        reply = LensReply(True, _text(table.get("summary")), findings, _security(table.get("security")))
        with suppress(Unreadable):
            return replace(reply, verdicts=_verdicts(table.get("verdicts"), VERDICTS["refuter"]))
        return reply
    verdicts = _verdicts(table.get("verdicts"), VERDICTS[role])
    if role == "refuter":
        return RefuterReply(verdicts)
    return ValidatorReply(verdicts, findings)


def _claim(item: Any) -> GivenFinding:
    """A malformed finding keeps its words. With no path or quote, it cannot be placed."""
    given = item if isinstance(item, dict) else {"claim": item}
    claim = _field(given, "claim") or f"The reviewer gave no reason: {_text(item)[:500]}"
    for name, description in {"path": _PATH, "quote": _QUOTE, "claim": _CLAIM, "fix": _FIX}.items():
        _refuse_echo(_field(given, name), description)
    severity_word = _text(given.get("severity")).lower()
    severity = _severity(severity_word)
    if severity is None:  # the refuter still gets to judge it
        severity = "blocker"
        was = repr(severity_word[:40]) if severity_word else "missing"
        claim += f" (Counted as a blocker, because its severity was {was}.)"
    return GivenFinding(
        path=_field(given, "path"),
        line=_number(_field(given, "line")) or 0,
        side="old" if _text(given.get("side")).lower() in _OLD_SIDE else "new",
        quote=_field(given, "quote"),
        severity=severity,
        claim=claim,
        fix=_field(given, "fix"),
        replacement=_replacement(given.get("replacement")),
        lens=_field(given, "lens").lower(),
        proof=_proof(given.get("proof")),
    )


def _severity(word: str) -> Severity | None:
    for severity, synonyms in _SEVERITIES.items():
        if word in synonyms.split():
            return severity
    return None


def _replacement(value: Any) -> str | None:
    if isinstance(value, list) and value and all(isinstance(line, str) for line in value):
        value = "\n".join(value)
    if not isinstance(value, str) or value == f"<{_REPLACEMENT}>":
        return None
    return _storable(value)


def _proof(value: Any) -> Proof | None:
    """A finding with a malformed proof is as valid as one with none."""
    if not isinstance(value, dict):
        return None
    path, text, run = _field(value, "path"), _replacement(value.get("text")), value.get("run")
    if isinstance(run, str):
        run = ["sh", "-c", run]
    if not (path and text and isinstance(run, list) and run) or len(text) > _MOST_PROOF:
        return None
    return Proof(path, text, [_text(word) for word in run[:_MOST_WORDS_OF_A_COMMAND]])


def _security(value: Any) -> SecurityNote | None:
    """Models fill an optional part with false, "none" or blanks when they have nothing to say."""
    for given in value if isinstance(value, list) else [value]:
        if isinstance(given, dict) and _field(given, "quote"):
            reason = _field(given, "reason") or _field(given, "claim")
            return SecurityNote(_field(given, "path"), _field(given, "quote"), reason)
    return None


def _looks(value: Any) -> list[Look]:
    looks = []
    for given in value if isinstance(value, list) else [value]:
        if not isinstance(given, dict):
            continue
        look = Look(
            symbol=_field(given, "symbol") or None,
            word=_field(given, "word") or None,
            text=_field(given, "text") or None,
            path=_field(given, "path") or None,
            first=_number(_field(given, "from")),
            last=_number(_field(given, "to")),
        )
        if look.symbol or look.word or look.text or look.path:
            looks.append(look)
    return looks


def _verdicts(value: Any, valid: tuple[str, ...]) -> list[GivenVerdict]:
    verdicts: dict[str, GivenVerdict] = {}
    for given in _items(value):
        if not isinstance(given, dict) or not _field(given, "id"):
            continue
        finding_id = _field(given, "id").lower()
        _refuse_echo(finding_id, _ID)
        word, reason = _field(given, "verdict").lower(), _field(given, "reason")
        if word not in valid or (word == "refuted" and _words(reason) in _NO_REASON):
            word = valid[-1]
        verdict = GivenVerdict(finding_id, word, reason, _proof(given.get("proof")))
        if verdicts.setdefault(finding_id, verdict).verdict != verdict.verdict:
            raise Unreadable("it gives one finding two different verdicts")
    if not verdicts:
        raise Unreadable("it gives no verdict with an id")
    return list(verdicts.values())


def _items(value: Any) -> list[Any]:
    if not value:
        return []
    if isinstance(value, dict):
        return [value]
    if not isinstance(value, list):
        raise Unreadable("it has something else where a list belongs")
    return [item for item in value if item not in (None, "", {})]


def _field(given: Table, name: str) -> str:
    """The text under `name`, or under another name that models give to the same thing."""
    for key in (name, *_OTHER_NAMES.get(name, ())):
        text = _text(given.get(key))
        if text:
            return text
    return ""


def _number(text: str) -> int | None:
    digits = re.search(r"\d{1,9}", text)
    return int(digits[0]) if digits else None


def _text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, list):
        return "\n".join(map(_text, value))
    if not isinstance(value, str):
        value = json.dumps(value, ensure_ascii=False)
    return _storable(value).strip()


def _storable(text: str) -> str:
    """JSON can spell a lone surrogate, which UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def _refuse_echo(text: str, description: str) -> None:
    if text.lower() == f"<{description}>":
        raise Unreadable("it repeats the form from the prompt")
