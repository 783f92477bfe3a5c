"""What a reviewer may ask to see of the frozen tree, in place of an answer."""

from msgspec import Struct


class Look(Struct, frozen=True, omit_defaults=True):
    """At least one of `symbol`, `word`, `text` and `path` is set. All are a model's words, and unchecked."""

    symbol: str | None = None  # its definitions and uses
    text: str | None = None  # a literal search
    path: str | None = None  # that file, or its lines from `first` to `last`
    first: int | None = None
    last: int | None = None
    word: str | None = None  # a search that matches no part of a longer word
