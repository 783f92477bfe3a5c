"""Is a delivery covered by receipts? No model is called, and nothing is written."""

from collections.abc import Callable

from msgspec import Struct

from rdd.config.policy import Policy
from rdd.model.change import Edit
from rdd.model.finding import Finding
from rdd.model.receipt import Dismissal, Ground, ReceiptLink
from rdd.model.risk import LEVELS, Level
from rdd.review.admission import Code
from rdd.review.content_cache import ContentCache
from rdd.review.coverage import Coverage, LinkSource, Standard, Trail, cover, refused_dismissals
from rdd.review.unreadable import unreadable_findings


class Delivery(Struct, frozen=True):
    edits: list[Edit]
    cache: ContentCache
    sources: list[LinkSource]  # the clone's own store comes first
    blockers: list[Finding]  # those that are open on this code
    dismissals: Callable[[list[str]], dict[str, Dismissal]]  # by the findings' ids
    builtin_blockers: list[Finding]  # from earlier reviews; they only explain a gap


class Gap(Struct, frozen=True):
    """A file that the gate does not let pass."""

    path: str
    risk_level: Level
    reason: str
    dismissals: list[str] = []  # those that --strict does not accept


class Judgement(Struct):
    gaps: list[Gap]
    steps: list[ReceiptLink]  # what covers the other files
    grounds: dict[str, Ground] = {}  # by path, for each file that passes
    checks_not_run: list[str] = []  # of the policy's, on some file that is otherwise covered
    lack_required_checks: set[str] = set()  # the paths of the gaps that have no other cause


def strict_standard(policy: Policy) -> Standard:
    return Standard(reviewers=policy.strict.reviewers, dismissals=list(policy.strict.dismissals))


def judge(delivery: Delivery, strict: bool) -> Judgement:
    edits, cache = delivery.edits, delivery.cache
    lenient = cover(edits, delivery.sources, cache, Standard())
    coverage = cover(edits, delivery.sources, cache, strict_standard(cache.policy)) if strict else lenient
    uncovered = [edit for edit in edits if edit.path not in coverage.trails]
    levels = cache.assess(uncovered).levels
    low_risk = [edit for edit in uncovered if levels[edit.path] == "low"]
    blocked = {found.path: f"the blocker {found.id} is open" for found in delivery.blockers}
    blocked |= _blocked_low_risk_files(delivery, low_risk, strict)
    unread = {edit.path: edit for edit in lenient.rest}
    gaps = [
        _gap(edit, delivery, lenient, blocked.get(edit.path), unread.get(edit.path, edit))
        for edit in edits
        if edit.path in blocked or levels.get(edit.path, "low") != "low"
    ]
    delivered = {edit.path for edit in edits}
    gaps += [Gap(path, "medium", reason) for path, reason in blocked.items() if path not in delivered]
    failing = {gap.path for gap in gaps}
    trails = {path: trail for path, trail in coverage.trails.items() if path not in failing}
    judgement = _with_checks(gaps, trails, delivery, strict)
    failing |= judgement.lack_required_checks
    judgement.grounds = {
        edit.path: _ground(trails.get(edit.path)) for edit in edits if edit.path not in failing
    }
    return judgement


def _ground(trail: Trail | None) -> Ground:
    """A file that passes with no receipt is low risk."""
    return Ground.weakest(step.link.why for step in trail.steps) if trail else Ground.LOW_RISK


def checks_not_run(trail: Trail, sources: list[LinkSource], policy: Policy) -> list[str]:
    """The policy's checks that did not run on the file's last version that needed a review."""
    last = next((step for step in reversed(trail.steps) if step.link.level != "low"), None)
    if not last or not policy.check:
        return []
    # A trail takes the oldest receipt for a version, and a later review may have run them.
    edit = last.link.edit
    steps = [last, *(step for source in sources for step in source.links_to(edit.path, edit.after))]
    ran = {name for step in steps for name, status in step.receipt.checks.items() if status != "not run"}
    return [check.name for check in policy.check if check.name not in ran]


