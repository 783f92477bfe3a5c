"""Secrets that their own shape gives away: providers' tokens, and private keys."""

import re
from collections.abc import Iterator

from rdd.secrets.providers import BY_PREFIX, BY_SIGNATURE, FOR_SANDBOXES, IN_NO_TOKEN, SHORTEST_TOKEN
from rdd.secrets.secret import Secret, looks_random

PRIVATE_KEY = "a private key"

_PREFIXES = [prefix for _, prefixes, _ in (*BY_PREFIX, *FOR_SANDBOXES) for prefix in prefixes]
_SIGNS_AS_SPACES = bytes.maketrans(IN_NO_TOKEN, b" " * len(IN_NO_TOKEN))

_FIREBASE_NAME = r"(?i)(?:firebase(?:_?web)?_?(?:api)?_?key|current_key)\W{1,12}$"
_PLAIN_API_KEY = r"(?i)(?<![a-z_])api_?key(?:</key>\s{0,20}<string)?\W{1,12}$"
_FIREBASE_SETTINGS = (
    "authDomain",
    "messagingSenderId",
    "storageBucket",
    "firebaseConfig",
    "firebaseapp.com",
    "FirebaseOptions",
    "GCM_SENDER_ID",
)

_KEY_HEADER = r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
# Between two lines of a key: line ends, quotes, escapes, and the numbers and signs of a listing.
_KEY_LINE = (
    r"(?:[\s\"'`,;#*>|:.\-]|\\[nr]?|(?:\+|//|\d{1,7})(?![A-Za-z0-9+/=])"
    r"|(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,80}+){0,400}+([A-Za-z0-9+/=]++)"
)
_LONE_KEY_LINE = r"(?m)^[ \t\d:|>\"'-]{0,24}?([A-Za-z0-9+/]{64,76})(?:\\n)?[\"', +\r]{0,4}$"


def keys_and_tokens(text: str) -> Iterator[Secret]:
    if "PRIVATE KEY" in text:
        yield from _private_keys(text)
    long_words = _long_words(text)
    if not long_words:
        return
    present = set(filter(long_words.__contains__, _PREFIXES))
    for row in (*BY_PREFIX, *FOR_SANDBOXES) if present else ():
        kind, prefixes, rest = row
        for prefix in filter(present.__contains__, prefixes):
            # The prefix comes first, which lets the search skip ahead. Then: no letter stands before it.
            for match in re.finditer(rf"{re.escape(prefix)}(?<![A-Za-z0-9].{{{len(prefix)}}}){rest}", text):
                is_harmless = row in FOR_SANDBOXES or _is_firebase_web_key(match)
                is_real = looks_random(match[0].removeprefix(prefix))
                yield Secret(*match.span(), kind, is_real and not is_harmless)
    for kind, signature, shape in BY_SIGNATURE:
        if signature in text:
            for match in re.finditer(shape, text):
                is_real = looks_random(match[1]) and any(map(str.isdigit, match[1]))
                yield Secret(*match.span(1), kind, is_real)


def _long_words(text: str) -> str:
    """Any token is within one of these. Most code has few, so they are far quicker to search."""
    words = text.encode(errors="replace").translate(_SIGNS_AS_SPACES).split()
    return b" ".join([word for word in words if len(word) >= SHORTEST_TOKEN]).decode()


def lone_key_lines(text: str) -> Iterator[Secret]:
    """An excerpt may start in the middle of a private key, below its header."""
    if max(map(len, text.split()), default=0) < 64:
        return
    for match in re.finditer(_LONE_KEY_LINE, text):
        line = match[1]
        if line not in (line.lower(), line.upper()) and not line.isalpha():
            yield Secret(*match.span(1), "", False)


def _is_firebase_web_key(match: re.Match[str]) -> bool:
    """It ships in every client, by design. Only its place tells it from a Google key that is secret."""
    if not match[0].startswith("AIza"):
        return False
    text, start = match.string, match.start()
    before, around = text[max(0, start - 80) : start], text[max(0, start - 400) : start + 400]
    if re.search(_FIREBASE_NAME, before):
        return True
    return bool(re.search(_PLAIN_API_KEY, before)) and any(name in around for name in _FIREBASE_SETTINGS)


def _private_keys(text: str) -> Iterator[Secret]:
    for header in re.finditer(_KEY_HEADER, text):
        for line in _lines_of_key(text, header.end()):
            yield Secret(*line.span(1), PRIVATE_KEY, len(line[1]) >= 20 and looks_random(line[1]))


def _lines_of_key(text: str, start: int) -> Iterator[re.Match[str]]:
    key_line = re.compile(_KEY_LINE)
    line = key_line.match(text, start)
    while line and line[1] not in ("END", "BEGIN"):
        following = text[line.end() : line.end() + 200].lstrip(" \t\r\n\"'`,;#*>|:.+/0123456789\\nr")
        is_last = line.start() > start and following.startswith(("--", "="))
        if len(line[1]) < 16 and not is_last:
            return  # only the last line of a key is short, so this is code
        yield line
        line = key_line.match(text, line.end())
