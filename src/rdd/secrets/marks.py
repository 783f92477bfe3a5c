"""What stands in a secret's place."""

import os
import re
from collections.abc import Iterable

from rdd.secrets.secret import Secret

MARK = "[REDACTED]"
ANY_MARK = r"\[REDACTED(?:-\w{1,16})?\]"
_TAGGED_MARK = r"\[REDACTED-[0-9a-f]{12}\]"
_TAG_KEY = os.urandom(32)  # never leaves the process, so nobody can test a guessed password against a tag


def with_marks(text: str, secrets: Iterable[Secret]) -> str:
    """Two marks are equal only if their secrets are. The tags hold within one process, so store none."""
    pieces, done = [], 0
    for start, end in merged(secret[:2] for secret in secrets):
        value = text[start:end]
        pieces += [text[done:start], value if re.fullmatch(ANY_MARK, value) else _tagged_mark(value)]
        done = end
    return "".join([*pieces, text[done:]])


def number_marks(prompt: str) -> str:
    """Count the tagged marks from 1, so that every process builds the same prompt."""
    numbers: dict[str, int] = {}

    def numbered(mark: re.Match[str]) -> str:
        return f"[REDACTED-{numbers.setdefault(mark[0], len(numbers) + 1)}]"

    return re.sub(_TAGGED_MARK, numbered, prompt)


def without_marks(text: str) -> str:
    """`text` with every mark made equal: for a report, or to compare what two prompts hid."""
    return re.sub(ANY_MARK, MARK, text) if "[REDACTED" in text else text


def has_mark(text: str) -> bool:
    return MARK in without_marks(text)


def _tagged_mark(secret: str) -> str:
    import hashlib

    tag = hashlib.blake2b(secret.encode(errors="backslashreplace"), key=_TAG_KEY, digest_size=6)
    return f"[REDACTED-{tag.hexdigest()}]"


def merged(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """In order, with those that overlap made one."""
    apart: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if apart and start < apart[-1][1]:
            apart[-1] = (apart[-1][0], max(apart[-1][1], end))
        else:
            apart.append((start, end))
    return apart
