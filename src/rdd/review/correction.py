"""What the validator is to judge, and whether a review's one correction allows that."""

from msgspec import Struct

from rdd.model.change import Edit
from rdd.model.facts import Change, Run
from rdd.model.finding import Finding
from rdd.model.risk import Level
from rdd.review.blockers import Standing
from rdd.review.carriers import names_file
from rdd.review.content_cache import ContentCache
from rdd.review.earlier_work import changes_content, since
from rdd.review.subject import Subject
from rdd.review.unreadable import is_mere_rename
from rdd.support.text import count

_LEAST_BUDGET, _MOST_BUDGET = 20, 200


class Correction(Struct, frozen=True):
    findings: list[Finding] = []  # for the validator: those whose code has been edited since they were judged
    edits: list[Edit] = []
    size: int = 0  # what the edits take from the budget
    levels: dict[str, Level] = {}  # of the files that they are steps in
    budget_left: int = 0
    has_begun: bool = False
    is_held_by_a_proof: bool = False  # which still says wrong, so no model is asked
    why_escalated: str = ""

    @property
    def is_step(self) -> bool:
        """Then the validator alone reads the edits. Otherwise lenses do."""
        return self.size > 0


class _Edited(Struct, frozen=True):
    findings: list[Finding]
    edits: list[Edit]
    may_be_a_step: bool


def correction_of(subject: Subject, findings: list[Standing], last_edits: list[Edit]) -> Correction:
    """`last_edits` were made since the review last asked for a correction."""
    change, facts, cache = subject.change, subject.facts, subject.cache
    blockers = [one for one in findings if one.finding.blocks]
    if not blockers:
        return Correction()
    first = next(iter(facts.find(Change, review=change.review)), change)
    all_steps = _steps_so_far(subject)
    steps = _since_the_demand(all_steps, findings)
    budget = min(_MOST_BUDGET, max(_LEAST_BUDGET, cache.written_lines(first.edits) // 2))
    left = budget - sum(run.prompt.budget_spent for run in steps)
    if any(_closed_none(run, findings) for run in steps):
        return Correction(why_escalated="The correction closed no blocker.")
    edited = _edited_since_judged(subject, blockers, all_steps[-1] if all_steps else None)
    if not edited.findings:
        return Correction(budget_left=max(left, 0), has_begun=bool(steps))
    asked, edits = [*edited.findings, *_open_warnings(findings, change)], edited.edits
    if not edited.may_be_a_step or not _is_a_step(edits, first, change):
        return Correction(asked, edits)
    size = _size(edits, subject)
    if size <= left:
        return Correction(asked, edits, size, budget_left=left)
    if _was_there_before_the_demand(blockers, last_edits, left, subject):
        return Correction(asked, edits)
    budget_words = f"{max(left, 0)} of its budget are left" if steps else f"its budget is {budget}"
    return Correction(why_escalated=f"The correction changes {count(size, 'line')}, and {budget_words}.")


def _was_there_before_the_demand(
    blockers: list[Standing], last_edits: list[Edit], left: int, subject: Subject
) -> bool:
    """Whether what is over the budget was written before the review asked for a fix."""
    if not any(one.history.said("stands") for one in blockers):
        return True
    return bool(last_edits) and _size(last_edits, subject) <= left


def _steps_so_far(subject: Subject) -> list[Run]:
    runs = subject.facts.find(Run, review=subject.change.review)
    return [run for run in runs if run.prompt.budget_spent and not run.looks]


def _is_a_step(edits: list[Edit], first: Change, change: Change) -> bool:
    """What was done while review was off, or what a wider scope brings in, is no attempt at a fix."""
    if first.key == change.key or first.last_switch != change.last_switch:
        return False
    paths = {edit.path for edit in first.edits}
    has_other_work = first.scope != change.scope and any(edit.path not in paths for edit in edits)
    return not has_other_work and any(map(changes_content, edits))


def _size(edits: list[Edit], subject: Subject) -> int:
    """Prose, added tests and files that were taken back are free."""
    code, cache = subject.code, subject.cache
    counted = [edit for edit in edits if code.changed_file(edit.path) and cache.level(edit) != "low"]
    return max(cache.written_lines(counted, count_added_tests=False), 1)


def _closed_none(step: Run, findings: list[Standing]) -> bool:
    asked = [
        one
        for one in findings
        if one.finding.id in step.prompt.finding_ids and one.finding.severity == "blocker"
    ]
    fixed = [verdict for one in asked for verdict in one.history.said("fixed") if verdict.key == step.key]
    return not fixed and not step.prompt.closes_another and any(one.finding.blocks for one in asked)


def _since_the_demand(steps: list[Run], findings: list[Standing]) -> list[Run]:
    """What was edited before any blocker stood is not held against the correction."""
    stood = [verdict.serial for one in findings for verdict in one.history.said("stands")]
    return [step for step in steps if stood and step.serial > min(stood)]


def _open_warnings(findings: list[Standing], change: Change) -> list[Finding]:
    own = [one.finding for one in findings if one.history.claims[0].review == change.review]
    return [found for found in own if (found.severity, found.state) == ("warning", "open")]


def _edited_since_judged(subject: Subject, blockers: list[Standing], last_step: Run | None) -> _Edited:
    edits: dict[str, Edit] = {}
    asked, has_conflict, is_a_try = [], False, False
    for key, waiting in _by_last_judged(blockers, last_step, subject.change.key).items():
        edited = since(next(iter(subject.facts.find(Change, 1, key=key)), Change([])), subject)
        pairs = [(edit, one) for edit in edited.edits for one in waiting]
        could_fix = any(_could_fix(edit, one, subject.cache) for edit, one in pairs)
        if could_fix or any(_names_its_file(one.finding, edit) for edit, one in pairs):
            edits = {edit.path: edit for edit in edited.edits} | edits
            asked += [one.finding for one in waiting]
            has_conflict |= edited.has_conflict
            is_a_try |= could_fix
    return _Edited(asked, list(edits.values()), is_a_try and not has_conflict)


def _by_last_judged(blockers: list[Standing], last_step: Run | None, now: str) -> dict[str, list[Standing]]:
    """By the key of that content, unless it is this. What a step has paid for is not measured again."""
    by_key: dict[str, list[Standing]] = {}
    for one in sorted(blockers, key=lambda one: one.history.last_seen_open.serial):
        seen = one.history.last_seen_open
        key = last_step.key if last_step and last_step.serial > seen.serial else seen.key
        if key != now and all(record.key != now for record in one.history.records):
            by_key.setdefault(key, []).append(one)
    return by_key


def _names_its_file(found: Finding, edit: Edit) -> bool:
    """Then even a picture or a rename may be the fix."""
    return edit.status != "modified" and names_file(found, edit.path)


def _could_fix(edit: Edit, blocker: Standing, cache: ContentCache) -> bool:
    """Prose in another file cannot, and a rename cannot mend a changed line. Nobody is asked about those."""
    carriers = blocker.history.carriers
    if is_mere_rename(edit):
        return any(carrier.is_cause for carrier in carriers)
    flagged = {blocker.finding.path, *(carrier.path for carrier in carriers)}
    return cache.level(edit) != "low" or edit.path in flagged
