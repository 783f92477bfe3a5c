"""The one lens of a medium change may say that it touches security, which makes it high risk.

The raise follows its line as a blocker does, so that the gates and later reviews see high risk too.
"""

from typing import TypeVar

from msgspec.structs import replace

from rdd.model.blocker import TrackedBlocker
from rdd.model.change import FileChange
from rdd.model.finding import Finding
from rdd.model.risk import LENSES, RAISED_BY_LENS, Assessment, Evidence, Level
from rdd.model.round import Plan, Round, UncoveredPart
from rdd.review.blockers import place_in_change
from rdd.review.present_code import PresentCode

_MOST_REASON = 300
Risk = TypeVar("Risk", Assessment, UncoveredPart)


def security_notes(round: Round) -> list[Finding]:
    return [result.security for result in round.results.by_job.values() if result.security]


def plan_after_raise(round: Round) -> Plan:
    """The first lens's results stay under their job's name, so only the other three are left to run."""
    plan = round.plan
    notes = security_notes(round)
    if not notes:
        return plan
    uncovered = raised(plan.uncovered, [_as_evidence(note) for note in notes])
    return replace(plan, uncovered=uncovered, reading=replace(plan.reading, lenses=list(LENSES)))


def raises_among(evidence: list[Evidence]) -> list[Evidence]:
    return [one for one in evidence if one.rule == RAISED_BY_LENS]


def raises_in(files: list[FileChange], tracked: list[TrackedBlocker]) -> list[Evidence]:
    """Those that earlier reviews made on lines which are changed in `files`."""
    if not tracked:
        return []
    code = PresentCode(files, read_unchanged=lambda path: None)
    placed = (place_in_change(note, code, branch=None) for note in tracked)
    return [_as_evidence(note) for note in placed if note]


def raised(risk: Risk, raises: list[Evidence]) -> Risk:
    known = {one.path for one in raises_among(risk.evidence)}
    new = [one for one in raises if one.path in risk.levels and one.path not in known]
    by_path: dict[str, Evidence] = {one.path: one for one in new}
    if not by_path:
        return risk
    levels: dict[str, Level] = {
        path: "high" if path in by_path else risk.levels[path] for path in risk.levels
    }
    evidence = [*by_path.values(), *risk.evidence]
    return replace(risk, level="high", lenses=list(LENSES), levels=levels, evidence=evidence)


def _as_evidence(note: Finding) -> Evidence:
    reason = f"a lens says that this touches security: {' '.join(note.claim.split())[:_MOST_REASON]}"
    return Evidence(RAISED_BY_LENS, note.path, note.line, reason, "high", note.side)
