"""`cover` is the one place that decides what is covered. It goes by content, never by commit ids.

A step leads from one version of a file to another. An edit is covered when steps lead from its base to its
present version, with enough lenses. A gate takes only receipts for steps, and a review readings too.
`docs/architecture.md` has a worked example.
"""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from rdd.config.policy import Policy
from rdd.model.change import Edit, Version
from rdd.model.receipt import Ground, Link, Receipt, Step
from rdd.model.risk import LENSES, Level
from rdd.review import lines
from rdd.review.content_cache import ContentCache
from rdd.review.steps import MOST_RECENT, Steps, accepts

_MOST_VERSIONS = 500


class Standard(Struct, frozen=True):
    """What a step must meet to count. None accepts any."""

    needs_model: bool = False  # `checked` is not enough, even for medium risk
    reviewers: list[str] | None = None
    dismissals: Sequence[str] | None = None


def strict_standard(policy: Policy) -> Standard:
    strict = policy.strict
    return Standard(not strict.accepts_checked, strict.reviewers, strict.dismissals)


class Coverage(Struct, frozen=True):
    trails: dict[str, list[Step]]  # by path: the steps from the base, as far as they lead
    rest: dict[str, Edit]  # for each file where that is not all the way, the least that must still be read

    @property
    def steps(self) -> list[Step]:
        """Of the covered files."""
        return [step for path, trail in self.trails.items() if path not in self.rest for step in trail]

    def of_the_rest(self, further: "Coverage") -> "Coverage":
        """Of the files that this one leaves uncovered. `further` has another try at some of them."""
        trails = {path: self.trails[path] for path in self.rest} | further.trails
        rest = {path: further.rest.get(path, edit) for path, edit in self.rest.items()}
        arrived = further.trails.keys() - further.rest.keys()
        return Coverage(trails, {path: edit for path, edit in rest.items() if path not in arrived})


def cover(edits: list[Edit], sources: Sequence[Steps], cache: ContentCache, standard: Standard) -> Coverage:
    coverage = Coverage({}, {})
    paths = [edit.path for edit in edits]
    linked = {path for source in sources for path in source.linked_paths(paths)}
    for edit in edits:
        if edit.path not in linked:
            coverage.trails[edit.path], coverage.rest[edit.path] = [], edit
            continue
        search = _Search(edit, sources, cache, standard)
        if search.has_arrived and search.may_do_better():
            by_models = _Search(edit, sources, cache, replace(standard, needs_model=True))
            search = by_models if by_models.has_arrived else search
        end = edit.after
        if not search.has_arrived:
            coverage.rest[edit.path] = search.least_to_read()
            end = coverage.rest[edit.path].before
        coverage.trails[edit.path] = list(search.trails[end].steps)
    return coverage


class _Trail(Struct, frozen=True):
    checkpoint: Version | None  # the last version that all four lenses vouched for, or else the base
    steps: tuple[Step, ...] = ()


