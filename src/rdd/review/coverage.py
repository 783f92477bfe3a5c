"""Do receipts cover a file's edit? They cover content, never commit ids.

A receipt links one version of a file to another. An edit is covered when links lead from its base to its
present version. `docs/architecture.md` has a worked example.
"""

from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from rdd.model.change import Edit, FileChange, Side, Version
from rdd.model.receipt import Ground, Link, Receipt, ReceiptLink
from rdd.model.risk import Level
from rdd.review.admission import digest
from rdd.review.content_cache import ContentCache
from rdd.review.dormant import wakes_unread_lines

_MOST_RECENT = 8  # how many of a path's newest links, or of the versions reached, are tried as a start
_MOST_VERSIONS = 500


class LinkSource(Protocol):
    """The clone's own store, or the receipts that teammates shared."""

    def linked_paths(self, paths: list[str]) -> set[str]: ...
    def links_to(self, path: str, after: Version | None) -> list[ReceiptLink]: ...
    def recent_links(self, path: str, most: int) -> list[ReceiptLink]: ...


class Standard(Struct, frozen=True):
    """What a receipt must meet to count. None accepts any."""

    needs_model: bool = False  # `checked` is not enough, even for medium risk
    reviewers: list[str] | None = None
    dismissals: list[str] | None = None


class Trail(Struct, frozen=True):
    """Links that lead from the base of a file to some later version."""

    checkpoint: Version | None  # the last version that all four lenses vouched for, or else the base
    steps: tuple[ReceiptLink, ...] = ()


class Coverage(Struct, frozen=True):
    trails: dict[str, Trail]  # by path, for the covered files
    rest: list[Edit]  # for each other file, the least that must still be read
    partial: dict[Edit, Trail]  # for those files, each stretch from the base that links do cover

    @property
    def steps(self) -> list[ReceiptLink]:
        return [step for trail in self.trails.values() for step in trail.steps]


def cover(edits: list[Edit], sources: list[LinkSource], cache: ContentCache, standard: Standard) -> Coverage:
    coverage = Coverage({}, [], {})
    paths = [edit.path for edit in edits]
    linked = {path for source in sources for path in source.linked_paths(paths)}
    for edit in edits:
        if edit.path not in linked:
            coverage.rest.append(edit)
            continue
        search = _TrailSearch(edit, sources, cache, standard)
        trail = search.find()
        if trail:
            coverage.trails[edit.path] = trail
        else:
            coverage.rest.append(search.least_to_read())
            coverage.partial.update(search.reached())
    return coverage


def accepts(reviewers: list[str] | None, name: str) -> bool:
    """`command` in the list accepts every `command:` reviewer."""
    if reviewers is None:
        return True
    spellings = (name.lower(), name.partition(":")[0])
    return any(wanted.lower() in spellings for wanted in reviewers)


