"""Committing or pushing closes no blocker. This finds those whose code is in the base of a change by now."""

from collections.abc import Iterator

from rdd.app.reviewing.frozen_change import FrozenChange, code_on, load
from rdd.git.bases import Base
from rdd.model.change import Edit
from rdd.model.facts import Change, Claim, Status
from rdd.model.finding import Finding
from rdd.review import lines
from rdd.review.blockers import History, closing_verdict, findings_in, histories
from rdd.review.carriers import Code, is_much_like, laid_out_anew
from rdd.review.subject import Subject

_MOST_CLAIMS = 100  # the newest
_MOST_STARTS = 5  # each costs two git processes
_MOST_FILES_SEARCHED = 300  # in a longer stretch of history, a blocker is looked for in its own files only


def reach_back(change: FrozenChange) -> None:
    """Move the base back until their code is in the change again.

    Not on a shared default branch, where that would bring in everybody's commits. There they are only named.
    """
    frozen = change.frozen
    if frozen.base.published and frozen.refs.on_default:
        return
    # In the base, since the change on top may be their fix, which the validator has yet to see.
    for start, blockers in _search(change, frozen.base.commit):
        edits = change.scope.among(change.snapshot.edits(start, frozen.tip))
        if edits:
            name = f"{start[:7]}, from before the open finding {blockers[0].id}"
            change.compare_with(Base(start, name, revision=start), edits)
            return


def blockers_in_base(change: FrozenChange) -> list[Finding]:
    """Those that the change leaves as they are."""
    return [found for _, blockers in _search(change, change.frozen.tip) for found in blockers]


def _search(change: FrozenChange, tip: str | None) -> Iterator[tuple[str, list[Finding]]]:
    """The blockers that stand in the commit `tip`, each with a commit from before their code."""
    frozen, scope = change.frozen, change.scope
    if scope.base_ref or scope.typed_as or not frozen.head:  # the user chose the base
        return
    for start, candidates in _starts(change):
        edits = _worth_searching(scope.among(change.snapshot.edits(start, tip)), candidates)
        code = code_on(start, load(edits, change.snapshot, change.cache), change.snapshot, change.cache)
        ids = {history.finding.id for history in candidates}
        subject = Subject(Change(edits), code, change.ledger, change.cache)
        standing = [one.finding for one in findings_in(subject) if one.finding.id in ids]
        if blockers := [found for found in standing if found.blocks]:
            yield start, blockers


def _worth_searching(edits: list[Edit], candidates: list[History]) -> list[Edit]:
    if len(edits) <= _MOST_FILES_SEARCHED:
        return edits
    homes = {carrier.path for history in candidates for carrier in history.carriers}
    return [edit for edit in edits if edit.path in homes or (edit.before and edit.before.path in homes)]


def _starts(change: FrozenChange) -> Iterator[tuple[str, list[History]]]:
    """Commits from before the blockers' code, the oldest first, each with the blockers to look for since."""
    frozen, repo, now = change.frozen, change.repo, change.record
    default = frozen.refs.default
    is_on_a_branch = default is not None and not (frozen.refs.on_default and frozen.is_own_work)
    beyond = [default.oid] if default and is_on_a_branch else []  # what the default branch has is not ours
    if now.base in beyond:
        return
    # With nothing published, a branch that was merged here has brought its blockers along.
    takes_any = not is_on_a_branch and not frozen.base.published
    candidates = list(_candidates(change))
    by_base = _by_base(candidates, now, takes_any)
    if candidates and beyond:  # this branch may have been cut from one that has them
        by_base = dict(list(by_base.items())[-_MOST_STARTS:]) | {
            beyond[0]: [history for history, _ in candidates]
        }
    for base in list(by_base)[-_MOST_STARTS - 1 :]:
        start = base if base == repo.empty_tree else repo.ask("merge-base", frozen.head, base, *beyond)
        if start and start != now.base:
            yield start, by_base[base]


def _by_base(
    candidates: list[tuple[History, Change]], now: Change, of_any_branch: bool
) -> dict[str, list[History]]:
    """By the base that each was found on."""
    by_base: dict[str, list[History]] = {}
    for history, then in candidates:
        if (then.branch == now.branch or (of_any_branch and then.worktree)) and then.base != now.base:
            by_base.setdefault(then.base, []).append(history)
    return by_base


def _candidates(change: FrozenChange) -> Iterator[tuple[History, Change]]:
    """A quick look at the base's own files, for the blockers that may be open there."""
    claims = change.ledger.find(Claim, _MOST_CLAIMS, severity="blocker")
    base = code_on(change.record.base, [], change.snapshot, change.cache)
    for history in histories((claim.finding.id for claim in claims), change.ledger):
        if not (_may_be_in(base, history) or _may_be_touched(base, history)) or closing_verdict(
            history, base
        ):
            continue
        yield from ((history, then) for then in _first_blocked(history, change))


def _first_blocked(history: History, change: FrozenChange) -> list[Change]:
    """Since the last flip of the switch: what was committed while review was off is not reviewed later."""
    told = change.ledger.find(Status, _MOST_CLAIMS, finding=history.finding.id)
    changes = change.ledger.find(Change, key=[history.claims[0].key, *(status.key for status in told)])
    since_the_flip = [one for one in changes if one.last_switch == change.record.last_switch]
    return [one for one in since_the_flip if one.key == since_the_flip[0].key]


def _may_be_touched(base: Code, history: History) -> bool:
    """As by a formatter in a commit hook."""
    found, file = history.finding, base.file(history.finding.path)
    if not file:
        return False
    if laid_out_anew(found, enumerate(file.new_lines)):
        return True
    return not history.said("fixed") and any(is_much_like(found, line) for line in file.new_lines)


def _may_be_in(base: Code, history: History) -> bool:
    for carrier in history.carriers:
        file = base.file(carrier.path)
        has_line = bool(file and lines.numbers_of(file, "new", carrier.digest))
        if has_line == (carrier.side == "new") or not file:  # a file that is gone may have a new name
            return True
    return False