class _Search:
    """Starts at the base of one edit, and keeps a trail to each version that steps can reach from there."""

    def __init__(self, edit: Edit, sources: Sequence[Steps], cache: ContentCache, standard: Standard) -> None:
        self._edit, self._sources, self._cache, self._standard = edit, sources, cache, standard
        self.trails = {edit.before: _Trail(checkpoint=edit.before)}
        # The cheap way first: most edits are covered by steps whose hashes simply match.
        self._known = self._leading_to([edit.after])
        self._follow()
        if not self.has_arrived:  # the file was edited since its last review, or its base has moved
            recent = [step for source in sources for step in source.recent(edit.path)]
            earlier = self._leading_to([step.link.edit.before for step in recent])
            self._known = _in_order([*self._known, *earlier, *recent])
            self._follow()
            self._replay_on_moved_base(_in_order([*earlier, *recent]))

    @property
    def has_arrived(self) -> bool:
        return self._edit.after in self.trails

    def may_do_better(self) -> bool:
        """Whether a model may have read what this trail has only the built-in checks' word for."""
        is_checked = any(step.link.ground is Ground.CHECKED for step in self.trails[self._edit.after].steps)
        return is_checked and any(step.link.lenses for step in self._known)

    def least_to_read(self) -> Edit:
        """The smallest edit whose review would complete a trail."""
        whole, cache = self._edit, self._cache
        # Newest first, so that a tie goes to the version that was reviewed last.
        reached = [version for version in reversed(self.trails) if version != whole.before][:MOST_RECENT]
        rests = [Edit(version, whole.after) for version in reached]
        smaller = [rest for rest in rests if cache.has(rest) and self._size(rest) < self._size(whole)]
        for rest in sorted(smaller, key=self._size):
            trail = self.trails[rest.before]
            since_checkpoint = Edit(trail.checkpoint, whole.after)
            if not cache.has(since_checkpoint):
                continue
            gets_four_lenses = cache.level(rest) == "high" and not self._adds_up_to_high_risk(trail)
            is_enough = cache.level(since_checkpoint) != "high" or gets_four_lenses
            least = rest if is_enough else since_checkpoint
            if not lines.wakes_comments(cache.file(least)):
                return min(whole, least, key=self._size)
        return whole

    def _follow(self) -> None:
        """Take steps until none leads anywhere new."""
        while not self.has_arrived and [step for step in self._known if self._take(step)]:
            continue

    def _replay_on_moved_base(self, steps: list[Step]) -> None:
        """After a rebase no hash matches. A step still counts where its edit merges cleanly."""
        became: dict[Version | None, Version] = {}  # what each reviewed version is, on the new base
        base = self._edit.before
        for step in steps:
            edit = step.link.edit
            for start in dict.fromkeys([became.get(edit.before, base), base]):
                if self.has_arrived or edit.before in self.trails:
                    break
                end = self._cache.replay(edit, start)
                if end and self._take(step._replace(link=replace(step.link, edit=Edit(start, end)))):
                    became.setdefault(edit.after, end)
                    self._follow()

    def _take(self, step: Step) -> bool:
        """Extend the trail that ends where this step starts. False if that gains nothing, or may not be."""
        start, end = step.link.edit.before, step.link.edit.after
        if start not in self.trails or end == self._edit.before:
            return False
        so_far = self.trails[start]
        step = _with_the_lenses_it_answers(step, so_far, start)
        is_checkpoint = step.link.is_enough_for_high_risk and self._accepts_reviewers(step.receipt)
        trail = _Trail(end if is_checkpoint else so_far.checkpoint, (*so_far.steps, step))
        rival = self.trails.get(end)
        if rival and not self._is_better(trail, rival, end):
            return False
        if not self._meets_standard(step) or self._wakes_unread_lines(so_far, step):
            return False
        # Judging risk is the costly part, so a run of small steps is judged only where it ends.
        ends_a_run = is_checkpoint or rival or end == self._edit.after
        if ends_a_run and self._adds_up_to_high_risk(so_far if is_checkpoint else trail):
            return False
        self.trails[end] = trail
        return True

    def _is_better(self, trail: _Trail, rival: _Trail, end: Version | None) -> bool:
        """Of two trails to the version `end`, the better one leaves less since its checkpoint."""
        if rival.checkpoint in (trail.checkpoint, end):
            return False
        return trail.checkpoint == end or self._adds_up_to_high_risk(rival)

    def _meets_standard(self, step: Step) -> bool:
        link, receipt, standard = step.link, step.receipt, self._standard
        if refused_dismissals(receipt, self._edit, self._cache, standard.dismissals):
            return False
        if link.ground is Ground.ACCEPTED:  # a person's word on those exact bytes, whoever read the rest
            return link.edit.after == self._edit.after
        if link.ground in (Ground.GENERATED, Ground.LOCK_FILE) and link.ground is not self._cache.ground(
            self._edit
        ):
            return False  # a summary counts only while the rule that allowed it applies
        may_be_raised = link.ground is Ground.LOW_RISK and self._cache.policy != Policy()
        if (
            may_be_raised
            or (standard.needs_model and not link.lenses)
            or not self._accepts_reviewers(receipt)
        ):
            return self._level_today(link.edit, link) == "low"  # which needs no reviewer
        if link.level == "high" and not link.is_enough_for_high_risk:
            return self._level_today(link.edit, link) != "high"
        return True

    def _wakes_unread_lines(self, trail: _Trail, step: Step) -> bool:
        """A comment passes unread. If a later edit makes code of it, nobody has read that code."""
        link = step.link
        has_unread_lines = step.is_correction or any(
            one.link.ground is Ground.LOW_RISK for one in trail.steps
        )
        if not has_unread_lines or link.ground is Ground.LOW_RISK or not self._cache.has(link.edit):
            return False
        return lines.wakes_comments(self._cache.file(link.edit))

    def _accepts_reviewers(self, receipt: Receipt) -> bool:
        return all(accepts(self._standard.reviewers, name) for name in receipt.reviewers)

    def _adds_up_to_high_risk(self, trail: _Trail) -> bool:
        """One lens for each of ten small steps is no review of a high-risk whole."""
        if not trail.steps or trail.steps[-1].link.edit.after == trail.checkpoint:
            return False
        last = trail.steps[-1].link
        return self._level_today(Edit(trail.checkpoint, last.edit.after), last) == "high"

    def _level_today(self, edit: Edit, link: Link) -> Level:
        """By today's rules and policy. Where the content is gone, the receipt's word must do."""
        return self._cache.level(edit) if self._cache.has(edit) else link.level

    def _leading_to(self, ends: list[Version | None]) -> list[Step]:
        """Walk backwards from `ends`, by hash."""
        found: list[Step] = []
        versions = list(dict.fromkeys(ends))
        for version in versions:  # the list grows on the way
            if version == self._edit.before or len(versions) > _MOST_VERSIONS:
                continue
            path = version.path if version else self._edit.path
            steps = [step for source in self._sources for step in source.leading_to(path, version)]
            found += steps
            versions += {step.link.edit.before for step in steps}.difference(versions)
        return _in_order(found)

    def _size(self, edit: Edit) -> int:
        return self._cache.file(edit).changed_lines


