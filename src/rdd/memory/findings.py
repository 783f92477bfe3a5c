"""This clone's past findings, searched beside the notes. They stay in the review store, and are no notes."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct

from rdd.memory import words
from rdd.model.facts import Change, Claim, Dismissed, Facts
from rdd.model.finding import Severity
from rdd.review.blockers import History, histories

_MOST_SEARCHED = 1_000  # the newest claims; they are indexed anew for each search


class PastFinding(Struct, frozen=True, kw_only=True):
    id: str
    review: str
    date: str
    path: str
    line: int
    severity: Severity
    state: Literal["reported", "fixed", "dismissed"]  # what is only `reported` may have been fixed since
    claim: str
    fix: str  # as its reviewer advised
    reason: str  # how it was fixed, in the validator's words, or why it was dismissed


def search(facts: Facts, text: str, most: int) -> list[PastFinding]:
    """The best first. One that was refuted, or that quotes no real code, teaches nothing."""
    terms = words.asked(text)
    ids = [claim.finding.id for claim in facts.find(Claim, _MOST_SEARCHED)] if terms else []
    real = [history for history in histories(ids, facts) if _was_real(history)]
    if not real:
        return []
    return [_past_finding(real[place], facts) for place in _best(real, terms, most)]


def _was_real(history: History) -> bool:
    is_refuted = history.said("refuted") and not history.said("stands") and not history.said("fixed")
    return history.finding.state != "unanchored" and not is_refuted


def _best(candidates: list[History], terms: list[str], most: int) -> list[int]:
    """The places of those with all the terms; failing that, with any."""
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE VIRTUAL TABLE terms USING fts5(labels, text, tokenize='porter ascii')")
        rows = [(place, *_indexed(history)) for place, history in enumerate(candidates)]
        index.executemany("INSERT INTO terms (rowid, labels, text) VALUES (?, ?, ?)", rows)
        ranked = "SELECT rowid FROM terms WHERE terms MATCH ? ORDER BY bm25(terms, 3, 1), rowid DESC LIMIT ?"
        for operator in (" AND ", " OR "):
            places = [place for (place,) in index.execute(ranked, [operator.join(terms), most])]
            if places:
                return places
    return []


def _indexed(history: History) -> tuple[str, str]:
    found = history.finding
    said = [found.claim, *found.also, found.fix, *(verdict.reason for verdict in history.said("fixed"))]
    return words.indexed(f"{found.id} {found.path}"), words.indexed(" ".join([*said, found.quote[:200]]))


def _past_finding(history: History, facts: Facts) -> PastFinding:
    found, claim = history.finding, history.claims[-1]
    state: Literal["reported", "fixed", "dismissed"] = "reported"
    reason, settled_at = "", history.last_seen_open.serial
    for verdict in history.said("fixed")[-1:]:
        if verdict.serial > settled_at:
            state, reason, settled_at = "fixed", verdict.reason, verdict.serial
    for dismissed in facts.find(Dismissed, 1, finding=found.id):
        if state != "fixed" or dismissed.serial > settled_at:
            state, reason = "dismissed", dismissed.dismissal.reason
    times = [change.created for change in facts.find(Change, 1, key=claim.key)]
    return PastFinding(
        id=found.id,
        review=claim.review,
        date=str(datetime.fromtimestamp(times[0], UTC).date()) if times else "",
        path=found.path,
        line=found.line,
        severity=found.severity,
        state=state,
        claim=found.claim,
        fix=found.fix,
        reason=reason,
    )
