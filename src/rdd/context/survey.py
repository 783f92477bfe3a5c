"""Search the tree's real code for a change's names, and open the files that promise most."""

from collections import defaultdict

from rdd.context.cues import Cue
from rdd.context.mentions import NameFinder, likely_defined
from rdd.context.places import SourceFile
from rdd.context.relevance import Nearness, is_real_code
from rdd.context.tree import Tree, shown_files
from rdd.secrets.files import holds_secrets

_MOST_BYTES_SEARCHED = 96 * 1024 * 1024
_MOST_BYTES_OPENED = 2 * 1024 * 1024
_MOST_FILE_BYTES = 600_000  # a larger one is generated
_MOST_FILES_OPENED = 50
_NEAREST_FOR_A_NAME = 300  # files; of a name in more, the others are only counted


class Survey:
    def __init__(self, tree: Tree, cues: dict[str, Cue], nearness: Nearness) -> None:
        self._tree, self._cues, self._nearness = tree, cues, nearness
        self.mentioned_in: dict[str, list[str]] = defaultdict(list)  # by name, nearest first
        self.unsearched = 0
        self.defined_in: dict[str, list[str]] = defaultdict(list)  # at a guess
        self._sizes: dict[str, int] = {}
        self.opened: set[str] = set()
        shared = [name for name, cue in cues.items() if cue.is_shared]
        if shared:
            self._search(NameFinder(shared))

    def open_best(self, already_open: set[str]) -> list[SourceFile]:
        promise = self._promise()
        chosen: list[str] = []
        room = _MOST_BYTES_OPENED
        for path in sorted(promise.keys() - already_open, key=lambda path: (-promise[path], path)):
            if self._sizes[path] <= room and len(chosen) < _MOST_FILES_OPENED:
                chosen.append(path)
                room -= self._sizes[path]
        self.opened = {*already_open, *chosen}
        return [SourceFile(path, lines) for path, lines in shown_files(self._tree, chosen)]

    def _search(self, finder: NameFinder) -> None:
        paths = [path for path in self._tree.paths() if is_real_code(path) and not holds_secrets(path)]
        paths.sort(key=self._nearness.of, reverse=True)
        searched = 0
        for path, content in self._tree.read_each(paths):
            if searched > _MOST_BYTES_SEARCHED:
                self.unsearched = len(paths) - paths.index(path)
                return
            if len(content) <= _MOST_FILE_BYTES:
                searched += len(content)
                self._note(path, content, finder.names_in(content))

    def _note(self, path: str, content: bytes, names: list[str]) -> None:
        self._sizes[path] = len(content)
        for name in names:
            self.mentioned_in[name].append(path)
        telling = [name for name in names if len(self.mentioned_in[name]) <= _NEAREST_FOR_A_NAME]
        if telling:
            for name in likely_defined(content).intersection(telling):
                self.defined_in[name].append(path)

    def _promise(self) -> dict[str, float]:
        """A name's weight is shared among the files that have it, so a rare name counts for more."""
        promise: dict[str, float] = defaultdict(float)
        for name, paths in self.mentioned_in.items():
            cue = self._cues[name]
            definers = self.defined_in[name] or paths
            of_a_definition = cue.definition / len(definers)
            for path in paths[:_NEAREST_FOR_A_NAME]:
                promise[path] += cue.uses / len(paths)
            for path in definers[:_NEAREST_FOR_A_NAME]:
                promise[path] += of_a_definition
        return {path: worth * self._nearness.of(path) for path, worth in promise.items()}
