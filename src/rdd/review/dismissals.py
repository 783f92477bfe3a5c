"""How far a person's dismissal reaches."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from rdd.model.change import FileChange
from rdd.model.facts import Claim, Dismissed, Facts
from rdd.model.finding import GRAVEST_FIRST, Finding
from rdd.model.receipt import Dismissal
from rdd.review import lines
from rdd.review.carriers import Code

if TYPE_CHECKING:
    from rdd.syntax.outline import Outline


def dismissals_of(
    findings: Sequence[Finding], code: Code, facts: Facts, review: str = ""
) -> dict[str, Dismissal]:
    """By finding id. One holds for findings of its severity or less at its place, while the function around
    that is unchanged. A correction in the same review does not undo it for the finding that it named.
    """
    digests = [found.digest for found in findings if found.digest]
    on_record = facts.find(Dismissed, finding=[found.id for found in findings], line=digests)
    return {
        found.id: replace(one.dismissal, id=found.id)
        for found in findings
        for one in on_record
        if _holds(one, found, code, facts, is_same_review=bool(review) and one.review == review)
    }


def _holds(one: Dismissed, found: Finding, code: Code, facts: Facts, is_same_review: bool) -> bool:
    if GRAVEST_FIRST.index(found.severity) < GRAVEST_FIRST.index(one.severity):
        return False
    if one.dismissal.id == found.id:
        return is_same_review or one.function in ("", _function_around(found, code))
    if not _is_at_its_place(found, one, code) or one.function not in ("", _function_around(found, code)):
        return False
    # With no function around it, or with its cause in other code, an unchanged place proves little.
    claims = facts.find(Claim, finding=one.dismissal.id)
    is_its_own_cause = any(not carrier.is_cause for claim in claims for carrier in claim.carriers)
    if is_same_review or (one.function and is_its_own_cause):
        return True
    return any(lines.claims_agree(claim.finding.claim, found.claim) for claim in claims)


def dismissed(found: Finding, dismissal: Dismissal, code: Code) -> Dismissed:
    """The record of a dismissal, on this content."""
    placed = replace(dismissal, path=found.path, side=found.side, digest=found.digest)
    return Dismissed(placed, found.severity, found.rule, _function_around(found, code))


def _is_at_its_place(found: Finding, one: Dismissed, code: Code) -> bool:
    """A check's finding has the same id each time, so only a model's can come back under another."""
    place = (one.dismissal.path, one.dismissal.side, one.dismissal.digest)
    file = code.file(found.path) if place == (found.path, found.side, found.digest) else None
    if not file or found.rule or one.rule:
        return False
    # Of two equal lines in one function, nothing tells which was meant.
    equal_lines = [replace(found, line=line) for line in lines.numbers_of(file, found.side, found.digest)]
    return [_function_around(equal, code) for equal in equal_lines].count(_function_around(found, code)) == 1


def _function_around(found: Finding, code: Code) -> str:
    """Its digest, which comments and spacing do not change. Empty for a line that is in none."""
    file = code.file(found.path) if code.follow(found) and found.line else None
    if not file:
        return ""
    index = found.line - 1
    if found.side == "old":  # what matters is the function that lost the line
        index = next((hunk.new.start for hunk in file.hunks if index in hunk.old), 0)
    outline = file.derived(_outline)
    function = outline.function_at(index, most_lines=0)
    if not function:
        return ""
    return lines.digest(" ".join(file.new_lines[at] for at in function.lines if not outline.is_comment(at)))


def _outline(file: FileChange) -> "Outline":
    """By layout alone, so that a new version of a grammar undoes no dismissal."""
    from rdd.syntax.outline import Outline

    return Outline(file.new_lines)
