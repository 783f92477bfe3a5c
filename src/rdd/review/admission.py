"""Place each finding in the frozen code: lenient about form, strict about fact."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from rdd.model.change import FileChange, Side, lines_of
from rdd.model.finding import Finding
from rdd.model.proof import Proof, TriedProof
from rdd.model.readable import Form
from rdd.review.lines import WHOLE_FILE, index, short_hash
from rdd.secrets import has_mark, redact, without_marks
from rdd.secrets.known import KnownSecrets

if TYPE_CHECKING:
    from rdd.reviewers.replies import GivenFinding, SecurityNote

_NEARBY = 3  # lines by which a citation may miss, where its quote stands more than once
_MOST_WORDS = 4000
_GUTTER = r"^[\d ]{0,20}[-+| ]\|?"  # what the prompt prints before each line


def tidy(words: str, *paths: str) -> str:
    """A model's words, fit to keep. A quote is hidden as the file at `paths` would be."""
    return redact(without_marks(words), *paths)[:_MOST_WORDS]


def fit_to_keep(proof: Proof | None) -> TriedProof | None:
    if not proof:
        return None
    return TriedProof(
        tidy(proof.path), redact(without_marks(proof.text), proof.path), list(map(tidy, proof.run))
    )


class Page:
    """One side of one file, as the reviewer saw it."""

    def __init__(self, file: FileChange, side: Side, secrets: KnownSecrets) -> None:
        self.file, self.side, self._secrets = file, side, secrets

    @cached_property
    def shown_lines(self) -> list[str]:
        return lines_of(self._secrets.redact(self.file.shown(self.side)))

    @cached_property
    def _shown(self) -> tuple[str, list[int]]:
        return _joined(self.shown_lines)

    @cached_property
    def _on_disk(self) -> tuple[str, list[int]]:
        return _joined(self.file.lines(self.side))

    @cached_property
    def changed(self) -> set[int]:
        return {number for number, _ in self.file.changed(self.side)}

    def find(self, quote: str) -> list["Place"]:
        """A host may have read the file itself, and quote a line with its secret."""
        return self._find(quote, *self._shown) or self._find(quote, *self._on_disk)

    def _find(self, quote: str, text: str, starts: list[int]) -> list["Place"]:
        wanted = " ".join(without_marks(quote).split())
        places: list[Place] = []
        at = text.find(wanted) if wanted else -1
        while at >= 0:
            first, last = bisect_right(starts, at), bisect_right(starts, at + len(wanted) - 1)
            places.append(Place(self, first, last))
            at = text.find(wanted, starts[last])
        return places


def _joined(lines: list[str]) -> tuple[str, list[int]]:
    """As one line with single spaces, and where each line starts in it."""
    spaced = [" ".join([*line.split(), ""]) for line in lines]
    return "".join(spaced), list(accumulate(map(len, spaced), initial=0))


class Place(Struct, frozen=True):
    page: Page
    first: int
    last: int

    @property
    def is_changed(self) -> bool:
        return not self.page.changed.isdisjoint(range(self.first, self.last + 1))

    def safe(self, quote: str) -> str:
        """`quote`, unless it may hold what is hidden on these lines. Then they stand in for it."""
        lines = "\n".join(self.page.shown_lines[self.first - 1 : self.last])
        is_as_shown = " ".join(without_marks(quote).split()) in " ".join(lines.split())
        return tidy(quote if is_as_shown or not has_mark(lines) else lines.strip())


class Admitted(NamedTuple):
    finding: Finding
    is_exact: bool  # False where it is placed by its path and line alone


