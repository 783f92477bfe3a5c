"""Values that a generator made, wherever they stand. No list of providers could be complete."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from rdd.secrets import values
from rdd.secrets.files import is_name_of_code
from rdd.secrets.secret import GENERATED, Secret

_SHORTEST_RUN = 16
_RUN = rf"(?<![A-Za-z0-9+/_.~-])[A-Za-z0-9+/_.~-]{{{_SHORTEST_RUN},}}+={{0,2}}"
_NO_PART_OF_IT = r"(?<=:)-|(?<= )-p"  # as in `${NAME:-value}` and `mysql -pvalue`
_NAME_WITH_AN_OFFSET = r"(?<=\w\[)([A-Za-z_]\w*+)[-+]\d{1,6}\]"  # a sum, as in `x[Seg6Action-76]`
_SHORT_LITERAL = r"[\"'`](?=[A-Za-z]{0,40}+\d)([A-Za-z0-9]{12,40}+)[\"'`]"
# What a password manager makes, alone between quotes.
_WITH_SYMBOLS = r"([\"'])((?:(?!\1)[!-\[\]-~]){12,128}+)\1"
_NOT_A_PASSWORD = r"a-z|A-Z|0-9|%[-+#\d.]{0,4}[sdfxvYmHM]\W|://|\$\{|\{\{|REDACTED|\w\(\w{0,30}\)"
_UUID = r"(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
_HEX = r"(?:0x)?(?:[0-9a-f]{16,}+|[0-9A-F]{16,}+)"
_PART_OF_A_NAME = (
    r"(?:[A-Z]?[a-z]{1,15}+|[A-Z]{1,15}+)?\d{0,15}+|0x[0-9A-Fa-f]{1,8}+|[a-z]\d{1,2}[a-z]{1,5}\d?"
)
_LEAST_EVIDENCE, _LEAST_PER_CHARACTER = 3.5, 0.12

_SPEAKS_OF_A_SECRET = (
    r"(?i)passw|secret|token|credential|key\b|login|auth(?!or)|jwt|cookie|bearer|hook|sig|hmac|salt|api"
    r"|session"
)
_LOCAL_PATH = r"~?/(?:tmp|home|var|usr|opt|nix|Users|private)/"
_JUST_BEFORE_A_HASH = r"(?i)(?:@|\b(?:sha\d{1,3}|md5|h1)[:=-]|/(?:commits?|blob|tree|compare|raw)/|\.git#)$"
_SPEAKS_OF_A_HASH = (
    r"(?i)sha(?:-?\d|\b|sum)|md5|hash|digest|checksum|integrity|commit|\brev(?:ision|ert)?s?\b|\bref\b|\boid"
    r"|etag|fingerprint|\bgit\b"
)
_SPEAKS_OF_AN_ID = r"(?i:[ug]uid|\bid\b|_id\b)|[a-z]I[dD]\b"
_INTEGRITY = r"sha(?:1|256|384|512)-[A-Za-z0-9+/]{27,86}+={0,2}"
_HINT_REACH = 120

# After each letter, those that often follow it: 97 in 100 pairs of the words in Python's standard library.
_FOLLOWERS = (
    "a:bcdfgiklmnprstuvwxy b:acdeijloprsuy c:acdehiklmoprstuy d:abcdefilmnoprstu e:abcdefghiklmnopqrstuvwxy "
    "f:adefilorstuy g:aeghilnorstu h:aeiortu i:abcdefglmnoprstvxz j:aeosu k:aeilnsw l:acdefilnopstuvy "
    "m:abdeilmopstu n:acdefghiklmnopstuvy o:abcdfgiklmnoprstuvwx p:adefhiloprstuy q:u "
    "r:abcdefgiklmnoprstuvwy s:acdefghiklmnoprstuwy t:abcdefhilmnoprstuwy u:abcdefgilmnoprst v:aeio "
    "w:aehinors x:aceipt y:eimnpst z:eio"
)
_USUAL_PAIRS = frozenset((row[0], second) for row in _FOLLOWERS.split() for second in row[2:])


def generated_values(text: str) -> Iterator[Secret]:
    if len(text) >= _SHORTEST_RUN:
        yield from _in_runs(text)
    if any(quote in text for quote in "\"'`"):
        yield from _between_quotes(text)


def _in_runs(text: str) -> Iterator[Secret]:
    for run in re.finditer(_RUN, text):
        offset = re.compile(_NAME_WITH_AN_OFFSET).match(text, run.start())
        for start, end in _generated_parts(offset[1] if offset else run[0]):
            start, end = run.start() + start, run.start() + end
            if lead := re.compile(_NO_PART_OF_IT).match(text, start):
                start = lead.end()
            if not text.startswith("(", end) and not _is_plainly_public(text, start, end):
                yield Secret(start, end, GENERATED, False)


def _between_quotes(text: str) -> Iterator[Secret]:
    for literal in re.finditer(_SHORT_LITERAL, text):
        if _is_generated_literal(literal[1]) and not _is_plainly_public(text, *literal.span(1)):
            yield Secret(*literal.span(1), GENERATED, False)
    for quoted in re.finditer(_WITH_SYMBOLS, text):
        if _is_generated_password(quoted[2]):
            yield Secret(*quoted.span(2), GENERATED, False)


@lru_cache(maxsize=4096)
def _generated_parts(run: str) -> list[tuple[int, int]]:
    """A file's name stays, and so do the plain words of an address."""
    if re.match(_LOCAL_PATH, run) or (is_name_of_code(run.rstrip(".")) and not run.startswith("//")):
        return []
    stretches: list[list[int]] = [[]]
    for step in re.finditer(r"[^/.]++", run):
        is_words = re.fullmatch(r"[a-z]{3,}+(?:[_-][a-z]++)*+|v\d", step[0])
        if is_words and (len(step[0]) < 16 or not is_generated(step[0])):
            stretches.append([])
        else:
            stretches[-1] += step.span()
    spans = [(edges[0], edges[-1]) for edges in stretches if edges]
    found = [(start, end) for start, end in spans if is_generated(run[start:end])]
    if not found:
        return []
    # In base64 a slash is a digit, and a few letters between two may read as a word.
    is_base64 = "." not in run and ("+" in run or run.endswith("="))
    return [(0, len(run))] if is_base64 else [(found[0][0], found[-1][1])]


