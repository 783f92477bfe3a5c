"""Do receipts cover a file's edit? They cover content, never commit ids.

Receipts are links between versions of a file. An edit is covered when links lead from its base to its
present version, each as it stands or replayed on a base that has moved.
"""

from typing import NamedTuple, Protocol

from msgspec.structs import replace

from rdd.model.change import Edit, FileChange, Side, Version
from rdd.model.records import Link, Receipt, Vouching
from rdd.model.risk import LENSES
from rdd.review.admission import digest
from rdd.review.content_cache import ContentCache

_MOST_REPLAYED = 8  # the newest links of a path; older ones match by hash alone
_MOST_VERSIONS = 500


class Links(Protocol):
    def linked_paths(self, paths: list[str]) -> set[str]: ...
    def links_to(self, path: str, after: Version | None) -> list[Vouching]: ...
    def recent_links(self, path: str, most: int) -> list[Vouching]: ...


class Standard(NamedTuple):
    """What a receipt must meet to count."""

    model: bool = False  # `checked` is not enough, even for medium risk
    reviewers: list[str] | None = None
    dismissals: list[str] | None = None


class Trail(NamedTuple):
    anchor: Version | None  # the base, or the last version that four lenses vouched for
    steps: tuple[tuple[Link, Receipt], ...] = ()


class Coverage(NamedTuple):
    trails: dict[str, Trail]  # of the covered files
    rest: list[Edit]  # for each other file, the least that must still be read


def accepts(reviewers: list[str] | None, name: str) -> bool:
    return reviewers is None or any(
        wanted.lower() in (name.lower(), name.partition(":")[0]) for wanted in reviewers
    )


def cover(edits: list[Edit], sources: list[Links], library: ContentCache, standard: Standard) -> Coverage:
    coverage = Coverage({}, [])
    paths = [edit.path for edit in edits]
    linked = {path for source in sources for path in source.linked_paths(paths)}
    for edit in edits:
        if edit.path not in linked:
            coverage.rest.append(edit)
            continue
        trails = _walk(edit, sources, library, standard)
        if edit.after in trails:
            coverage.trails[edit.path] = trails[edit.after]
        else:
            coverage.rest.append(_least_to_read(edit, trails, library))
    return coverage


def _walk(
    edit: Edit, sources: list[Links], library: ContentCache, standard: Standard
) -> dict[Version | None, Trail]:
    trails = {edit.before: Trail(edit.before)}

    def step(link: Link, receipt: Receipt) -> bool:
        start, end = link.edit.before, link.edit.after
        if start not in trails or end == edit.before:
            return False
        anchor = (
            end if link.lenses >= len(LENSES) and _acceptable(receipt, standard) else trails[start].anchor
        )
        known = trails.get(end)
        if known and (known.anchor in (anchor, end) or (anchor != end and _is_sound(known, library))):
            return False
        trail = Trail(anchor, (*trails[start].steps, (link, receipt)))
        # Judging is the costly part, so a run of small steps is judged where it ends, not after each one.
        run = trails[start] if anchor == end else trail if known or end == edit.after else None
        if not _holds(link, receipt, edit, library, standard) or (run and not _is_sound(run, library)):
            return False
        trails[end] = trail
        return True

    def follow(links: list[Vouching]) -> None:
        while edit.after not in trails and sum(step(link, receipt) for _, link, receipt in links):
            pass

    exact = _leading_to([edit.after], edit, sources)
    follow(exact)
    if edit.after in trails:
        return trails
    recent = [found for source in sources for found in source.recent_links(edit.path, _MOST_REPLAYED)]
    recent.sort(key=lambda found: found[0])
    exact += _leading_to([link.edit.before for _, link, _ in recent], edit, sources) + recent
    follow(exact)
    for _, link, receipt in recent:
        for start in dict.fromkeys([edit.before, *list(trails)[-_MOST_REPLAYED:]]):
            if edit.after in trails or link.edit.before in trails:
                break
            if (end := library.replay(link.edit, start)) and step(
                replace(link, edit=Edit(start, end)), receipt
            ):
                follow(exact)
    return trails


def _leading_to(ends: list[Version | None], edit: Edit, sources: list[Links]) -> list[Vouching]:
    """Every link on a way to one of `ends`, oldest first."""
    found: list[Vouching] = []
    versions = list(dict.fromkeys(ends))
    for version in versions:
        if version == edit.before or len(versions) > _MOST_VERSIONS:
            continue
        links = [
            link
            for source in sources
            for link in source.links_to(version.path if version else edit.path, version)
        ]
        found += links
        versions += {link.edit.before for _, link, _ in links}.difference(versions)
    return sorted(found, key=lambda vouching: vouching[0])


def _acceptable(receipt: Receipt, standard: Standard) -> bool:
    return all(accepts(standard.reviewers, name) for name in receipt.reviewers)


def _level(edit: Edit, link: Link, library: ContentCache) -> str:
    """By today's rules and policy, where the content is still here."""
    return library.level(edit) if library.has(edit) else link.level


def _holds(link: Link, receipt: Receipt, whole: Edit, library: ContentCache, standard: Standard) -> bool:
    if standard.dismissals is not None and refused_dismissals(receipt, whole, library, standard.dismissals):
        return False
    enough = _acceptable(receipt, standard) and (link.lenses > 0 or not standard.model)
    if enough and (link.lenses >= len(LENSES) or link.level != "high"):
        return True
    return _level(link.edit, link, library) in (("low", "medium") if enough else ("low",))


def _is_sound(trail: Trail, library: ContentCache) -> bool:
    """Small steps that add up to something risky need four lenses too."""
    if not trail.steps or (last := trail.steps[-1][0]).edit.after == trail.anchor:
        return True
    return _level(Edit(trail.anchor, last.edit.after), last, library) != "high"


def refused_dismissals(
    receipt: Receipt, whole: Edit, library: ContentCache, accepted: list[str]
) -> list[str]:
    """The ids of dismissals that lack an accepted authorization, and whose code is still in the change."""
    weak = [dismissal for dismissal in receipt.dismissals if dismissal.authorization not in accepted]
    file = library.files([whole])[0]
    return [
        dismissal.id
        for dismissal in weak
        if not dismissal.digest  # about the whole change
        or (dismissal.path == whole.path and _stands(dismissal.digest, dismissal.side, file))
    ]


def _stands(wanted: str, side: Side, file: FileChange) -> bool:
    lines = file.new_lines if side == "new" else [line for _, line in file.changed("old")]
    return wanted in map(digest, lines)


def _least_to_read(edit: Edit, trails: dict[Version | None, Trail], library: ContentCache) -> Edit:
    def size(candidate: Edit) -> int:
        return library.files([candidate])[0].changed_lines

    # Newest first, so that a tie goes to the version that was reviewed last.
    rests = [Edit(version, edit.after) for version in list(trails)[:0:-1][:_MOST_REPLAYED]]
    for rest in sorted(filter(library.has, rests), key=size):
        trail = trails[rest.before]
        if trail.anchor == edit.before and size(rest) >= size(edit):
            break
        if library.has(stretch := Edit(trail.anchor, edit.after)):
            suffices = library.level(stretch) != "high" or (
                library.level(rest) == "high" and _is_sound(trail, library)
            )
            return min(rest if suffices else stretch, edit, key=size)
    return edit
