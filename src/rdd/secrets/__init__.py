"""The one way out: `shown` turns text into what a prompt, a report, a log or a comment may hold of it.

Only the secret itself is hidden, never the code around it: a reviewer cannot judge what it cannot see.
A pattern is compiled only when it is needed, and every repeat is bounded or possessive.
"""

from collections.abc import Iterator
from functools import lru_cache

from rdd.secrets.marks import MARK, has_mark, number_marks, with_marks, without_marks
from rdd.secrets.named import passwords
from rdd.secrets.secret import Secret, looks_random
from rdd.secrets.tokens import PRIVATE_KEY, keys_and_tokens

__all__ = [
    "MARK",
    "OUTPUT",
    "PRIVATE_KEY",
    "Secret",
    "added",
    "has_mark",
    "looks_random",
    "number_marks",
    "passwords",
    "places",
    "redact",
    "redact_name",
    "shown",
    "without_marks",
]

OUTPUT = "output.log"  # in place of a path, for what a program printed or a person wrote


def shown(text: str, *paths: str) -> str:
    """`text` with a tagged mark in place of each secret. The number of lines stays.

    Give a file whole, with its path, and with its former path if it was renamed.
    """
    return with_marks(text, places(text, *paths))


def places(text: str, *paths: str) -> list[Secret]:
    """What `shown` hides, for a caller that puts something other than a mark there. Some overlap."""
    from rdd.secrets.search import secrets_in  # a gate that finds nothing shows nothing

    return secrets_in(text, paths)


def redact(text: str, *paths: str) -> str:
    """As `shown`, with plain marks, which may be stored."""
    return without_marks(shown(text, *paths))


@lru_cache(maxsize=4096)  # a report names each file many times
def redact_name(name: str) -> str:
    """For a path or a revision, which may look generated and is still needed to find the code."""
    return without_marks(with_marks(name, [*keys_and_tokens(name), *passwords(name)]))


def added(old: str, new: str) -> Iterator[tuple[int, Secret]]:
    """The keys and tokens that only `new` has, each with its line number."""
    found = sorted(keys_and_tokens(new))
    known = {old[secret.start : secret.end] for secret in keys_and_tokens(old)} if found else set()
    number, counted = 1, 0
    for secret in found:
        number, counted = number + new.count("\n", counted, secret.start), secret.start
        if new[secret.start : secret.end] not in known:
            yield number, secret
