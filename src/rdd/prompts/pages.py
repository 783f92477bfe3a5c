"""Cut a prompt into pages, since agents cut a command's output short. Joined, they are the prompt again."""

import json
import re
from collections.abc import Iterator

PAGE_SIZE = 24_000
_ROOM_FOR_THE_REPLY = 1_500  # its other fields, and the command for the next page
_MOST_PIECE = 1_000  # of a long line; JSON may spell each character with twelve


def pages_of(prompt: str, output_limit: int | None = None) -> list[str]:
    """Each is measured as JSON spells it, so that it fits with --json too."""
    room = min(PAGE_SIZE, output_limit or PAGE_SIZE) - _ROOM_FOR_THE_REPLY
    pages: list[list[str]] = [[]]
    used = 0
    for piece in _pieces(prompt):
        size = len(json.dumps(piece)) - len('""')
        if used + size > room:
            pages.append([])
            used = 0
        pages[-1].append(piece)
        used += size
    return ["".join(page) for page in pages]


def _pieces(prompt: str) -> Iterator[str]:
    return (piece[0] for piece in re.finditer(rf"[^\n]{{1,{_MOST_PIECE}}}\n?|\n", prompt))
