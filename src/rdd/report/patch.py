"""Replacements as a patch for `git apply`, and as the few lines of a diff that a reader needs."""

import os
from collections.abc import Iterable
from itertools import groupby

from rdd.git.names import for_git
from rdd.model.reply import Line
from rdd.review.replacements import Replacement
from rdd.support import linediff

_STYLES = {"-": "red", "+": "green", " ": "dim"}
_PLAIN_BYTES = frozenset(range(0x21, 0x7F)) - frozenset(b'"\\')


def diff_lines(replacement: Replacement) -> list[str]:
    """For people: each starts with -, + or a space, and has no line ending."""
    old, new = replacement.old, replacement.new
    signed, done = [], 0
    for removed, added in linediff.diff([line.encode() for line in old], [line.encode() for line in new]):
        signed += _signed(" ", old[done : removed.start])
        signed += _signed("-", old[removed.start : removed.stop])
        signed += _signed("+", new[added.start : added.stop])
        done = removed.stop
    signed += _signed(" ", old[done:])
    return [line.rstrip("\r\n").replace("\ufeff", "") for line in signed]


def coloured_lines(replacement: Replacement) -> list[Line]:
    return [["    ", (line, _STYLES[line[0]])] for line in diff_lines(replacement)]


def render(replacements: Iterable[Replacement]) -> str:
    """None of them may overlap another."""
    patch = []
    for path, of_file in groupby(sorted(replacements), key=lambda replacement: replacement.path):
        old_name, new_name = _quoted(f"a/{path}"), _quoted(f"b/{path}")
        patch += [f"diff --git {old_name} {new_name}\n", f"--- {old_name}\n", f"+++ {new_name}\n"]
        growth = 0
        for group in _by_hunk(of_file):
            patch += _hunk(group, growth)
            growth += sum(len(replacement.new) - len(replacement.old) for replacement in group)
    return "".join(patch)


def _by_hunk(replacements: Iterable[Replacement]) -> list[list[Replacement]]:
    """Those whose context would touch share a hunk."""
    groups: list[list[Replacement]] = []
    reached = -1
    for replacement in replacements:
        if replacement.first - len(replacement.before) > reached + 1:
            groups.append([])
        groups[-1].append(replacement)
        reached = replacement.last + len(replacement.after)
    return groups


def _hunk(group: list[Replacement], growth: int) -> list[str]:
    """`growth` is the number of lines that the file's earlier hunks add."""
    by_line: dict[int, list[str]] = {}
    for replacement in group:
        start = replacement.first - len(replacement.before)
        around = [*replacement.before, *replacement.old, *replacement.after]
        by_line |= {number: [f" {line}"] for number, line in enumerate(around, start)}
    for replacement in group:
        by_line |= {number: [f"-{line}"] for number, line in enumerate(replacement.old, replacement.first)}
        by_line[replacement.last] += _signed("+", replacement.new)
    rows = [row for number in sorted(by_line) for row in by_line[number]]
    first, new_count = min(by_line), sum(not row.startswith("-") for row in rows)
    new_first = first + growth if new_count else first + growth - 1
    heading = f"@@ -{first},{len(by_line)} +{new_first},{new_count} @@\n"
    return [
        heading,
        *(row if row.endswith("\n") else f"{row}\n\\ No newline at end of file\n" for row in rows),
    ]


def _signed(sign: str, lines: list[str]) -> list[str]:
    return [sign + line for line in lines]


def _quoted(path: str) -> str:
    """As git writes a name with anything unusual in it: in quotes, with those bytes in octal."""
    data = os.fsencode(for_git(path))
    if _PLAIN_BYTES.issuperset(data):
        return path
    spelled = (chr(byte) if byte in _PLAIN_BYTES or byte == 0x20 else f"\\{byte:03o}" for byte in data)
    return f'"{"".join(spelled)}"'
