"""Which of this clone's reviews are behind a branch. They are found by content, not by its name."""

from rdd.app import secret_history
from rdd.app.history import in_order
from rdd.app.reviewing.frozen_change import FrozenChange
from rdd.git import remotes
from rdd.model.change import Edit
from rdd.model.finding import Finding
from rdd.model.receipt import ReceiptLink
from rdd.model.round import Round
from rdd.review import fates
from rdd.review.findings import findings_of, open_blockers

_MOST_REVIEWS_SEARCHED = 200  # the newest; an older one is found only through its receipt


class BranchHistory:
    def __init__(self, change: FrozenChange, steps: list[ReceiptLink], blockers: list[Finding]) -> None:
        """`steps` cover files of the branch, and `blockers` stand in it."""
        frozen = change.frozen
        self._repo, self._head = change.repo, frozen.head
        self._present = {edit.path: edit.after for edit in change.edits}
        self._earlier = {step.link.edit.after for step in steps if step.link.edit.after}
        if frozen.head:
            self._earlier |= remotes.versions_committed(change.repo, frozen.base.commit, frozen.head)
        self._receipted = {step.receipt.review for step in steps}
        self._blocking = {found.id for found in blockers}

        candidates = change.store.history("", _MOST_REVIEWS_SEARCHED)
        for id in self._receipted.difference(round.id for rounds in candidates for round in rounds):
            candidates += change.store.history(id, 1)
        behind = [in_order(rounds) for rounds in candidates if any(map(self._is_behind, rounds))]
        # The oldest review comes first, and in each the round that stands for it.
        self.reviews = sorted(behind, key=lambda rounds: rounds[0].serial)

    def findings(self) -> list[Finding]:
        """As each review left them, the oldest review's first."""
        findings = []
        for rounds in self.reviews:
            is_current = all(map(self.is_present, rounds[0].plan.change.edits))
            foreign = self._foreign_paths(rounds)
            findings += [found for found in fates.of_review(rounds, is_current) if found.path not in foreign]
        return findings

    def secrets_in_commits(self) -> list[Finding]:
        """No file shows these any more. They stand while the branch has the commits that were read."""
        return [
            found
            for last, *_ in self.reviews
            for found in open_blockers(last)
            if found.rule == secret_history.RULE
            and remotes.is_ancestor(self._repo, last.plan.change.head, self._head)
        ]

    def is_present(self, edit: Edit) -> bool:
        """Whether the branch now has the file as this edit left it."""
        return edit.path in self._present and self._present[edit.path] == edit.after

    def _was_on_branch(self, edit: Edit) -> bool:
        return self.is_present(edit) or edit.after in self._earlier

    def _is_behind(self, round: Round) -> bool:
        if round.id in self._receipted or any(map(self._was_on_branch, round.plan.uncovered.edits)):
            return True
        return bool(self._blocking) and any(found.id in self._blocking for found in findings_of(round))

    def _foreign_paths(self, rounds: list[Round]) -> set[str]:
        """A review of other work may share one file with this branch. These are its other files."""
        edits = [edit for round in rounds for edit in round.plan.change.edits]
        ours = {edit.path for edit in edits if edit.path in self._present or self._was_on_branch(edit)}
        return {edit.path for edit in edits} - ours
