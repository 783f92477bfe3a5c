"""The blocked work that a change is a later state of, and what has been edited since."""

from collections import Counter
from collections.abc import Collection, Iterator

from msgspec import Struct, field
from msgspec.structs import replace

from rdd.model.change import Edit, FileChange
from rdd.model.facts import Change, Ending, Facts, Run, Status, version_label
from rdd.model.finding import Finding
from rdd.model.outcome import Outcome
from rdd.model.receipt import Ground, Link, Step
from rdd.model.risk import Level
from rdd.review import lines
from rdd.review.content_cache import ContentCache
from rdd.review.steps import pending
from rdd.review.subject import Subject
from rdd.review.unreadable import is_mere_rename

_MOST_SEARCHED = 20
_MOST_COMPARED = 50  # files that vanished, with files that appeared


class Blocked(Struct, frozen=True):
    change: Change
    status: Status


class Since(Struct, frozen=True):
    """How a change differs from an earlier one."""

    pairs: dict[str, Edit]  # by present path: the earlier edit of the same file, under whatever name
    edits: list[Edit]  # from the earlier version of each file to the present one
    has_conflict: bool  # with a base that has moved, so `edits` hold other people's work too


class Inherited(Struct, frozen=True):
    """What a change takes over from the blocked work that it goes on from."""

    status: Status = field(default_factory=lambda: Status(Outcome.PENDING))
    findings: list[Finding] = []
    free_steps: list[Step] = []
    has_same_scope: bool = False  # otherwise a blocker that is not here may only be out of sight
    last_edits: list[Edit] = []  # since it asked for a correction, if it did


def blocked_work(branch: str, facts: Facts) -> Iterator[Blocked]:
    """What awaits a correction on this branch, the newest first."""
    for status in reversed(facts.find(Status, _MOST_SEARCHED, blocked=branch)):
        endings = facts.find(Ending, review=status.review)
        if not any(one.serial > status.serial and not one.is_abandoned for one in endings):
            yield from (Blocked(change, status) for change in facts.find(Change, 1, key=status.key))


def is_abandoned(review: str, facts: Facts) -> bool:
    return any(ending.is_abandoned for ending in facts.find(Ending, review=review))


def work_before(now: Subject) -> Blocked | None:
    change = now.change
    for then in blocked_work(change.branch, now.facts):
        paths = {edit.path for edit in then.change.edits}
        is_in_sight = all(change.scope.holds(one.path) for one in then.status.blockers if one.path in paths)
        if then.change.key != change.key and is_in_sight and pair_files(then.change, now):
            return then
    return None


def inherited_by(now: Subject, levels: dict[str, Level]) -> Inherited:
    """`levels` are those of the files that no receipt covers."""
    then = work_before(now)
    if not then:
        return Inherited()
    edited = since(then.change, now)
    unsettled = {path for path, level in levels.items() if level != "low"}
    return Inherited(
        status=then.status,
        findings=_carried_findings(then, edited, unsettled, now.cache),
        free_steps=_free_steps(then, edited, now),
        has_same_scope=then.change.scope == now.change.scope,
        last_edits=edited.edits if then.status.outcome is Outcome.CHANGES_REQUESTED else [],
    )


def outlived(now: Subject, status: Status) -> set[str]:
    """The blocked reviews that are over, since this change has passed or theirs is gone."""
    change, over = now.change, set()
    has_passed = status.outcome.earns_receipt or status.outcome is Outcome.NOTHING_TO_REVIEW
    for then in blocked_work(change.branch, now.facts):
        is_comparable = then.change.scope == change.scope or then.status.review == change.review
        is_gone = then.change.base == change.base and then.change.key != change.key
        if is_comparable and (has_passed or (is_gone and not pair_files(then.change, now))):
            over.add(then.status.review)
    return over


def pair_files(then: Change, now: Subject) -> dict[str, Edit]:
    earlier = {edit.before.path: edit for edit in then.edits if edit.before}
    earlier |= {edit.path: edit for edit in then.edits}
    pairs, appeared = {}, []
    for edit in now.change.edits:
        old = earlier.get(edit.path) or (earlier.get(edit.before.path) if edit.before else None)
        if old:
            pairs[edit.path] = old
        elif not edit.before:
            appeared.append(edit)
    # git sees no rename in a file that it does not have yet.
    paired = set(pairs.values())
    vanished = [edit for edit in then.edits if not edit.before and edit not in paired][:_MOST_COMPARED]
    for gone in now.cache.files(vanished):
        for new in now.cache.files(appeared[:_MOST_COMPARED]):
            shared = lines.changed(gone).keys() & lines.changed(new).keys()
            if 2 * len(shared) >= len(lines.changed(gone)):
                pairs.setdefault(new.path, gone.edit)
    return pairs


