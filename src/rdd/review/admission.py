"""Place each finding in the frozen code: lenient about form, strict about fact."""

import hashlib
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from rdd.model.change import FileChange, Side, lines_of
from rdd.model.finding import Finding
from rdd.support.secrets import redact

if TYPE_CHECKING:
    from rdd.reviewers.replies import Claim

_NEARBY = 3  # lines by which a citation may miss, where its quote stands more than once
_MOST_WORDS = 4000
_GUTTER = r"^[\d ]{0,20}[-+| ]\|?"  # what the prompt prints before each line


def digest(line: str) -> str:
    return _hash(" ".join(line.split()))


def _hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:12]


def tidy(words: str) -> str:
    """A model's words, fit to keep."""
    return redact(words)[:_MOST_WORDS]


class Page:
    """One side of one file, as the reviewer saw it."""

    def __init__(self, file: FileChange, side: Side) -> None:
        self.file, self.side = file, side

    @cached_property
    def _shown(self) -> tuple[str, list[int]]:
        text = self.file.new_text if self.side == "new" else self.file.old_text
        lines = [" ".join([*line.split(), ""]) for line in lines_of(redact(text))]
        return "".join(lines), list(accumulate(map(len, lines), initial=0))

    @cached_property
    def changed(self) -> set[int]:
        return {number for number, _ in self.file.changed(self.side)}

    @cached_property
    def numbers_by_digest(self) -> dict[str, list[int]]:
        numbers: dict[str, list[int]] = {}
        for number, line in enumerate(self.file.lines(self.side), 1):
            numbers.setdefault(digest(line), []).append(number)
        return numbers

    def find(self, quote: str) -> list["Place"]:
        text, starts = self._shown
        wanted = " ".join(quote.split())
        places: list[Place] = []
        at = text.find(wanted) if wanted else -1
        while at >= 0:
            first, last = bisect_right(starts, at), bisect_right(starts, at + len(wanted) - 1)
            places.append(Place(self, first, last))
            at = text.find(wanted, starts[last])
        return places


class Place(NamedTuple):
    page: Page
    first: int
    last: int

    @property
    def is_changed(self) -> bool:
        return not self.page.changed.isdisjoint(range(self.first, self.last + 1))


class Code:
    """The files that findings can be about."""

    def __init__(self, files: Iterable[FileChange]) -> None:
        self._pages: dict[str, list[Page]] = {}
        for file in files:
            self._pages.setdefault(file.path, []).extend([Page(file, "new"), Page(file, "old")])

    def admit(self, claims: Sequence["Claim"], source: str) -> list[Finding]:
        admitted = []
        for claim in dict.fromkeys(claims):
            words = {"quote": tidy(claim.quote), "claim": tidy(claim.claim), "fix": tidy(claim.fix)}
            found = Finding(
                path=tidy(claim.path),
                line=claim.line,
                side=claim.side,
                severity=claim.severity,
                source=source,
                quote=words["quote"],
                claim=words["claim"],
                fix=words["fix"],
            )
            if place := self._place(claim):
                admitted.append(_anchored(found, place))
            else:
                admitted.append(replace(found, state="unanchored", id=_hash(found.path, found.claim)[:8]))
        return _told_apart(admitted)

    def identify(self, builtin: Sequence[Finding]) -> list[Finding]:
        """Give the built-in checks' findings their ids. They know their own lines."""
        pages = [self._pages[found.path][found.side == "old"] for found in builtin]
        return _told_apart(
            [
                _anchored(found, Place(page, found.line, found.line))
                for found, page in zip(builtin, pages, strict=True)
            ]
        )

    def follow(self, found: Finding, changed_only: bool = False) -> Finding | None:
        """The finding at its code's present line, if that code is still there."""
        for page in self._pages.get(found.path, []):
            numbers = page.numbers_by_digest.get(found.digest, []) if page.side == found.side else []
            if changed_only or found.side == "old":
                numbers = [number for number in numbers if number in page.changed]
            if numbers:
                return replace(found, line=min(numbers, key=lambda number: abs(number - found.line)))
        return None

    def is_on_changed_line(self, found: Finding) -> bool:
        return any(
            page.side == found.side and found.line in page.changed for page in self._pages.get(found.path, [])
        )

    def _place(self, claim: "Claim") -> Place | None:
        path = claim.path.strip("\"'`").replace("\\", "/").removeprefix("./")
        named = [claim.path, path, *([path[2:]] if path[:2] in ("a/", "b/") else [])]
        cited = next((self._pages[name] for name in named if name in self._pages), None) or [
            page for known, pages in self._pages.items() if known.endswith(f"/{path}") for page in pages
        ]
        everywhere = [page for pages in self._pages.values() for page in pages]
        lines = [line for line in claim.quote.strip("`").split("\n") if line.strip(" .…")]
        bare = [re.sub(_GUTTER, "", line) for line in lines]
        quotes = list(dict.fromkeys([claim.quote, "\n".join(lines), "\n".join(bare)]))
        for quote in quotes:
            if places := [place for page in cited for place in page.find(quote)]:
                return _choose(places, claim)
        # A quote may skip lines, or mix removed and added ones. Then each of its lines must stand there.
        each = [[place for page in cited for place in page.find(line)] for line in bare[:50] if line.strip()]
        if each and all(each):
            return next(filter(None, (_choose(places, claim) for places in each)), None)
        for quote in quotes:
            if places := [place for page in everywhere for place in page.find(quote)]:
                return _choose(places, None)
        return None


def _choose(places: list[Place], claim: "Claim | None") -> Place | None:
    """The one place that a citation can mean."""
    # An unchanged line stands on both sides. It is the new side's.
    places = [place for place in places if place.page.side == "new" or place.is_changed] or places
    places = list({(place.page.file.path, place.page.side, place.first): place for place in places}.values())
    if claim:
        places = [place for place in places if place.page.side == claim.side] or places
        misses = [max(place.first - claim.line, claim.line - place.last, 0) for place in places]
        if (least := min(misses)) <= _NEARBY:
            places = [place for place, miss in zip(places, misses, strict=True) if miss == least]
    if len(places) > 1:
        places = [place for place in places if place.is_changed]
    return places[0] if len(places) == 1 else None


def _anchored(found: Finding, place: Place) -> Finding:
    """Its id comes from the code alone, so the same code gets the same id whatever is said about it."""
    page = place.page
    digests = [digest(line) for line in page.file.lines(page.side)[max(place.first - 1, 0) : place.last]] or [
        ""
    ]
    copy = bisect_right(page.numbers_by_digest.get(digests[0], []), place.first)
    id = _hash(page.file.path, page.side, digests, copy, found.rule)[:8]
    return replace(found, id=id, path=page.file.path, side=page.side, line=place.first, digest=digests[0])


def _told_apart(findings: list[Finding]) -> list[Finding]:
    """One reply may say two things about one line. The graver keeps the line's own id."""
    seen: Counter[str] = Counter()
    distinct = []
    for found in sorted(findings, key=lambda found: found.severity != "blocker"):
        distinct.append(replace(found, id=_hash(found.id, seen[found.id])[:8]) if seen[found.id] else found)
        seen[found.id] += 1
    return distinct
