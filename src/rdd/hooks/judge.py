"""Ask where the review stands, and word a nudge for evidence that has had none."""

import json
import os
import re
from typing import NoReturn

from msgspec.structs import replace

from rdd.app import review as app
from rdd.app.reviewing.options import usual_options
from rdd.app.reviewing.result import ReviewResult
from rdd.git.repo import Repo
from rdd.git.status import Status
from rdd.model.advice import Action, Refusal
from rdd.model.change import Scope
from rdd.model.outcome import Outcome
from rdd.model.risk import Evidence, worth_showing
from rdd.report.invocation import Invocation
from rdd.report.labels import place
from rdd.report.output import quoted
from rdd.support.database import connect, transaction
from rdd.support.text import printable

# Any other outcome is reviewed, or is with a person, or a person has said no.
_UNREVIEWED = (Outcome.PENDING, Outcome.AWAITING_RESULTS, Outcome.CHANGES_REQUESTED, Outcome.CHECKED)
_MOST_SHOWN = 3
_MIGRATIONS = [["CREATE TABLE said (evidence TEXT PRIMARY KEY, branch TEXT NOT NULL, head TEXT NOT NULL)"]]


def judge(
    repo: Repo, git_status: Status, own_paths: set[str] | None, said_file: str, may_speak: bool
) -> tuple[str | None, bool]:
    """The nudge, if one is due; and whether asking again about the same state would be of no use.

    `own_paths` are those that changed in this session. With None, all work counts.
    """
    options = replace(usual_options(), from_agent=True, for_person=False)  # not every agent marks its hooks
    try:
        status = app.status(repo, Scope(), options)
    except Refusal as refusal:
        return None, refusal.needs == "edit"
    evidence = _of_own_work(_unreviewed(status), status, own_paths)
    if not evidence and not os.path.exists(said_file):
        return None, True
    with (
        connect(said_file, _MIGRATIONS, write=True, damaged=lambda: _discard(said_file)) as database,
        transaction(database),  # of two hooks that fire at once, the second sees what the first said
    ):
        said = {row[0]: row[1:] for row in database.execute("SELECT * FROM said")}
        for key, (branch, head) in said.items():
            if branch == git_status.branch and _is_dealt_with(status, has_new_head=head != git_status.head):
                database.execute("DELETE FROM said WHERE evidence = ?", [key])
        news = [key for key in evidence if key not in said]
        if not (news and may_speak):
            return None, not news
        keys = [*news, *(_whole_file(evidence[key].path) for key in news)]
        rows = [(key, git_status.branch, git_status.head) for key in keys]
        database.executemany("INSERT OR IGNORE INTO said VALUES (?, ?, ?)", rows)
    return _nudge(repo, status, [evidence[key] for key in news]), True


def _is_dealt_with(status: ReviewResult, has_new_head: bool) -> bool:
    """Once a change is approved or published, the same risk is news again. A stash or a revert is neither."""
    return status.outcome is Outcome.APPROVED or (
        status.outcome is Outcome.NOTHING_TO_REVIEW and has_new_head
    )


def _unreviewed(status: ReviewResult) -> dict[str, Evidence]:
    """Keyed by what is said once: a high risk, wherever it moves in its file, or a whole medium file."""
    if status.outcome not in _UNREVIEWED:
        return {}
    review = status.review
    evidence = [item for item in worth_showing(review.status.evidence) if item.level != "low"]
    found: dict[str, Evidence] = {}
    for item in evidence:
        if item.level == "high":
            found.setdefault(json.dumps([item.rule, item.path, re.sub(r"\d+", "", item.reason)]), item)
    if status.outcome is Outcome.CHECKED:  # the user named builtin, which is enough below high risk
        return found
    if status.outcome is Outcome.CHANGES_REQUESTED and not found:
        found = _open_blockers(status)
    spoken_for = {item.path for item in found.values()}
    unread = [edit.path for edits in review.jobs.edits.values() for edit in edits]
    for item in [*evidence, *(Evidence("unread", path, 0, "changed code", "medium") for path in unread)]:
        if item.path not in spoken_for:
            found.setdefault(_whole_file(item.path), item)
    return found


def _whole_file(path: str) -> str:
    return json.dumps([path])


def _of_own_work(
    evidence: dict[str, Evidence], status: ReviewResult, own_paths: set[str] | None
) -> dict[str, Evidence]:
    """A blocker may quote a file outside the change. Then any work on the change can be its cause."""
    if own_paths is None:
        return evidence
    changed = {edit.path for edit in status.review.change.edits}
    if changed.isdisjoint(own_paths):
        return {}
    return {key: item for key, item in evidence.items() if item.path in own_paths or item.path not in changed}


def _open_blockers(status: ReviewResult) -> dict[str, Evidence]:
    """A model's blocker is worth a word at any level of risk."""
    return {
        found.id: Evidence("blocker", found.path, found.line, f"{found.id}: {found.claim}", "medium")
        for found in status.review.status.model_blockers
    }


def _nudge(repo: Repo, status: ReviewResult, news: list[Evidence]) -> str:
    speller = Invocation(["--cwd", repo.root])  # the agent's shell may stand in another folder
    trouble = "has medium-risk work"
    if any(item.level == "high" for item in news):
        trouble = "is high risk"
    elif any(item.rule == "blocker" for item in news):
        trouble = "has an open blocker"
    lines = [f"rdd: this change {trouble}, and no review has approved it."]
    lines += [
        printable(f"- {place(item.path, item.line)}: {item.reason}")[:300] for item in news[:_MOST_SHOWN]
    ]
    if len(news) > _MOST_SHOWN:
        lines.append(f"- and {len(news) - _MOST_SHOWN:,} more")
    if status.next_step.next:
        first = (
            "Fix the open blockers, then run"
            if status.next_step.needs == "edit"
            else "Before you finish, run"
        )
        lines.append(f"{first}: {quoted(speller.argv(status.next_step.next))}")
    if status.review.change.reviewer.is_builtin and any(item.level == "high" for item in news):
        hosted = quoted(speller.argv(Action("review start")))
        lines.append(f"If it is only `checked`, no model has read it. Then review it yourself: {hosted}")
    lines.append("If the work is not ready for that, tell the user that it is unreviewed. This is said once.")
    return "\n".join(lines)


def _discard(said_file: str) -> NoReturn:
    """Losing it costs one repeated nudge; keeping it would cost all further ones."""
    os.unlink(said_file)
    raise OSError(f"{said_file} was damaged")