class _TrailSearch:
    """Starts at the base of one edit, and keeps a trail to each version that links can reach from there."""

    def __init__(
        self, edit: Edit, sources: list[LinkSource], cache: ContentCache, standard: Standard
    ) -> None:
        self._edit = edit
        self._sources = sources
        self._cache = cache
        self._standard = standard
        self._trails = {edit.before: Trail(checkpoint=edit.before)}

    @property
    def _has_arrived(self) -> bool:
        return self._edit.after in self._trails

    def find(self) -> Trail | None:
        """The cheap way first: most edits are covered by links whose hashes simply match."""
        to_present = self._links_leading_to([self._edit.after])
        self._follow(to_present)
        if not self._has_arrived:
            # The file was edited since its last review, or its base has moved.
            recent = self._recent_links()
            before_recent = self._links_leading_to([step.link.edit.before for step in recent])
            known = [*to_present, *before_recent, *recent]
            self._follow(known)
            self._replay_on_moved_base(recent, _oldest_first([*before_recent, *recent]), known)
        return self._trails.get(self._edit.after)

    def _follow(self, steps: list[ReceiptLink]) -> None:
        """Take links until none leads anywhere new."""
        while not self._has_arrived:
            taken = [step for step in steps if self._take(step)]
            if not taken:
                return

    def _replay_on_moved_base(
        self, recent: list[ReceiptLink], in_order: list[ReceiptLink], known: list[ReceiptLink]
    ) -> None:
        """After a rebase no hash matches. A link still counts where its edit merges cleanly."""
        became: dict[Version | None, Version] = {}  # what each reviewed version is, on the new base
        for step in {(step.serial, step.link): step for step in in_order}.values():
            edit = step.link.edit
            starts = [became.get(edit.before, self._edit.before), self._edit.before]
            if step in recent:  # it may have been picked onto other reviewed work
                starts += list(self._trails)[-_MOST_RECENT:]
            for start in dict.fromkeys(starts):
                if self._has_arrived or edit.before in self._trails:
                    break
                end = self._cache.replay(edit, start)
                if end and self._take(step._replace(link=replace(step.link, edit=Edit(start, end)))):
                    became.setdefault(edit.after, end)
                    self._follow(known)

    def _take(self, step: ReceiptLink) -> bool:
        """Extend the trail that ends where this link starts. False if that gains nothing, or may not be."""
        start, end = step.link.edit.before, step.link.edit.after
        if start not in self._trails or end == self._edit.before:
            return False
        so_far = self._trails[start]
        is_checkpoint = step.link.is_enough_for_high_risk and self._accepts_reviewers(step.receipt)
        trail = Trail(end if is_checkpoint else so_far.checkpoint, (*so_far.steps, step))
        rival = self._trails.get(end)
        if rival and not self._is_better(trail, rival, end):
            return False
        if not self._meets_standard(step) or self._wakes_unread_lines(so_far, step.link.why, end):
            return False
        # Judging risk is the costly part, so a run of small steps is judged only where it ends.
        if is_checkpoint:
            if self._adds_up_to_high_risk(so_far):
                return False
        elif (rival or end == self._edit.after) and self._adds_up_to_high_risk(trail):
            return False
        self._trails[end] = trail
        return True

    def _is_better(self, trail: Trail, rival: Trail, end: Version | None) -> bool:
        """Of two trails to the version `end`, the better one leaves less since its checkpoint."""
        if rival.checkpoint in (trail.checkpoint, end):
            return False
        return trail.checkpoint == end or self._adds_up_to_high_risk(rival)

    def _meets_standard(self, step: ReceiptLink) -> bool:
        link, receipt, standard = step.link, step.receipt, self._standard
        if standard.dismissals is not None and refused_dismissals(
            receipt, self._edit, self._cache, standard.dismissals
        ):
            return False
        if not self._cache.ground_still_holds(link.why, self._edit):
            return False
        if link.why is Ground.ACCEPTED:  # a person's word on those exact bytes, whoever read the rest
            return link.edit.after == self._edit.after
        lacks_model = standard.needs_model and not link.lenses
        if lacks_model or not self._accepts_reviewers(receipt):
            return self._level_today(link.edit, link) == "low"  # which needs no reviewer
        if link.level == "high" and not link.is_enough_for_high_risk:
            return self._level_today(link.edit, link) != "high"
        return True

    def _wakes_unread_lines(self, trail: Trail, ground: Ground, end: Version | None) -> bool:
        """Whether going on from `trail` to `end` makes code of a comment that passed as low risk."""
        unread = [step.link.edit for step in trail.steps if step.link.why is Ground.LOW_RISK]
        if not unread or not end or ground is Ground.LOW_RISK:
            return False
        return wakes_unread_lines(unread, Edit(self._edit.before, end), self._cache)

    def _accepts_reviewers(self, receipt: Receipt) -> bool:
        return all(accepts(self._standard.reviewers, name) for name in receipt.reviewers)

    def _adds_up_to_high_risk(self, trail: Trail) -> bool:
        """One lens for each of ten small steps is no review of a high-risk whole."""
        if not trail.steps:
            return False
        last = trail.steps[-1].link
        if last.edit.after == trail.checkpoint:
            return False
        return self._level_today(Edit(trail.checkpoint, last.edit.after), last) == "high"

    def _level_today(self, edit: Edit, link: Link) -> Level:
        """By today's rules and policy. Where the content is gone, the receipt's word must do."""
        return self._cache.level(edit) if self._cache.has(edit) else link.level

    def _recent_links(self) -> list[ReceiptLink]:
        path = self._edit.path
        return _oldest_first(
            [step for source in self._sources for step in source.recent_links(path, _MOST_RECENT)]
        )

    def _links_leading_to(self, ends: list[Version | None]) -> list[ReceiptLink]:
        """Walk backwards from `ends`, by hash."""
        found: list[ReceiptLink] = []
        versions = list(dict.fromkeys(ends))
        for version in versions:  # the list grows on the way
            if version == self._edit.before or len(versions) > _MOST_VERSIONS:
                continue
            path = version.path if version else self._edit.path
            steps = [step for source in self._sources for step in source.links_to(path, version)]
            found += steps
            versions += {step.link.edit.before for step in steps}.difference(versions)
        return _oldest_first(found)

    def reached(self) -> dict[Edit, Trail]:
        return {Edit(self._edit.before, end): trail for end, trail in self._trails.items() if trail.steps}

    def least_to_read(self) -> Edit:
        """After `find` has failed: the smallest edit whose review would complete a trail."""
        whole, cache = self._edit, self._cache
        # Newest first, so that a tie goes to the version that was reviewed last.
        reached = [version for version in reversed(self._trails) if version != whole.before][:_MOST_RECENT]
        rests = [Edit(version, whole.after) for version in reached]
        for rest in sorted(filter(cache.has, rests), key=self._size):
            trail = self._trails[rest.before]
            if trail.checkpoint == whole.before and self._size(rest) >= self._size(whole):
                break
            since_checkpoint = Edit(trail.checkpoint, whole.after)
            if not cache.has(since_checkpoint) or self._wakes_unread_lines(trail, Ground.READ, whole.after):
                continue
            gets_four_lenses = cache.level(rest) == "high" and not self._adds_up_to_high_risk(trail)
            if cache.level(since_checkpoint) != "high" or gets_four_lenses:
                return min(rest, whole, key=self._size)
            return min(since_checkpoint, whole, key=self._size)
        return whole

    def _size(self, edit: Edit) -> int:
        return self._cache.file(edit).changed_lines


def _oldest_first(steps: list[ReceiptLink]) -> list[ReceiptLink]:
    return sorted(steps, key=lambda step: step.serial)


def refused_dismissals(receipt: Receipt, edit: Edit, cache: ContentCache, accepted: list[str]) -> list[str]:
    """The ids of dismissals that lack an accepted authorization, and whose code is still in `edit`."""
    refused = []
    for dismissal in receipt.dismissals:
        if dismissal.authorization in accepted:
            continue
        is_about_whole_change = not dismissal.digest  # a failed check
        if is_about_whole_change or (
            dismissal.path == edit.path and _has_line(cache.file(edit), dismissal.side, dismissal.digest)
        ):
            refused.append(dismissal.id)
    return refused


def _has_line(file: FileChange, side: Side, wanted: str) -> bool:
    if file.unread:  # a person accepts such a file by its hash
        return wanted == file.edit.version.oid
    lines = file.new_lines if side == "new" else [line for _, line in file.changed("old")]
    return wanted in map(digest, lines)
