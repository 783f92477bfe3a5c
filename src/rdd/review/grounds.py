"""On what ground a round may vouch for each file. Nothing counts that no answered prompt held.

A file has a ground if it is proved low risk, or if stretches lead from its base to its present version.
A stretch is an edit of which every changed line was shown, or that was summed up under a stated rule.
"""

from collections.abc import Iterator

from rdd.model.change import Edit, Version
from rdd.model.job import Job
from rdd.model.receipt import Ground, Stretch
from rdd.model.round import Round, Shown, UncoveredPart
from rdd.review.findings import reading_jobs

UNREADABLE = "unreadable"  # the built-in rule for a file that can run and cannot be read


class Grounds:
    def __init__(self, stretches: list[Stretch]) -> None:
        self._ending_at: dict[tuple[str, Version | None], list[Stretch]] = {}
        for stretch in sorted(stretches, key=lambda stretch: -stretch.lenses):
            self._ending_at.setdefault((stretch.edit.path, stretch.edit.after), []).append(stretch)

    def of(self, edit: Edit) -> Stretch | None:
        """The stretches that make up `edit`, joined into one."""
        chain = self._chain(edit)
        if not chain:
            return None
        weakest = Ground.weakest(stretch.ground for stretch in chain)
        return Stretch(edit, weakest, max(stretch.lenses for stretch in chain))

    def lenses_that_read(self, version: Version | None) -> int:
        stretches = self._ending_at.get((version.path, version), []) if version else []
        return max((stretch.lenses for stretch in stretches), default=0)

    def _chain(self, edit: Edit) -> list[Stretch] | None:
        """Walks backwards from the present version."""
        chains: dict[Version | None, list[Stretch]] = {edit.after: []}
        versions = [edit.after]
        for version in versions:  # the list grows on the way
            for stretch in self._ending_at.get((version.path if version else edit.path, version), []):
                start = stretch.edit.before
                if start == edit.before:
                    return [stretch, *chains[version]]
                if start not in chains:
                    chains[start] = [stretch, *chains[version]]
                    versions.append(start)
        return None


def grounds_of(round: Round) -> Grounds:
    uncovered = round.plan.uncovered
    unreadable = unreadable_files(uncovered)
    inherited = round.plan.inherited.stretches
    stretches = [*inherited, *_shown_stretches(round, Grounds(inherited))]
    # A prompt only names an unreadable file, and naming is not reading.
    stretches = [stretch for stretch in stretches if stretch.edit.path not in unreadable]
    for edit in uncovered.edits:
        if uncovered.levels[edit.path] == "low":
            stretches.append(Stretch(edit, Ground.LOW_RISK, 0))
        elif unreadable.get(edit.path) in round.results.dismissals:
            stretches.append(Stretch(edit, Ground.ACCEPTED, 0))
    return Grounds(stretches)


def unreadable_files(uncovered: UncoveredPart) -> dict[str, str]:
    """By path, the id of the blocker that a person must dismiss to accept the file."""
    return {found.path: found.id for found in uncovered.builtin_findings if found.rule == UNREADABLE}


def files_without_ground(round: Round) -> list[Edit]:
    grounds = grounds_of(round)
    return [edit for edit in round.plan.uncovered.edits if not grounds.of(edit)]


def _shown_stretches(round: Round, earlier: Grounds) -> Iterator[Stretch]:
    plan = round.plan
    jobs_by_reader: dict[str, list[Job]] = {}
    for job in reading_jobs(plan):
        jobs_by_reader.setdefault(job.title, []).append(job)
    readers: dict[Edit, list[Ground]] = {}
    for jobs in jobs_by_reader.values():
        edits = plan.reading.edits if jobs[0].lens else plan.correction.edits
        for edit, ground in _shown_to_one_reader(round, jobs, edits):
            readers.setdefault(edit, []).append(ground)
    for edit, grounds in readers.items():
        # A correction is read in the light of the review that it answers, and counts with its lenses.
        yield Stretch(edit, grounds[0], max(len(grounds), earlier.lenses_that_read(edit.before)))


def _shown_to_one_reader(round: Round, jobs: list[Job], edits: list[Edit]) -> Iterator[tuple[Edit, Ground]]:
    """`jobs` are the parts of one lens, or the validator's one job."""
    results = [round.results.by_job.get(job.name) for job in jobs]
    is_from_format_1 = any(result and result.shown is None for result in results)
    if is_from_format_1 and all(results):  # its parts held every line between them
        yield from ((edit, Ground.READ) for edit in edits)
        return
    by_path: dict[str, list[Shown]] = {}
    for result in results:
        for shown in (result.shown or []) if result else []:
            by_path.setdefault(shown.path, []).append(shown)
    generated = set(round.plan.reading.generated)
    for edit in edits:
        pieces = by_path.get(edit.path)
        if not pieces:
            continue
        if pieces[0].summed_up:
            yield edit, Ground.GENERATED if edit.path in generated else Ground.LOCK_FILE
        elif _lines_in(pieces) == pieces[0].changed_lines:
            is_picture = not pieces[0].changed_lines and round.plan.uncovered.levels.get(edit.path) == "low"
            yield edit, Ground.LOW_RISK if is_picture else Ground.READ


def _lines_in(pieces: list[Shown]) -> int:
    return sum(last - first + 1 for piece in pieces for first, last in (*piece.removed, *piece.added))
