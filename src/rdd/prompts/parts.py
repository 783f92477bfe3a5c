"""Cut a change into small parts of related files. It needs no parser, and is the same in every process."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from rdd.context import rows, shown
from rdd.context.relevance import Purpose, family, purpose_of, stem
from rdd.model.change import FileChange
from rdd.prompts.excerpts import Excerpt, summary_of

_USUAL_SIZE = 31_000  # about 27,000 characters of `git diff`. A reader of more finds less in each.
_TOLERANCE = 1.4  # a part may be so much larger, to keep related code together
_ROOM_FOR_INSTRUCTIONS = 24_000
_LEAST_FOR_INSTRUCTIONS = 5_200
_SHARE_OF_THE_DIFF = 0.75  # the rest is for whole functions, related code and looks
_MOST_NAMESAKES = 200
_STARTS_A_DEFINITION = re.compile(r" *\d+ [-+]\|(?:\t| {2,4})?[^\s})\]]")

Group = list[Excerpt]  # to be read together


class Part:
    """As much of the change as one prompt holds."""

    def __init__(self, excerpts: Iterable[Excerpt]) -> None:
        self.excerpts = list(excerpts)
        self.text = "".join(excerpt.text for excerpt in self.excerpts)
        self.pieces = {excerpt.file: excerpt.piece for excerpt in self.excerpts}

    def only(self, files: Collection[FileChange]) -> "Part":
        return Part(excerpt for excerpt in self.excerpts if excerpt.file in files)

    @property
    def in_lines(self) -> list[Excerpt]:
        return [excerpt for excerpt in self.excerpts if not excerpt.summary]

    def widened(self, spare: int) -> "Part":
        """The same changed lines, with as much of their functions as `spare` more characters allow."""
        widest = {excerpt.file: excerpt for excerpt in self.excerpts}
        growing = self.in_lines
        for width in shown.WIDTHS:
            offers = [one.widened(shown.shown_indexes(one.file, width)) for one in growing]
            growths = {one: len(one.text) - len(widest[one.file].text) for one in offers}
            growing = []
            for offer in sorted(offers, key=growths.__getitem__):
                if growths[offer] <= spare:
                    spare -= growths[offer]
                    widest[offer.file] = offer
                    growing.append(offer)
        return Part(widest.values())


def parts(
    files: Iterable[FileChange], high_risk: Collection[str], prompt_size: int, generated: Collection[str]
) -> list[Part]:
    """Every changed line is in exactly one. High-risk code comes first, and so fills few of them."""
    room = _room(prompt_size)
    most = min(int(_USUAL_SIZE * _TOLERANCE), room)
    groups = _groups(_excerpts(files, generated, room), set(high_risk))
    groups = [smaller for group in groups for smaller in _cut_down(group, most)]
    left = sum(map(_size, groups))
    filled: list[Part] = []
    while groups:
        # Equal parts, so that no run is spent on a scrap.
        aim = left if left <= most else left / math.ceil(left / min(_USUAL_SIZE, room))
        filled.append(Part(_take(groups, aim, most)))
        left -= len(filled[-1].text)
    return filled


def first_part(files: Iterable[FileChange], prompt_size: int, generated: Collection[str]) -> Part:
    """For a reader who is to have them all: as many, in that order, as a prompt can hold."""
    room = _room(prompt_size)
    groups = [group for one in _excerpts(files, generated, room) for group in _cut_down([one], room)]
    return Part(_take(groups, math.inf, room))


def _room(prompt_size: int) -> int:
    after_instructions = max(prompt_size - _ROOM_FOR_INSTRUCTIONS, prompt_size // 2)
    return min(int(after_instructions * _SHARE_OF_THE_DIFF), prompt_size - _LEAST_FOR_INSTRUCTIONS)


def _excerpts(files: Iterable[FileChange], generated: Collection[str], room: int) -> Iterator[Excerpt]:
    generated = set(generated)
    for file in files:
        excerpt = Excerpt(file, shown.margins(file), summary_of(file, file.path in generated))
        has_room_for_margins = len(excerpt.rows[0]) + max(map(len, excerpt.rows)) < room * _SHARE_OF_THE_DIFF
        yield excerpt if has_room_for_margins else excerpt.widened(set())


def _size(group: Group) -> int:
    return sum(len(excerpt.text) for excerpt in group)


def _take(groups: list[Group], aim: float, most: int) -> Group:
    """Removes from the start of `groups` what comes nearest to `aim`."""
    taken: Group = []
    used = count = 0
    for group in groups:
        size = _size(group)
        is_same_file = bool(taken) and taken[-1].file is group[0].file  # a part has one piece of a file
        if taken and (is_same_file or used + size > most or used + size / 2 > aim):
            break
        taken += group
        used += size
        count += 1
    del groups[:count]
    return taken


def _groups(excerpts: Iterable[Excerpt], high_risk: set[str]) -> list[Group]:
    """Each file with its namesakes in that folder, such as its header, and then its tests."""
    groups: dict[tuple[str, str], Group] = {}
    tests = []
    for excerpt in sorted(excerpts, key=lambda one: one.file.path):
        if purpose_of(excerpt.file.path) is Purpose.TEST:
            tests.append(excerpt)
        else:
            groups.setdefault(_home(excerpt.file.path), []).append(excerpt)
    subjects = _Subjects(groups)
    for test in tests:
        groups.setdefault(subjects.of(test) or _home(test.file.path), []).append(test)

    def order(home: tuple[str, str]) -> tuple[object, ...]:
        paths = [excerpt.file.path for excerpt in groups[home]]
        return high_risk.isdisjoint(paths), min(map(purpose_of, paths)), home

    return [groups[home] for home in sorted(groups, key=order)]


def _home(path: str) -> tuple[str, str]:
    return path.rpartition("/")[0], stem(path).lower()


class _Subjects:
    """Finds the changed code that a test is about."""

    def __init__(self, groups: dict[tuple[str, str], Group]) -> None:
        self._by_stem: dict[str, list[tuple[str, str]]] = {}
        self._families = {home: {family(one.file.path) for one in group} for home, group in groups.items()}
        for home in groups:
            self._by_stem.setdefault(home[1], []).append(home)

    def of(self, test: Excerpt) -> tuple[str, str] | None:
        """Its namesake in the most similar folder, or else the file whose name its changed lines say most."""
        folder, name = _home(test.file.path)
        if name not in self._by_stem:
            words = re.findall(r"\w{4,}", f"{test.file.path} {test.text}".lower())
            named = Counter(word for word in words if word in self._by_stem)
            if not named:
                return None
            [(name, _)] = named.most_common(1)
        folders, language = set(folder.split("/")), family(test.file.path)
        return max(
            self._by_stem[name][:_MOST_NAMESAKES],
            key=lambda home: (
                home[0] == folder,
                language in self._families[home],
                len(folders & {*home[0].split("/")}),
            ),
        )


def _cut_down(group: Group, most: int) -> list[Group]:
    """A group that no part can hold falls into its files, and such a file into pieces."""
    if _size(group) <= most:
        return [group]
    return [[piece] for excerpt in group for piece in _pieces(excerpt, most)]


def _pieces(excerpt: Excerpt, most: int) -> Iterator[Excerpt]:
    size = len(excerpt.text)
    if size <= most:
        yield excerpt
        return
    aim = size / math.ceil(size / min(_USUAL_SIZE, most))
    opening = len(excerpt.cut_to(range(1, 1)).text)
    start = used = 0
    for number, row in enumerate(excerpt.rows):
        is_full = opening + used + len(row) > most
        if number > max(start, 1) and (
            is_full or (used >= aim and _is_a_seam(excerpt.rows[number - 1], row))
        ):
            yield excerpt.cut_to(range(start, number))
            start, used = number, 0
        used += len(row)
    yield excerpt.cut_to(range(start, len(excerpt.rows)))


def _is_a_seam(before: str, after: str) -> bool:
    """Between two hunks, or where a definition seems to follow an empty line."""
    return after.startswith(rows.GAP) or (before.endswith("|\n") and bool(_STARTS_A_DEFINITION.match(after)))
