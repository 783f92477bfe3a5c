"""Find the round that a frozen change is in, or plan a new one."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from rdd.model.blocker import TrackedBlocker
from rdd.model.change import Edit
from rdd.model.finding import Finding
from rdd.model.job import VALIDATOR
from rdd.model.receipt import Receipt
from rdd.model.reviewer import BUILTIN, ChosenReviewer
from rdd.model.round import Correction, FrozenFiles, Inheritance, LensReading, Plan, Round, UncoveredPart
from rdd.review import rounds
from rdd.review.content_cache import ContentCache
from rdd.review.coverage import Coverage
from rdd.review.findings import findings_of, open_blockers, reading_jobs
from rdd.review.jobs import is_answered
from rdd.review.status import outcome_of_links

_MOST_EVIDENCE = 200


class History(NamedTuple):
    """What the store knows that bears on this change."""

    coverage: Coverage
    same_content: Round | None  # the last round of exactly this change
    blocked_rounds: list[Round]  # newest first; this change may be a correction of one
    blockers: list[TrackedBlocker]  # from any review, whose code is in this change


class Planner(NamedTuple):
    change: FrozenFiles
    history: History
    cache: ContentCache
    run_builtin_checks: Callable[[list[Edit]], list[Finding]]
    reviewer: ChosenReviewer
    prompt_size: int

    def round(self) -> Round | None:
        """The round to go on with; None where receipts of other rounds cover everything."""
        stored = self.history.same_content
        if stored and self._still_applies(stored):
            return stored
        if not self.history.coverage.rest and not self.history.blockers:
            return None
        round = self._new_round()
        round.plan = self._with_lenses_and_parts(self._with_other_reviews_blockers(round.plan))
        if stored:
            _take_over(round, stored)
        return round

    def _still_applies(self, stored: Round) -> bool:
        if stored.is_abandoned:
            return False
        known = {found.id for found in findings_of(stored)}
        if any(blocker.finding.id not in known for blocker in self.history.blockers):
            return False
        is_covered = not self.history.coverage.rest
        has_results = bool(stored.results.by_job)
        if stored.receipt:
            # If its receipt no longer covers, the policy or the reviewer asks for more than it gave.
            return is_covered or (has_results and not is_answered(stored))
        return has_results and (bool(open_blockers(stored)) or not is_covered)

    def _new_round(self) -> Round:
        plan = self._first_review()
        round = Round(plan=plan, reviewer=self.reviewer)
        parent = self._parent()
        if not parent:
            return round
        round.results.checks = [check for check in parent.results.checks if check.status == "failed"]
        correction = self._correction_of(parent, plan)
        if correction:
            round.id, round.plan = parent.id, correction
        else:
            round.plan = rounds.as_fresh_review(plan, parent, self.cache)
        return round

    def _first_review(self) -> Plan:
        coverage = self.history.coverage
        # A file with an open blocker is not settled, whatever receipt it has.
        flagged = {blocker.finding.path for blocker in self.history.blockers} & coverage.trails.keys()
        edits = coverage.rest + [edit for edit in self.change.edits if edit.path in flagged]
        uncovered = replace(assessed(edits, self.cache), builtin_findings=self.run_builtin_checks(edits))
        return Plan(
            change=self.change,
            uncovered=uncovered,
            reading=LensReading(edits=edits, prompt_size=self.prompt_size),
            correction=Correction(budget=rounds.correction_budget(self.cache.written_lines(edits))),
        )

    def _parent(self) -> Round | None:
        for blocked in self.history.blocked_rounds:
            if rounds.continues(self.change, blocked.plan.change, self.cache):
                return blocked
        return None

    def _correction_of(self, parent: Round, plan: Plan) -> Plan | None:
        """None where the change gets a fresh review instead."""
        if parent.is_abandoned:
            return None
        plan = rounds.as_correction(plan, parent, self.cache)
        correction = plan.correction
        if correction.to_validate and not correction.why_refused and self._parts(correction.edits) > 1:
            correction = replace(correction, why_refused="The correction is too long for one prompt.")
        # Nobody was told of the budget while review was switched off, so it is not held against them.
        was_switched_off = parent.plan.change.era != self.change.era
        if correction.why_refused and was_switched_off:
            return None
        return replace(plan, correction=correction)

    def _with_other_reviews_blockers(self, plan: Plan) -> Plan:
        """They stay open. The validator judges those whose file has changed."""
        findings = list(plan.inherited.findings)
        edits, to_validate = list(plan.correction.edits), list(plan.correction.to_validate)
        known = {found.id for found in findings}
        present = {edit.path: edit.after for edit in self.change.edits}
        for blocker in self.history.blockers:
            found = blocker.finding
            if found.id in known:
                continue
            findings.append(found)
            if present[found.path] != blocker.version:
                to_validate.append(found.id)
                if all(edit.path != found.path for edit in edits):
                    edits.append(Edit(blocker.version, present[found.path]))
        return replace(
            plan,
            inherited=replace(plan.inherited, findings=findings),
            correction=replace(plan.correction, edits=edits, to_validate=to_validate),
        )

    def _with_lenses_and_parts(self, plan: Plan) -> Plan:
        edits = plan.reading.edits
        reads_all = edits == plan.uncovered.edits
        lenses = plan.uncovered.lenses if reads_all else self.cache.assess(edits).lenses
        plan = replace(plan, reading=replace(plan.reading, lenses=lenses))
        if self.reviewer.is_builtin or not reading_jobs(plan):
            return plan
        return replace(plan, reading=replace(plan.reading, parts=self._parts(edits)))

    def _parts(self, edits: list[Edit]) -> int:
        from rdd.reviewers import excerpts  # only a review with a model pays for this import

        return len(excerpts.parts(self.cache.files(edits), self.prompt_size))


def _take_over(round: Round, stored: Round) -> None:
    """`round` replaces `stored`, a round of the same content. Keep what was agreed or paid for."""
    if stored.is_abandoned:
        new, old = round.plan.reading, stored.plan.reading
        if (new.edits, new.parts) == (old.edits, old.parts):
            results = stored.results.by_job
            round.results.by_job = {name: results[name] for name in results if name != VALIDATOR.name}
    elif not stored.results.by_job:  # no model has run, so its row is used again
        round.serial, round.receipt = stored.serial, stored.receipt
        round.results.consented, round.results.checks = stored.results.consented, stored.results.checks
        round.results.looks = stored.results.looks
        inherited = round.plan.inherited
        if not inherited.parent:
            round.id = stored.id
        if inherited.parent == stored.serial:
            round.plan = replace(
                round.plan, inherited=replace(inherited, parent=stored.plan.inherited.parent)
            )


def assessed(edits: list[Edit], cache: ContentCache) -> UncoveredPart:
    risk = cache.assess(edits)
    evidence = risk.evidence[:_MOST_EVIDENCE]
    return UncoveredPart(
        edits=edits, level=risk.level, levels=risk.levels, lenses=risk.lenses, evidence=evidence
    )


def covered_round(change: FrozenFiles, coverage: Coverage, cache: ContentCache) -> Round:
    """A change that needs no review of its own, as a round that sums up its receipts. It is never stored."""
    risk_alone = replace(assessed(change.edits, cache), edits=[])
    round = Round(plan=Plan(change=change, uncovered=risk_alone))
    receipts = sorted((step.receipt for step in coverage.steps), key=lambda receipt: receipt.created)
    if not receipts:
        return round
    names = [name for receipt in receipts for name in receipt.reviewers if name != BUILTIN.name]
    reviewers = list(dict.fromkeys(names))
    dismissals = {dismissal.id: dismissal for receipt in receipts for dismissal in receipt.dismissals}
    newest = receipts[-1]
    outcome = outcome_of_links([step.link for step in coverage.steps])
    round.id = newest.review
    round.plan = replace(round.plan, inherited=Inheritance(reviewers=reviewers))
    round.results.dismissals = dismissals
    round.receipt = Receipt(newest.review, outcome, newest.created, reviewers, list(dismissals.values()), {})
    return round
