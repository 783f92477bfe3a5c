"""Where a change stands, from the facts alone. `review`, `status`, the host's steps and the hook ask this."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from rdd.model.change import Edit
from rdd.model.facts import Approval, Change, Fact, Facts, RiskRaised, Run, Status
from rdd.model.finding import SECRET_IN_HISTORY, Finding, in_order
from rdd.model.job import REFUTER
from rdd.model.outcome import Outcome
from rdd.model.receipt import Ground, Link, Step
from rdd.model.reviewer import BUILTIN
from rdd.review import checks, earlier_work, proofs, receipts
from rdd.review.blockers import Standing, findings_in, findings_of_checks
from rdd.review.content_cache import MOST_RAISES, ContentCache
from rdd.review.correction import Correction, correction_of
from rdd.review.coverage import Coverage, Standard, cover
from rdd.review.next_jobs import Jobs, next_jobs
from rdd.review.steps import Readings, Receipts, accepts, pending
from rdd.review.subject import Subject
from rdd.review.unreadable import UNREADABLE

BuiltinChecks = Callable[[tuple[Edit, ...]], list[Finding]]


class Review(Struct, kw_only=True):
    change: Change
    status: Status  # no approval is claimed in it before `due` is in the ledger
    earned: Outcome
    due: list[Fact] = []  # the receipt that it has earned, and what goes with that
    jobs: Jobs = Jobs()
    correction: Correction = Correction()
    findings: list[Standing] = []  # the models'
    closes_another: bool = False
    new_files: int = 0  # those that no receipt covers yet

    @property
    def covered_files(self) -> int:
        return len(self.change.edits) - self.new_files


def review_of(subject: Subject, standard: Standard, builtin: BuiltinChecks) -> Review:
    change, code, facts, cache = subject.change, subject.code, subject.facts, subject.cache
    cache.heed(facts.find(RiskRaised, MOST_RAISES))
    receipted = cover(change.edits, [Receipts(facts)], cache, standard)
    new_work = tuple(receipted.rest.values())
    new_levels = cache.assess(new_work).levels
    inherited = earlier_work.inherited_by(subject, new_levels)
    change.review = change.review or _review_id(change, inherited.status, facts)

    carried = [*change.blockers_in_base, *inherited.findings]
    findings = findings_in(subject, carried, standard.reviewers)
    correction = correction_of(subject, findings, inherited.last_edits)
    correction = replace(proofs.after_proofs(correction, change, findings), levels=new_levels)
    assumed = [*inherited.free_steps, *_about_to_be_read(correction, cache)]
    readings = Readings(facts, {one.finding.id for one in findings}, standard.reviewers, assumed)
    read = _read_further(receipted, readings, subject, standard)

    status = _status_so_far(subject, receipted, inherited.status)
    check_runs = checks.checks_of(subject)
    status.checks = [run.result for run in check_runs]
    by_checks = [
        *change.secrets,
        *(builtin(new_work) if new_work else status.findings),
        *checks.failures(check_runs),
    ]
    told = [
        *findings_of_checks(by_checks, code, facts, change.review),
        *_worth_telling(findings, subject, read),
    ]
    status.findings = in_order(one.finding for one in told)
    status.dismissals = [one.dismissal for one in told if one.dismissal]

    unreadable = {found.path for found in by_checks if found.rule == UNREADABLE}
    unread = [] if correction.is_held_by_a_proof else _for_lenses(read, unreadable, cache)
    jobs = next_jobs(subject, unread, findings, correction, readings)
    status.awaits_correction = bool(status.blockers) and jobs.ready in ([], [REFUTER])

    new_trails = receipts.completed(read, unreadable, cache)
    steps = _steps_to_tell(receipted, new_trails, subject)
    _add_reviewers(status, steps, facts, standard)
    earned = _earned_outcome(change, status, jobs, correction, steps)
    review = Review(change=change, status=status, earned=earned, jobs=jobs, correction=correction)
    review.findings, review.new_files = findings, len(new_work)
    review.closes_another = _closes_another(inherited, status)
    if earned.earns_receipt:
        review.due = receipts.due(subject, replace(status, outcome=earned), new_trails)
    if not change.review and not new_work:
        _tell_as_other_reviews_did(status, steps)
    status.outcome = _outcome_to_tell(review, lacks_checks=_lacks_required_checks(status, cache))
    return review


def _for_lenses(read: Coverage, unreadable: set[str], cache: ContentCache) -> list[Edit]:
    levels = cache.assess(read.rest.values()).levels
    return [edit for path, edit in read.rest.items() if path not in unreadable and levels[path] != "low"]


def _read_further(receipted: Coverage, readings: Readings, subject: Subject, standard: Standard) -> Coverage:
    """How far receipts and readings together lead, in the files that receipts alone do not cover."""
    begun = readings.linked_paths(list(receipted.rest)).intersection(receipted.rest)
    edits = [edit for edit in subject.change.edits if edit.path in begun]
    return receipted.of_the_rest(cover(edits, [Receipts(subject.facts), readings], subject.cache, standard))


def _steps_to_tell(receipted: Coverage, new_trails: dict[str, list[Step]], subject: Subject) -> list[Step]:
    """The outcome speaks of what is new. Where nothing is, it speaks of the receipts."""
    if receipted.rest:
        return [step for trail in new_trails.values() for step in trail if not step.has_receipt]
    last = subject.facts.find(Approval, 1, key=subject.change.key)
    return [] if last and last[0].receipt.outcome is Outcome.PASSED else receipted.steps


def _tell_as_other_reviews_did(status: Status, steps: list[Step]) -> None:
    """Their receipts cover it all. The newest lends its id."""
    _, status.review = max(((step.receipt.created, step.receipt.review) for step in steps), default=(0, ""))
    status.dismissals = list({one.id: one for step in steps for one in step.receipt.dismissals}.values())


def _review_id(change: Change, before: Status, facts: Facts) -> str:
    """That of the same content, or of the work that this corrects. Empty until a review has begun."""
    known = [one.review for one in (*facts.find(Change, 1, key=change.key), before)]
    return next((review for review in known if not earlier_work.is_abandoned(review, facts)), "")


def _about_to_be_read(correction: Correction, cache: ContentCache) -> list[Step]:
    """The validator alone reads a step of the correction, so no lens is planned for it."""
    edits = correction.edits if correction.is_step else []
    links = [Link(edit, correction.levels.get(edit.path, "medium"), 1, cache.ground(edit)) for edit in edits]
    return [Step(link, pending(), is_correction=True) for link in links]


def _status_so_far(subject: Subject, receipted: Coverage, before: Status) -> Status:
    """With the risk of what is new. A change that has its receipt is told as its review told it."""
    change, facts, cache = subject.change, subject.facts, subject.cache
    status = Status(Outcome.PENDING, change.branch, review=change.review, key=change.key)
    told = facts.find(Status, 1, key=change.key) if not receipted.rest else []
    if told and told[0].outcome.earns_receipt:
        builtin = [
            found
            for found in told[0].findings
            if found.source == "builtin" and found.rule != SECRET_IN_HISTORY
        ]
        status.findings = [replace(found, state="open", reason="") for found in builtin]
        return replace(
            status, risk_level=told[0].risk_level, lenses=told[0].lenses, evidence=told[0].evidence
        )
    # A fix may rewrite the very line that raised the risk. The file is no less a matter of security.
    raises = before.evidence
    if not receipted.rest:
        raises = [one for step in receipted.steps for one in step.receipt.raised]
    return status.with_risk(cache.assess(receipted.rest.values() or change.edits).raised_by(raises))


def _worth_telling(findings: list[Standing], subject: Subject, read: Coverage) -> list[Standing]:
    """Other reviews' findings only if they block, or if this review leans on their reading.

    Or on a dismissal that --strict refuses, which a teammate can learn only from the receipt.
    """
    steps = (step for trail in read.trails.values() for step in trail)
    leaned_on = {subject.change.review, *(step.receipt.review for step in steps if not step.has_receipt)}
    accepted = subject.cache.policy.strict.dismissals
    return [
        one
        for one in findings
        if one.finding.blocks
        or any(record.review in leaned_on for record in one.history.records)
        or one.is_weakly_dismissed(accepted)
    ]


def _add_reviewers(status: Status, steps: list[Step], facts: Facts, standard: Standard) -> None:
    """Whoever read a file or judged a finding."""
    reviews = {status.review, *(step.receipt.review for step in steps if not step.has_receipt)}
    runs = [run for run in facts.find(Run, review=reviews) if accepts(standard.reviewers, run.reviewer.name)]
    names = [name for step in steps for name in step.receipt.reviewers if name != BUILTIN.name]
    status.reviewers = list(dict.fromkeys([*names, *(run.reviewer.name for run in runs if not run.looks)]))
    status.one_reader = any(step.receipt.one_reader for step in steps)


def _closes_another(inherited: earlier_work.Inherited, status: Status) -> bool:
    """A check's finding is known by its rule and its file, since its id changes with the code."""

    def identity(found: Finding) -> object:
        return found.id if found.from_model else (found.rule, found.path)

    before = [
        found for found in inherited.status.blockers if inherited.has_same_scope or not found.from_model
    ]
    return not set(map(identity, status.blockers)).issuperset(map(identity, before))


