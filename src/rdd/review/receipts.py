"""What a review vouches for. Every receipt is made here."""

import time
from collections.abc import Collection

from msgspec.structs import replace

from rdd.model.change import Edit
from rdd.model.facts import Approval, Fact, Status
from rdd.model.outcome import Outcome
from rdd.model.receipt import Ground, Link, Receipt, Step
from rdd.model.reviewer import BUILTIN
from rdd.model.risk import LEVELS, raises_among
from rdd.review.content_cache import ContentCache
from rdd.review.coverage import Coverage
from rdd.review.dismissals import dismissals_of, dismissed
from rdd.review.steps import pending
from rdd.review.subject import Subject


def completed(read: Coverage, unreadable: Collection[str], cache: ContentCache) -> dict[str, list[Step]]:
    """Each trail, with a last step for what no model has read."""
    trails = dict(read.trails)
    for path, rest in read.rest.items():
        level = cache.level(rest)
        if level == "low":
            ground = Ground.LOW_RISK
        else:
            ground = Ground.ACCEPTED if path in unreadable else Ground.CHECKED
        trails[path] = [*trails[path], Step(Link(rest, level, 0, ground), pending())]
    return trails


def outcome_of(links: list[Link]) -> Outcome:
    """A change is only as good as its weakest link."""
    if any(link.ground is Ground.CHECKED for link in links):
        return Outcome.CHECKED
    return Outcome.APPROVED if any(link.ground is not Ground.LOW_RISK for link in links) else Outcome.PASSED


def due(subject: Subject, status: Status, trails: dict[str, list[Step]]) -> list[Fact]:
    """What the ledger lacks, for a review that has ended well."""
    change = subject.change
    missing = _dismissals_to_renew(subject, status)
    receipt = Receipt(
        review=change.review,
        outcome=status.outcome,
        created=0,
        reviewers=status.reviewers if status.outcome is Outcome.APPROVED else [BUILTIN.name],
        dismissals=status.dismissals,
        checks={check.name: check.status for check in status.checks},
        raised=raises_among(status.evidence),
        one_reader=status.one_reader,
        tree=change.tree,
    )
    links = [link for trail in trails.values() for link in _links(trail)]
    for last in subject.facts.find(Approval, 1, key=change.key):
        # High risk stays uncovered under `checked`, however often that is said.
        if all(
            link in last.links and (link.level, link.ground) == ("high", Ground.CHECKED) for link in links
        ):
            # It rests on its dismissals still, even those of a review that this one no longer tells of.
            dismissals = {one.id: one for one in (*last.receipt.dismissals, *receipt.dismissals)}
            receipt = replace(
                last.receipt, dismissals=list(dismissals.values()), checks=receipt.checks, tree=receipt.tree
            )
            links = [] if receipt == last.receipt else last.links
    return [*missing, Approval(replace(receipt, created=time.time()), links)] if links else missing


def _dismissals_to_renew(subject: Subject, status: Status) -> list[Fact]:
    """A dismissal that held through the correction goes on from the content that was approved."""
    findings = {found.id: found for found in status.findings if found.state == "dismissed"}
    lasting = dismissals_of(list(findings.values()), subject.code, subject.facts)
    return [
        dismissed(findings[one.id], one, subject.code) for one in status.dismissals if one.id not in lasting
    ]


def _links(trail: list[Step]) -> list[Link]:
    """One from the last version that has a receipt. The versions in between may have been blocked.

    The last step has a link of its own, for when the version before it was committed and is now the base.
    """
    first = next((number for number, step in enumerate(trail) if not step.has_receipt), 0)
    links = [step.link for step in trail[first:]]
    last = links[-1]
    whole = Edit(links[0].edit.before, last.edit.after)
    if len(links) == 1 or last.ground is Ground.ACCEPTED:
        return [replace(last, edit=whole)]
    ground = Ground.weakest(link.ground for link in links)
    joined = Link(
        whole,
        max((link.level for link in links), key=LEVELS.index),
        0 if ground is Ground.CHECKED else max(link.lenses for link in links),
        ground,
    )
    return [joined, last]