def is_generated(value: str) -> bool:
    if len(value) < 16 or _is_an_alphabet(value):
        return False
    if re.search(_UUID, value):
        return len(set(value)) >= 10
    segments = re.findall(r"[A-Za-z0-9]++", value)
    if any(len(segment) >= 16 and _is_scrambled([segment]) for segment in segments):
        return True
    odd = [segment for segment in segments if not re.fullmatch(_PART_OF_A_NAME, segment)]
    return sum(map(len, odd)) >= max(12, len(value) / 2) and _is_scrambled(odd)


def _is_scrambled(segments: list[str]) -> bool:
    whole = "".join(segments)
    if len(set(whole)) < 7 or whole.isdigit():
        return False
    if re.fullmatch(_HEX, whole):
        is_a_number = whole.startswith("0x") and len(whole) < 34
        return not is_a_number
    evidence = sum(_evidence(*pair) for one in segments for pair in pairwise(_without_technical_numbers(one)))
    return evidence >= max(_LEAST_EVIDENCE, _LEAST_PER_CHARACTER * len(whole))


def _without_technical_numbers(segment: str) -> str:
    """Where they are its only numbers, as in `Uint8Array`. Chance makes an `x8` too."""
    plain = values.without_technical_numbers(segment)
    return segment if re.search(r"\d", plain) else plain


@lru_cache(maxsize=4096)
def _evidence(first: str, second: str) -> float:
    """That a generator, and no person, put these two side by side. The weights are rough log odds."""
    if " " in (first, second) or (first.isdigit() and second.isdigit()):
        return 0
    if first.isdigit() or second.isdigit():
        return 1.2
    if first.islower() and second.isupper():
        return 0.7
    is_usual = (first.lower(), second.lower()) in _USUAL_PAIRS
    if first.isupper() and second.isupper():  # abbreviations are as odd as chance
        return -0.3 if is_usual else 1.2
    return -0.7 if is_usual else 1.8


def _is_an_alphabet(value: str) -> bool:
    """Such as the digits of base64, or a test's `0123456789abcdef`."""
    in_order = sum(ord(second) - ord(first) == 1 for first, second in pairwise(value))
    return in_order > len(value) * 0.7


def _is_generated_literal(value: str) -> bool:
    """Alone between quotes it is no name of the code's, so less will do."""
    has_both_cases = value not in (value.lower(), value.upper())
    return not _is_an_alphabet(value) and (
        values.is_random(value) or (has_both_cases and _is_scrambled([value]))
    )


def _is_generated_password(value: str) -> bool:
    has_each = all(re.search(one, value) for one in ("[a-z]", "[A-Z]", r"\d", r"[!#$%&*?@^]"))
    if not has_each or re.search(_NOT_A_PASSWORD, value):
        return False
    letters_and_digits = re.sub(r"[\W_]", "", value)
    return len(letters_and_digits) >= 0.6 * len(value) and _is_scrambled([letters_and_digits])


def _is_plainly_public(text: str, start: int, end: int) -> bool:
    """A commit, a hash of content or an id, where the words beside it say so."""
    value = text[start:end]
    before = text[max(start - _HINT_REACH, 0) : start].rpartition("\n")[2]
    if re.fullmatch(_INTEGRITY, value) or before.endswith("h1:"):
        return True
    if re.fullmatch(r"REDACTED-[0-9a-f]{12}", value):
        return True
    longest = max(re.findall(r"[A-Za-z0-9]++", value), key=len)
    is_hash = len(longest) in (32, 40, 64, 96, 128) and re.fullmatch(_HEX, longest)
    before += value.partition(longest)[0]
    if is_hash and re.search(_JUST_BEFORE_A_HASH, before):
        return True
    if re.search(_SPEAKS_OF_A_SECRET, before):
        return False
    if is_hash:
        return bool(re.search(_SPEAKS_OF_A_HASH, before))
    return bool(re.fullmatch(_UUID, value) and re.search(_SPEAKS_OF_AN_ID, before[-24:]))
