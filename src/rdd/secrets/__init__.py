"""Find secrets in text, and hide them.

Only the secret itself is hidden, never the code around it: a reviewer cannot judge what it cannot see.
A pattern is compiled only when its cue is in the text, and every repeat is bounded or possessive.
"""

import os
import re
from collections.abc import Callable, Iterator

from rdd.secrets.named import passwords
from rdd.secrets.nearby import generated_values
from rdd.secrets.secret import Secret, looks_random
from rdd.secrets.tokens import PRIVATE_KEY, keys_and_tokens, lone_key_lines

__all__ = ["PRIVATE_KEY", "Secret", "looks_random", "passwords"]

MARK = "[REDACTED]"
_ANY_MARK = r"\[REDACTED(?:-\w{1,16})?\]"
_TAGGED_MARK = r"\[REDACTED-[0-9a-f]{12}\]"
_TAG_KEY = os.urandom(32)  # never leaves the process, so nobody can test a guessed password against a tag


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
    found = sorted(keys_and_tokens(new))
    known = {old[secret.start : secret.end] for secret in keys_and_tokens(old)} if found else set()
    number, counted = 1, 0
    for secret in found:
        number, counted = number + new.count("\n", counted, secret.start), secret.start
        if new[secret.start : secret.end] not in known:
            yield number, secret


def _find(text: str) -> Iterator[Secret]:
    """Every secret, in no order. None spans a line end, and some overlap."""
    yield from keys_and_tokens(text)
    yield from lone_key_lines(text)
    yield from generated_values(text)
    for secret in passwords(text):
        if "[REDACTED" not in text[secret.start : secret.end]:
            yield secret
