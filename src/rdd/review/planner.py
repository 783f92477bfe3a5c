"""Find the round that a frozen change is in, or plan a new one."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from rdd.config.policy import is_generated
from rdd.model.change import Edit
from rdd.model.finding import Finding
from rdd.model.job import VALIDATOR
from rdd.model.receipt import Ground, Receipt, Stretch
from rdd.model.reviewer import BUILTIN, ChosenReviewer
from rdd.model.round import Correction, FrozenFiles, Inheritance, LensReading, Plan, Round, UncoveredPart
from rdd.review.blockers import StandingBlocker
from rdd.review.content_cache import ContentCache
from rdd.review.coverage import Coverage
from rdd.review.findings import findings_of, open_blockers, reading_jobs
from rdd.review.grounds import files_without_ground
from rdd.review.jobs import is_answered
from rdd.review.raised_risk import raised, raises_among
from rdd.review.rounds import FollowUp, continues, correction_budget
from rdd.review.status import outcome_of_links
from rdd.review.unreadable import unreadable_findings

_MOST_EVIDENCE = 200


class History(Struct, frozen=True):
    """What the store knows that bears on this change."""

    coverage: Coverage
    same_content: Round | None  # the last round of exactly this change
    blocked_rounds: list[Round]  # newest first; this change may be a correction of one
    blockers: list[StandingBlocker]  # from any review
    has_secret_in_history: bool


class Planner(Struct, frozen=True):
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
            stored.plan = replace(stored.plan, change=self._as_asked_now(stored.plan.change))
            return stored
        history = self.history
        if not (history.coverage.rest or history.blockers or history.has_secret_in_history):
            return None
        round = self._new_round()
        round.plan = self._with_lenses_and_parts(self._with_other_reviews_blockers(round.plan))
        if stored:
            _take_over(round, stored)
        return round

    def _still_applies(self, stored: Round) -> bool:
        if stored.is_abandoned or not stored.plan.uncovered.edits:
            return False
        known = {
            found.id
            for found in findings_of(stored)
            if found.severity == "blocker" and found.state != "fixed"
        }
        if any(blocker.finding.id not in known for blocker in self.history.blockers):
            return False
        is_covered = not self.history.coverage.rest
        has_results = bool(stored.results.by_job)
        if stored.receipt:
            # If its receipt no longer covers, the policy or the reviewer asks for more than it gave.
            return is_covered or (has_results and not is_answered(stored))
        if not has_results:
            return False
        if open_blockers(stored):
            return True
        can_finish = not is_answered(stored) or not files_without_ground(stored)
        return can_finish and not is_covered

    def _as_asked_now(self, then: FrozenFiles) -> FrozenFiles:
        """The same edits may be staged one time and committed the next. Advice must fit this call."""
        now = self.change
        asked = replace(then, scope=now.scope, compared=now.compared)
        if not now.worktree:  # other work, which must not take the round away from its own branch
            return asked
        return replace(asked, worktree=now.worktree, branch=now.branch, era=now.era)

    def _new_round(self) -> Round:
        plan = self._first_review()
        round = Round(plan=plan, reviewer=self.reviewer)
        parent = self._parent()
        if not parent:
            return round
        round.results.checks = [check for check in parent.results.checks if check.status == "failed"]
        # A fix may rewrite the very line that raised the risk. The file is no less a matter of security.
        uncovered = raised(plan.uncovered, raises_among(parent.plan.uncovered.evidence))
        plan = replace(plan, uncovered=uncovered)
        follow_up = FollowUp(plan, parent, self.history.blockers, self.cache)
        correction = self._correction_of(parent, follow_up)
        if correction:
            round.id, round.plan = parent.id, correction
        else:
            round.plan = follow_up.as_fresh_review()
        return round

    def _first_review(self) -> Plan:
        coverage = self.history.coverage
        # A file with an open blocker is not settled, whatever receipt it has.
        flagged = {blocker.finding.path for blocker in self.history.blockers} & coverage.trails.keys()
        edits = coverage.rest + [edit for edit in self.change.edits if edit.path in flagged]
        uncovered = assessed(edits, self.cache)
        builtin = [*self.run_builtin_checks(edits), *unreadable_findings(edits, self.cache)]
        generated = [edit.path for edit in self.change.edits if is_generated(self.cache.policy, edit.path)]
        return Plan(
            change=self.change,
            uncovered=replace(uncovered, builtin_findings=builtin),
            reading=LensReading(edits=edits, prompt_size=self.prompt_size, generated=generated),
            correction=Correction(budget=correction_budget(self.cache.written_lines(edits))),
        )

    def _parent(self) -> Round | None:
        for blocked in self.history.blocked_rounds:
            if continues(self.change, blocked, self.history.blockers, self.cache):
                return blocked
        return None

    def _correction_of(self, parent: Round, follow_up: FollowUp) -> Plan | None:
        """None where the change gets a fresh review instead."""
        if parent.is_abandoned:
            return None
        plan = follow_up.as_correction(self._receipted_up_to(parent))
        correction = plan.correction
        if correction.to_validate and not correction.why_refused and self._parts(correction.edits, plan) > 1:
            correction = replace(correction, why_refused="The correction is too long for one prompt.")
        # Nobody was told of the budget while review was switched off, so it is not held against them.
        was_switched_off = parent.plan.change.era != self.change.era
        if correction.why_refused and was_switched_off:
            return None
        return replace(plan, correction=correction)

    def _receipted_up_to(self, parent: Round) -> list[Stretch]:
        """Where the parent read only the end of a file's edit, receipts say how the beginning was read."""
        starts = {edit.before for edit in parent.plan.uncovered.edits}
        stretches = []
        for edit, trail in self.history.coverage.partial.items():
            if edit.after in starts and all(step.link.why is Ground.READ for step in trail.steps):
                stretches.append(Stretch(edit, Ground.READ, 0))
        return stretches

    def _with_other_reviews_blockers(self, plan: Plan) -> Plan:
        """They stay open. The validator judges those whose files have changed."""
        findings = {found.id: found for found in plan.inherited.findings}
        edits = {edit.path: edit for edit in plan.correction.edits}
        to_validate = list(plan.correction.to_validate)
        for blocker in self.history.blockers:
            id = blocker.finding.id
            if id in findings and findings[id].blocks:
                continue
            findings[id] = blocker.finding
            if blocker.edits_since:
                to_validate.append(id)
                edits = {edit.path: edit for edit in blocker.edits_since} | edits
        return replace(
            plan,
            inherited=replace(plan.inherited, findings=list(findings.values())),
            correction=replace(plan.correction, edits=list(edits.values()), to_validate=to_validate),
        )

    def _with_lenses_and_parts(self, plan: Plan) -> Plan:
        edits = plan.reading.edits
        reads_all = edits == plan.uncovered.edits
        lenses = plan.uncovered.lenses if reads_all else self.cache.assess(edits).lenses
        plan = replace(plan, reading=replace(plan.reading, lenses=lenses))
        if self.reviewer.is_builtin or not reading_jobs(plan):
            return plan
        return replace(plan, reading=replace(plan.reading, parts=self._parts(edits, plan)))

    def _parts(self, edits: list[Edit], plan: Plan) -> int:
        from rdd.reviewers import excerpts  # only a review with a model pays for this import

        return len(
            excerpts.parts(self.cache.files(edits), self.prompt_size, generated=plan.reading.generated)
        )


