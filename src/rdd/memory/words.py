"""Cut text in any script into the terms that the index holds.

SQLite's own tokenizers take a Chinese sentence for one word and cut a Hindi word at each vowel.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import groupby, pairwise

_MOST_QUERY_TERMS = 24
# Scripts whose words no space sets apart: Thai and Lao, Myanmar, Khmer, kana, Han, and Korean's particles.
_UNSPACED = (
    ("\u0e00", "\u0eff"),
    ("\u1000", "\u109f"),
    ("\u1780", "\u17ff"),
    ("\u3005", "\u9fff"),
    ("\uac00", "\ud7af"),
    ("\U00020000", "\U0003ffff"),
)
# Accents, and the vowel marks of Hebrew and Arabic: people leave them out when they search.
_OPTIONAL_MARKS = dict.fromkeys(
    [*range(0x300, 0x370), *range(0x5B0, 0x5BE), *range(0x64B, 0x653), *range(0xFE00, 0xFE10)]
)
_CAMEL_HUMP = r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])"
_FILLER = (
    " a about an and are as at be by can did do does for from how i in is it my of on or our s should "
    "that the this to was we what when where which who why with you "
)


def indexed(text: str) -> str:
    """`parseConfig` is found by `config` too, and `数据库` by `库`."""
    terms = []
    for kind, run in _runs(text):
        if kind == "unspaced":
            terms += [*run, *_pairs(run)]
        else:
            parts = re.split(_CAMEL_HUMP, run) if not run.islower() else []
            terms += [run, *parts] if len(parts) > 1 else [run]
    return " ".join(terms).casefold()


def asked(text: str) -> list[str]:
    """The terms of a search, as FTS5 phrases. None holds a quote, so none is read as an operator."""
    terms = [
        term.casefold()
        for kind, run in _runs(text)
        for term in (_pairs(run) if kind == "unspaced" and len(run) > 1 else [run])
    ]
    telling = [term for term in terms if f" {term} " not in _FILLER] or terms
    return [
        f'"{term}"*' if len(term) > 2 and not term.isdigit() else f'"{term}"'
        for term in list(dict.fromkeys(telling))[:_MOST_QUERY_TERMS]
    ]


def _runs(text: str) -> Iterator[tuple[str, str]]:
    plain = unicodedata.normalize("NFC", unicodedata.normalize("NFKD", text).translate(_OPTIONAL_MARKS))
    return ((kind, "".join(run)) for kind, run in groupby(plain, _kind) if kind)


def _pairs(run: str) -> list[str]:
    return [first + second for first, second in pairwise(run)]


@cache
def _kind(character: str) -> str:
    category = unicodedata.category(character)
    if category == "So":  # emoji
        return "unspaced"
    if category[0] not in "LMN":
        return ""
    return "unspaced" if any(first <= character <= last for first, last in _UNSPACED) else "word"
