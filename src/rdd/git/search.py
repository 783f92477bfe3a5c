"""Look for names in code outside the change."""

import re

from rdd.git.repo import Repo

_GREP = ("grep", "-z", "-I", "-w", "-F", "--no-color", "--no-column", "--no-recurse-submodules", "-f", "-")
_MOST_NAMES = 50  # git tries each name on each line


def used_outside(repo: Repo, names: set[str], paths: set[str]) -> set[str]:
    """Those of `names` that tracked files other than `paths` mention. Too many to look for count as used."""
    if len(names) > _MOST_NAMES:
        return names
    rows = _grep(repo, names, "--only-matching")
    return {text for path, _, text in rows if path not in paths}


def _grep(repo: Repo, names: set[str], *words: str) -> list[tuple[str, str, str]]:
    if not names:
        return []
    found = repo.attempt(*_GREP, "--line-number", *words, stdin="\n".join(names).encode()).stdout
    # A path may hold a line end, and a line of text may hold a NUL.
    return re.findall(r"([^\0]++)\0(\d++)\0([^\n]*+)\n", found.decode(errors="backslashreplace"))
