"""Match paths as .gitignore does. The last pattern that matches decides, and `!` takes a path back.

Libraries for this build one backtracking regex, which `*a*a*a*a*a*b` stalls. fnmatch does not backtrack.
"""

import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase


def matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    written = [pattern.strip() for pattern in reversed(patterns)]
    globs = [(not text.startswith("!"), _parts(text.removeprefix("!"))) for text in written if text]

    def matches(path: str) -> bool:
        names = path.split("/")
        return next((wanted for wanted, parts in globs if _covers(parts, names)), False)

    return matches


def _parts(pattern: str) -> list[str]:
    pattern = re.sub(r"\\(.)", lambda escape: f"[{escape[1]}]" if escape[1] in "*?[" else escape[1], pattern)
    parts = [part for part in pattern.replace("[^", "[!").split("/") if part not in ("", ".")]
    if "/" not in pattern.rstrip("/") and pattern.rstrip("/") != ".":
        parts.insert(0, "**")
    return [*parts, "*"] if pattern.endswith(("/", "**")) and parts else parts


def _covers(parts: list[str], names: list[str]) -> bool:
    """Whether the pattern matches the path, or a folder above it."""
    reached = {0}  # how many names the parts so far can have taken
    for part in parts:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], part)}
        if not reached:
            return False
    return True
