"""Is a delivery covered by receipts? No model is called, and nothing is written."""

from msgspec import Struct

from rdd.model.change import Edit
from rdd.model.facts import Status
from rdd.model.finding import Finding
from rdd.model.receipt import Ground, Step
from rdd.model.risk import LEVELS, Level
from rdd.review import checks
from rdd.review.blockers import Standing, findings_of_checks
from rdd.review.coverage import Coverage, Standard, cover, refused_dismissals, strict_standard
from rdd.review.steps import Steps
from rdd.review.subject import Subject
from rdd.review.unreadable import unreadable_findings


class Delivery(Struct, frozen=True):
    subject: Subject
    sources: list[Steps]  # the clone's own receipts come first
    findings: list[Standing]  # the models'


class Gap(Struct, frozen=True):
    """A file that the gate does not let pass."""

    path: str
    risk_level: Level
    reason: str
    dismissals: list[str] = []  # those that --strict does not accept


class Judgement(Struct):
    gaps: list[Gap]
    steps: list[Step]  # what covers the other files
    grounds: dict[str, Ground]  # by path, for each file that passes
    checks_not_run: list[str]  # of the policy's, on this tree
    lacks_only_checks: bool  # the gaps have no other cause


def judge(delivery: Delivery, strict: bool) -> Judgement:
    subject = delivery.subject
    gaps, trails = _gaps_and_trails(delivery, strict)
    lacks_only_checks = not gaps
    reviewed = {path for path, trail in trails.items() if any(step.link.level != "low" for step in trail)}
    needing_checks = [edit for edit in subject.change.edits if edit.path in reviewed]
    not_run = _checks_not_run(delivery, needing_checks)
    if not_run and strict and subject.cache.policy.strict.checks == "required":
        reason = f"the policy requires a check that never ran on this tree: {', '.join(not_run)}"
        for edit in needing_checks:
            gaps[edit.path] = Gap(edit.path, subject.cache.level(edit), reason)
            del trails[edit.path]
    return Judgement(
        sorted(gaps.values(), key=lambda gap: (not subject.code.changed_file(gap.path), gap.path)),
        [step for trail in trails.values() for step in trail],
        {path: Ground.weakest(step.link.ground for step in trail) for path, trail in trails.items()},
        not_run,
        lacks_only_checks,
    )


def _gaps_and_trails(delivery: Delivery, strict: bool) -> tuple[dict[str, Gap], dict[str, list[Step]]]:
    """By path. A file that passes with an empty trail is low risk."""
    subject = delivery.subject
    edits, cache = subject.change.edits, subject.cache
    lenient = cover(edits, delivery.sources, cache, Standard())
    coverage = cover(edits, delivery.sources, cache, strict_standard(cache.policy)) if strict else lenient
    uncovered = [edit for edit in edits if edit.path in coverage.rest]
    levels = cache.levels(uncovered)
    gaps = _blocked_files(delivery, [edit for edit in uncovered if levels[edit.path] == "low"], strict)
    for edit in uncovered:
        if edit.path not in gaps and levels[edit.path] != "low":
            gaps[edit.path] = _gap(edit, delivery, lenient)
    if strict and not gaps:
        gaps = _weak_dismissals_in(coverage.steps, delivery)
    if not gaps:  # the files may have passed their reviews on another tree
        gaps = _gaps_for(checks.failures(checks.checks_of(subject)), [], subject, strict)
    trails: dict[str, list[Step]] = coverage.trails | {path: [] for path in coverage.rest}
    return gaps, {path: trail for path, trail in trails.items() if path not in gaps}


def _weak_dismissals_in(steps: list[Step], delivery: Delivery) -> dict[str, Gap]:
    """A teammate's are known only from receipts, and may be about another file than a receipt covers."""
    code, accepted = delivery.subject.code, delivery.subject.cache.policy.strict.dismissals
    oldest_first = sorted((step.receipt for step in steps), key=lambda receipt: receipt.created)
    # Each review repeats those that still stand, so a signer's newest receipt has the last word.
    newest = {receipt.signer: receipt for receipt in oldest_first if receipt.signer}
    dismissals = [one for receipt in newest.values() for one in receipt.dismissals]
    settled = {one.id for one in dismissals if one.authorization in accepted}
    settled |= {one.finding.id for one in delivery.findings}
    gaps = {}
    for one in dismissals:
        if one.id not in settled and code.has_line(one.path, one.side, one.digest):
            gaps[one.path] = _weakly_dismissed(one.path, "medium", [one.id])
    return gaps


