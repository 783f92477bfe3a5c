"""What was hidden in one place stays hidden where it turns up again, with no name beside it."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from rdd.secrets import values
from rdd.secrets.marks import ANY_MARK
from rdd.secrets.secret import BY_FILE, Secret

_REPEATED = "a value that is hidden elsewhere"
_SHORTEST, _LONG, _LONGEST_CHOSEN = 6, 12, 40
_FEW = 200  # for more, one pass over the text is faster than a search for each
_PUBLIC_BY_ITS_LOOK = (
    r"[a-z][a-z+]{1,20}://[^@?]{0,200}|[.~]{0,2}/[a-z][\w./-]{0,200}|[a-z\d.:-]{1,100}\.[a-z\d:]{1,12}"
    r"|[\w.+-]{1,64}@[a-z.-]{1,100}\.[a-z]{2,10}|[A-Z][a-z]{2,12}/[A-Z][a-z_A-Z]{2,30}"
)


def is_distinctive(value: str, kind: str) -> bool:
    """Whether the same text elsewhere is the same secret. A word such as `admin` has other uses."""
    if len(value) < _SHORTEST or "[REDACTED" in value or len(set(value)) < 4:
        return False
    if kind == BY_FILE and (" " in value or re.fullmatch(_PUBLIC_BY_ITS_LOOK, value)):
        return False
    if not values.is_made_of_words(value):
        return True
    is_one_word = re.fullmatch(r"\W{0,3}(?:[A-Z]?[a-z]{1,15}|[A-Z]{1,16})[\s:;,.>%\"']{0,3}", value)
    is_name_of_a_secret = re.fullmatch(r"[A-Za-z_.]++", value) and values.is_vocabulary(value)
    if is_one_word or is_name_of_a_secret:
        return False
    if kind == BY_FILE and re.fullmatch(r"[a-z]++(?:[_-][a-z\d]++){1,2}", value):
        return False  # the name of a database, a bucket or a region
    has_digit_or_symbol = re.search(r"[^A-Za-z_. -]", value)
    return len(value) >= (8 if has_digit_or_symbol else _LONG)


class Repeats:
    """Finds the given values in a text, also as a URL, JSON or base64 spells them."""

    def __init__(self, load: Callable[[], Iterable[str]]) -> None:
        self._load = load

    @cached_property
    def _lengths_by_start(self) -> dict[str, set[int]]:
        lengths: dict[str, set[int]] = {}
        for spelling in self.spellings:
            lengths.setdefault(spelling[:_SHORTEST], set()).add(len(spelling))
        return lengths

    @cached_property
    def _values(self) -> set[str]:
        return set(self._load())

    @cached_property
    def spellings(self) -> set[str]:
        return {spelling for value in self._values for spelling in _spellings_of(value)}

    @cached_property
    def _heads_and_tails(self) -> tuple[set[str], set[str]]:
        """Of each value, cut at each of its signs."""
        short = (value for value in self._values if len(value) <= _LONGEST_CHOSEN)
        cuts = [(value, sign) for value in short for sign in re.finditer(r"\W", value)]
        return {value[: sign.end()] for value, sign in cuts}, {value[sign.start() :] for value, sign in cuts}

    def find(self, text: str) -> Iterator[Secret]:
        if len(text) < _SHORTEST:
            return
        for start in self._starts_in(text):
            for length in self._lengths_by_start[text[start : start + _SHORTEST]]:
                end = start + length
                if text[start:end] in self.spellings and not _is_part_of_a_word(text, start, end):
                    yield Secret(start, end, _REPEATED, False)
        if "[REDACTED" in text and any(self._heads_and_tails):
            yield from self._beside_marks(text)

    def _beside_marks(self, text: str) -> Iterator[Secret]:
        """Another rule may have hidden a value only up to some sign in it."""
        heads, tails = self._heads_and_tails
        for mark in re.finditer(ANY_MARK, text):
            start, end = mark.span()
            for length in range(3, _LONGEST_CHOSEN):
                if length <= start and text[start - length : start] in heads:
                    yield Secret(start - length, start, _REPEATED, False)
                if end + length <= len(text) and text[end : end + length] in tails:
                    yield Secret(end, end + length, _REPEATED, False)

    def _starts_in(self, text: str) -> Iterator[int]:
        starts = self._lengths_by_start
        if len(starts) > _FEW:
            yield from (at for at in range(len(text)) if text[at : at + _SHORTEST] in starts)
            return
        for start in starts:
            at = text.find(start)
            while at >= 0:
                yield at
                at = text.find(start, at + 1)


def _spellings_of(value: str) -> set[str]:
    import binascii

    raw = value.encode(errors="backslashreplace")
    in_url = re.sub(rb"[^\w.~-]", lambda byte: b"%%%02X" % byte[0][0], raw).decode()
    in_json = value.replace("\\", "\\\\").replace('"', '\\"')
    in_xml = value.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    in_base64 = binascii.b2a_base64(raw, newline=False).decode().rstrip("=")
    return {value, in_url, in_json, in_xml, in_base64}


def _is_part_of_a_word(text: str, start: int, end: int) -> bool:
    """A value of a few words may be the start of a longer name."""
    if not values.is_made_of_words(text[start:end]):
        return False
    is_after_escape = re.search(r"\\[nrt]$|%[0-9A-F]{2}$|-p$", text[max(start - 3, 0) : start])
    return (text[max(start - 1, 0) : start].isalnum() and not is_after_escape) or text[
        end : end + 1
    ].isalnum()
