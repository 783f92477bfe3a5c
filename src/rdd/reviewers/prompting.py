"""Build each role's prompt from the text files beside this module."""

import hashlib
import re
from collections.abc import Callable
from pathlib import Path
from string import Template

from rdd.model.change import FileChange, lines_of
from rdd.model.finding import Finding
from rdd.model.job import Role
from rdd.model.round import Round, Shown
from rdd.reviewers import excerpts, replies
from rdd.support.secrets import redact

Mentions = Callable[[set[str]], list[tuple[str, str, str]]]  # names: path, line and text outside the change
_AROUND_FINDING = 60
_MOST_MENTIONS = 60
_MOST_LISTED = 100
_DEFINES = r"\b(?:def|class|func|fn|fun|function|const|let|var|val|type|struct|define|import)\b|=[^=]"


def _text(name: str) -> str:
    return (Path(__file__).parent / "prompts" / f"{name}.md").read_text(encoding="utf-8").strip()


def _assemble(role: Role, sections: dict[str, str], **words: str) -> str:
    """The fence is a hash of what it holds, so nothing inside can contain it and close it early."""
    sections = {title: body.rstrip("\n") for title, body in sections.items() if body}
    fence = hashlib.sha256(repr(sections).encode(errors="replace")).hexdigest()[:16]
    material = "\n\n".join(f"<<<{fence} {title}\n{body}\n{fence}>>>" for title, body in sections.items())
    shared = {name: Template(_text(name)).substitute(fence=fence) for name in ("material", "finding")}
    values = {"data": material, "schema": replies.schema(role), **shared, **words}
    return Template(_text(role)).substitute(values) + "\n"


def _background(round: Round) -> dict[str, str]:
    evidence = [
        f"{found.path}{f':{found.line}' if found.line else ''}: {found.reason}"
        for found in round.plan.uncovered.evidence[:20]
    ]
    checks = [f"{check.name}: {check.status}\n{check.detail}".strip() for check in round.results.checks]
    known = [
        f"{found.path}:{found.line}: {found.claim}" for found in round.plan.uncovered.builtin_findings[:20]
    ]
    level = round.plan.uncovered.level.upper()
    why_risky = f"WHY THE RISK IS {level} (a heuristic: a place to start, not a finding)"
    return {
        "THE PROJECT'S GUIDANCE": redact("\n\n".join(round.plan.briefing.guidance)),
        "THE TASK: its goal and non-goals": redact(round.plan.briefing.task or ""),
        why_risky: "\n".join(evidence),
        "RESULTS OF THE PROJECT'S CHECKS": "\n".join(checks),
        "ALREADY REPORTED, do not repeat": "\n".join(known),
    }


def for_lens(round: Round, lens: str, part: int, text: str) -> str:
    sections = _background(round)
    title = "THE CHANGE"
    if round.plan.reading.parts > 1:
        title += f", part {part} of {round.plan.reading.parts} (other reviewers have the other parts)"
        paths = [edit.path for edit in round.plan.reading.edits]
        more = f"\nand {len(paths) - _MOST_LISTED} more" if len(paths) > _MOST_LISTED else ""
        sections["ALL FILES OF THE CHANGE"] = "\n".join(paths[:_MOST_LISTED]) + more
    company = _text("alone" if len(round.plan.reading.lenses) == 1 else "together")
    task = _text("task") + "\n\n" if round.plan.briefing.task else ""
    return _assemble("lens", sections | {title: text}, lens=_text(lens), company=company, task=task)


