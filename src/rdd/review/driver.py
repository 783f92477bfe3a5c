"""Take a frozen change as far as it can go in one call."""

from collections.abc import Callable
from typing import Protocol

from msgspec import Struct

from rdd import reviewers
from rdd.config.policy import Check
from rdd.config.settings import ReviewOptions
from rdd.model.change import FileChange
from rdd.model.records import CheckResult, Review
from rdd.review import lifecycle, round_store
from rdd.review.coverage import Coverage
from rdd.review.frozen_change import FrozenChange
from rdd.review.lifecycle import Progress
from rdd.review.planner import MOST_EVIDENCE, plan
from rdd.reviewers.interface import Answer
from rdd.store import consent, trust
from rdd.store.lock import exclusive
from rdd.support.secrets import redact
from rdd.support.text import count


class ReviewStatus(Struct):
    """What a review command found. Text, JSON, MCP and hooks all render this."""

    outcome: str
    review: Review
    files: list[FileChange] = []
    covered: int = 0  # files that earlier receipts cover
    question: str = ""
    moved_on: bool = False  # the working tree is no longer the frozen change


class Person(Protocol):
    """Whoever is watching, if anyone is."""

    present: bool
    answers: list[Answer]

    def tell(self, line: str) -> None: ...
    def confirm(self, question: str) -> bool: ...
    def choose_reviewer(self) -> str | None: ...
    def watch(self, review: Review, work: Callable[[Progress], None]) -> None: ...


def look(subject: FrozenChange, wishes: ReviewOptions) -> ReviewStatus:
    """Where the change stands. Nothing is written."""
    review, coverage = _planned(subject, wishes.reviewer, wishes)
    if not review:
        return _from_receipts(subject, coverage)
    outcome = lifecycle.outcome(review)
    if not review.serial and not subject.store.round_named(review.id):
        review.id = ""  # it has not begun, so there is nothing to refer to
        if outcome != "passed" and not lifecycle.model_blockers(review):
            outcome = "pending"
    receipt = subject.store.receipt(review.serial)
    if outcome in ("checked", "approved") and not (receipt and receipt.outcome == outcome):
        outcome = "awaiting_results" if review.serial and review.reviewer == "host" else "pending"
    elif outcome == "pending" or (outcome == "awaiting_results" and not review.serial):
        outcome = (
            "changes_requested"
            if any(found.blocks for found in review.inherited) and lifecycle.model_blockers(review)
            else "pending"
        )
    return ReviewStatus(outcome, review, subject.frozen.files, len(coverage.trails))


def advance(
    subject: FrozenChange, wishes: ReviewOptions, person: Person, afresh: bool = False
) -> ReviewStatus:
    _close_reverted(subject)
    if not subject.edits:
        return _from_receipts(subject, Coverage({}, []))
    with exclusive(
        subject.repo, subject.key, lambda: person.tell("Waiting for another review of this change.")
    ):
        review, coverage = _planned(subject, wishes.reviewer, wishes)
        if afresh and review and lifecycle.model_blockers(review):
            with subject.store.write() as writer:
                writer.end(review.id)
            review, coverage = _planned(subject, wishes.reviewer, wishes)
        unnamed = (
            review and not wishes.reviewer and review.reviewer == "builtin" and lifecycle.pending(review)
        )
        if unnamed and person.present and not wishes.consent and (chosen := person.choose_reviewer()):
            review, coverage = _planned(subject, chosen, wishes)
        if not review:
            return _from_receipts(subject, coverage)
        outcome, question = _consent(subject, review, wishes, person)
        if not outcome:
            _carry_out(subject, review, wishes, person)
        outcome = outcome or lifecycle.outcome(review)
        return ReviewStatus(outcome, review, subject.frozen.files, len(coverage.trails), question)


def _planned(
    subject: FrozenChange, reviewer: str | None, wishes: ReviewOptions
) -> tuple[Review | None, Coverage]:
    coverage = subject.coverage(reviewer or "builtin")
    review = plan(subject, reviewer or "builtin", coverage, wishes.settings.prompt_size)
    if not review or not lifecycle.pending(review):
        return review, coverage
    # A review that the calling agent began stays with it. That sends code nowhere.
    if not reviewer and (earlier := subject.store.round_named(review.id)) and earlier.reviewer == "host":
        return _planned(subject, "host", wishes)
    review.reviewer, review.model = reviewer or "builtin", wishes.model
    return review, coverage