def _checks_not_run(delivery: Delivery, edits: list[Edit]) -> list[str]:
    names = [check.name for check in delivery.subject.cache.policy.check]
    if not names or not edits:
        return []
    ran = {run.result.name for run in checks.checks_of(delivery.subject) if run.result.status != "not run"}
    vouched = set.intersection(*(_checks_in_receipts(delivery, edit) for edit in edits))
    return [name for name in names if name not in ran | vouched]


def _checks_in_receipts(delivery: Delivery, edit: Edit) -> set[str]:
    """A teammate's checks come with their receipts. One that names no tree speaks of its files alone."""
    steps = [step for source in delivery.sources for step in source.leading_to(edit.path, edit.after)]
    receipts = [step.receipt for step in steps if step.receipt.tree in ("", delivery.subject.change.tree)]
    return {name for receipt in receipts for name in receipt.checks if checks.is_vouched_for(name, receipt)}


def _blocked_files(delivery: Delivery, low_risk: list[Edit], strict: bool) -> dict[str, Gap]:
    """Low risk needs no review, but a key pasted into prose must not pass for that reason."""
    by_checks = []
    if low_risk:
        from rdd import checks as builtin_checks  # most gates need none of them, and one runs on every commit
        from rdd.review.admission import identified

        files = delivery.subject.cache.files(low_risk)
        by_checks += [found for found in identified(builtin_checks.run(files), files) if found.blocks]
    return _gaps_for(by_checks, delivery.findings, delivery.subject, strict)


def _gaps_for(
    by_checks: list[Finding], by_models: list[Standing], subject: Subject, strict: bool
) -> dict[str, Gap]:
    cache, code = subject.cache, subject.code
    gaps = {}
    for one in (*findings_of_checks(by_checks, code, subject.facts), *by_models):
        found, file = one.finding, code.changed_file(one.finding.path)
        is_weak = strict and one.is_weakly_dismissed(cache.policy.strict.dismissals)
        if found.blocks or is_weak:
            level = cache.level(file.edit) if file else "medium"
            gap = _weakly_dismissed(found.path, level, [found.id]) if is_weak else None
            gaps[found.path] = gap or Gap(found.path, level, _as_reason(found))
    return gaps


def _as_reason(found: Finding) -> str:
    return f"the blocker {found.id} is open" + ("" if found.from_model else f": {found.claim}")


def _weakly_dismissed(path: str, level: Level, ids: list[str]) -> Gap:
    return Gap(path, level, f"the policy does not accept how {', '.join(ids)} was dismissed", ids)


def _gap(edit: Edit, delivery: Delivery, lenient: Coverage) -> Gap:
    cache, unread = delivery.subject.cache, lenient.rest.get(edit.path)
    level = max(cache.level(edit), cache.level(unread or edit), key=LEVELS.index)
    if unread:
        return Gap(edit.path, level, _why_unread(edit, unread, delivery))
    trail, strict = lenient.trails[edit.path], cache.policy.strict
    weak = [id for step in trail for id in refused_dismissals(step.receipt, edit, cache, strict.dismissals)]
    if weak:
        return _weakly_dismissed(edit.path, level, list(dict.fromkeys(weak)))
    if strict.reviewers is None:
        return Gap(edit.path, level, _NEEDS_A_MODEL)
    names = ", ".join(dict.fromkeys(name for step in trail for name in step.receipt.reviewers))
    return Gap(edit.path, level, f"the policy does not accept its reviewer, {names}")


_NEEDS_A_MODEL = "only the built-in checks saw it, and it needs a model"


def _why_unread(edit: Edit, unread: Edit, delivery: Delivery) -> str:
    subject = delivery.subject
    own_links = [step.link for step in delivery.sources[0].leading_to(edit.path, edit.after)]
    if any(link.edit == unread and link.ground is Ground.CHECKED for link in own_links):
        return _NEEDS_A_MODEL
    for told in subject.facts.find(Status, 1, key=subject.change.key):
        for found in told.blockers:
            if found.path == edit.path and not found.from_model:
                return _as_reason(found)
    if unreadable_findings([edit], subject.cache):
        return "it cannot be read, and no person has accepted it"
    return "changed since its review" if unread != edit else "not reviewed"
