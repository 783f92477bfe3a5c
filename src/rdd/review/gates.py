"""Is a delivery covered by receipts? No model is called, and nothing is written."""

from msgspec import Struct

from rdd.model.change import Edit, Version
from rdd.model.records import Link, Receipt
from rdd.model.risk import LEVELS, Level
from rdd.review.coverage import Coverage, Links, Standard, cover, refused_dismissals
from rdd.review.frozen_change import FrozenChange


class Gap(Struct, frozen=True):
    path: str
    risk_level: Level
    reason: str
    dismissals: list[str] = []  # those that --strict does not accept


class Verdict(Struct):
    gaps: list[Gap]
    steps: list[tuple[Link, Receipt]]  # what covers the rest
    left_out: list[str]


def judge(subject: FrozenChange, strict: bool, shared: Links | None = None) -> Verdict:
    library, accepted = subject.library, subject.policy.strict
    sources: list[Links] = [subject.store, *([shared] if shared else [])]
    lenient = cover(subject.edits, sources, library, Standard())
    coverage = (
        cover(subject.edits, sources, library, Standard(False, accepted.reviewers, list(accepted.dismissals)))
        if strict
        else lenient
    )
    uncovered = [edit for edit in subject.edits if edit.path not in coverage.trails]
    levels = library.assess(uncovered).levels
    blockers = {
        row.finding.path: f"the blocker {row.finding.id} is open" for row in subject.standing_blockers()
    }
    # Low risk needs no review, but a key pasted into prose must not pass for that reason.
    prose = subject.builtin_findings(
        [edit for edit in uncovered if levels[edit.path] == "low"], suggest=False
    )
    dismissed = subject.store.dismissals([found.id for found in prose])
    for found in prose:
        dismissal = dismissed.get(found.id)
        if found.blocks and not (
            dismissal and (not strict or dismissal.authorization in accepted.dismissals)
        ):
            blockers[found.path] = f"line {found.line}: {found.claim}"
    unread = {edit.path: edit for edit in lenient.rest}
    gaps = [
        _gap(edit, subject, lenient, blockers.get(edit.path), unread.get(edit.path, edit))
        for edit in subject.edits
        if edit.path in blockers or levels.get(edit.path, "low") != "low"
    ]
    open_paths = {gap.path for gap in gaps}
    steps = [
        step for path, trail in coverage.trails.items() if path not in open_paths for step in trail.steps
    ]
    return Verdict(gaps, steps, _left_out(subject))


def shareable(subject: FrozenChange) -> list[tuple[Link, Receipt]]:
    """The local links that a gate elsewhere needs. A teammate's may cover the way up to them."""
    blocked = {row.finding.path for row in subject.standing_blockers()}
    accepted = subject.policy.strict
    edits = [edit for edit in subject.edits if edit.path not in blocked]
    standards = (Standard(), Standard(False, accepted.reviewers, list(accepted.dismissals)))
    trails = [
        trail
        for standard in standards
        for trail in cover(edits, [subject.store], subject.library, standard).trails.values()
    ]
    last_legs = [
        (link, receipt)
        for edit in edits
        for _, link, receipt in reversed(subject.store.links_to(edit.path, edit.after))
    ]
    return last_legs + [step for trail in trails for step in trail.steps]


def _gap(edit: Edit, subject: FrozenChange, lenient: Coverage, blocker: str | None, unread: Edit) -> Gap:
    level = max(map(subject.library.level, (edit, unread)), key=LEVELS.index)
    receipts = (
        [receipt for _, receipt in lenient.trails[edit.path].steps] if edit.path in lenient.trails else []
    )
    accepted = list(map(str, subject.policy.strict.dismissals))
    weak = [id for receipt in receipts for id in refused_dismissals(receipt, edit, subject.library, accepted)]
    if weak:
        return Gap(edit.path, level, f"the policy does not accept how {', '.join(weak)} was dismissed", weak)
    if blocker:
        return Gap(edit.path, level, blocker)
    if receipts:
        names = ", ".join(dict.fromkeys(name for receipt in receipts for name in receipt.reviewers))
        return Gap(edit.path, level, f"the policy does not accept its reviewer, {names}")
    if any(
        link.edit == unread and not link.lenses
        for _, link, _ in subject.store.links_to(edit.path, edit.after)
    ):
        return Gap(edit.path, level, "only the built-in checks saw it, and it needs a model")
    return Gap(edit.path, level, "changed since its review" if unread != edit else "not reviewed")


def _left_out(subject: FrozenChange) -> list[str]:
    """Files of the last review that this delivery has as they were before it."""
    delivered = {edit.path for edit in subject.edits}
    last = next(iter(subject.store.latest(1)), None)
    if not last or last.branch != subject.frozen.status.branch or not subject.store.receipt(last.serial):
        return []
    others = [edit for edit in last.files if edit.path not in delivered]
    if len(others) == len(last.files):
        return []  # it was about other work
    base = subject.frozen.base.commit
    found = subject.snapshot.objects.info(f"{base}:{edit.path}" for edit in others)

    def is_in_base(version: Version | None, path: str) -> bool:
        info = found.get(f"{base}:{path}")
        return (info.oid if info else None) == (version.oid if version and version.path == path else None)

    return [
        edit.path
        for edit in others
        if is_in_base(edit.before, edit.path) and not is_in_base(edit.after, edit.path)
    ]
