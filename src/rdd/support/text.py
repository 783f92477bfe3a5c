"""Small helpers for words that people read."""

import re
from collections.abc import Iterable

# Control characters, bidirectional overrides and lone surrogates: all can make a terminal lie or fail.
_UNPRINTABLE = r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
_CLIPPED = "\n(The rest is left out.)\n"


def printable(text: str) -> str:
    """One line, with every control character spelled out."""
    if text.isprintable():
        return text
    return re.sub(_UNPRINTABLE, lambda match: match[0].encode("unicode_escape").decode(), text)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some(names: Iterable[str], most: int = 5) -> str:
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def clipped(text: str, most: int) -> str:
    """At most `most` characters, cut at a line's end if one is near. It says so where it was cut."""
    if len(text) <= most:
        return text
    if most <= len(_CLIPPED):
        return ""
    kept = text[: most - len(_CLIPPED)]
    whole_lines = kept.rpartition("\n")[0]
    return (whole_lines if len(whole_lines) > len(kept) // 2 else kept) + _CLIPPED


def nearest(word: str, valid: Iterable[str], cutoff: float = 0.0) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(word.lower(), list(valid), n=1, cutoff=cutoff)), None)