def for_refuter(round: Round, blockers: list[Finding], files: list[FileChange], mentions: Mentions) -> str:
    names = {name for found in blockers for name in _names(found)}
    flagged = {found.path for found in blockers}
    first = sorted(files, key=lambda file: file.path not in flagged)
    sections = {
        "THE FINDINGS": _listed(blockers),
        "THE CHANGE": _first_part(first, round.plan.reading.prompt_size // 2).text,
        "THE FLAGGED FILES AS THEY ARE NOW": _whole_files(round, blockers, files),
        "OTHER LINES THAT MENTION THEIR NAMES": _related(names, flagged, files, mentions),
    }
    return _assemble(
        "refuter", {"THE PROJECT'S GUIDANCE": redact("\n\n".join(round.plan.briefing.guidance))} | sections
    )


def for_validator(
    round: Round, blockers: list[Finding], correction: list[FileChange], files: list[FileChange]
) -> tuple[str, list[Shown]]:
    """The prompt, and the lines of the correction that it holds."""
    flagged = {found.path for found in blockers}
    flagged_first = sorted(correction, key=lambda file: file.path not in flagged)
    part = _first_part(flagged_first, round.plan.reading.prompt_size)
    sections = {
        "THE FINDINGS": _listed(blockers),
        "THE CORRECTION": part.text,
        "THE FLAGGED CODE AS IT IS NOW": _whole_files(round, blockers, files, only_around=True),
        "RESULTS OF THE PROJECT'S CHECKS": _background(round)["RESULTS OF THE PROJECT'S CHECKS"],
    }
    return _assemble("validator", sections), part.shown


def _listed(findings: list[Finding]) -> str:
    return "\n\n".join(
        f"id: {found.id}\nat: {found.path}:{found.line} ({found.side} side)\nquote: {found.quote}\n"
        + "".join(f"claim: {claim}\n" for claim in (found.claim, *found.also))
        + f"proposed fix: {found.fix}"
        for found in findings
    )


def _first_part(files: list[FileChange], size: int) -> excerpts.Part:
    first, *others = excerpts.parts(files, size)
    if not others:
        return first
    return first._replace(text=first.text + "(The rest does not fit in this prompt, and is not shown.)")


def _names(found: Finding) -> set[str]:
    """The identifiers that a claim is about: those that it shares with its quote, or puts in backticks."""
    claim = " ".join((found.claim, *found.also))
    marked = " ".join(re.findall(r"`([^`]*)`", claim))
    in_quote, in_claim, in_marks = (
        set(re.findall(r"[^\W\d]\w*", text)) for text in (found.quote, claim, marked)
    )
    return in_quote & in_claim | in_marks


def _whole_files(
    round: Round, blockers: list[Finding], files: list[FileChange], only_around: bool = False
) -> str:
    """Each flagged file, whole if it fits; else the lines around its findings, and those with their names."""
    flagged = [file for file in files if any(found.path == file.path for found in blockers)]
    share = excerpts.room(round.plan.reading.prompt_size) // 2 // max(len(flagged), 1)
    shown = []
    for file in flagged:
        lines = lines_of(redact(file.new_text))
        indexes = set(range(len(lines)))
        if only_around or len(file.new_text) + 9 * len(lines) > share:
            here = [found for found in blockers if found.path == file.path]
            names = {name for found in here for name in _names(found)}
            near = {found.line + step for found in here for step in range(-_AROUND_FINDING, _AROUND_FINDING)}
            named = [
                index for index, line in enumerate(lines) if names.intersection(re.findall(r"\w+", line))
            ]
            named.sort(key=lambda index: not re.search(_DEFINES, lines[index]))
            indexes &= near.union(named[:_MOST_MENTIONS])
        text = "".join(excerpts.numbered(lines, sorted(indexes)))
        shown.append(
            excerpts.heading(file)
            + text[:share]
            + ("\n(The rest is not shown.)\n" if len(text) > share else "")
        )
    return "".join(shown)


def _related(names: set[str], flagged: set[str], files: list[FileChange], mentions: Mentions) -> str:
    changed = {file.path for file in files}
    rows = [
        (file.path, str(number), line)
        for file in files
        if file.path not in flagged and any(name in file.new_text for name in names)
        for number, line in enumerate(lines_of(redact(file.new_text)), 1)
        if names.intersection(re.findall(r"\w+", line))
    ]
    rows += [row for row in mentions({name for name in names if len(name) > 2}) if row[0] not in changed]
    rows.sort(key=lambda row: not re.search(_DEFINES, row[2]))
    return "\n".join(f"{path}:{number}: {redact(line)[:300]}" for path, number, line in rows[:_MOST_MENTIONS])
