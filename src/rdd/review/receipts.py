"""What a round vouches for. Every receipt is made here."""

from rdd.model.outcome import Outcome
from rdd.model.receipt import Link, Receipt
from rdd.model.reviewer import BUILTIN
from rdd.model.round import Round
from rdd.review.findings import findings_of
from rdd.review.jobs import reviewers_of
from rdd.review.status import earned_outcome


def make_receipt(round: Round, now: float) -> tuple[Receipt | None, list[Link]]:
    """Nothing, unless the round has ended well."""
    outcome = earned_outcome(round)
    if not outcome.earns_receipt:
        return None, []
    uncovered = round.plan.uncovered
    is_approved = outcome is Outcome.APPROVED
    lenses = lenses_by_path(round) if is_approved else {}
    # The correction gets a link of its own, for when the flawed version was committed and is now the base.
    ends = {(edit.path, edit.after) for edit in uncovered.edits}
    fixes = [edit for edit in round.plan.correction.edits if (edit.path, edit.after) in ends]
    edits = dict.fromkeys([*uncovered.edits, *fixes])
    links = [Link(edit, uncovered.levels[edit.path], lenses.get(edit.path, 0)) for edit in edits]
    dismissed = [found.id for found in findings_of(round) if found.state == "dismissed"]
    receipt = Receipt(
        review=round.id,
        outcome=outcome,
        created=now,
        reviewers=reviewers_of(round) if is_approved else [BUILTIN.name],
        dismissals=[round.results.dismissals[id] for id in dismissed],
        checks={check.name: check.status for check in round.results.checks},
    )
    return receipt, links


def lenses_by_path(round: Round) -> dict[str, int]:
    """How many lenses have read each file, once the round is answered. The validator counts as one."""
    plan = round.plan
    counts = dict(plan.inherited.lenses_by_path)
    validators = 1 if plan.correction.to_validate else 0
    for edits, readers in (
        (plan.correction.edits, validators),
        (plan.reading.edits, len(plan.reading.lenses)),
    ):
        for edit in edits:
            counts[edit.path] = max(counts.get(edit.path, 0), readers)
    return counts
