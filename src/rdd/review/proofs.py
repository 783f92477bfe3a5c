"""What running a finding's proof has shown, and which proofs are to be run next."""

from collections import Counter

from msgspec.structs import replace

from rdd.model.facts import Change, ProofTried
from rdd.model.finding import Finding
from rdd.model.proof import Proof, ProofState, Said
from rdd.review.blockers import Standing
from rdd.review.correction import Correction

_ON_THE_BASE: dict[Said, ProofState] = {
    "right": "proved",
    "broken": "reproduced",
    "wrong": "fails_before_too",
}
_TRIES_AT_A_FIX = 2


def state_of(with_the_change: Said, on_the_base: Said) -> ProofState:
    if with_the_change == "wrong":
        return _ON_THE_BASE[on_the_base]
    return "not_reproduced" if with_the_change == "right" else "broken"


def untried(change: Change, findings: list[Standing]) -> list[tuple[Finding, Proof]]:
    """The proofs of this change's new blockers. The refuter may send a mended one for a broken one, once."""
    due: list[tuple[Finding, Proof]] = []
    for one in findings:
        found, tries = one.finding, one.history.proofs
        if (
            not found.blocks
            or not found.proof
            or all(claim.key != change.key for claim in one.history.claims)
        ):
            continue
        mended = [verdict.proof for verdict in one.history.said("stands") if verdict.proof]
        if not tries:
            due.append((found, found.proof))
        elif mended and len(tries) == 1 and found.proof.state == "broken":
            due.append((found, mended[0]))
    return due


def to_run_on_the_fix(correction: Correction) -> list[Finding]:
    return [found for found in correction.findings if found.is_shown_by_its_proof and not _says(found)]


def after_proofs(correction: Correction, change: Change, findings: list[Standing]) -> Correction:
    """A fix that fails a proof costs no model run. A second such fix is for a person to judge."""
    steps = _tries_on_steps(findings, change.review)
    with_progress = {tried.key for tried in steps if tried.proof.on_the_fix == "right"}
    with_progress |= _keys_of_fixes(findings)
    if hopeless := _failed_twice(findings, steps, with_progress):
        return Correction(why_escalated=f"After two edits, the proof of {hopeless[0]} still says wrong.")
    others = [found for found in correction.findings if _says(found) != "wrong"]
    if not correction.is_step or len(others) == len(correction.findings):
        return correction
    if any(found.blocks for found in others):
        return replace(correction, findings=others)
    return Correction(budget_left=correction.budget_left, has_begun=True, is_held_by_a_proof=True)


def _tries_on_steps(findings: list[Standing], review: str) -> list[ProofTried]:
    tries = (tried for one in findings for tried in one.history.proofs)
    return [tried for tried in tries if tried.is_a_step and tried.review == review]


def _keys_of_fixes(findings: list[Standing]) -> set[str]:
    blockers = (one for one in findings if one.finding.severity == "blocker")
    return {verdict.key for one in blockers for verdict in one.history.said("fixed")}


def _failed_twice(findings: list[Standing], steps: list[ProofTried], with_progress: set[str]) -> list[str]:
    """The ids of such blockers. An edit that fixed another is no failed try."""
    failed = {(tried.finding_id, tried.key) for tried in steps if tried.proof.on_the_fix == "wrong"}
    tries = Counter(id for id, key in failed if key not in with_progress)
    return [
        one.finding.id for one in findings if one.finding.blocks and tries[one.finding.id] >= _TRIES_AT_A_FIX
    ]


def _says(found: Finding) -> Said | None:
    return found.proof.on_the_fix if found.proof else None
