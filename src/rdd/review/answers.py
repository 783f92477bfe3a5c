"""What goes into the ledger for one reply: its run, its claims and its verdicts."""

import time

from msgspec import Struct
from msgspec.structs import replace

from rdd.model.change import Edit, Side
from rdd.model.facts import (
    Carrier,
    Claim,
    Fact,
    Facts,
    Prompt,
    RiskRaised,
    Run,
    Verdict,
    start_label,
    version_label,
)
from rdd.model.finding import Finding
from rdd.model.look import Look
from rdd.model.reviewer import ChosenReviewer
from rdd.model.risk import RAISED_BY_LENS, Evidence
from rdd.review import carriers, lines
from rdd.review.admission import Admitted
from rdd.review.blockers import Standing
from rdd.review.carriers import Code
from rdd.review.fixes import parts_of_fix
from rdd.review.steps import Receipts
from rdd.review.subject import Subject

_MOST_REASON = 300
_MOST_VERSIONS = 60


class AdmittedReply(Struct, kw_only=True):
    """A reviewer's, with its findings placed in the code."""

    prompt: Prompt
    reviewer: ChosenReviewer
    summary: str = ""
    looks: list[Look] = []  # if there are any, it asks to see more first, and says nothing else
    findings: list[Admitted] = []
    verdicts: list[Verdict] = []
    security: Finding | None = None


def facts_of(reply: AdmittedReply, findings: list[Standing], subject: Subject) -> list[Fact]:
    """`findings` are those that the change had when the prompt was made."""
    code, facts = subject.code, subject.facts
    verdicts = [_on_this_content(verdict, reply.prompt, findings, subject) for verdict in reply.verdicts]
    verdicts = [replace(verdict, reviewer=reply.reviewer.name) for verdict in verdicts]
    closed = {verdict.finding_id for verdict in verdicts if verdict.word == "fixed"}
    known = [found for found in _open_findings(findings, subject) if found.id not in closed]
    naming = _Naming(known, facts)
    claims = []
    for given, is_exact in reply.findings:
        found = naming.with_its_id(given)
        file = code.changed_file(found.path)
        version = version_label(found.path, file.edit.after) if file else ""
        start = start_label(file.edit) if file else ""
        claims.append(Claim(found, _carriers(found, is_exact, subject), version, reply.reviewer.name, start))
    ids = [claim.finding.id for claim in claims]
    run = Run(reply.prompt, reply.reviewer, time.time(), reply.summary, reply.looks, ids)
    return [run, *verdicts, *claims, *_raises(reply.security, code)]


def _open_findings(findings: list[Standing], subject: Subject) -> list[Finding]:
    """With those of the lenses that have answered since."""
    present = {one.finding.id: one.finding for one in findings}
    for claim in subject.facts.find(Claim, key=subject.change.key):
        present.setdefault(claim.finding.id, claim.finding)
    return [found for found in present.values() if found.state == "open"]


class _Naming:
    """Gives each finding of a reply the id of an open one that is the same, or one that no other has had.

    One reply may say two things about a line. What two replies say of the very same line is one finding.
    """

    def __init__(self, known: list[Finding], facts: Facts) -> None:
        self._facts = facts
        self._given: set[str] = set()
        self._on_line: dict[tuple[str, Side, int], list[Finding]] = {}
        for found in known:
            self._note(found)

    def with_its_id(self, found: Finding) -> Finding:
        found = replace(found, id=self._id_of_the_same(found) or self._unused(found.id))
        self._given.add(found.id)
        self._note(found)
        return found

    def _note(self, found: Finding) -> None:
        for line in _quoted_lines(found):
            self._on_line.setdefault(line, []).append(found)

    def _id_of_the_same(self, found: Finding) -> str | None:
        overlapping = [one for line in _quoted_lines(found) for one in self._on_line.get(line, [])]
        of_others = [one for one in overlapping if one.id not in self._given]
        own = [one for one in overlapping if one.id in self._given and one.replacement == found.replacement]
        for one in (*own, *of_others):
            if lines.claims_agree(one.claim, found.claim):
                return one.id
        return next((one.id for one in of_others if one.line == found.line), None)

    def _unused(self, id: str) -> str:
        while id in self._given or self._facts.find(Claim, 1, finding=id):
            id = lines.short_hash(id, len(self._given))[:8]
        return id


def _quoted_lines(found: Finding) -> list[tuple[str, Side, int]]:
    if found.state != "open":
        return []
    return [(found.path, found.side, found.line + below) for below in range(found.quote.count("\n") + 1)]


def _carriers(found: Finding, is_exact: bool, subject: Subject) -> list[Carrier]:
    code, cache = subject.code, subject.cache
    own_line = carriers.own_line(found, code)
    if (own_line and is_exact) or found.severity != "blocker":
        return own_line
    suspects = [file for file in code.files if cache.level(file.edit) != "low"]
    home = code.changed_file(found.path)
    if home and carriers.shares_a_word(found, home):  # then a file approved without that edit is not to blame
        suspects = [file for file in suspects if not _has_a_receipt(file.edit, subject.facts)]
    return [*own_line, *carriers.causes(found, code, suspects)]


def _has_a_receipt(edit: Edit, facts: Facts) -> bool:
    return any(step.link.lenses for step in Receipts(facts).leading_to(edit.path, edit.after))


def _on_this_content(verdict: Verdict, prompt: Prompt, findings: list[Standing], subject: Subject) -> Verdict:
    code, cache = subject.code, subject.cache
    judged = next((one for one in findings if one.finding.id == verdict.finding_id), None)
    if judged and verdict.word == "open":
        return replace(verdict, carriers=_carriers(judged.finding, True, subject))
    if verdict.word == "refuted":
        versions = [edit.after for edit in subject.change.edits if edit.after and cache.level(edit) != "low"]
        return replace(verdict, versions=versions[:_MOST_VERSIONS])
    if judged and verdict.word == "fixed":
        # A line that took the flagged one's place carries it too, since the rest of the fix can be undone.
        return replace(
            verdict,
            carriers=carriers.own_line(judged.finding, code),
            cleared=[carrier for carrier in judged.history.carriers if code.has_lost(carrier)],
            versions=[edit.after for edit in prompt.edits if edit.after][:_MOST_VERSIONS],
            fix=parts_of_fix(cache.files(prompt.edits), judged.finding.path),
        )
    return verdict


def _raises(note: Finding | None, code: Code) -> list[RiskRaised]:
    if not note:
        return []
    reason = f"a lens says that this touches security: {' '.join(note.claim.split())[:_MOST_REASON]}"
    evidence = Evidence(RAISED_BY_LENS, note.path, note.line, reason, "high", note.side)
    own_line = carriers.own_line(note, code) or [Carrier(note.path, note.side, note.digest)]
    return [RiskRaised(evidence, own_line[0])]
