"""Where a round stands. `review`, `status`, `log`, the reports and the hook all ask `outcome_of`."""

from enum import Enum, auto

from rdd.model.outcome import Outcome
from rdd.model.receipt import Ground, Link
from rdd.model.round import Round
from rdd.review.findings import model_blockers, open_blockers
from rdd.review.grounds import files_without_ground
from rdd.review.jobs import pending_jobs, reviewers_of


class Consent(Enum):
    """Whether models may run now."""

    GIVEN = auto()  # or not needed
    AWAITED = auto()
    DECLINED = auto()


def outcome_of(round: Round, consent: Consent = Consent.GIVEN) -> Outcome:
    """What the results have earned, except that no approval is claimed before its receipt is written."""
    if consent is Consent.DECLINED:
        return Outcome.DECLINED
    if consent is Consent.AWAITED:
        return Outcome.AWAITING_CONSENT
    earned = earned_outcome(round)
    if earned.earns_receipt:
        return _as_receipted(round, earned)
    if not round.id and round.plan.uncovered.edits and not model_blockers(round):
        return Outcome.PENDING  # only planned, so not even the built-in findings have been reported
    is_unstarted = earned is Outcome.AWAITING_RESULTS and not round.serial
    if earned is Outcome.PENDING or is_unstarted:
        inherits_blocker = any(found.blocks for found in round.plan.inherited.findings)
        return Outcome.CHANGES_REQUESTED if inherits_blocker and model_blockers(round) else Outcome.PENDING
    return earned


def earned_outcome(round: Round) -> Outcome:
    """From the plan and the results alone. A receipt is written only if this earns one."""
    if round.is_abandoned:
        return Outcome.ABANDONED
    waiting = pending_jobs(round)
    if waiting and round.reviewer.is_host:
        return Outcome.AWAITING_RESULTS
    if waiting and round.reviewer.is_run_by_rdd:
        return Outcome.PENDING
    correction = round.plan.correction
    has_no_correction_left = correction.why_refused or (correction.is_used and not waiting)
    if has_no_correction_left and model_blockers(round):
        return Outcome.ESCALATED
    if open_blockers(round):
        return Outcome.CHANGES_REQUESTED
    if correction.why_refused:  # its blockers were dismissed, but nobody has read the correction
        return Outcome.PENDING
    if waiting:  # the built-in reviewer answers no job
        return Outcome.CHECKED
    if files_without_ground(round):  # such as a file that no prompt held
        return Outcome.PENDING
    return Outcome.APPROVED if reviewers_of(round) else Outcome.PASSED


def outcome_of_links(links: list[Link]) -> Outcome:
    """For a change that earlier receipts cover. It is only as good as its weakest link."""
    if any(link.why is Ground.CHECKED for link in links):
        return Outcome.CHECKED
    return (
        Outcome.APPROVED
        if any(link.why is not Ground.LOW_RISK or link.lenses for link in links)
        else Outcome.PASSED
    )


def _as_receipted(round: Round, earned: Outcome) -> Outcome:
    if not round.plan.uncovered.edits:  # it had nothing of its own to vouch for
        return round.receipt.outcome if round.receipt else Outcome.NOTHING_TO_REVIEW
    if earned is Outcome.PASSED or (round.receipt and round.receipt.outcome is earned):
        return earned
    if round.serial and round.reviewer.is_host:  # `finalize` will write the receipt
        return Outcome.AWAITING_RESULTS
    return Outcome.PENDING
