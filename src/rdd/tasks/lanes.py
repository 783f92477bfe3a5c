"""The paths that a phase may write, and whether two such lanes can ever hold the same file."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import cache

from rdd.risk import kinds
from rdd.support import globs

Lane = Callable[[str], bool]
_MOST_STEPS = 2_000_000
_TOKEN = r"\\.|\[[!^]?[^\]]{1,40}\]|\*+|."


def lane(*pattern_lists: list[str]) -> Lane:
    """Whether a path is in any of the lists."""
    matchers = [globs.matcher(_spelled_out(patterns)) for patterns in pattern_lists]
    return lambda path: any(matches(path) for matches in matchers)


def is_free_to_all(path: str) -> bool:
    """Prose, such as a changelog. Two writers of it cannot break each other's work."""
    return kinds.kind_of(path) is kinds.PROSE


def _spelled_out(patterns: Iterable[str]) -> list[str]:
    spelled = []
    for pattern in map(str.strip, patterns):
        sign = "!" if pattern.startswith("!") else ""
        glob = re.sub(r"\\(?![\[\]])", "/", pattern.removeprefix("!"))  # as typed on Windows
        # In .gitignore `Makefile` means one in any folder, and so would overlap with every other lane.
        glob = glob if re.search(r"[*?]", glob) else f"/{glob}"
        as_route = re.sub(r"(?<!\\)\[", r"\\[", glob)  # app/[id]/page.tsx
        spelled += [sign + each for each in dict.fromkeys([glob, as_route])]
    return spelled


def overlap(first: list[str], second: list[str], root: str) -> str | None:
    """The shortest path in both lanes that is not prose, whether or not it exists.

    Letter case is ignored, as disks may. Each lane is an automaton over the characters of a path; this
    searches their product.
    """
    spelled = _spelled_out([*first, *second])
    folders = {name for glob in spelled for name in glob.split("/")[:-1]}
    machines = [_Automaton(_spelled_out(patterns), root, folders) for patterns in (first, second)]
    written = {*"".join(spelled).lower()} - {*"*?!\\/"}
    filler = next(letter for letter in map(chr, range(ord("x"), 0x110000)) if letter not in written)
    alphabet = [filler, *sorted(written), "/"]
    waiting = deque([("", tuple(machine.start for machine in machines))])
    seen, steps = set(), 0
    while waiting:
        path, states = waiting.popleft()
        at_name = path[-1:] in ("", "/")
        for letter in alphabet[:-1] if at_name else alphabet:
            after = tuple(machine.step(now, letter) for machine, now in zip(machines, states, strict=True))
            is_in_both = letter != "/" and all(map(_Automaton.accepts, machines, after))
            if is_in_both and not is_free_to_all(path + letter):
                return path + letter
            steps += 4  # a turn of this loop counts as a few of the automata's steps
            if steps + sum(machine.steps for machine in machines) > _MOST_STEPS:
                return "some of these paths, for all that can be told of globs this intricate"
            if all(after) and (after, letter == "/") not in seen:
                seen.add((after, letter == "/"))
                waiting.append((path + letter, after))
    return None


State = frozenset[tuple[int, int]]  # which glob, and how many of its tokens are taken


class _Automaton:
    def __init__(self, patterns: list[str], root: str, folders: set[str]) -> None:
        self.globs = [
            (not pattern.startswith("!"), _tokens(parts))
            for pattern in patterns
            for parts in _readings(pattern.removeprefix("!"), root, folders)
        ]
        self.steps = 0
        self.step = cache(self._step)
        self.start = self._with_skips(((index, 0) for index in range(len(self.globs))), at_name=True)

    def accepts(self, state: State) -> bool:
        finished = [index for index, at in state if at == len(self.globs[index][1])]
        return bool(finished) and self.globs[max(finished)][0]

    def _step(self, state: State, letter: str) -> State:
        self.steps += len(state)
        moved = []
        for index, at in state:
            for token in self.globs[index][1][at : at + 1]:
                if token == "**" or (token == "*" and letter != "/"):
                    moved.append((index, at))
                elif token == letter or (letter != "/" and token[0] in "?[" and fnmatchcase(letter, token)):
                    moved.append((index, at + 1))
        return self._with_skips(moved, at_name=letter == "/")

    def _with_skips(self, places: Iterable[tuple[int, int]], at_name: bool) -> State:
        reached = set()
        for index, at in places:
            tokens = self.globs[index][1]
            reached.add((index, at))
            while at < len(tokens) and (tokens[at] == "*" or (tokens[at] == "**" and at_name)):
                at += 1
                reached.add((index, at))
        return frozenset(reached)


def _readings(glob: str, root: str, folders: set[str]) -> list[list[str]]:
    """The glob's names as a file, and as a folder with anything below it."""
    parts = [part for part in glob.split("/") if part not in ("", ".")]
    if "/" not in glob.rstrip("/"):
        parts.insert(0, "**")
    below = [*parts, "**", "*"]
    if not parts or glob.endswith(("/", "**")):
        return [below]
    # What looks like a file is not read as a folder, or `*.py` and `*.js` would overlap in a.py/b.js.
    place = os.path.join(root, *parts)
    like_a_file = re.search(r"\.[a-z0-9*\[\]]{1,8}$", parts[-1]) or os.path.isfile(place)
    is_known_folder = parts[-1] in folders or os.path.isdir(place)
    if like_a_file and not is_known_folder:
        return [parts]
    return [parts, below]


def _tokens(parts: list[str]) -> list[str]:
    tokens: list[str] = []
    for part in parts:
        found = re.findall(_TOKEN, part.lower().replace("[^", "[!"))
        name = ["*" if token[0] == "*" else token.removeprefix("\\") for token in found]
        tokens += ["**"] if part == "**" else [*name, "/"]
    return tokens[:-1]
