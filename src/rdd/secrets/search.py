"""All the ways to find a secret, put together."""

import re
from collections.abc import Iterable, Iterator, Sequence

from rdd.secrets.files import Format, format_of
from rdd.secrets.generated import generated_values
from rdd.secrets.named import passwords
from rdd.secrets.repeats import Repeats, is_distinctive
from rdd.secrets.secret import BY_FILE, Secret
from rdd.secrets.tokens import keys_and_tokens, lone_key_lines


def secrets_in(text: str, paths: Sequence[str]) -> list[Secret]:
    """In no order. None spans a line end, and some overlap."""
    placed = list(by_place(text, paths))
    found = [*placed, *keys_and_tokens(text), *lone_key_lines(text)]
    is_all_hashes = paths and all(format_of(path) is Format.LOCK for path in paths)
    if not is_all_hashes:
        found += generated_values(text)
    if placed:
        found += Repeats(lambda: distinctive(text, placed)).find(text)
    return found


def by_place(text: str, paths: Sequence[str]) -> Iterator[Secret]:
    """Those that only their name or their file gives away."""
    yield from (secret for secret in passwords(text) if "[REDACTED" not in text[secret.start : secret.end])
    for path in dict.fromkeys(paths):
        if format_of(path) is not Format.SOURCE:
            from rdd.secrets import configuration

            yield from configuration.secrets_in(text, path)


def distinctive(text: str, secrets: Iterable[Secret]) -> Iterator[str]:
    for secret in secrets:
        value = text[secret.start : secret.end]
        if is_distinctive(value, secret.kind):
            yield value
        # A line of `.pgpass`, a comment or an address has the password as one of its parts.
        yield from (part for part in re.split(r"[\s:=;,@]", value) if is_distinctive(part, BY_FILE))
