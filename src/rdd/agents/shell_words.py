"""Spell a program's path so that sh and PowerShell both run it. An agent may give a hook to either."""

import re

_PLAIN = re.compile(r"[\w/:.+-]+", re.ASCII)
_DRIVE = re.compile(r"[A-Za-z]:")
# What one of the two still acts on between double quotes. PowerShell also takes curly quotes as quotes.
_SPECIAL = re.compile(r'([$`"\\!“”„]+)')


def program(path: str) -> str:
    """`C:/My Tools/rdd.exe` becomes `C:"/My Tools/rdd.exe"`, and `/my tools/rdd` becomes `/."/my tools/rdd"`.

    PowerShell takes a line that starts with a quote for a string, so the quote opens later.
    """
    if _PLAIN.fullmatch(path):
        return path
    if _DRIVE.match(path):
        return path[:2] + _quoted(path[2:])
    if path.startswith("//"):  # a network share
        return "/" + _quoted(path[1:])
    return "/." + _quoted(path)


def _quoted(text: str) -> str:
    pieces = filter(None, _SPECIAL.split(text))
    return "".join(f"'{piece}'" if _SPECIAL.match(piece) else f'"{piece}"' for piece in pieces)
