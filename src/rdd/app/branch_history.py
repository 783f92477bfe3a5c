"""Which of this clone's reviews are behind a branch. They are found by content, not by its name."""

from msgspec.structs import replace

from rdd.app.history import Recorded, recorded, review_ids
from rdd.app.reviewing.frozen_change import FrozenChange
from rdd.git import remotes
from rdd.model.change import Edit
from rdd.model.facts import Change, Status
from rdd.model.finding import SECRET_IN_HISTORY, Finding, in_order
from rdd.model.receipt import Dismissal, Step
from rdd.review.blockers import Standing
from rdd.review.dismissals import dismissals_of

_MOST_REVIEWS_SEARCHED = 200  # the newest; an older one is found only through its receipt or its blocker


class BranchHistory:
    def __init__(self, change: FrozenChange, steps: list[Step], standing: list[Standing]) -> None:
        """`steps` cover files of the branch, and `standing` bear on it."""
        frozen, ledger = change.frozen, change.ledger
        self._change, self._steps, self._standing = change, steps, standing
        self._present = {edit.path: edit.after for edit in change.edits}
        self._earlier = {step.link.edit.after for step in steps if step.link.edit.after}
        if frozen.head:
            self._earlier |= remotes.versions_committed(change.repo, frozen.base.commit, frozen.head)
        ids = {step.receipt.review for step in steps}
        blocking = [one.finding.id for one in standing if one.finding.blocks]
        ids.update(status.review for status in ledger.find(Status, finding=blocking))
        for then in ledger.find(Change, review=review_ids(ledger, "", _MOST_REVIEWS_SEARCHED)):
            if any(map(self._was_on_branch, then.edits)):
                ids.add(then.review)
        reviews = [recorded(ledger, id) for id in ids]
        own = [review for review in reviews if review.changes or review.receipt]
        self.reviews = sorted(own, key=lambda review: review.last.serial)  # the oldest first

    def findings(self) -> tuple[list[Finding], list[Dismissal]]:
        """Each once, at its present line; and the dismissals among them."""
        code, ledger = self._change.code, self._change.ledger
        told = {found.id: found for review in self.reviews for found in self._as_left_by(review)}
        by_checks = [code.follow(found) or found for found in told.values() if not found.from_model]
        # Those in the receipts may be a teammate's.
        dismissals = {one.id: one for step in self._steps for one in step.receipt.dismissals}
        dismissals |= dismissals_of(by_checks, code, ledger)
        findings = {id: self._now(found, dismissals.get(id)) for id, found in told.items()}
        for one in self._standing:
            if one.finding.blocks or (one.finding.id in told and one.finding.state != "open"):
                findings[one.finding.id] = one.finding
            if one.dismissal and one.finding.id in told:
                dismissals[one.finding.id] = one.dismissal
        return in_order(findings.values()), list(dismissals.values())

    def is_present(self, edit: Edit) -> bool:
        """Whether the branch now has the file as this edit left it."""
        return edit.path in self._present and self._present[edit.path] == edit.after

    def _as_left_by(self, review: Recorded) -> list[Finding]:
        findings: dict[str, Finding] = {}
        for status in review.statuses:
            for found in status.findings:
                # A check's finding needs no validator: a later status just does not have it.
                is_cured = found.state == "open" and not found.from_model and status.key != review.last.key
                findings[found.id] = (
                    replace(found, state="fixed", reason="The check passes now.") if is_cured else found
                )
        findings |= {found.id: found for found in review.last.findings}
        # A review of other work may share one file with this branch. Its other files are left out.
        edits = [edit for change in review.changes for edit in change.edits]
        ours = {edit.path for edit in edits if edit.path in self._present or self._was_on_branch(edit)}
        foreign = {edit.path for edit in edits} - ours
        return [
            _outdated(found) if self._has_lapsed(found, review.change) else found
            for found in findings.values()
            if found.path not in foreign or found.rule == SECRET_IN_HISTORY
        ]

    def _has_lapsed(self, found: Finding, then: Change) -> bool:
        """For the findings that are about a whole tree, or about commits that no file shows any more."""
        if found.state != "open":
            return False
        if found.rule == SECRET_IN_HISTORY:
            return not remotes.is_ancestor(self._change.repo, then.head, self._change.frozen.head)
        return found.source == "check" and not all(map(self.is_present, then.edits))

    def _now(self, found: Finding, dismissal: Dismissal | None) -> Finding:
        """A model's blocker that still stood would be among those that `findings_in` gave."""
        is_about_a_line = found.line and found.rule != SECRET_IN_HISTORY
        followed = self._change.code.follow(found) if is_about_a_line else found
        if dismissal and found.state in ("open", "unanchored", "dismissed"):
            return replace(followed or found, state="dismissed", reason=dismissal.reason)
        if found.state != "open":
            return followed or found
        if not followed or (found.blocks and found.from_model):
            return _outdated(followed or found)
        is_passed = found.source == "builtin" and any(
            step.link.edit.path == found.path for step in self._steps
        )
        if found.blocks and is_passed and found.rule != SECRET_IN_HISTORY:
            return replace(followed, state="outdated", reason="A later review passed this file.")
        return followed

    def _was_on_branch(self, edit: Edit) -> bool:
        return self.is_present(edit) or edit.after in self._earlier


def _outdated(found: Finding) -> Finding:
    return replace(found, state="outdated", reason="Its code has changed since.")
