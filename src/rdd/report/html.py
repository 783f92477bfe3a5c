"""A report as one page that needs no script and no network: the diff, with each finding at its line."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from importlib.resources import files as packaged
from string import Template
from typing import NamedTuple

from rdd.model.change import FileChange, Side, lines_of
from rdd.model.finding import Finding
from rdd.report import facts, patch, proofs
from rdd.report.facts import Fact
from rdd.report.labels import place
from rdd.report.outline import Outline
from rdd.review.lines import digest
from rdd.review.replacements import Replacement
from rdd.secrets import redact_name
from rdd.secrets.known import KnownSecrets
from rdd.support.linediff import Hunk
from rdd.support.text import count, printable

_CONTEXT = 3
_MOST_ROWS, _MOST_ROWS_OF_A_FILE, _MOST_COLUMNS = 20_000, 2_000, 1_000

_CardsByLine = dict[tuple[Side, int], str]


class _Row(NamedTuple):
    old: int  # line numbers; 0 on the side that lacks the line
    new: int
    twin: int = 0  # the line on the other side that this one is a rewrite of

    @property
    def kind(self) -> str:
        if self.old and self.new:
            return "same"
        return "added" if self.new else "removed"


def render(outline: Outline) -> str:
    return Template(packaged("rdd.report").joinpath("page.html").read_text("utf-8")).substitute(
        title=_text(outline.title),
        outcome=outline.outcome,
        verdict=facts.spoken(outline.outcome).capitalize(),
        message=_text(outline.message),
        facts=_facts(outline.facts) + _evidence(outline),
        receipt=_facts(outline.receipt_facts),
        body=_index(outline.findings) + _code(outline),
    )


def _evidence(outline: Outline) -> str:
    items = "".join(
        f"<li><code>{_text(place(one.path, one.line))}</code> <span>{_prose(one.reason)}</span></li>"
        for one in outline.evidence
    )
    return f'<details><summary>Why this risk</summary><ul class="why">{items}</ul></details>' if items else ""


def _index(findings: list[Finding]) -> str:
    items = "".join(
        f'<li><a href="#f-{_text(found.id)}">{_badge(found)}<code>{_text(facts.where(found))}</code>'
        f"<span>{_prose(found.claim.partition(chr(10))[0])}</span></a></li>"
        for found in findings
    )
    return f'<h2>{count(len(findings), "finding")}</h2><ul class="index">{items}</ul>\n' if items else ""


def _code(outline: Outline) -> str:
    """First the findings that are in no changed file, then each file, the one with the gravest on top."""
    by_path: dict[str, list[Finding]] = defaultdict(list)
    for found in outline.findings:
        by_path[found.path].append(found)
    rank = {path: position for position, path in enumerate(by_path)}
    files = sorted(outline.code.files, key=lambda file: rank.get(redact_name(file.path), len(rank)))
    sections, room = [], _MOST_ROWS
    for file in files:
        findings = by_path.pop(redact_name(file.path), [])
        sections.append(_file(outline, file, findings, min(room, _MOST_ROWS_OF_A_FILE)))
        room -= sections[-1].count("<tr")
    outside = [_card(outline, found, quoted=True) for findings in by_path.values() for found in findings]
    return _section("Outside the diff", outside) + _section(count(len(files), "file"), sections)


def _section(title: str, parts: list[str]) -> str:
    return "\n".join([f"<h2>{title}</h2>", *parts]) if parts else ""


def _file(outline: Outline, file: FileChange, findings: list[Finding], room: int) -> str:
    """`room` is how many changed lines it may show."""
    placed: _CardsByLine = defaultdict(str)
    loose, secrets = "", outline.code.secrets
    for found in findings:
        source = file.lines(found.side)
        if 0 < found.line <= len(source) and digest(source[found.line - 1]) == found.digest:
            placed[found.side, found.line] += _card(outline, found)
        else:  # its code has been rewritten since, or is no longer kept
            loose += _card(outline, found, quoted=True)
    heading = f"<code>{_text(facts.file_name(file))}</code><small>{_text(outline.note_on(file))}</small>"
    if file.hunks:
        added, removed = len(file.changed("new")), len(file.changed("old"))
        heading += f"<span><ins>+{added:,}</ins> <del>−{removed:,}</del></span>"
    table = (
        f"<table><col><col><col>{''.join(_table(file, placed, room, secrets))}</table>"
        if file.hunks or placed
        else ""
    )
    return f'<details class="file" open><summary>{heading}</summary>{loose}{table}</details>'


def _table(file: FileChange, placed: _CardsByLine, room: int, secrets: KnownSecrets) -> Iterator[str]:
    rows = list(_rows(file))
    cards = [placed.get(("old", row.old), "") + placed.get(("new", row.new), "") for row in rows]
    changed = [index for index, row in enumerate(rows) if row.kind != "same"]
    centres = changed[: max(room, 0)] + [index for index, card in enumerate(cards) if card]
    near = {index + step for index in centres for step in range(-_CONTEXT, _CONTEXT + 1)}
    shown = sorted(index for index in near if 0 <= index < len(rows))
    if shown:
        old, new = lines_of(secrets.redact(file.shown("old"))), lines_of(secrets.redact(file.shown("new")))
        for previous, index in zip([-1, *shown], shown, strict=False):
            if index > previous + 1:
                yield _wide_row("gap", f"⋯ {count(index - previous - 1, 'line')}")
            yield _code_row(rows[index], old, new)
            if cards[index]:
                yield _wide_row("said", cards[index])
    left_out = sum(index not in near for index in changed)
    if left_out:
        yield _wide_row("gap", f"{count(left_out, 'changed line')} left out, to keep the page small")


def _wide_row(kind: str, content: str) -> str:
    return f'<tr class="{kind}"><td colspan="3">{content}</td></tr>\n'


def _code_row(row: _Row, old: list[str], new: list[str]) -> str:
    line, other_side = (new[row.new - 1], old) if row.new else (old[row.old - 1], new)
    code = _line(line, other_side[row.twin - 1] if row.twin else "")
    return f'<tr class="{row.kind}"><th>{row.old or ""}</th><th>{row.new or ""}</th><td>{code}</td></tr>\n'


def _rows(file: FileChange) -> Iterator[_Row]:
    """Every line of both sides, in the order of a unified diff."""
    old_end, new_end = len(file.old_lines), len(file.new_lines)
    done = 0
    for removed, added in [*file.hunks, Hunk(range(old_end, old_end), range(new_end, new_end))]:
        for index in range(done, removed.start):
            yield _Row(index + 1, index + 1 + added.start - removed.start)
        is_rewrite = len(removed) == len(added)
        for nth, index in enumerate(removed):
            yield _Row(index + 1, 0, added[nth] + 1 if is_rewrite else 0)
        for nth, index in enumerate(added):
            yield _Row(0, index + 1, removed[nth] + 1 if is_rewrite else 0)
        done = removed.stop


def _line(line: str, twin: str) -> str:
    """With the part that differs from its twin marked."""
    if len(line) > _MOST_COLUMNS:
        return f"{_text(line[:_MOST_COLUMNS])}<small> ⋯ {len(line) - _MOST_COLUMNS:,} more characters</small>"
    start = _common_start(line, twin)
    end = len(line) - _common_start(line[start:][::-1], twin[start:][::-1])
    if start == end or not (line[:start] + line[end:]).strip():
        return _text(line)
    return f"{_text(line[:start])}<mark>{_text(line[start:end])}</mark>{_text(line[end:])}"


def _common_start(one: str, other: str) -> int:
    """How many characters they start with in common."""
    shorter = min(len(one), len(other))
    return next((index for index in range(shorter) if one[index] != other[index]), shorter)


def _card(outline: Outline, found: Finding, quoted: bool = False) -> str:
    origin = f"{facts.where(found)} · {found.rule or found.source} · {found.id}"
    quote = f"<pre>{_lines(found.quote)}</pre>" if quoted and found.quote else ""
    replacement = outline.code.replacements.get(found.id)
    return (
        f'<article id="f-{_text(found.id)}" class="{_tone(found)}">'
        f"<header>{_badge(found)}<small>{_text(origin)}</small></header>"
        f"{quote}{_facts(facts.said(found))}{_diff(replacement) if replacement else ''}"
        f"{_proof(found)}</article>"
    )


def _proof(found: Finding) -> str:
    if not found.proof:
        return ""
    parts = proofs.parts(found.proof, found.proof.output)
    body = "".join(f"<small>{_text(title)}</small><pre>{_lines(text)}</pre>" for title, text in parts)
    return f"<details><summary>The proof</summary>{body}</details>"


def _diff(replacement: Replacement) -> str:
    rows = []
    for line in patch.diff_lines(replacement):
        tag = {"-": "del", "+": "ins", " ": "span"}[line[0]]
        rows.append(f"<{tag}>{_text(line)}</{tag}>")
    return f'<pre class="replacement">{"".join(rows)}</pre>'


def _badge(found: Finding) -> str:
    return f'<b class="badge {_tone(found)}">{facts.label(found)}</b>'


def _tone(found: Finding) -> str:
    return found.severity if found.state == "open" else found.state


def _facts(listed: list[Fact]) -> str:
    return f"<dl>{''.join(f'<dt>{label}</dt><dd>{_prose(text)}</dd>' for label, text in listed)}</dl>"


def _prose(text: str) -> str:
    return re.sub(r"(?<!`)`([^`\n]+)`(?!`)", r"<code>\1</code>", _lines(text))


def _lines(text: str) -> str:
    return "\n".join(map(_text, lines_of(text)))


def _text(text: str) -> str:
    return html.escape(printable(text))
