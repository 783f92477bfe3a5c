"""Keep the readings of a change's files within a bound."""

from collections.abc import Iterable, Iterator

from rdd.model.change import FileChange

_MOST_BYTES_KEPT_READ = 16 * 1024 * 1024


def in_turn(files: Iterable[FileChange]) -> Iterator[FileChange]:
    """Each file in turn. Past the bound, a file's reading is dropped as soon as its turn is over.

    A reading is many times the size of its text, so it is better to read the rest of a huge change again.
    """
    size = 0
    for file in files:
        yield file
        size += len(file.old_bytes) + len(file.new_bytes)
        if size > _MOST_BYTES_KEPT_READ:
            from rdd.risk.reading import Reading  # a small edit of prose loads no parser

            file.forget(Reading)
