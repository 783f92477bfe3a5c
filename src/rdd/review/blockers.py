"""Which of the models' findings bear on a change, and in what state.

`findings_in` is the one place that decides whether a blocker is open: for a review, the gates, the stop
hook and the reports. A blocker stands wherever a change holds code that carries it, until a verdict that
holds for this content closes it.
"""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from rdd.model.change import Edit
from rdd.model.facts import Carrier, Claim, Dismissed, Facts, ProofTried, Verdict, start_label, version_label
from rdd.model.finding import GRAVEST_FIRST, Finding
from rdd.model.receipt import Dismissal
from rdd.model.risk import LENSES
from rdd.review import carriers, fixes, lines
from rdd.review.carriers import Code
from rdd.review.dismissals import dismissals_of
from rdd.review.steps import Receipts, accepts
from rdd.review.subject import Subject

_MOST_FOUND = 2_000  # of the claims and of the verdicts, the newest


class History(Struct):
    """All that is on record about one finding, oldest first."""

    claims: list[Claim] = []
    verdicts: list[Verdict] = []
    proofs: list[ProofTried] = []

    @property
    def finding(self) -> Finding:
        """The gravest claim, which lists what else was said."""
        first, *others = sorted((claim.finding for claim in self.claims), key=_weight)
        said = dict.fromkeys(words for found in (first, *others) for words in (found.claim, *found.also))
        proof = next((found.proof for found in (first, *others) if found.proof), None)
        return replace(first, also=tuple(said)[1:], proof=proof)

    @property
    def records(self) -> list[Claim | Verdict]:
        return sorted([*self.claims, *self.verdicts], key=lambda record: record.serial)

    @property
    def carriers(self) -> list[Carrier]:
        """The newest first, and a finding's own line before what may have caused it."""
        known = (carrier for record in reversed(self.records) for carrier in record.carriers)
        return sorted(dict.fromkeys(known), key=lambda carrier: carrier.is_cause)

    @property
    def last_seen_open(self) -> Claim | Verdict:
        still_open = [one for one in self.verdicts if one.word in ("stands", "open")]
        return max(self.claims[-1:] + still_open, key=lambda record: record.serial)

    def said(self, word: str) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.word == word]


class Standing(Struct, frozen=True):
    finding: Finding  # at its present place, and in its present state
    history: History
    dismissal: Dismissal | None = None

    def is_weakly_dismissed(self, accepted: Sequence[str]) -> bool:
        """A blocker, dismissed in none of the `accepted` ways."""
        is_weak = self.dismissal is not None and self.dismissal.authorization not in accepted
        return is_weak and self.finding.severity == "blocker"


def findings_in(
    subject: Subject, carried: Sequence[Finding] = (), accepted: list[str] | None = None
) -> list[Standing]:
    """`carried` stand even where none of their code is left.

    Those are the blockers of work that has been edited since, whose fix a validator has yet to confirm.
    Only a verdict by one of the `accepted` reviewers counts.
    """
    code, facts, key, review = subject.code, subject.facts, subject.change.key, subject.change.review
    if not facts.find(Claim, most=1):
        return []
    carried_by_id = {found.id: found for found in carried}
    ids = [*_ids_that_may_bear(code, facts, key, review), *carried_by_id]
    present = []
    for history in histories(ids, facts):
        found = _place(history, code, key, carried_by_id.get(history.finding.id))
        found = found or _in_a_later_state(history, subject)
        history.verdicts = [one for one in history.verdicts if accepts(accepted, one.reviewer)]
        closing = closing_verdict(history, code, key)
        if not found and closing:
            found = history.finding  # its code is gone, but what became of it is known
        if found:
            present.append(Standing(_judged(found, history, closing, key), history))
    return _after_dismissals(_less_those_disproved_here(present, key), code, facts, review)


def findings_of_checks(found: list[Finding], code: Code, facts: Facts, review: str = "") -> list[Standing]:
    """A check is run again on each content, so its finding has no history. Only a dismissal closes it."""
    return _after_dismissals([Standing(one, History()) for one in found], code, facts, review)


def _ids_that_may_bear(code: Code, facts: Facts, key: str, review: str) -> list[str]:
    digests = [digest for _, digest in code.changed_lines]
    versions = [version_label(file.path, file.edit.after) for file in code.files]
    paths = [path for file in code.files for path in file.paths]
    claims = facts.find(
        Claim, _MOST_FOUND, key=key, review=review, line=digests, version=versions, path=paths
    )
    verdicts = facts.find(Verdict, _MOST_FOUND, key=key, review=review, line=digests)
    return [*(one.finding.id for one in claims), *(one.finding_id for one in verdicts)]


def histories(ids: Iterable[str], facts: Facts) -> list[History]:
    by_id: dict[str, History] = {}
    for claim in facts.find(Claim, finding=set(ids)):
        by_id.setdefault(claim.finding.id, History()).claims.append(claim)
    for verdict in facts.find(Verdict, finding=list(by_id)):
        by_id[verdict.finding_id].verdicts.append(verdict)
    for tried in facts.find(ProofTried, finding=list(by_id)):
        by_id[tried.finding_id].proofs.append(tried)
    return list(by_id.values())


