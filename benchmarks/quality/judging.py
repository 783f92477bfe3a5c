"""A judge groups all arms' findings on a case into bugs. It sees them shuffled, with no arm or severity."""

from pathlib import Path
from typing import Literal

import arms
from arms import Finding
from binary import Failed
from cases import hashed
from msgspec import Struct
from study import Study, load, save


class Entry(Struct):
    arm: str
    finding: Finding


class Group(Struct):
    bug: str
    findings: list[int]  # their numbers in the pool, from 1
    verdict: Literal["hold", "minor", "false"]
    reason: str = ""
    is_the_regression: bool = False


class Reply(Struct):
    groups: list[Group]


class Ruling(Struct):
    arms: list[str]
    pool: list[Entry]
    groups: list[Group]

    def findings_of(self, arm: str, group: Group) -> list[Finding]:
        entries = [self.pool[number - 1] for number in group.findings]
        return [entry.finding for entry in entries if entry.arm == arm]


def task(study: Study, name: str, compared: list[str], page: int) -> str:
    pool = _pool(study, name, compared)
    save(_asked_file(study, name), Ruling(compared, pool, []))
    fix = ""
    if study.change(name).fix:
        fix = arms.prompt_from("judge-fix", fix=study.key / name / "fix.txt")
    text = arms.prompt_from(
        "judge",
        repository=study.repository(name),
        message=study.message(name).read_text(encoding="utf-8").strip(),
        fix=fix,
        findings="\n".join(_listed(number, entry.finding) for number, entry in enumerate(pool, 1)) or "None.",
        hand_in=arms.command(study, "judge", name, "--reply"),
    )
    pages = arms.pages_of(text)
    shown = arms.page_of(pages, page)
    if page == len(pages):
        return shown
    return f"{shown}\n[Page {page} of {len(pages)}. For the next, add to that command: --page {page + 1}]"


def hand_in(study: Study, name: str, reply: str) -> str:
    """The numbers are those of the pool that was last shown."""
    if not _asked_file(study, name).exists():
        raise Failed(f"Read the task first. Run: {arms.command(study, 'judge', name)}")
    ruling = load(_asked_file(study, name), Ruling)
    ruling.groups = arms.decoded(reply, Reply).groups
    placed = {number for group in ruling.groups for number in group.findings}
    wrong = placed ^ set(range(1, len(ruling.pool) + 1))
    if wrong:
        raise Failed(
            f"The reply was not taken. These numbers are in no group, or no finding's: {sorted(wrong)}"
        )
    save(study.key / name / "ruling.json", ruling)
    return "[The ruling was taken. This case is done.]"


def ruling_on(study: Study, name: str, compared: list[str]) -> Ruling | None:
    """None unless it is about these arms' present findings."""
    kept = study.key / name / "ruling.json"
    if not kept.exists():
        return None
    ruling = load(kept, Ruling)
    try:
        is_current = set(compared) <= set(ruling.arms) and _pool(study, name, compared) == [
            entry for entry in ruling.pool if entry.arm in compared
        ]
    except Failed:
        return None
    return ruling if is_current else None


def _pool(study: Study, name: str, compared: list[str]) -> list[Entry]:
    results = {arm: arms.result_of(study, arm, name) for arm in compared}
    unfinished = [arm for arm, result in results.items() if not result]
    if unfinished:
        raise Failed(f"This case cannot be judged yet. It waits for: {', '.join(unfinished)}.")
    entries = [Entry(arm, finding) for arm, result in results.items() for finding in result.findings]
    return sorted(entries, key=lambda entry: hashed(name, entry.arm, entry.finding.claim))


def _listed(number: int, finding: Finding) -> str:
    return " ".join(f"{number}. {finding.path}:{finding.line}: {finding.claim} {finding.fix}".split())


def _asked_file(study: Study, name: str) -> Path:
    return study.key / name / "asked.json"
