"""Fill a budget with the code that bears most on a change, and say what was left out."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from rdd.context import rows
from rdd.context.candidates import Candidate, Candidates, Reason
from rdd.context.changed import has_rows, new_side, touched_lines
from rdd.context.cues import Cue, cues_of
from rdd.context.places import Role, SourceFile
from rdd.context.relevance import Nearness, purpose_of
from rdd.context.shown import ranges_of, shown_indexes
from rdd.context.survey import Survey
from rdd.context.tree import Tree
from rdd.model.change import FileChange, lines_of
from rdd.secrets.files import holds_secrets
from rdd.support.text import count, some

_MOST_FILES_STUDIED = 200
_LEAST_WORTH = 0.02
_REPEAT_DISCOUNT = 0.8  # each further place for the same reason teaches less
_NEIGHBOUR_DISCOUNT = 0.96
_SIZE_OF_NO_CONSEQUENCE = 600  # characters; below it, smaller is hardly better
_HEADING_ALLOWANCE = 160
_LEFT_OUT_SHARE, _MOST_LEFT_OUT = 0.1, 1_800  # of the budget, and in characters
_MOST_REASONS = 6
_MOST_NAMES_LISTED = 12
_STRONG_CUE = 0.5


class Excerpt(NamedTuple):
    path: str
    lines: list[range]  # indexed from zero
    why: str
    text: str  # with its heading


class Context(NamedTuple):
    excerpts: list[Excerpt]  # one for each file, the most relevant first
    left_out: list[str]

    @property
    def text(self) -> str:
        listed = "".join(f"- {line}\n" for line in self.left_out)
        return "".join(excerpt.text for excerpt in self.excerpts) + (f"LEFT OUT\n{listed}" if listed else "")


def choose(files: Sequence[FileChange], tree: Tree, budget: int) -> Context:
    """Code to show beside the diff of `files`, in at most `budget` characters, with none of its lines."""
    in_diff = [file for file in files if has_rows(file)]
    # Product code goes first, so that many tests or documents cannot crowd it out.
    studied = sorted(in_diff, key=lambda file: purpose_of(file.path))[:_MOST_FILES_STUDIED]
    cues = cues_of(studied, moved=files)
    nearness = Nearness(files, _words_that_name_files(studied, cues))
    survey = Survey(tree, cues, nearness)

    changed = {
        file: _as_source(file, tree) for file in studied if file.new_lines and not holds_secrets(file.path)
    }
    others = survey.open_best(already_open={file.path for file in in_diff})
    candidates = Candidates(cues, survey, nearness)
    candidates.add_places([*changed.values(), *others])
    for file, source in changed.items():
        candidates.add_neighbours(source, touched_lines(file))

    selection = _Selection({file.path: shown_indexes(file) for file in changed})
    selection.fill(candidates.all(), budget - min(int(budget * _LEFT_OUT_SHARE), _MOST_LEFT_OUT))
    opened = {*(file.path for file in studied), *(source.path for source in others)}
    left_out = [
        *_limits_of_the_search(tree, survey, unstudied=len(in_diff) - len(studied)),
        *_names_left_out(cues, survey, selection.omitted(candidates.all()), opened),
    ]
    return _within(budget, selection.excerpts(), left_out)


def _as_source(file: FileChange, tree: Tree) -> SourceFile:
    return SourceFile(file.path, lines_of(tree.secrets.hide(file.shown("new"))), new_side(file).outline)


def _words_that_name_files(files: list[FileChange], cues: dict[str, Cue]) -> set[str]:
    """Code that says `Freezer` probably means freezer.go, whether or not it imports that by name."""
    words = {name.lower() for name, cue in cues.items() if cue.definition >= _STRONG_CUE}
    for file in files:
        for index in new_side(file).outline.imports:
            words.update(re.findall(r"[\w-]+", file.new_lines[index]))
    return words


class _Selection:
    def __init__(self, in_diff: dict[str, set[int]]) -> None:
        self._in_diff = in_diff
        self._seen = defaultdict(set, {path: set(lines) for path, lines in in_diff.items()})
        self._taken: dict[str, list[Candidate]] = {}
        self._times_given: Counter[Reason] = Counter()

    def fill(self, candidates: list[Candidate], room: int) -> None:
        queue = [(-self._priority(candidate), number) for number, candidate in enumerate(candidates)]
        heapq.heapify(queue)
        while queue:
            _, number = heapq.heappop(queue)
            candidate = candidates[number]
            priority = self._priority(candidate)
            if queue and priority < -queue[0][0]:  # what was taken since has lowered it
                heapq.heappush(queue, (-priority, number))
            elif priority and self._cost(candidate) <= room:
                room -= self._cost(candidate)
                self._take(candidate)

    def excerpts(self) -> list[Excerpt]:
        excerpts = []
        for path, taken in self._taken.items():
            indexes = self._seen[path] - self._in_diff.get(path, set())
            why = _why(taken)
            text = rows.heading(path, why) + rows.rows(taken[0].file.lines, indexes)
            excerpts.append(Excerpt(path, ranges_of(indexes), why, text))
        return excerpts

    def omitted(self, candidates: list[Candidate]) -> dict[str, list[str]]:
        """For each name, the files with a place that is not shown."""
        omitted = defaultdict(list)
        for candidate in candidates:
            for reason, index in candidate.named_at.items():
                if index not in self._seen[candidate.file.path]:
                    omitted[reason.name].append(candidate.file.path)
        return omitted

    def _priority(self, candidate: Candidate) -> float:
        seen = self._seen[candidate.file.path]
        if sum(candidate.worth.values()) < _LEAST_WORTH or candidate.lines <= seen:
            return 0.0
        worth = 0.0
        for reason, value in candidate.worth.items():
            if reason.role is Role.NEIGHBOUR:
                worth += value * _NEIGHBOUR_DISCOUNT ** self._times_given[reason]
            elif candidate.named_at[reason] not in seen:
                worth += value * _REPEAT_DISCOUNT ** self._times_given[reason]
            elif reason.role is Role.DEFINES:  # the diff or another excerpt may show only its start
                worth += value / 2
        return float(worth / (self._cost(candidate) + _SIZE_OF_NO_CONSEQUENCE) ** 0.6)

    def _cost(self, candidate: Candidate) -> int:
        path = candidate.file.path
        unseen = set(candidate.lines - self._seen[path])
        heading = 0 if path in self._taken else len(rows.quoted(path)) + _HEADING_ALLOWANCE + len(rows.GAP)
        gaps = sum(index - 1 not in unseen for index in unseen)
        return heading + rows.size(candidate.file.lines, unseen) + gaps * len(rows.GAP)

    def _take(self, candidate: Candidate) -> None:
        self._seen[candidate.file.path] |= candidate.lines
        self._taken.setdefault(candidate.file.path, []).append(candidate)
        self._times_given.update(candidate.worth.keys())


def _why(taken: list[Candidate]) -> str:
    """Such as `defines parse, Url; uses connect`."""
    best = [max(candidate.worth, key=candidate.worth.__getitem__) for candidate in taken]
    names: dict[Role, list[str]] = defaultdict(list)
    for reason in list(dict.fromkeys(best))[:_MOST_REASONS]:
        names[reason.role].append("" if reason.role is Role.NEIGHBOUR else reason.name)
    why = "; ".join(f"{role} {', '.join(names[role])}".strip() for role in Role if role in names)
    return why[: _HEADING_ALLOWANCE - len(rows.heading("", ""))]


def _limits_of_the_search(tree: Tree, survey: Survey, unstudied: int) -> list[str]:
    limits = []
    if unstudied:
        limits.append(f"Nothing was looked up for {count(unstudied, 'changed file')}: there are too many.")
    if not tree.is_whole():
        limits.append("This clone lacks some of the repository's files, and they were not searched.")
    if survey.unsearched:
        limits.append(f"The {count(survey.unsearched, 'file')} farthest from the change were not searched.")
    return limits


def _names_left_out(
    cues: dict[str, Cue], survey: Survey, omitted: dict[str, list[str]], opened: set[str]
) -> list[str]:
    """What changed comes first, then rare names: a reviewer can afford to look at all of their places."""
    lines = []
    for name, cue in cues.items():
        unopened = [path for path in survey.mentioned_in.get(name, []) if path not in opened]
        paths = list(dict.fromkeys([*omitted.get(name, []), *unopened]))
        if paths and not cue.home and max(cue.uses, cue.definition) >= _STRONG_CUE:
            worth = max(cue.uses, cue.definition) / len(paths) ** 0.5
            lines.append(
                (not cue.is_changed, -worth, f"more of {name}, in {some(map(rows.quoted, paths), 3)}")
            )
    return [line for *_, line in sorted(lines)[:_MOST_NAMES_LISTED]]


def _within(budget: int, excerpts: list[Excerpt], left_out: list[str]) -> Context:
    room = min(budget - len(Context(excerpts, [""]).text), _MOST_LEFT_OUT)
    listed = []
    for line in left_out:
        room -= len(f"- {line}\n")
        if room < 0:
            break
        listed.append(line)
    return Context(excerpts, listed)
