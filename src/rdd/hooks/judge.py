"""Ask where the review stands, and word a nudge for evidence that has had none."""

import json
import os
import re
from typing import Any, NoReturn

from rdd.cli.main import answer
from rdd.git.repo import Repo
from rdd.git.status import Status
from rdd.model.advice import Command
from rdd.report.invocation import Invocation
from rdd.report.output import as_object, quoted
from rdd.support.database import connect, transaction
from rdd.support.text import printable

# Any other outcome is reviewed, or is with a person, or a person has said no.
_UNREVIEWED = ("pending", "awaiting_results", "changes_requested", "checked")
_MOST_SHOWN = 3
_MIGRATIONS = [["CREATE TABLE said (evidence TEXT PRIMARY KEY, branch TEXT NOT NULL, head TEXT NOT NULL)"]]

Json = dict[str, Any]


def judge(repo: Repo, status: Status, ledger: str, may_speak: bool) -> tuple[str | None, bool]:
    """The nudge, if one is due; and whether asking again about the same state would be of no use."""
    invocation = Invocation(["review", "status", "--cwd", repo.root])
    review = as_object(answer(invocation), invocation)
    if review["error"]:
        return None, review["needs"] == "edit"
    is_due = review["outcome"] in _UNREVIEWED and review["risk_level"] == "high"
    evidence = _by_identity(review["risk_evidence"]) if is_due else {}
    if not evidence and not os.path.exists(ledger):
        return None, True
    with (
        connect(ledger, _MIGRATIONS, write=True, damaged=lambda: _discard(ledger)) as database,
        transaction(database),  # of two hooks that fire at once, the second sees what the first said
    ):
        said = {row[0]: row[1:] for row in database.execute("SELECT * FROM said")}
        # Once it is approved or published, the like of it is news again. A stash or a revert is neither.
        is_approved, is_clean = review["outcome"] == "approved", review["outcome"] == "nothing_to_review"
        for key, (branch, head) in said.items():
            if branch == status.branch and (is_approved or (is_clean and head != status.head)):
                database.execute("DELETE FROM said WHERE evidence = ?", [key])
        news = [key for key in evidence if key not in said]
        if not (news and may_speak):
            return None, not news
        rows = [(key, status.branch, status.head) for key in news]
        database.executemany("INSERT INTO said VALUES (?, ?, ?)", rows)
    hosted = quoted(invocation.argv(Command("review", "start")))
    return _words(review, [evidence[key] for key in news], hosted), True


def _by_identity(evidence: list[Json]) -> dict[str, Json]:
    """Line numbers are no part of it: the same risk, moved down, is the same risk."""
    identified: dict[str, Json] = {}
    for item in [item for item in evidence if item["level"] == "high"] or evidence:
        identified.setdefault(
            json.dumps([item["rule"], item["path"], re.sub(r"\d+", "", item["reason"])]), item
        )
    return identified


def _words(review: Json, news: list[Json], hosted: str) -> str:
    lines = ["rdd: this change is high risk, and no review has approved it."]
    for item in news[:_MOST_SHOWN]:
        place = f"{item['path']}:{item['line']}" if item["line"] else item["path"]
        lines.append(printable(f"- {place}: {item['reason']}")[:300])
    if len(news) > _MOST_SHOWN:
        lines.append(f"- and {len(news) - _MOST_SHOWN:,} more")
    if review["next_action"]:
        first = "Fix the open blockers, then run" if review["needs"] == "edit" else "Before you finish, run"
        lines.append(f"{first}: {review['next_action']}")
    if review["outcome"] in ("pending", "checked"):
        lines.append(f"If it is only `checked`, no model has read it. Then review it yourself: {hosted}")
    lines.append("If the work is not ready for that, tell the user that it is unreviewed. This is said once.")
    return "\n".join(lines)


def _discard(ledger: str) -> NoReturn:
    """Losing it costs one repeated nudge; keeping it would cost all further ones."""
    os.unlink(ledger)
    raise OSError(f"{ledger} was damaged")
