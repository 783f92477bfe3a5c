"""What this package needs of the frozen tree."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Protocol

from rdd.model.change import FileChange, lines_of
from rdd.model.readable import Readable
from rdd.secrets.known import KnownSecrets


class Tree(Hashable, Protocol):
    secrets: KnownSecrets

    def paths(self) -> list[str]: ...

    def is_whole(self) -> bool:
        """False if this clone lacks some of the tree's files."""

    def read_each(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """The text files among `paths`, in that order."""

    def shown(self, path: str, content: bytes) -> str:
        """What may leave the machine of a file that `read_each` gave."""

    def change_of(self, path: str) -> FileChange | None: ...


def readable_text(tree: Tree, path: str) -> str | None:
    """A file's text, not yet redacted. None if no reviewer could have been shown the file."""
    content = dict(tree.read_each([path])).get(path)
    return None if content is None else Readable(content).text


def shown_files(tree: Tree, paths: Iterable[str]) -> Iterator[tuple[str, list[str]]]:
    """The lines of each. A file is redacted whole before anything is cut from it, as a value spans lines."""
    return ((path, lines_of(tree.shown(path, content))) for path, content in tree.read_each(paths))