def closing_verdict(history: History, code: Code, key: str = "") -> Verdict | None:
    """A claim that never stood is closed for good. Any other verdict holds only while its code is there."""
    for verdict in reversed(history.verdicts):
        if verdict.word not in ("refuted", "fixed"):
            continue
        never_stood = verdict.word == "refuted" and not history.said("stands")
        if verdict.key == key or (never_stood and verdict.key == history.claims[0].key):
            return verdict
        if _is_undone(verdict, history, code):
            continue
        if verdict.fix:
            if all(fixes.is_in_place(part, verdict.fix, code) for part in verdict.fix):
                return verdict
        elif verdict.versions and all(code.version(one.path) == one for one in verdict.versions):
            return verdict
    return None


def _is_undone(verdict: Verdict, history: History, code: Code) -> bool:
    """A line that the fix took out is back, or the blocked file is, though the fix edited it."""
    blocked = {claim.version for claim in history.claims}
    for fixed in verdict.versions if verdict.word == "fixed" else []:
        now = code.version(fixed.path) if fixed.path == history.finding.path else fixed
        if now != fixed and version_label(fixed.path, now) in blocked:
            return True
    return any(code.find(carrier, 0) for carrier in verdict.cleared)


def _place(history: History, code: Code, key: str, carried: Finding | None) -> Finding | None:
    """Where the finding is in this change. None if it has no bearing on it."""
    found = history.finding
    if any(claim.key == key for claim in history.claims):
        return code.follow(found) or found
    if found.state == "unanchored":
        return None
    located = code.locate(carried or found, history.carriers, is_same_work=carried is not None)
    if located or carried:
        return located or carried
    if any(record.key == key for record in history.verdicts):
        return code.follow(found) or found
    if found.severity != "blocker" or _has_lost_its_fix(history, code):
        return code.follow(found)
    return None


def _in_a_later_state(history: History, subject: Subject) -> Finding | None:
    """A touch closes no blocker, whatever became of its review or its branch."""
    found, file = history.finding, subject.code.changed_file(history.finding.path)
    if not file or found.severity != "blocker":
        return None
    is_same_work = any(claim.start == start_label(file.edit) for claim in history.claims)
    numbers = carriers.laid_out_anew(found, file.changed("new"))
    if is_same_work and not history.said("fixed"):
        numbers += carriers.rewritten(found, history.carriers, file)
    if not numbers or _was_dismissed_before(history, subject):  # then the line is new work, for a lens
        return None
    innocent = _approved_lines(file.path, subject)
    for number in numbers:
        line = file.new_lines[number - 1]
        digest = lines.digest(line)
        if digest not in innocent or carriers.has_only_lost_a_remark(found, line):
            return replace(found, path=file.path, side="new", line=number, digest=digest)
    return None


def _was_dismissed_before(history: History, subject: Subject) -> bool:
    """In an earlier review, in a way that the policy accepts, and with no word against it since."""
    accepted = subject.cache.policy.strict.dismissals
    return any(
        one.dismissal.authorization in accepted and one.review != subject.change.review
        for one in subject.facts.find(Dismissed, finding=history.finding.id)
        if one.serial > history.last_seen_open.serial
    )


def _approved_lines(path: str, subject: Subject) -> set[str]:
    """Their digests. Such a line may be what the blocked one was made from, and is no later state of it."""
    links = [step.link for step in Receipts(subject.facts).recent(path)]
    versions = [Edit(None, link.edit.after) for link in links if link.lenses and link.edit.after]
    return {digest for file in subject.cache.files(versions) for digest in lines.index(file, "new").numbers}


def _has_lost_its_fix(history: History, code: Code) -> bool:
    return any(fixes.is_taken_out(verdict.fix, history.finding.path, code) for verdict in history.verdicts)


def _less_those_disproved_here(present: list[Standing], key: str) -> list[Standing]:
    """Another branch's blocker does not stop this very content, if one on that line was refuted for it."""
    refuted = {
        (one.finding.path, one.finding.line)
        for one in present
        if any(verdict.key == key for verdict in one.history.said("refuted"))
    }
    return [
        one
        for one in present
        if (one.finding.path, one.finding.line) not in refuted
        or any(record.key == key for record in one.history.records)
    ]


def _judged(found: Finding, history: History, closing: Verdict | None, key: str) -> Finding:
    judged_at = closing.key if closing else key
    tried = [one.proof for one in history.proofs if not one.proof.on_the_fix or one.key == judged_at]
    found = replace(found, proof=tried[-1] if tried else history.finding.proof)
    if closing:
        return replace(found, state="fixed" if closing.word == "fixed" else "refuted", reason=closing.reason)
    last = history.last_seen_open
    return replace(found, reason=last.reason if isinstance(last, Verdict) else "")


def _after_dismissals(present: list[Standing], code: Code, facts: Facts, review: str) -> list[Standing]:
    dismissals = dismissals_of([one.finding for one in present], code, facts, review)
    return [_after_dismissal(one, dismissals.get(one.finding.id)) for one in present]


def _after_dismissal(standing: Standing, dismissal: Dismissal | None) -> Standing:
    if not dismissal or standing.finding.state not in ("open", "unanchored"):
        return standing
    dismissed = replace(standing.finding, state="dismissed", reason=dismissal.reason)
    return Standing(dismissed, standing.history, dismissal)


def _weight(found: Finding) -> tuple[int, int]:
    """Lenses answer in any order, and the result must not depend on it."""
    lens = LENSES.index(found.source) if found.source in LENSES else len(LENSES)
    return GRAVEST_FIRST.index(found.severity), lens
