"""A name in a configuration, with what stands under it."""

import re
from collections.abc import Iterator

Span = tuple[int, int]


class Setting:
    """The root and the items of a list have no name."""

    def __init__(self, name: str = "", parent: "Setting | None" = None) -> None:
        self.name = name
        self.parent = parent
        self.values: list[Span] = []  # without their quotes; one may span lines
        self.comments: list[Span] = []
        self.children: list[Setting] = []
        self.anchor = ""  # by which YAML can use its value elsewhere
        if parent:
            parent.children.append(self)

    def walk(self) -> Iterator["Setting"]:
        """Parents come before their children."""
        waiting = [self]
        while waiting:
            setting = waiting.pop()
            yield setting
            waiting += reversed(setting.children)


def lines_in(text: str, start: int, end: int) -> Iterator[Span]:
    """Each line that is not blank, without the space around it."""
    for line in re.compile(r"\S[^\n]*+").finditer(text, start, end):
        yield line.start(), line.start() + len(line[0].rstrip())


def unquoted(text: str, start: int, end: int) -> Span:
    for quote in ('"""', "'''", '"', "'", "`"):
        is_long_enough = end - start >= 2 * len(quote)
        if is_long_enough and text.startswith(quote, start) and text.endswith(quote, start, end):
            return start + len(quote), end - len(quote)
    return start, end
