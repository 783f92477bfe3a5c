"""Show that no rule's pattern takes more than linear time. `make limits` runs it.

Each pattern is run on repeats of its own words and of punctuation, at two lengths.
"""

import re
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from itertools import product
from pathlib import Path

from msgspec import Struct
from msgspec.structs import astuple

import rdd
from rdd import secrets
from rdd.risk.patterns import Pattern

SHORT, LONG = 4_000, 64_000
MOST_GROWTH = 4 * LONG / SHORT  # a quadratic pattern grows four times as much again
JOINERS = ("", " ", "(", '("', " = '", ".", "\n")
MARKS = (*" \n\t\"'`\\/<{[(.-=:#aA0", "/*", "<!--", '"""', "a.", "a ", "Aa", "${")
PATHS = ("a.py", "a.txt", "a.yml", "a.json", "a.toml", "a.tf", "a.xml", "a.ini", "a.csv", ".env")
SETTINGS = (
    "- ",
    "a: [\n",
    'A="\n',
    "A=b\\\n",
    "pwd=a1b2c3;",
    "\n pwd: a1b2c3",
    "<a>",
    "<<A\n",
    "Zq7Lm2Xv9Rt4Kp8W ",
    "# ",
)


def strings_in(value: object) -> Iterator[str]:
    if isinstance(value, Pattern):
        yield value.regex
    elif isinstance(value, str):
        yield value
    elif isinstance(value, Struct):
        yield from strings_in(astuple(value))
    elif isinstance(value, tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)


def patterns() -> set[str]:
    """Every constant of the rules that has a repeat in it."""
    root = Path(rdd.__file__).parent
    folders = ("secrets", "risk", "checks", "syntax")
    files = [file for folder in folders for file in root.glob(f"{folder}/**/[a-z]*.py")]
    modules = [
        import_module(".".join(["rdd", *file.relative_to(root).with_suffix("").parts])) for file in files
    ]
    constants = [value for module in modules for name, value in vars(module).items() if name.isupper()]
    return {text for text in strings_in(tuple(constants)) if re.search(r"[])sSwWd][*+{]", text)}


def seconds(pattern: re.Pattern[str], text: str, tries: int = 1) -> float:
    return least_seconds(lambda: pattern.findall(text), tries)


def least_seconds(work: Callable[[], object], tries: int) -> float:
    def once() -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(tries))


def hiding_failures() -> int:
    """The readers of configuration are loops around patterns, so they are timed whole too."""
    failures = 0
    for path, piece in product(PATHS, (*MARKS, *SETTINGS)):
        texts = ("password: " + piece * (size // len(piece)) for size in (SHORT, LONG))
        short, long = (least_seconds(partial(secrets.shown, text, path), 2) for text in texts)
        if long > MOST_GROWTH * max(short, 1e-4):
            failures += 1
            print(f"FAILED: hiding secrets in {path} grows {long / short:.0f} times on {piece!r}")
    return failures


def main() -> int:
    failures, sources = hiding_failures(), sorted(patterns())
    for source in sources:
        pattern, words = re.compile(source), set(re.findall(r"(?<!\\)[A-Za-z_]{3,}", source))
        pieces = [*MARKS, *(word + joiner for word in words for joiner in JOINERS)]
        pieces.sort(key=lambda piece: -seconds(pattern, piece * (SHORT // len(piece))))
        for piece in pieces[:3]:
            short, long = (seconds(pattern, piece * (size // len(piece)), 3) for size in (SHORT, LONG))
            if long > MOST_GROWTH * max(short, 1e-4):
                failures += 1
                print(f"FAILED: {source[:60]!r} grows {long / short:.0f} times on {piece!r}")
    print(f"{len(sources)} patterns, {failures} failures")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