def _take_over(round: Round, stored: Round) -> None:
    """`round` replaces `stored`, a round of the same content. Keep what was agreed or paid for."""
    if stored.is_abandoned:
        new, old = round.plan.reading, stored.plan.reading
        was_cut_otherwise = old.parts > 1 and not stored.plan.briefing.has_context  # by format 1
        is_same_reading = (new.edits, new.parts, new.generated) == (old.edits, old.parts, old.generated)
        if is_same_reading and not was_cut_otherwise:
            results = stored.results.by_job
            round.results.by_job = {name: results[name] for name in results if name != VALIDATOR.name}
        return
    round.results.checks = stored.results.checks
    vouched_for_more = stored.receipt and stored.plan.uncovered.edits != round.plan.uncovered.edits
    if stored.results.by_job or vouched_for_more:
        return
    # No model has run, so its row is used again.
    round.serial, round.receipt = stored.serial, stored.receipt
    round.results.consented, round.results.looks = stored.results.consented, stored.results.looks
    round.id = round.id or stored.id
    inherited = round.plan.inherited
    if inherited.parent == stored.serial:
        round.plan = replace(round.plan, inherited=replace(inherited, parent=stored.plan.inherited.parent))


def assessed(edits: list[Edit], cache: ContentCache) -> UncoveredPart:
    risk = cache.assess(edits)
    evidence = risk.evidence[:_MOST_EVIDENCE]
    return UncoveredPart(
        edits=edits, level=risk.level, levels=risk.levels, lenses=risk.lenses, evidence=evidence
    )


def covered_round(change: FrozenFiles, coverage: Coverage, cache: ContentCache) -> Round:
    """A change that needs no review of its own, as a round that sums up its receipts. It is never stored."""
    raises = [
        one for step in coverage.steps for one in step.receipt.raised if one.path == step.link.edit.path
    ]
    risk_alone = replace(raised(assessed(change.edits, cache), raises), edits=[])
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
    round.plan = replace(
        round.plan,
        inherited=Inheritance(
            reviewers=reviewers, one_reader=any(receipt.one_reader for receipt in receipts)
        ),
    )
    round.results.dismissals = dismissals
    round.receipt = Receipt(newest.review, outcome, newest.created, reviewers, list(dismissals.values()), {})
    return round
