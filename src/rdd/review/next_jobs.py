"""The model runs that a review still needs: for what is unread, and for what is unjudged."""

from typing import TYPE_CHECKING

from msgspec import Struct

from rdd.model.change import Edit
from rdd.model.facts import Change, Run, Shown
from rdd.model.job import ALL_LENSES, REFUTER, VALIDATOR, Job
from rdd.model.receipt import Ground
from rdd.model.risk import LENSES, Level
from rdd.review.blockers import Standing
from rdd.review.content_cache import ContentCache
from rdd.review.correction import Correction
from rdd.review.steps import Readings
from rdd.review.subject import Subject

if TYPE_CHECKING:
    from rdd.prompts.parts import Part

_LEAST_PROMPT_SIZE_FOR_ALL_LENSES = 24_000  # a smaller prompt cannot hold a full part and four briefs
_LENS_BESIDE_HIGH_RISK = "reliability"  # reads the ordinary files too, so they need no run of their own


class Jobs(Struct, frozen=True):
    edits: dict[Job, list[Edit]] = {}  # each job that is known to come, with what a lens is to read
    parts: list["Part"] = []
    prompt_size: int = 0
    may_be_raised: bool = False  # a lens is to read a medium file alone, and may call in the others

    @property
    def ready(self) -> list[Job]:
        """The validator goes first, as its verdict may end the review."""
        return [VALIDATOR] if VALIDATOR in self.edits else list(self.edits)

    def lenses_of(self, part: int) -> list[str]:
        return [job.lens for job in self.ready if job.lens and job.part == part]

    def joined(self, job: Job) -> Job:
        """The job that answers `job` and the other open lenses of its part. With none, `job` itself."""
        has_others = job.lens and len(self.lenses_of(job.part)) > 1
        if has_others and self.prompt_size >= _LEAST_PROMPT_SIZE_FOR_ALL_LENSES:
            return job._replace(lens=ALL_LENSES)
        return job

    @property
    def next_joined(self) -> Job | None:
        return next((job for job in map(self.joined, self.ready) if job.lens == ALL_LENSES), None)


def next_jobs(
    subject: Subject, unread: list[Edit], findings: list[Standing], correction: Correction, readings: Readings
) -> Jobs:
    """The refuter comes last, so that one run judges all the blockers."""
    change, facts, cache = subject.change, subject.facts, subject.cache
    jobs: dict[Job, list[Edit]] = {VALIDATOR: correction.edits} if correction.findings else {}
    parts: list[Part] = []
    if change.reviewer.is_builtin:  # it answers no job, so nothing is cut into parts for it
        jobs |= {Job("lens", lens): unread for lens in cache.assess(unread).lenses}
    elif not correction.why_escalated:
        runs = [run for run in facts.find(Run, key=change.key) if run.prompt.job.lens]
        levels = _first_levels(unread, runs, cache)
        parts = _parts(change, levels, cache)
        jobs |= _lens_jobs(parts, unread, _sole_lens(levels, runs, cache), readings, cache)
    if not jobs and to_refute(findings):
        jobs[REFUTER] = []
    return Jobs(jobs, parts, change.prompt_size, any(cache.level(edit) == "medium" for edit in unread))


def to_refute(findings: list[Standing]) -> list[Standing]:
    return [one for one in findings if one.finding.blocks and not one.history.said("stands")]


def _first_levels(unread: list[Edit], runs: list[Run], cache: ContentCache) -> dict[Edit, Level]:
    """All that this change's lenses have read or are to read, at the level that it had before any raise.

    The plan rests on these alone, so that each part keeps its number while the review goes on.
    """
    by_path = {edit.path: edit for run in runs for edit in run.prompt.edits}
    by_path |= {edit.path: edit for edit in unread}
    as_shown = {shown.edit: shown.level for run in reversed(runs) for shown in run.prompt.shown}
    return {edit: as_shown.get(edit) or cache.level(edit) for _, edit in sorted(by_path.items())}


def _parts(change: Change, levels: dict[Edit, Level], cache: ContentCache) -> list["Part"]:
    if not levels:
        return []
    from rdd.prompts.parts import parts  # only a review with a model pays for this import

    high_risk = [edit.path for edit in levels if levels[edit] == "high"]
    generated = [edit.path for edit in levels if cache.ground(edit) is Ground.GENERATED]
    return parts(cache.files(levels), high_risk, change.prompt_size, generated)


def _sole_lens(levels: dict[Edit, Level], runs: list[Run], cache: ContentCache) -> list[str]:
    """The one that reads the medium files. A raise does not replace it."""
    if "high" in levels.values():
        return [_LENS_BESIDE_HIGH_RISK]
    begun = [run.prompt.job.lens for run in runs if run.prompt.job.lens != ALL_LENSES]
    return begun[:1] or cache.assess(levels).lenses


def shown_in(part: "Part", cache: ContentCache, levels: dict[str, Level]) -> list[Shown]:
    """A step of a correction has the level of the whole edit that it is a step in, which `levels` gives."""
    edits = {file.edit: rows for file, rows in part.pieces.items()}
    return [
        Shown(edit, levels.get(edit.path) or cache.level(edit), cache.ground(edit), *edits[edit])
        for edit in edits
    ]


def _lens_jobs(
    parts: list["Part"], unread: list[Edit], sole_lens: list[str], readings: Readings, cache: ContentCache
) -> dict[Job, list[Edit]]:
    """Four lenses read each high-risk file, and one each medium one."""
    is_unread = set(unread)
    jobs: dict[Job, list[Edit]] = {}
    for number, part in enumerate(parts, 1):
        for shown in (shown for shown in shown_in(part, cache, {}) if shown.edit in is_unread):
            done = readings.lenses_that_read(shown)
            if shown.level == "high":
                wanted: list[str] = [lens for lens in LENSES if lens not in done]
            else:
                wanted = [] if done else sole_lens
            for lens in wanted:
                jobs.setdefault(Job("lens", lens, number), []).append(shown.edit)
    return jobs
