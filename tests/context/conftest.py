import os
import re
from unittest import mock

import pytest

from rdd.context import choice, looks, shown
from rdd.git.freeze import freeze
from rdd.git.frozen_tree import FrozenTree, unlike_head
from rdd.git.repo import find
from rdd.git.snapshot import Snapshot
from rdd.model.change import Scope
from rdd.model.look import Look


class Frozen:
    """A place's change as it is now, and its tree, read after the scratch folder has gone."""

    def __init__(self, place, keep_unlike_head=True):
        with mock.patch.dict(os.environ, place.env, clear=True):
            repo = find(str(place.path))
            with Snapshot(repo) as snapshot:
                frozen = freeze(snapshot, Scope())
                unlike = unlike_head(snapshot, frozen.base.commit, frozen.head)
        self.base, self.files = frozen.base.commit, frozen.files
        self.tree = FrozenTree(repo, self.base, frozen.head, self.files, unlike if keep_unlike_head else None)

    def choose(self, budget=20_000):
        seen = {file.path: shown.shown_indexes(file, shown.WIDTHS[0]) for file in self.files}
        return choice.choose(self.files, self.tree, budget, seen)

    def look(self, budget=20_000, **asked):
        return looks.answer([Look(**asked)], self.tree, budget, {})

    def shown(self, path):
        [file] = [file for file in self.files if file.path == path]
        indexes = shown.shown_indexes(file, shown.WIDTHS[-1])
        return [line for at, line in enumerate(file.new_lines) if at in indexes]

    def chosen_rows(self, budget=20_000):
        """Each row as (path, text), after proving that it has its line's number."""
        contents = dict(self.tree.read_each(self.tree.paths()))
        rows = []
        for excerpt in self.choose(budget).excerpts:
            lines = contents[excerpt.path].decode().splitlines()
            for number, text in re.findall(r"(?m)^ *(\d+)  \|(.*)$", excerpt.text):
                assert lines[int(number) - 1] == text
                rows.append((excerpt.path, text.strip()))
        return rows


@pytest.fixture
def frozen():
    return Frozen