def _lacks_required_checks(status: Status, cache: ContentCache) -> bool:
    policy = cache.policy
    return (
        policy.strict.checks == "required"
        and len(status.checks) < len(policy.check)
        and status.risk_level != "low"
    )


def _earned_outcome(
    change: Change, status: Status, jobs: Jobs, correction: Correction, steps: list[Step]
) -> Outcome:
    if jobs.edits and change.reviewer.is_host:
        return Outcome.AWAITING_RESULTS
    if jobs.edits and change.reviewer.is_run_by_rdd:
        return Outcome.PENDING
    if correction.why_escalated:
        return Outcome.ESCALATED
    if status.blockers:
        return Outcome.CHANGES_REQUESTED
    if not change.edits:
        return Outcome.NOTHING_TO_REVIEW
    outcome = receipts.outcome_of([step.link for step in steps])
    # No job is left, and yet a file is unread. Only the built-in reviewer may call that `checked`.
    is_unread = any(step.link.ground is Ground.CHECKED and not step.has_receipt for step in steps)
    return Outcome.PENDING if is_unread and not change.reviewer.is_builtin else outcome


def _outcome_to_tell(review: Review, lacks_checks: bool) -> Outcome:
    """What it has earned, except that nothing is claimed that no review has put on record."""
    earned, change = review.earned, review.change
    has_begun_as_host = change.reviewer.is_host and change.serial
    if earned.earns_receipt and lacks_checks:
        return Outcome.PENDING
    if earned in (Outcome.APPROVED, Outcome.CHECKED) and any(isinstance(one, Approval) for one in review.due):
        return Outcome.AWAITING_RESULTS if has_begun_as_host else Outcome.PENDING
    if earned is Outcome.PENDING or (earned is Outcome.AWAITING_RESULTS and not has_begun_as_host):
        return Outcome.CHANGES_REQUESTED if _has_a_confirmed_blocker(review) else Outcome.PENDING
    if earned is Outcome.CHANGES_REQUESTED and _is_unreported(review):
        return Outcome.PENDING
    return earned


def _has_a_confirmed_blocker(review: Review) -> bool:
    return any(one.finding.blocks and one.history.said("stands") for one in review.findings)


def _is_unreported(review: Review) -> bool:
    """Whether no review has yet reported even the built-in findings."""
    return bool(review.new_files) and not review.change.review and not review.status.model_blockers