class Quotes:
    """The files that findings can be about. `unchanged` gives any other file of the frozen tree, by path."""

    def __init__(
        self,
        files: Iterable[FileChange],
        unchanged: Callable[[str], FileChange | None] = lambda path: None,
        secrets: KnownSecrets | None = None,
    ) -> None:
        self._unchanged, self._secrets = unchanged, secrets or KnownSecrets()
        self._pages: dict[str, list[Page]] = {}
        for file in files:
            pages = [Page(file, "new", self._secrets), Page(file, "old", self._secrets)]
            self._pages.setdefault(file.path, []).extend(pages)

    def admit(self, claim: "GivenFinding", source: str) -> Admitted:
        """A blocker is unanchored only if not even its file is known."""
        found = Finding(
            path=tidy(claim.path),
            line=claim.line,
            side=claim.side,
            severity=claim.severity,
            source=source,
            quote=tidy(claim.quote, claim.path),
            claim=tidy(claim.claim),
            fix=tidy(claim.fix),
            proof=fit_to_keep(claim.proof),
        )
        pages = self._cited_unchanged(claim.path) or self._cited(claim.path)
        place = self._place(claim, pages)
        if place:
            found = replace(found, quote=place.safe(claim.quote))
            return Admitted(replace(_anchored(found, place), replacement=_replacement(claim, place)), True)
        if claim.severity != "blocker" or not pages:
            return Admitted(
                replace(found, state="unanchored", id=short_hash(found.path, found.claim)[:8]), False
            )
        page = pages[-1] if claim.side == "old" and claim.line in pages[-1].changed else pages[0]
        is_a_line = "".join(page.file.lines(page.side)[claim.line - 1 : claim.line]).strip()
        line = claim.line if is_a_line else WHOLE_FILE
        return Admitted(_anchored(found, Place(page, line, line)), False)

    def admit_security(self, note: "SecurityNote", source: str) -> Finding | None:
        """None unless its quote is on a changed line."""
        pages = [*self._cited(note.path), *self._all_pages]
        places = (place for quote in _spellings(note.quote) for page in pages for place in page.find(quote))
        place = next((place for place in places if place.is_changed), None)
        if not place:
            return None
        line = min(place.page.changed.intersection(range(place.first, place.last + 1)))
        reason = tidy(note.reason) or "It alters a protection."
        found = Finding(
            path="", line=line, quote=place.safe(note.quote), severity="warning", claim=reason, source=source
        )
        return _anchored(found, replace(place, first=line))

    @property
    def _all_pages(self) -> list[Page]:
        return [page for pages in self._pages.values() for page in pages]

    def _cited(self, cited: str) -> list[Page]:
        """The pages of the changed file that a reviewer means by that path."""
        names = _names_for(cited)
        for name in names:
            if name in self._pages:
                return self._pages[name]
        return [page for page in self._all_pages if page.file.path.endswith(f"/{names[1]}")]

    def _cited_unchanged(self, cited: str) -> list[Page]:
        for name in dict.fromkeys(_names_for(cited)):
            if name in self._pages:
                break
            file = self._unchanged(name)
            if file:
                return [Page(file, "new", self._secrets)]
        return []

    def _place(self, claim: "GivenFinding", cited: list[Page]) -> Place | None:
        quotes = _spellings(claim.quote)
        for quote in quotes:
            places = _find(quote, cited)
            if places:
                return _choose(places, claim)
        # A quote may skip lines, or mix removed and added ones. Then each of its lines must stand there.
        each = [_find(line, cited) for line in _bare_lines(claim.quote)[:50] if line.strip()]
        if each and all(each):
            return next(filter(None, (_choose(places, claim) for places in each)), None)
        for quote in quotes:
            places = _find(quote, self._all_pages)
            if places:
                return _choose(places, None)
        return None


def _find(quote: str, pages: list[Page]) -> list[Place]:
    return [place for page in pages for place in page.find(quote)]


def _names_for(cited: str) -> list[str]:
    """The path as it was cited, then tidied, then with no diff's prefix."""
    path = cited.strip("\"'`").replace("\\", "/").removeprefix("./")
    return [cited, path, path[2:]] if path[:2] in ("a/", "b/") else [cited, path]


def _spellings(quote: str) -> list[str]:
    """The quote as it was given, then with no backticks and dots around it, then with no line numbers."""
    return list(dict.fromkeys([quote, "\n".join(_code_lines(quote)), "\n".join(_bare_lines(quote))]))


def _code_lines(quote: str) -> list[str]:
    return [line for line in quote.strip("`").split("\n") if line.strip(" .…")]


def _bare_lines(quote: str) -> list[str]:
    return [re.sub(_GUTTER, "", line) for line in _code_lines(quote)]


def _replacement(claim: "GivenFinding", place: Place) -> str | None:
    """None where it could not go into the file as it is: a mark would overwrite the secret that it hides."""
    text = claim.replacement
    if text is None or place.page.side != "new" or place.page.file.form != Form.PLAIN:
        return None
    is_kept_whole = tidy(text) == text and place.safe(claim.quote) == claim.quote
    return text if is_kept_whole and not has_mark(text + claim.quote) else None


def _choose(places: list[Place], claim: "GivenFinding | None") -> Place | None:
    """The one place that a citation can mean."""
    # An unchanged line stands on both sides. It is the new side's.
    places = [place for place in places if place.page.side == "new" or place.is_changed] or places
    places = list({(place.page.file.path, place.page.side, place.first): place for place in places}.values())
    if claim:
        places = _nearest(places, claim)
    if len(places) > 1:
        places = [place for place in places if place.is_changed]
    return places[0] if len(places) == 1 else None


def _nearest(places: list[Place], claim: "GivenFinding") -> list[Place]:
    """Those on the cited side, and of them those at the cited line, if any is near it."""
    places = [place for place in places if place.page.side == claim.side] or places
    misses = [max(place.first - claim.line, claim.line - place.last, 0) for place in places]
    least = min(misses)
    if least > _NEARBY:
        return places
    return [place for place, miss in zip(places, misses, strict=True) if miss == least]


def _anchored(found: Finding, place: Place) -> Finding:
    """Its id comes from the code alone, so that a check gives the same code the same id each time."""
    page = place.page
    known = index(page.file, page.side)
    digests = known.digests[place.first : place.last + 1] or [""]
    copy = bisect_right(known.numbers.get(digests[0], []), place.first)
    id = short_hash(page.file.path, page.side, digests, copy, found.rule)[:8]
    return replace(found, id=id, path=page.file.path, side=page.side, line=place.first, digest=digests[0])


def identified(builtin: list[Finding], files: list[FileChange]) -> list[Finding]:
    """The built-in checks' findings with their ids. They know their own lines."""
    by_path = {file.path: file for file in files}
    return [
        _anchored(one, Place(Page(by_path[one.path], one.side, KnownSecrets()), one.line, one.line))
        for one in builtin
    ]