def _with_the_lenses_it_answers(step: Step, so_far: _Trail, start: Version | None) -> Step:
    """The validator's reading of a correction is enough for what four lenses have just read."""
    if step.is_correction and so_far.steps and so_far.checkpoint == start:
        return step._replace(link=replace(step.link, lenses=len(LENSES)))
    return step


def _in_order(steps: list[Step]) -> list[Step]:
    """Receipts come before readings, and the oldest first. A review's newer receipt replaces its older."""
    oldest_first = sorted(steps, key=lambda step: step.receipt.created)
    distinct = {(step.link, step.receipt.review, step.has_receipt): step for step in oldest_first}
    return sorted(distinct.values(), key=lambda step: not step.has_receipt)


def refused_dismissals(
    receipt: Receipt, edit: Edit, cache: ContentCache, accepted: Sequence[str] | None
) -> list[str]:
    """The ids of dismissals that lack an accepted authorization, and whose code is still in `edit`."""
    refused = []
    for one in receipt.dismissals:
        if accepted is None or one.authorization in accepted:
            continue
        is_about_whole_change = not one.digest  # such as a failed check
        is_about_these_bytes = one.digest == edit.version.oid  # of a file that cannot be read
        is_about_a_line = one.path == edit.path and lines.numbers_of(cache.file(edit), one.side, one.digest)
        if is_about_whole_change or is_about_these_bytes or is_about_a_line:
            refused.append(one.id)
    return refused
