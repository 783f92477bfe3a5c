"""A comment passes unread. If a later edit makes code of it, nobody has read that code."""

from collections.abc import Iterable

from rdd.model.change import Edit, FileChange
from rdd.review.admission import digest
from rdd.review.content_cache import ContentCache
from rdd.review.lines import words_in


def wakes_unread_lines(unread: Iterable[Edit], whole: Edit, cache: ContentCache) -> bool:
    """Whether `whole` adds, as code, a line that one of the low-risk edits `unread` added as a comment."""
    dormant: set[str] = set()
    for edit in filter(cache.has, unread):
        dormant |= _added_lines(cache.file(edit), as_code=False)
    return (
        bool(dormant)
        and cache.has(whole)
        and not dormant.isdisjoint(_added_lines(cache.file(whole), as_code=True))
    )


def _added_lines(file: FileChange, as_code: bool) -> set[str]:
    from rdd.risk.reading import read  # it loads the parser

    added = [(number, line) for number, line in file.changed("new") if words_in(line)]
    code = read(file).new.code if added else []
    return {digest(line) for number, line in added if bool(words_in(code[number - 1])) == as_code}
