"""Fill a budget with the code that bears most on a change, and say what was left out."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from rdd.context import rows
from rdd.context.candidates import Candidate, Reason, candidates
from rdd.context.changed import has_rows, new_side
from rdd.context.cues import Cue, cues_of
from rdd.context.places import Role, SourceFile
from rdd.context.relevance import Nearness, purpose_of
from rdd.context.survey import Survey
from rdd.context.ties import Origin, Ties
from rdd.context.tree import Tree, shown_files
from rdd.model.change import FileChange, lines_of
from rdd.secrets.files import holds_secrets
from rdd.support.text import count, some

_MOST_FILES_STUDIED = 200
_LEAST_WORTH = 0.15
_REPEAT_DISCOUNT = 0.6  # each further place for the same reason teaches less
_SIZE_OF_NO_CONSEQUENCE = 600  # characters; below it, smaller is hardly better
_MOST_WHY = 60
_LEFT_OUT_SHARE, _MOST_LEFT_OUT = 0.15, 500  # of the budget, and in characters
_MOST_REASONS = 6


class Excerpt(NamedTuple):
    path: str
    indexes: set[int]
    why: str
    text: str  # with its heading


class Context(NamedTuple):
    excerpts: list[Excerpt]  # one for each file, the most relevant first
    left_out: list[str]

    @property
    def text(self) -> str:
        listed = "".join(f"- {line}\n" for line in self.left_out)
        return "".join(excerpt.text for excerpt in self.excerpts) + (f"LEFT OUT\n{listed}" if listed else "")


def choose(files: Sequence[FileChange], tree: Tree, budget: int, seen: Mapping[str, set[int]]) -> Context:
    """Code to show beside the diff of `files`, in at most `budget` characters, less the lines in `seen`."""
    search = _search_for(tuple(files), tree)
    selection = _Selection(seen, tree)
    selection.fill(search.candidates, budget - min(int(budget * _LEFT_OUT_SHARE), _MOST_LEFT_OUT))
    left_out = [
        *_limits_of_the_search(
            tree, search.survey, unstudied=max(sum(map(has_rows, files)) - _MOST_FILES_STUDIED, 0)
        ),
        *_users_left_out(search, selection.omitted(search.candidates)),
    ]
    return _within(budget, selection.excerpts(), left_out)


def definitions_of(
    names: list[str], path: str, tree: Tree, budget: int, seen: Mapping[str, set[int]]
) -> Context:
    """What those names mean in that file."""
    sources = [SourceFile(path, lines) for _, lines in shown_files(tree, [path])]
    text, imports = (sources[0].text, sources[0].imports) if sources else ("", [])
    origins = {path: Origin(path, text, [*imports, *names])}  # a claim's word is as good as an import
    cues = {name: Cue(definition=1.0, origins={path}) for name in names}
    selection = _Selection(seen, tree)
    selection.fill(_Search(cues, origins, sources, tree).candidates, budget)
    return Context(selection.excerpts(), [])


@lru_cache(maxsize=2)  # a long file fills many parts in a row
def _search_for(files: tuple[FileChange, ...], tree: Tree) -> "_Search":
    # Product code goes first, so that many tests or documents cannot crowd it out.
    studied = sorted(filter(has_rows, files), key=lambda file: purpose_of(file.path))[:_MOST_FILES_STUDIED]
    changed = {file.path: _as_source(file, tree) for file in studied if not holds_secrets(file.path)}
    origins = {file.path: _origin(file, changed.get(file.path)) for file in files}
    return _Search(cues_of(studied, moved=files), origins, list(changed.values()), tree)


def _as_source(file: FileChange, tree: Tree) -> SourceFile:
    return SourceFile(file.path, lines_of(tree.secrets.hide(file.shown("new"))), new_side(file).outline)


def _origin(file: FileChange, source: SourceFile | None) -> Origin:
    former_path = file.edit.before.path if file.edit.before else ""
    if not source:
        return Origin(file.path, "", [], former_path)
    return Origin(file.path, file.shown("old") + source.text, source.imports, former_path)


class _Search:
    def __init__(
        self, cues: dict[str, Cue], origins: dict[str, Origin], sources: list[SourceFile], tree: Tree
    ) -> None:
        nearness = Nearness(origins, {word for origin in origins.values() for word in origin.imported})
        self.cues, self.survey = cues, Survey(tree, cues, nearness)
        files = [*sources, *self.survey.open_best(already_open=set(origins))]
        self.candidates = candidates(cues, files, self.survey, Ties(origins, self.survey), nearness)


class _Selection:
    def __init__(self, in_diff: Mapping[str, set[int]], tree: Tree) -> None:
        self._in_diff, self._tree = in_diff, tree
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
            text = rows.heading(path, why, bool(self._tree.change_of(path))) + rows.rows(
                taken[0].file.lines, indexes
            )
            excerpts.append(Excerpt(path, indexes, why, text))
        return excerpts

    def omitted(self, candidates: list[Candidate]) -> dict[str, list[str]]:
        """For each name, the files with a use that is not shown."""
        omitted = defaultdict(list)
        for candidate in candidates:
            for reason, index in candidate.named_at.items():
                if reason.role is Role.USES and index not in self._seen[candidate.file.path]:
                    omitted[reason.name].append(candidate.file.path)
        return omitted

    def _priority(self, candidate: Candidate) -> float:
        seen = self._seen[candidate.file.path]
        worth = 0.0
        for reason, value in candidate.worth.items():
            if candidate.named_at[reason] not in seen:
                worth += value * _REPEAT_DISCOUNT ** self._times_given[reason]
            elif reason.role is Role.DEFINES:  # the diff or another excerpt may show only its start
                worth += value / 4
        is_faint = sum(candidate.worth.values()) < _LEAST_WORTH or worth < _LEAST_WORTH / 2
        if is_faint or candidate.lines <= seen:
            return 0.0
        return float(worth / (self._cost(candidate) + _SIZE_OF_NO_CONSEQUENCE) ** 0.6)

    def _cost(self, candidate: Candidate) -> int:
        path = candidate.file.path
        unseen = set(candidate.lines - self._seen[path])
        heading = 0 if path in self._taken else len(rows.heading(path, rows.GAP, True)) + _MOST_WHY
        gaps = sum(index - 1 not in unseen for index in unseen)
        return heading + rows.size(candidate.file.lines, unseen) + gaps * len(rows.GAP)

    def _take(self, candidate: Candidate) -> None:
        self._seen[candidate.file.path] |= candidate.lines
        self._taken.setdefault(candidate.file.path, []).append(candidate)
        self._times_given.update(candidate.worth.keys())


def _why(taken: list[Candidate]) -> str:
    """Such as `defines parse, Url; uses connect`."""
    best = [max(candidate.worth, key=candidate.worth.__getitem__) for candidate in taken]
    reasons = list(dict.fromkeys(best))[:_MOST_REASONS]
    while len(reasons) > 1 and len(_worded(reasons)) > _MOST_WHY:
        reasons.pop()
    return _worded(reasons)[:_MOST_WHY]


def _worded(reasons: list[Reason]) -> str:
    names = {role: [reason.name for reason in reasons if reason.role is role] for role in Role}
    return "; ".join(f"{role} {', '.join(names[role])}" for role in Role if names[role])


def _limits_of_the_search(tree: Tree, survey: Survey, unstudied: int) -> list[str]:
    limits = []
    if unstudied:
        limits.append(f"Nothing was looked up for {count(unstudied, 'changed file')}: there are too many.")
    if not tree.is_whole():
        limits.append("This clone lacks some of the repository's files, and they were not searched.")
    if survey.unsearched:
        limits.append(f"The {count(survey.unsearched, 'file')} farthest from the change were not searched.")
    return limits


def _users_left_out(search: _Search, omitted: dict[str, list[str]]) -> list[str]:
    """Of what changed. The fewest first: a reviewer can afford to look at all of those."""
    lines = []
    for name, cue in search.cues.items():
        if cue.is_changed and name in omitted:
            unopened = [path for path in search.survey.mentioned_in[name] if path not in search.survey.opened]
            paths = list(dict.fromkeys([*omitted[name], *unopened]))
            lines.append(
                (-cue.uses, len(paths), f"more uses of {name}, in {some(map(rows.quoted, paths), 1)}")
            )
    return [line for *_, line in sorted(lines)]


def _within(budget: int, excerpts: list[Excerpt], left_out: list[str]) -> Context:
    room = min(budget - len(Context(excerpts, [""]).text), _MOST_LEFT_OUT)
    listed = []
    for line in left_out:
        room -= len(f"- {line}\n")
        if room < 0:
            break
        listed.append(line)
    return Context(excerpts, listed)
