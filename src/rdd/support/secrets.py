"""Find secrets in text, and hide them.

Only the secret itself is hidden, never the code around it: a reviewer cannot judge what it cannot see.
A pattern is compiled only when its cue is in the text, and every repeat is bounded or possessive.
"""

import os
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

MARK = "[REDACTED]"
PRIVATE_KEY = "a private key"
_ANY_MARK = r"\[REDACTED(?:-\w{1,16})?\]"
_TAGGED_MARK = r"\[REDACTED-[0-9a-f]{12}\]"
_TAG_KEY = os.urandom(32)  # never leaves the process, so nobody can test a guessed password against a tag

# What it is, the cues that it starts with, and the rest of its shape.
_TOKENS = (
    ("a GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"[A-Za-z0-9]{30,}+"),
    ("a GitHub token", ("github_pat_",), r"\w{40,}+"),
    ("a GitLab token", ("glpat-", "glrt-", "gldt-"), r"[\w-]{20,}+"),
    ("an AWS access key", ("AKIA", "ASIA"), r"[A-Z0-9]{16}\b"),
    ("a Google key", ("AIza", "GOCSPX-", "ya29."), r"[\w-]{28,}+"),
    ("a Slack token", ("xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xapp-"), r"\d[\w-]{18,}+"),
    ("a Slack webhook", ("hooks.slack.com/services/",), r"T[\w/]{30,}+"),
    ("a Stripe key", ("sk_live_", "rk_live_", "whsec_"), r"[A-Za-z0-9]{20,}+"),
    ("a model provider's key", ("sk-ant-", "sk-proj-", "sk-svcacct-", "sk-or-"), r"[\w-]{20,}+"),
    ("a model provider's key", ("sk-", "gsk_", "hf_", "xai-"), r"[A-Za-z0-9]{32,}+"),
    ("a package registry token", ("npm_", "rubygems_"), r"[A-Za-z0-9]{36,}+"),
    ("a package registry token", ("pypi-AgE", "dckr_pat_"), r"[\w-]{24,}+"),
    ("a SendGrid key", ("SG.",), r"[\w-]{22}\.[\w-]{43}"),
    ("a service token", ("shpat_", "shpss_", "dop_v1_", "lin_api_", "hvs."), r"[A-Za-z0-9][\w-]{30,}+"),
    ("an age key", ("AGE-SECRET-KEY-1",), r"[A-Z0-9]{58}"),
)
_KEY_HEADER = r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
# Between two lines of a key: line ends, quotes, escapes, and the numbers and signs of a listing.
_KEY_LINE = (
    r"(?:[\s\"'`,;#*>|:.\-]|\\[nr]?|(?:\+|//|\d{1,7})(?![A-Za-z0-9+/=])"
    r"|(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,80}+){0,400}+([A-Za-z0-9+/=]++)"
)
_LONE_KEY_LINE = r"(?m)^[ \t\d:|>\"'-]{0,24}?([A-Za-z0-9+/]{64,76})(?:\\n)?[\"', +\r]{0,4}$"
_SECRET_NAMES = ("passw", "passphrase", "pwd", "_pass", "secret", "token", "key", "credential")
_ASSIGNED = (
    r"(?i)(?:passw(?:or)?d|passphrase|pwd|_pass|secret|token|credentials?"
    r"|(?:api|access|secret|private|signing|encryption|account|master|auth)[_-]?key(?:_base)?)"
    r"[\"'\]]{0,2}(?:: ?(?:str|String|string))?[ \t]{0,40}+(?::=|=>|[:=])[ \t]{0,40}+"
    r"(?:b?\"([^\"\n]{4,4000}+)\"|b?'([^'\n]{4,4000}+)'|([^\s\"'`(){}\[\]<>,;&]{6,4000}+)(?![(\[{<]))"
)
_OTHER_SHAPES = (
    ("a password in a URL", "://", r"://[^\s:/@\"']{0,100}+:([^\s/@\"']{1,200}+)@"),
    ("a signed token", "eyJ", r"(?<![\w-])(eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}+)"),
    ("a bearer token", "Bearer ", r"Bearer (?=[\w.~+/-]{0,40}\d)([\w.~+/=-]{16,}+)"),
    ("a password", "Basic ", r"uthorization\W{1,6}Basic ([A-Za-z0-9+/=]{12,}+)"),
)
_MADE_UP = ("example", "xxxx", "dummy", "fake", "sample", "placeholder", "changeme", "your", "redacted")


class Secret(NamedTuple):
    start: int
    end: int
    kind: str
    certain: bool  # nothing else has this shape


def redact(text: str) -> str:
    """`text` with each secret replaced by `MARK`. The number of lines stays."""
    return _replace_secrets(text, lambda secret: MARK)


def redact_apart(text: str) -> str:
    """As `redact`, but two marks are equal only if their secrets are, so a reviewer sees one change.

    The tags hold within one process. Store nothing that is made from them.
    """
    return _replace_secrets(text, _tagged_mark)


def number_marks(prompt: str) -> str:
    """Count the marks of `redact_apart` from 1, so that every process builds the same prompt."""
    numbers: dict[str, int] = {}

    def numbered(mark: re.Match[str]) -> str:
        return f"[REDACTED-{numbers.setdefault(mark[0], len(numbers) + 1)}]"

    return re.sub(_TAGGED_MARK, numbered, prompt)


def without_marks(text: str) -> str:
    """`text` with every mark made equal, to compare what two processes or two prompts redacted."""
    return re.sub(_ANY_MARK, MARK, text)


def has_mark(text: str) -> bool:
    return MARK in without_marks(text)


def _tagged_mark(secret: str) -> str:
    import hashlib

    tag = hashlib.blake2b(secret.encode(errors="backslashreplace"), key=_TAG_KEY, digest_size=6)
    return f"[REDACTED-{tag.hexdigest()}]"


def _replace_secrets(text: str, mark_for: Callable[[str], str]) -> str:
    pieces, done = [], 0
    for start, end in _merged_spans(text):
        pieces += [text[done:start], mark_for(text[start:end])]
        done = end
    return "".join([*pieces, text[done:]])


def _merged_spans(text: str) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for secret in sorted(_find(text)):
        if spans and secret.start < spans[-1][1]:
            spans[-1] = (spans[-1][0], max(spans[-1][1], secret.end))
        else:
            spans.append((secret.start, secret.end))
    return spans


def added(old: str, new: str) -> Iterator[tuple[int, Secret]]:
    """The keys and tokens that only `new` has, each with its line number."""
    found = sorted(_keys_and_tokens(new))
    known = {old[secret.start : secret.end] for secret in _keys_and_tokens(old)} if found else set()
    number, counted = 1, 0
    for secret in found:
        number, counted = number + new.count("\n", counted, secret.start), secret.start
        if new[secret.start : secret.end] not in known:
            yield number, secret


def _keys_and_tokens(text: str) -> Iterator[Secret]:
    if "PRIVATE KEY" in text:
        yield from _private_keys(text)
    for kind, cues, rest in _TOKENS:
        for cue in cues:
            if cue in text:
                for match in re.finditer(rf"{re.escape(cue)}(?<![A-Za-z0-9].{{{len(cue)}}}){rest}", text):
                    yield Secret(*match.span(), kind, looks_random(match[0][len(cue) :]))


def _find(text: str) -> Iterator[Secret]:
    """Every secret, in no order. None spans a line end, and some overlap."""
    yield from _keys_and_tokens(text)
    yield from passwords(text)
    if len(text) >= 64:  # an excerpt may start in the middle of a key
        for match in re.finditer(_LONE_KEY_LINE, text):
            if match[1] not in (match[1].lower(), match[1].upper()) and not match[1].isalpha():
                yield Secret(*match.span(1), "", False)


def passwords(text: str) -> Iterator[Secret]:
    """Values that only their place gives away: in a URL, a header or an assignment."""
    for kind, cue, shape in _OTHER_SHAPES:
        for match in re.finditer(shape, text) if cue in text else ():
            if not _is_reference(match[1]):
                yield Secret(*match.span(1), kind, False)
    if any(map(text.lower().__contains__, _SECRET_NAMES)):
        yield from _assigned(text)


def looks_random(value: str) -> bool:
    lowered = value.lower()
    return len(set(value)) >= 9 and not any(word in lowered for word in _MADE_UP)


def _private_keys(text: str) -> Iterator[Secret]:
    key_line = re.compile(_KEY_LINE)
    for header in re.finditer(_KEY_HEADER, text):
        at, lines = header.end(), 0
        while (line := key_line.match(text, at)) and line[1] not in ("END", "BEGIN"):
            at = line.end()
            after = text[at : at + 200].lstrip(" \t\r\n\"'`,;#*>|:.+/0123456789\\nr")
            if len(line[1]) < 16 and not (lines and after.startswith(("--", "="))):
                break  # only the last line of a key is short
            yield Secret(*line.span(1), PRIVATE_KEY, len(line[1]) >= 20 and looks_random(line[1]))
            lines += 1


def _assigned(text: str) -> Iterator[Secret]:
    for match in re.finditer(_ASSIGNED, text):
        group = match.lastindex or 0
        value = match[group]
        if _is_reference(value) or value.count(" ") > (3 if "pass" in match[0][:6].lower() else 0):
            continue
        if group < 3 or not _may_be_code(value, match[0].removesuffix(value)):
            yield Secret(*match.span(group), "a password or key", False)


def _is_reference(value: str) -> bool:
    """A variable, a template, or text between two strings, where the secret itself would stand."""
    return value.startswith(("$", "{", "%", "<", "#{", "[", "*", " ", "=", ":", ")", ",")) or "${" in value


def _may_be_code(value: str, name: str) -> bool:
    """Without quotes, `password = other` is far more often code than a setting."""
    if re.fullmatch(r"[!@-]?[A-Za-z_]\w*+(?:(?:\??\.|::)\w++)++!?|[a-z_]++\d?|[A-Z_]++\d?|\d++", value):
        return "." in value or "_" in value or not (name.isupper() and name.endswith("=") and " " not in name)
    return not any(character.isdigit() for character in value) and not name.isupper()
