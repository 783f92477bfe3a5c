"""Put a stand-in where a prompt would have a mark. A proof could print the secret itself in any encoding.

Equal secrets get equal stand-ins, and a generated value keeps its form, so code still parses and compares.
"""

import hashlib
import os
import re
import string
from collections.abc import Iterable

from rdd.secrets.generated import is_generated
from rdd.secrets.marks import merged

Span = tuple[int, int]

_KEY = os.urandom(32)  # never leaves the process, so nobody can test a guess against a stand-in
_ESCAPE_OR_CHARACTER = r"(?s)\\(?:x\w\w|u\w{4}|.)|\b0x|."


def replaced(text: str, spans: Iterable[Span]) -> str:
    pieces, done = [], 0
    for start, end in merged(spans):
        if text[start - 1 : start] == "\\" and text[start] in "nrt":
            start += 1  # the letter of an escape looked like a part of the value
        pieces += [text[done:start], stand_in(text[start:end])]
        done = end
    return "".join([*pieces, text[done:]])


def stand_in(secret: str) -> str:
    noise = hashlib.shake_256(_KEY + secret.encode(errors="backslashreplace")).digest(len(secret) + 12)
    if re.fullmatch(r"[\d.]+", secret):
        return str(1024 + int.from_bytes(noise[:4]) % 30_000)  # also good as a port
    if re.fullmatch(r"[\w+/=.~\\-]+", secret, re.ASCII) and is_generated(secret):
        return _of_the_same_form(secret, noise)
    # The length and the signs of a password would tell too much of it.
    return "".join(string.ascii_lowercase[byte % 26] for byte in noise[:12])


def _of_the_same_form(secret: str, noise: bytes) -> str:
    alphabets = [string.digits, string.ascii_lowercase, string.ascii_uppercase]
    if re.fullmatch(r"(?i)(?:0x)?[0-9a-f-]+", secret):
        alphabets = [string.digits, "abcdef", "ABCDEF"]
    alphabet_of = {character: alphabet for alphabet in alphabets for character in alphabet}
    pieces = []
    for piece, byte in zip(re.findall(_ESCAPE_OR_CHARACTER, secret), noise, strict=False):
        alphabet = alphabet_of.get(piece, [piece])
        pieces.append(alphabet[byte % len(alphabet)])
    return "".join(pieces)
