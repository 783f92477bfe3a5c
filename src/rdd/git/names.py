r"""git's names are bytes, and JSON and SQLite take only Unicode. A byte that is not UTF-8 becomes `\xe9`."""

import os
import re


def as_text(name: str | bytes) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")


def for_git(name: str) -> str:
    """Undo `as_text`. git allows no backslash in a ref's name, so there it can only be an escape."""
    if name.isascii() and "\\" not in name:
        return name
    escaped = name.encode(errors="surrogateescape")
    return os.fsdecode(re.sub(rb"\\x([89a-f][0-9a-f])", lambda match: bytes([int(match[1], 16)]), escaped))
