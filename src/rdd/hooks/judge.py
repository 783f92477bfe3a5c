"""Ask where the review stands, and word a nudge for evidence that has had none."""

import json
import os
import re
from typing import NoReturn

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


def judge(repo: Repo, git_status: Status, said_file: str, may_speak: bool) -> tuple[str | None, bool]:
    """The nudge, if one is due; and whether asking again about the same state would be of no use."""
    try:
        status = app.status(repo, Scope(), usual_options())
    except Refusal as refusal:
        return None, refusal.needs == "edit"
    risk = status.review.status
    is_due = status.outcome in _UNREVIEWED and risk.risk_level == "high"
    evidence = _by_identity(worth_showing(risk.evidence)) if is_due else {}
    if status.outcome is Outcome.CHANGES_REQUESTED and not evidence:
        evidence = _open_blockers(status)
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
        rows = [(key, git_status.branch, git_status.head) for key in news]
        database.executemany("INSERT INTO said VALUES (?, ?, ?)", rows)
    return _nudge(repo, status, [evidence[key] for key in news]), True


def _is_dealt_with(status: ReviewResult, has_new_head: bool) -> bool:
    """Once a change is approved or published, the same risk is news again. A stash or a revert is neither."""
    return status.outcome is Outcome.APPROVED or (
        status.outcome is Outcome.NOTHING_TO_REVIEW and has_new_head
    )


def _by_identity(evidence: list[Evidence]) -> dict[str, Evidence]:
    """Line numbers are no part of it: the same risk, moved down, is the same risk."""
    identified: dict[str, Evidence] = {}
    for item in [item for item in evidence if item.level == "high"] or evidence:
        identified.setdefault(json.dumps([item.rule, item.path, re.sub(r"\d+", "", item.reason)]), item)
    return identified


def _open_blockers(status: ReviewResult) -> dict[str, Evidence]:
    """A model's blocker is worth a word at any level of risk."""
    return {
        found.id: Evidence("blocker", found.path, found.line, f"{found.id}: {found.claim}", "medium")
        for found in status.review.status.model_blockers
    }


def _nudge(repo: Repo, status: ReviewResult, news: list[Evidence]) -> str:
    speller = Invocation(["--cwd", repo.root])  # the agent's shell may stand in another folder
    is_high = status.review.status.risk_level == "high"
    trouble = "is high risk" if is_high else "has an open blocker"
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
    if status.outcome in (Outcome.PENDING, Outcome.CHECKED):
        hosted = quoted(speller.argv(Action("review start")))
        lines.append(f"If it is only `checked`, no model has read it. Then review it yourself: {hosted}")
    lines.append("If the work is not ready for that, tell the user that it is unreviewed. This is said once.")
    return "\n".join(lines)


def _discard(said_file: str) -> NoReturn:
    """Losing it costs one repeated nudge; keeping it would cost all further ones."""
    os.unlink(said_file)
    raise OSError(f"{said_file} was damaged")
