"""The steps that coverage can take: a clone's receipts, and the readings that have yet to earn one."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import Protocol

from msgspec.structs import replace

from rdd.model.change import Edit, Version
from rdd.model.facts import (
    Approval,
    Carrier,
    Claim,
    Facts,
    RiskRaised,
    Run,
    Shown,
    Verdict,
    Withdrawn,
    version_label,
)
from rdd.model.outcome import Outcome
from rdd.model.receipt import Link, Receipt, Step

MOST_RECENT = 8  # how many of a path's newest links are tried as a start
_MOST_PER_VERSION = 20
_MOST_RUNS = 2_000  # for one file: a long one has many parts, each with four lenses


class Steps(Protocol):
    def linked_paths(self, paths: list[str]) -> set[str]: ...
    def leading_to(self, path: str, after: Version | None) -> list[Step]: ...
    def recent(self, path: str) -> list[Step]: ...


class Receipts:
    """This clone's own."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._by_path: dict[int, dict[str, list[Step]]] = {}

    def linked_paths(self, paths: list[str]) -> set[str]:
        return self._facts.known(Approval, "path", paths)

    def leading_to(self, path: str, after: Version | None) -> list[Step]:
        approvals = self._facts.find(Approval, _MOST_PER_VERSION, version=version_label(path, after))
        return [step for step in self._steps(approvals, path) if step.link.edit.after == after]

    def recent(self, path: str, most: int = MOST_RECENT) -> list[Step]:
        return self._steps(self._facts.find(Approval, most, path=path), path)

    def _steps(self, approvals: list[Approval], path: str) -> list[Step]:
        for approval in approvals:
            if approval.serial not in self._by_path:  # one can have thousands of links
                by_path = self._by_path[approval.serial] = {}
                for link in approval.links:
                    by_path.setdefault(link.edit.path, []).append(Step(link, approval.receipt))
        steps = (step for approval in approvals for step in self._by_path[approval.serial][path])
        return _not_withdrawn(steps, self._facts, path)


class Readings:
    """A reading counts even if it found a blocker, but only in a change that the blocker bears on.

    Otherwise a touch that makes the blocked line unrecognisable would get it approved unread.
    """

    def __init__(
        self, facts: Facts, finding_ids: Collection[str], accepted: list[str] | None, assumed: Sequence[Step]
    ) -> None:
        """`finding_ids` bear on the change. `assumed` need no reader, or are about to have one."""
        self._facts, self._finding_ids, self._accepted, self._assumed = facts, finding_ids, accepted, assumed
        self._lost_carriers = cache(self._find_lost_carriers)
        self._raised_paths = cache(lambda key: {one.carrier.path for one in facts.find(RiskRaised, key=key)})

    def linked_paths(self, paths: list[str]) -> set[str]:
        return self._facts.known(Run, "path", paths) | {step.link.edit.path for step in self._assumed}

    def leading_to(self, path: str, after: Version | None) -> list[Step]:
        return [
            step
            for step in self._steps(path, version=version_label(path, after))
            if step.link.edit.after == after
        ]

    def recent(self, path: str) -> list[Step]:
        return self._steps(path, path=path)[-MOST_RECENT:]

    def lenses_that_read(self, shown: Shown) -> set[str]:
        edit = shown.edit
        pieces = self._pieces(edit.path, version=version_label(edit.path, edit.after)).get(edit, [])
        alike = [
            (run, piece) for run, piece in pieces if (piece.ground, piece.rows) == (shown.ground, shown.rows)
        ]
        return {lens for lens, held in _by_lens(alike).items() if _holds(held, shown.start, shown.stop)}

    def _steps(self, path: str, /, **label: str) -> list[Step]:
        steps = [_step_of(pieces) for pieces in self._pieces(path, **label).values()]
        return [*filter(None, steps), *(step for step in self._assumed if step.link.edit.path == path)]

    def _pieces(self, path: str, /, **label: str) -> dict[Edit, list[tuple[Run, Shown]]]:
        # After a rebase, a teammate's withdrawal names another version than the one that was read.
        withdrawn = max((one.serial for one in self._facts.find(Withdrawn, path=path)), default=0)
        by_edit: dict[Edit, list[tuple[Run, Shown]]] = {}
        for run in self._facts.find(Run, _MOST_RUNS, **label):
            if run.serial < withdrawn or not accepts(self._accepted, run.reviewer.name):
                continue
            # A cause is a guess, so the true one may be in any file of that change.
            if any(lost.path == path or lost.is_cause for lost in self._lost_carriers(run.key)):
                continue
            for shown in (shown for shown in run.prompt.shown if shown.edit.path == path):
                level = "high" if path in self._raised_paths(run.key) else shown.level
                by_edit.setdefault(shown.edit, []).append((run, replace(shown, level=level)))
        return by_edit

    def _find_lost_carriers(self, key: str) -> list[Carrier]:
        """Of the blockers in that change which the present change has lost sight of."""
        claims = [one for one in self._facts.find(Claim, key=key) if one.finding.severity == "blocker"]
        verdicts = [one for one in self._facts.find(Verdict, key=key) if one.word in ("stands", "open")]
        lost = [one.carriers for one in claims if one.finding.id not in self._finding_ids]
        lost += [one.carriers for one in verdicts if one.finding_id not in self._finding_ids]
        return [carrier for carriers in lost for carrier in carriers]


def accepts(reviewers: list[str] | None, name: str) -> bool:
    """`command` in the list accepts every `command:` reviewer. None accepts any."""
    if reviewers is None:
        return True
    spellings = (name.lower(), name.partition(":")[0])
    return any(wanted.lower() in spellings for wanted in reviewers)


def pending(
    review: str = "", created: float = 0, reviewers: Iterable[str] = (), one_reader: bool = False
) -> Receipt:
    return Receipt(
        review, Outcome.PENDING, created, list(dict.fromkeys(reviewers)), [], {}, one_reader=one_reader
    )


def _step_of(pieces: list[tuple[Run, Shown]]) -> Step | None:
    """All that was read of one edit. None unless each of its rows was in an answered prompt."""
    last_run, last = pieces[-1]
    pieces = [(run, shown) for run, shown in pieces if (shown.ground, shown.rows) == (last.ground, last.rows)]
    if not _holds([shown for _, shown in pieces], 0, last.rows):
        return None
    lenses = sum(_holds(held, 0, last.rows) for held in _by_lens(pieces).values())
    runs = [run for run, _ in pieces]
    one_reader = any(len(run.prompt.lenses) > 1 for run in runs)
    receipt = pending(last_run.review, last_run.created, (run.reviewer.name for run in runs), one_reader)
    is_correction = any(run.prompt.job.role == "validator" for run in runs)
    return Step(Link(last.edit, last.level, max(lenses, 1), last.ground), receipt, is_correction)


def _by_lens(pieces: list[tuple[Run, Shown]]) -> dict[str, list[Shown]]:
    by_lens: dict[str, list[Shown]] = {}
    for run, shown in pieces:
        for lens in run.prompt.lenses:
            by_lens.setdefault(lens, []).append(shown)
    return by_lens


def _holds(pieces: list[Shown], start: int, stop: int) -> bool:
    for piece in sorted(pieces, key=lambda piece: piece.start):
        if piece.start <= start:
            start = max(start, piece.stop)
    return start >= stop


def _not_withdrawn(steps: Iterable[Step], facts: Facts, path: str) -> list[Step]:
    withdrawals = [one.withdrawal for one in facts.find(Withdrawn, path=path)]
    return [step for step in steps if not any(one.voids(step.link, step.receipt) for one in withdrawals)]
