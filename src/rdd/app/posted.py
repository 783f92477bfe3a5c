"""What a comment remembers of its finding, and how a later run knows the finding again.

A CI job starts with no store, so its findings may have other ids. Their code stays the same.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from rdd.app.branch import Branch
from rdd.app.reported import ReportedCode
from rdd.forges.interface import Comment
from rdd.git import remotes
from rdd.git.repo import Repo
from rdd.model.change import FileChange, Side
from rdd.model.finding import Finding
from rdd.model.receipt import Dismissal
from rdd.review.lines import digest
from rdd.risk import kinds
from rdd.support.hashes import sha256

# The second half is a comment of its own, so that a teammate's older rdd still reads the first.
_MARKER = (
    r"<!-- rdd finding (\S+) (model|check) (\w+) (\w+) -->"
    r"(?:<!-- rdd site (\w+) (\w+) (new|old) (\d{1,9}) (\d{1,9}) (\w+) -->)?"
)
_GRAVITY = {"suggestion": 0, "warning": 1, "blocker": 2}
_HASH_LENGTH, _MOST_LINES = 12, 30
_DELETED, _UNKNOWN = "deleted", "unknown"


class Site(NamedTuple):
    """The lines that a finding is about. Path and lines are hashed, so that they can end no HTML comment."""

    path: str
    version: str  # of the file
    side: Side
    first: int
    length: int
    lines: str


class Marker(NamedTuple):
    id: str
    origin: str  # `model` or `check`
    severity: str
    state: str
    site: Site | None

    @classmethod
    def of(cls, found: Finding, code: ReportedCode) -> "Marker":
        file = code.files_by_path.get(found.path)
        site = _site(file, found.side, _span(found)) if file else None
        return cls(found.id, _origin(found), found.severity, found.state, site)

    def above(self, text: str) -> str:
        site = f"<!-- rdd site {' '.join(map(str, self.site))} -->" if self.site else ""
        return f"<!-- rdd finding {self.id} {self.origin} {self.severity} {self.state} -->{site}\n{text}"


class Posted:
    """An inline comment of ours, and where its code is now."""

    def __init__(self, comment: Comment, marker: Marker, code: ReportedCode) -> None:
        self.comment, self.marker = comment, marker
        self.file = _file_at(marker.site, code) if marker.site else None
        self.lines = _lines_now(marker.site, self.file) if marker.site and self.file else range(0)

    @property
    def text(self) -> str:
        return self.comment.body.partition("\n")[2]

    @property
    def may_be_unchanged(self) -> bool:
        """Whether its file is as it was when the finding was last reported, or nothing says otherwise."""
        site = self.marker.site
        return bool(site and self.file and site.version in (_version(self.file), _UNKNOWN))

    def is_graver_than(self, found: Finding) -> bool:
        return _GRAVITY.get(self.marker.severity, 0) > _GRAVITY[found.severity]

    def is_missed_blocker(self, now: Marker, found: Finding | None) -> bool:
        """Whether it stays a model's open blocker, though the review has at most a lesser remark there."""
        stays = (now.origin, now.severity, now.state) == ("model", "blocker", "open")
        return stays and self.may_be_unchanged and not (found and found.severity == "blocker")

    def has_id_of(self, found: Finding) -> bool:
        return found.id == self.marker.id and (not self.file or self.file.path == found.path)

    def shares_code_with(self, found: Finding) -> bool:
        if found.state not in ("open", "dismissed", "refuted"):  # any other's line may be out of date
            return False
        is_alike = _origin(found) == self.marker.origin and self._is_in(found.path, found.side)
        return is_alike and not set(self.lines).isdisjoint(_span(found))

    def is_set_aside_by(self, dismissal: Dismissal) -> bool:
        if dismissal.id == self.marker.id:
            return True
        if not (self.file and self._is_in(dismissal.path, dismissal.side)):
            return False
        return dismissal.digest in map(digest, _text(self.file, dismissal.side, self.lines))

    def _is_in(self, path: str, side: Side) -> bool:
        site = self.marker.site
        return bool(site and self.file and (self.file.path, site.side) == (path, side))


def read(comments: Iterable[Comment], repo: Repo, code: ReportedCode) -> list[Posted]:
    posted = []
    for comment in comments:
        parts = re.match(_MARKER, comment.body)
        if not (comment.is_inline and parts):
            continue
        id, origin, severity, state, path, version, side, first, length, lines = parts.groups()
        if path:
            site = Site(path, version, "new" if side == "new" else "old", int(first), int(length), lines)
            marker = Marker(id, origin, severity, state, site)
        else:
            marker = Marker(id, origin, severity, state, _site_by_forge(comment, repo))
        posted.append(Posted(comment, marker, code))
    return posted


