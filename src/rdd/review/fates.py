"""What has become of the findings of past reviews, now that the branch has moved on."""

from collections.abc import Container

from msgspec.structs import replace

from rdd.model.change import FileChange
from rdd.model.finding import Finding
from rdd.model.receipt import Dismissal
from rdd.model.round import Round
from rdd.review.admission import Code
from rdd.review.findings import findings_of

_GRAVEST_FIRST = ("blocker", "warning", "suggestion")


def of_review(rounds: list[Round], is_current: bool) -> list[Finding]:
    """The findings of all rounds, as the review left them. The round that stands for it comes first.

    `is_current`: the branch still has the content that this round was about.
    """
    last, *earlier = rounds
    findings: dict[str, Finding] = {}
    for round in reversed(earlier):
        for found in findings_of(round):
            # A check's finding needs no validator: a later round just does not have it.
            if found.state == "open" and not found.from_model:
                found = replace(found, state="fixed", reason="The check passes now.")
            findings[found.id] = found
    for found in findings_of(last):
        is_stale = found.state == "open" and found.source == "check" and not is_current
        findings[found.id] = _outdated(found) if is_stale else found
    return list(findings.values())


def as_of_now(
    past: list[Finding],
    files: list[FileChange],
    standing: list[Finding],
    dismissals: dict[str, Dismissal],
    covered: Container[str],
) -> list[Finding]:
    """Each finding once, at its present line, the open and gravest first. `past` is oldest first.

    `standing` are the blockers that a gate counts, and `covered` the paths that it lets pass.
    """
    code = Code(files)
    findings = {found.id: _now(found, code, dismissals, covered) for found in past}
    findings |= {found.id: found for found in standing}
    return sorted(
        findings.values(), key=lambda found: (found.state != "open", _GRAVEST_FIRST.index(found.severity))
    )


def _now(found: Finding, code: Code, dismissals: dict[str, Dismissal], covered: Container[str]) -> Finding:
    followed = code.follow(found) if found.line else found  # with no line, it is about a whole file or change
    if found.id in dismissals and found.state in ("open", "unanchored", "dismissed"):
        return replace(followed or found, state="dismissed", reason=dismissals[found.id].reason)
    if found.state != "open":
        return followed or found
    if not followed:
        return _outdated(found)
    if found.blocks and found.path in covered:
        return replace(followed, state="outdated", reason="A later review passed this file.")
    return followed


def _outdated(found: Finding) -> Finding:
    return replace(found, state="outdated", reason="Its code has changed since.")