def since(then: Change, now: Subject) -> Since:
    pairs, cache = pair_files(then, now), now.cache
    edits, has_conflict = [], False
    for edit in now.change.edits:
        old = pairs.get(edit.path)
        start = old.after if old else edit.before
        if old and then.base != now.change.base and edit.before not in (old.before, old.after):
            replayed = cache.replay(old, edit.before)
            has_conflict |= not replayed
            start = replayed or start
        if start != edit.after:
            edits.append(Edit(start, edit.after) if cache.has(Edit(start, edit.after)) else edit)
    paired = set(pairs.values())
    for old in then.edits:  # a file that has left the change may have been reverted, or committed
        if old not in paired and now.change.scope.holds(old.path):
            taken_back = Edit(old.after, now.code.version(old.path))
            edits += [taken_back] if changes_content(taken_back) else []
    return Since(pairs, edits, has_conflict)


def changes_content(edit: Edit) -> bool:
    return (edit.before and edit.before.oid) != (edit.after and edit.after.oid)


def _carried_findings(
    then: Blocked, edited: Since, unsettled: Collection[str], cache: ContentCache
) -> list[Finding]:
    """The models' blockers, at their present places. Only a validator may say that an edit fixed them.

    `unsettled` files still need a review. A file that is back at a version with a receipt has lost what was
    blocked, and so has one that is no longer in the change.
    """
    path_now = {old.path: path for path, old in edited.pairs.items() if path in unsettled}
    step_to = {edit.path: edit for edit in edited.edits}
    paths_then = {edit.path for edit in then.change.edits}
    carried = []
    for found in then.status.model_blockers:
        path = path_now.get(found.path)
        if path in step_to:
            carried.append(_after_edit(replace(found, path=path), cache.file(step_to[path])))
        elif path or (path_now and found.path not in paths_then):  # it quotes a file that was not changed
            carried.append(found)
    return [replace(found, reason="") for found in carried]


def _after_edit(found: Finding, step: FileChange) -> Finding:
    """If another line took the place of its own, the finding is about that one now."""
    if found.side == "old" or not found.line:
        return found
    numbers = lines.numbers_of(step, "new", found.digest)
    if numbers:
        return replace(found, line=lines.nearest(numbers, found.line))
    said = set(lines.words_of(found.quote))
    for hunk in step.hunks:
        if found.line - 1 in hunk.old and hunk.new:
            index = max(hunk.new, key=lambda at: len(said.intersection(lines.words_of(step.new_lines[at]))))
            return replace(found, line=index + 1, digest=lines.digest(step.new_lines[index]))
    return found


def _free_steps(then: Blocked, edited: Since, now: Subject) -> list[Step]:
    """Edits that only keep what was read, and so need no reader."""
    flagged = {(found.path, found.line - 1) for found in then.status.blockers if found.source == "builtin"}
    free = [
        edit
        for edit in edited.edits
        if (is_mere_rename(edit) or _only_deletes(flagged, edit, now)) and _follows_a_reading(edit, now)
    ]
    return [Step(Link(edit, "medium", 1, Ground.READ), pending(), is_correction=True) for edit in free]


def _follows_a_reading(edit: Edit, now: Subject) -> bool:
    """Otherwise it would be approved though no model has read a line of the file."""
    whole = now.code.changed_file(edit.path)
    if not edit.before or not whole or whole.edit == edit:
        return False
    return bool(now.facts.find(Run, 1, version=version_label(edit.before.path, edit.before)))


def _only_deletes(flagged: set[tuple[str, int]], edit: Edit, now: Subject) -> bool:
    """Such as a pasted key that is taken out again. A line that is rewritten is new, and must be read."""
    if not flagged:
        return False
    step, whole = now.cache.file(edit), now.code.changed_file(edit.path)
    keeps_its_mode = edit.before and edit.after and edit.before.mode == edit.after.mode
    if not whole or not keeps_its_mode or not step.hunks or step.changed("new"):
        return False
    if any((edit.path, index) not in flagged for hunk in step.hunks for index in hunk.old):
        return False
    return _changed_text(whole) <= _changed_text(now.cache.file(Edit(whole.edit.before, edit.before)))


def _changed_text(file: FileChange) -> Counter[tuple[str, str]]:
    return Counter({line: len(numbers) for line, numbers in lines.changed(file).items()})
