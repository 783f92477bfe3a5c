"""What a round vouches for. Every receipt is made here."""

from rdd.model.outcome import Outcome
from rdd.model.receipt import Ground, Link, Receipt
from rdd.model.reviewer import BUILTIN
from rdd.model.round import Round
from rdd.review.findings import findings_of
from rdd.review.grounds import grounds_of
from rdd.review.jobs import has_one_reader, reviewers_of
from rdd.review.raised_risk import raises_among
from rdd.review.status import earned_outcome


def make_receipt(round: Round, now: float) -> tuple[Receipt | None, list[Link]]:
    """Nothing, unless the round has ended well."""
    outcome = earned_outcome(round)
    if not outcome.earns_receipt or not round.plan.uncovered.edits:
        return None, []
    links = _checked_links(round) if outcome is Outcome.CHECKED else _links_on_their_grounds(round)
    dismissed = [found.id for found in findings_of(round) if found.state == "dismissed"]
    receipt = Receipt(
        review=round.id,
        outcome=outcome,
        created=now,
        reviewers=reviewers_of(round) if outcome is Outcome.APPROVED else [BUILTIN.name],
        dismissals=[round.results.dismissals[id] for id in dismissed],
        checks={check.name: check.status for check in round.results.checks},
        raised=raises_among(round.plan.uncovered.evidence),
        one_reader=has_one_reader(round),
    )
    return receipt, links


def _checked_links(round: Round) -> list[Link]:
    """They claim no reader, so they count for medium risk at most."""
    uncovered, grounds = round.plan.uncovered, grounds_of(round)
    links = []
    for edit in uncovered.edits:
        stretch = grounds.of(edit)
        needs_no_model = stretch and stretch.ground in (Ground.LOW_RISK, Ground.ACCEPTED)
        ground = stretch.ground if stretch and needs_no_model else Ground.CHECKED
        links.append(Link(edit, uncovered.levels[edit.path], 0, ground))
    return links


def _links_on_their_grounds(round: Round) -> list[Link]:
    uncovered, grounds = round.plan.uncovered, grounds_of(round)
    # The correction gets a link of its own, for when the flawed version was committed and is now the base.
    ends = {(edit.path, edit.after) for edit in uncovered.edits}
    fixes = [edit for edit in round.plan.correction.edits if (edit.path, edit.after) in ends]
    stretches = [grounds.of(edit) for edit in dict.fromkeys([*uncovered.edits, *fixes])]
    return [
        Link(stretch.edit, uncovered.levels[stretch.edit.path], stretch.lenses, stretch.ground)
        for stretch in stretches
        if stretch
    ]
