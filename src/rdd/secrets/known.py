"""The secrets of one review, to hide where they turn up again: in other files, or in a model's words."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import msgspec

from rdd.secrets.marks import with_marks, without_marks
from rdd.secrets.repeats import Repeats

Record = TypeVar("Record")
File = tuple[str, str]  # a path and its text

# Fields by which a record is looked up. They hold no model's words.
_IDENTIFIERS = frozenset(
    ("id", "finding_id", "word", "path", "digest", "source", "rule", "side", "state", "severity", "outcome")
)


class KnownSecrets:
    """`files` is called when they are first needed, so making one costs nothing."""

    def __init__(self, files: Callable[[], Iterable[File]] = tuple) -> None:
        self._files = files
        self._repeats = Repeats(self._values)
        self._earlier: KnownSecrets | None = None

    def _values(self) -> Iterator[str]:
        from rdd.secrets.search import by_place, distinctive

        for path, text in self._files():
            yield from distinctive(text, by_place(text, [path]))

    def including(self, files: Callable[[], Iterable[File]]) -> "KnownSecrets":
        wider = KnownSecrets(files)
        wider._earlier = self
        return wider

    def repeats(self) -> list[Repeats]:
        """For a caller that puts something other than a mark in a secret's place."""
        if self._earlier:
            return [*self._earlier.repeats(), self._repeats]
        return [self._repeats]

    def hide(self, text: str) -> str:
        """For text that has been through `shown`, and with the same marks."""
        if self._earlier:
            text = self._earlier.hide(text)
        return with_marks(text, self._repeats.find(text))

    def redact(self, text: str) -> str:
        """With plain marks, which may be stored."""
        return without_marks(self.hide(text))

    def redact_all(self, record: Record) -> Record:
        """In every string of a Struct."""
        return msgspec.convert(self._walk(msgspec.to_builtins(record)), type(record))

    def _walk(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: item if key in _IDENTIFIERS else self._walk(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self._walk(item) for item in value]
        return self.redact(value) if isinstance(value, str) else value