def _with_checks(gaps: list[Gap], trails: dict[str, Trail], delivery: Delivery, strict: bool) -> Judgement:
    policy = delivery.cache.policy
    judgement = Judgement(gaps, [])
    for edit in (edit for edit in delivery.edits if edit.path in trails):
        missing = checks_not_run(trails[edit.path], delivery.sources, policy)
        judgement.checks_not_run += [name for name in missing if name not in judgement.checks_not_run]
        if missing and strict and policy.strict.checks == "required":
            reason = f"the policy requires a check that never ran on it: {', '.join(missing)}"
            judgement.gaps.append(Gap(edit.path, delivery.cache.level(edit), reason))
            judgement.lack_required_checks.add(edit.path)
        else:
            judgement.steps += trails[edit.path].steps
    return judgement


def _blocked_low_risk_files(delivery: Delivery, edits: list[Edit], strict: bool) -> dict[str, str]:
    """Low risk needs no review, but a key pasted into prose must not pass for that reason."""
    if not edits:
        return {}
    from rdd import checks  # most gates need none of them, and a gate runs on every commit

    files = delivery.cache.files(edits)
    findings = Code(files).identify(checks.run(files))
    dismissals = delivery.dismissals([found.id for found in findings])
    accepted = delivery.cache.policy.strict.dismissals
    reasons = {}
    for found in findings:
        dismissal = dismissals.get(found.id)
        is_set_aside = dismissal and (not strict or dismissal.authorization in accepted)
        if found.blocks and not is_set_aside:
            reasons[found.path] = f"line {found.line}: {found.claim}"
    return reasons


def _gap(edit: Edit, delivery: Delivery, lenient: Coverage, blocker: str | None, unread: Edit) -> Gap:
    cache = delivery.cache
    level = max(cache.level(edit), cache.level(unread), key=LEVELS.index)
    trail = lenient.trails.get(edit.path)
    receipts = [step.receipt for step in trail.steps] if trail else []
    accepted = [str(kind) for kind in cache.policy.strict.dismissals]
    weak = [id for receipt in receipts for id in refused_dismissals(receipt, edit, cache, accepted)]
    if weak:
        return Gap(edit.path, level, f"the policy does not accept how {', '.join(weak)} was dismissed", weak)
    if blocker:
        return Gap(edit.path, level, blocker)
    if receipts:
        names = ", ".join(dict.fromkeys(name for receipt in receipts for name in receipt.reviewers))
        return Gap(edit.path, level, f"the policy does not accept its reviewer, {names}")
    own_links = [step.link for step in delivery.sources[0].links_to(edit.path, edit.after)]
    if any(link.edit == unread and link.why is Ground.CHECKED for link in own_links):
        return Gap(edit.path, level, "only the built-in checks saw it, and it needs a model")
    flagged = next((found for found in delivery.builtin_blockers if found.path == edit.path), None)
    if flagged:
        return Gap(edit.path, level, f"the blocker {flagged.id} is open: {flagged.claim}")
    if unreadable_findings([edit], cache):
        return Gap(edit.path, level, "it cannot be read, and no person has accepted it")
    return Gap(edit.path, level, "changed since its review" if unread != edit else "not reviewed")


def shareable(delivery: Delivery) -> list[ReceiptLink]:
    """The local links that a gate elsewhere needs. A teammate's may cover the way up to them."""
    own, cache = delivery.sources[0], delivery.cache
    blocked = {found.path for found in delivery.blockers}
    edits = [edit for edit in delivery.edits if edit.path not in blocked]
    steps = [step for edit in edits for step in reversed(own.links_to(edit.path, edit.after))]
    for standard in (Standard(), strict_standard(cache.policy)):
        steps += cover(edits, [own], cache, standard).steps
    return steps
