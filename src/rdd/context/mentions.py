"""Find which files mention which names, in one pass over the tree and with no index."""

import re
from collections.abc import Collection, Iterator

# Every byte that cannot be part of a name becomes a space, so that `split` gives the names.
_ONLY_NAMES = bytes(
    byte if byte > 127 or chr(byte).isalnum() or chr(byte) == "_" else ord(" ") for byte in range(256)
)
_WORD_CHARACTER = re.compile(r"\w")
_DEFINITION = re.compile(
    rb"\n(?:[ \t]*+(?:export |pub |async |#)?(?:def|class|func|fn|fun|function|type|struct|enum"
    rb"|interface|trait|module|const|define) (?:\([^)\n]*+\) |self\.)?(\w++)"
    rb"|(?:[ \t]++(?:public|private|protected|static|async) |(?=\w))[^\n(=]{0,120}?\b(\w++) ?[(={])"
)


def _words(content: bytes) -> list[bytes]:
    return content.translate(_ONLY_NAMES).split()


class NameFinder:
    """Its time does not grow with the number of names, as that of `git grep` does."""

    def __init__(self, names: Collection[str]) -> None:
        self._by_word: dict[bytes, list[str]] = {}
        for name in names:
            longest = max(_words(name.encode()), key=len, default=b"")
            self._by_word.setdefault(longest, []).append(name)
        self._words = frozenset(self._by_word)

    def names_in(self, content: bytes) -> list[str]:
        present = sorted(self._words.intersection(_words(content)))
        return [
            name
            for word in present
            for name in self._by_word[word]
            if len(name) == len(word) or name.encode() in content
        ]


def lines_with(needle: str, text: str, whole_word: bool = True) -> Iterator[int]:
    """The index of each line of `text` that has `needle`."""
    index, counted, reported = 0, 0, -1
    start = text.find(needle)
    while start >= 0:
        end = start + len(needle)
        index += text.count("\n", counted, start)
        counted = start
        is_inside_a_word = _WORD_CHARACTER.search(text[start - 1 : start] + text[end : end + 1])
        if index != reported and not (whole_word and is_inside_a_word):
            reported = index
            yield index
        start = text.find(needle, end)


def likely_defined(content: bytes) -> set[str]:
    """A quick guess at what a file defines. It only decides which files are opened first."""
    return {(one or other).decode() for one, other in _DEFINITION.findall(b"\n" + content)}
