"""The code as a change leaves it, looked up by the paths that an earlier review knew."""

from collections.abc import Callable

from rdd.model.change import FileChange, Version


class PresentCode:
    def __init__(
        self, changed_files: list[FileChange], read_unchanged: Callable[[str], FileChange | None]
    ) -> None:
        """`read_unchanged` gives a file of the base, as a change from itself to itself."""
        self.changed_files = changed_files
        self._read_unchanged = read_unchanged
        self._by_path = {file.edit.before.path: file for file in changed_files if file.edit.before}
        self._by_path |= {file.path: file for file in changed_files}

    def changed_file(self, path: str) -> FileChange | None:
        """The one that has this path, or had it before the change renamed it."""
        return self._by_path.get(path)

    def file(self, path: str) -> FileChange | None:
        return self.changed_file(path) or self._read_unchanged(path)

    def version(self, path: str) -> Version | None:
        file = self.file(path)
        return file.edit.after if file else None
