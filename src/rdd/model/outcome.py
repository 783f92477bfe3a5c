"""Where a review stands. The values are part of the JSON contract."""

from enum import StrEnum


class Outcome(StrEnum):
    NOTHING_TO_REVIEW = "nothing_to_review"
    PASSED = "passed"  # low risk, so no model is needed
    CHECKED = "checked"  # only the built-in checks saw it
    APPROVED = "approved"
    CHANGES_REQUESTED = "changes_requested"
    ESCALATED = "escalated"  # the one correction did not clear it, so a person must choose
    PENDING = "pending"
    AWAITING_RESULTS = "awaiting_results"  # from the calling agent
    AWAITING_CONSENT = "awaiting_consent"
    DECLINED = "declined"
    ABANDONED = "abandoned"
    DISABLED = "disabled"

    @property
    def earns_receipt(self) -> bool:
        return self in (Outcome.PASSED, Outcome.CHECKED, Outcome.APPROVED)

    @property
    def is_blocked(self) -> bool:
        return self in (Outcome.CHANGES_REQUESTED, Outcome.ESCALATED)