def paired(posted: list[Posted], findings: list[Finding]) -> dict[Posted, Finding]:
    """Each comment has at most one finding, and each finding one comment. The surest pairs are made first."""
    fitting = [
        (one, found)
        for one in posted
        for found in findings
        if one.has_id_of(found) or one.shares_code_with(found)
    ]
    pairs: dict[Posted, Finding] = {}
    for one, found in sorted(fitting, key=lambda pair: _likeness(*pair), reverse=True):
        if one not in pairs and found not in pairs.values():
            pairs[one] = found
    return pairs


def summary_mark(branch: Branch, commented: set[str]) -> str:
    """A model's open blocker with no comment of its own is remembered by the code of the whole change."""
    blockers = (found for found in branch.report.findings if found.severity == "blocker")
    if any(found.from_model and found.state == "open" and found.id not in commented for found in blockers):
        return _blocked_mark(branch.code)
    return ""


def summary_has_missed_blocker(summary: Comment, branch: Branch) -> bool:
    """Whether it blocks this very code, and this clone's review neither found nor settled a blocker."""
    report = branch.report
    if not report.reviews or report.dismissals:
        return False
    if any(found.severity == "blocker" for found in report.findings):
        return False
    return _blocked_mark(branch.code) in summary.body.partition("\n")[0]


def _blocked_mark(code: ReportedCode) -> str:
    files = (file for file in code.files if kinds.kind_of(file.path) is not kinds.PROSE)
    return f"<!-- rdd blocked {_hash(*sorted(f'{file.path} {_version(file)}' for file in files))} -->"


def _likeness(one: Posted, found: Finding) -> tuple[bool, bool, bool, int]:
    shared_words = set(one.text.lower().split()) & set(found.claim.lower().split())
    is_as_grave = one.marker.severity == found.severity
    return one.has_id_of(found), one.marker.state == "open", is_as_grave, len(shared_words)


def _site_by_forge(comment: Comment, repo: Repo) -> Site | None:
    """For a marker with no site: the forge knows the line and the commit that the comment was made on."""
    place = comment.place
    if not place:
        return None
    version = _UNKNOWN  # a forced push may have taken that commit away
    if place.commit and remotes.commit_named(repo, place.commit):
        version = remotes.version_at(repo, place.commit, place.path)[:_HASH_LENGTH] or _DELETED
    first = place.first or place.last
    return Site(_hash(place.path), version, place.side, first, place.last - first + 1, _UNKNOWN)


def _site(file: FileChange, side: Side, span: range) -> Site:
    lines = _hash(*_text(file, side, span))
    return Site(_hash(file.path), _version(file), side, span.start, len(span), lines)


def _file_at(site: Site, code: ReportedCode) -> FileChange | None:
    """By its path or, once it has been moved, by its content."""
    files = code.files_by_path.values()
    same_path = (file for file in files if _hash(file.path) == site.path)
    same_content = (file for file in files if file.edit.after and _version(file) == site.version)
    return next(same_path, None) or next(same_content, None)


def _lines_now(site: Site, file: FileChange) -> range:
    """Of the places with the same text, the nearest. Empty if the text is gone."""
    if site.lines == _UNKNOWN:
        return range(site.first, site.first + site.length)
    starts = range(1, len(file.lines(site.side)) + 1)
    for start in sorted(starts, key=lambda start: abs(start - site.first)):
        span = range(start, start + site.length)
        if _hash(*_text(file, site.side, span)) == site.lines:
            return span
    return range(0)


def _span(found: Finding) -> range:
    return range(found.line, found.line + min(found.quote.strip().count("\n") + 1, _MOST_LINES))


def _text(file: FileChange, side: Side, span: range) -> list[str]:
    return file.lines(side)[max(span.start - 1, 0) : max(span.stop - 1, 0)]


def _origin(found: Finding) -> str:
    return "model" if found.from_model else "check"


def _version(file: FileChange) -> str:
    return file.edit.after.oid[:_HASH_LENGTH] if file.edit.after else _DELETED


def _hash(*texts: str) -> str:
    """Spacing does not count."""
    words = " ".join(texts).split()
    return sha256(" ".join(words).encode(errors="backslashreplace")).hexdigest()[:_HASH_LENGTH]