def risk_alone(subject: FrozenChange) -> Review:
    """The whole change and its risk, as a round that is never stored."""
    risk = subject.library.assess(subject.edits)
    return Review(
        id="",
        key=subject.key,
        scope=subject.scope,
        compared=subject.frozen.compared,
        files=subject.edits,
        level=risk.level,
        lenses=risk.lenses,
        evidence=risk.evidence[:MOST_EVIDENCE],
    )


def _from_receipts(subject: FrozenChange, coverage: Coverage) -> ReviewStatus:
    steps = [step for trail in coverage.trails.values() for step in trail.steps]
    outcome = "passed" if steps else "nothing_to_review"
    if any(link.lenses for link, _ in steps):
        outcome = "approved"
    if any(link.level != "low" and not link.lenses for link, _ in steps):
        outcome = "checked"
    review = risk_alone(subject)
    for receipt in sorted((receipt for _, receipt in steps), key=lambda receipt: receipt.created):
        review.id = receipt.review
        review.dismissals |= {dismissal.id: dismissal for dismissal in receipt.dismissals}
        review.readers += [name for name in receipt.reviewers if name not in (*review.readers, "builtin")]
    return ReviewStatus(outcome, review, subject.frozen.files, len(coverage.trails))


def _close_reverted(subject: FrozenChange) -> None:
    """Once a blocked change is gone, new work in the same files is no correction of it."""
    here = (subject.repo.git_dir, subject.frozen.status.branch, subject.scope, subject.frozen.base.commit)
    paths = {version.path for edit in subject.edits for version in (edit.before, edit.after) if version}
    gone = [
        review.serial
        for review in subject.store.blocked_rounds()
        if (review.worktree, review.branch, review.scope, review.base) == here
        and paths.isdisjoint(edit.path for edit in review.files)
    ]
    if gone:
        with subject.store.write() as writer:
            writer.close_rounds(gone)


def _consent(subject: FrozenChange, review: Review, wishes: ReviewOptions, person: Person) -> tuple[str, str]:
    """The outcome and the question, where the review may not go on."""
    runs = len(lifecycle.pending(review))
    if not runs or (review.reviewer == "builtin" and wishes.consent != "declined"):
        return "", ""
    reader = "The calling agent" if review.reviewer == "host" else redact(review.reviewer)
    cost = f"{count(runs, 'model run')}, and one more if it finds a blocker"
    question = f"{reader} will read this {review.level}-risk change: {cost}."
    if wishes.consent == "declined":
        return "declined", question
    if wishes.consent == "granted" or review.consented:
        review.consented = True
        return "", ""
    costly = runs > wishes.settings.max_model_runs
    first_time = person.present and review.reviewer != "host" and not consent.is_given(subject.repo)
    if wishes.consent == "relay" or (costly and not person.present):
        return "awaiting_consent", f"{question} Go ahead?"
    if costly or first_time:
        if not person.confirm(
            f"{question} Go ahead{'' if costly else ', now and from now on in this clone'}?"
        ):
            return "declined", question
        consent.give(subject.repo)
        review.consented = costly
    elif not person.present and review.reviewer != "host":
        person.tell(question)
    return "", ""


def _carry_out(subject: FrozenChange, review: Review, wishes: ReviewOptions, person: Person) -> None:
    store, library = subject.store, subject.library
    if review.checks or (subject.policy.check and review.level != "low" and not review.held):
        review.checks = _checked(subject, review, wishes, person)
    asking = review.reviewer not in ("builtin", "host") and bool(lifecycle.pending(review))
    round_store.save(review, store, library, settle=not asking, content=True)
    if not asking:
        return
    from rdd.review import runner
    from rdd.review.jobs import Jobs

    timeout = wishes.timeout or wishes.settings.timeout
    reviewer = reviewers.make(review.reviewer, review.model, timeout, wishes.settings)
    jobs = Jobs(review, library, subject.repo)

    def keep() -> None:  # the last result and the receipt land together
        round_store.save(review, store, library, settle=lifecycle.is_read(review))

    person.watch(review, lambda progress: runner.run(review, jobs, reviewer, keep, progress, person.answers))


def _checked(
    subject: FrozenChange, review: Review, wishes: ReviewOptions, person: Person
) -> list[CheckResult]:
    from rdd.review.policy_checks import run_checks

    commands = trust.untrusted(subject.repo, [check.run for check in subject.policy.check])
    if commands and person.present and not wishes.trust and not review.serial:
        for command in commands:
            person.tell(f"The policy asks to run: {command}")
        wishes.trust = person.confirm("Trust exactly that in this clone?")
    if wishes.trust:
        trust.grant(subject.repo, commands)

    def announce(check: Check) -> None:
        person.tell(f"Running the check {check.name}: {check.run}")

    return run_checks(subject, review.checks, announce)
