"""A report as one page that needs no script and no network: the diff, with each finding at its line."""

import html
import re
from collections.abc import Iterator
from importlib.resources import files as packaged
from string import Template
from typing import NamedTuple

from rdd.model.change import FileChange, lines_of
from rdd.model.finding import Finding
from rdd.report import record
from rdd.report.findings import place
from rdd.report.record import Fact, Report
from rdd.review.admission import digest
from rdd.support.linediff import Hunk
from rdd.support.secrets import redact
from rdd.support.text import count, printable

_CONTEXT = 3
_MOST_ROWS, _MOST_ROWS_OF_A_FILE, _MOST_COLUMNS = 20_000, 2_000, 1_000


class Row(NamedTuple):
    old: int  # line numbers; 0 on the side that lacks the line
    new: int
    twin: int = 0  # the line on the other side that this one is a rewrite of


def render(report: Report, files: list[FileChange]) -> str:
    by_path: dict[str, list[Finding]] = {}
    for found in report.findings:
        by_path.setdefault(found.path, []).append(found)
    sections, room = [], _MOST_ROWS
    rank = {path: at for at, path in enumerate(by_path)}  # the findings come gravest first
    for file in sorted(files, key=lambda file: rank.get(redact(file.path), len(rank))):
        sections.append(_file(file, by_path.pop(redact(file.path), []), min(room, _MOST_ROWS_OF_A_FILE)))
        room -= sections[-1].count("<tr")
    elsewhere = "".join(_card(found, quoted=True) for rest in by_path.values() for found in rest)
    index = "".join(
        f'<li><a href="#f-{_text(found.id)}">{_badge(found)}<code>{_text(record.where(found))}</code>'
        f"<span>{_prose(found.claim.partition(chr(10))[0])}</span></a></li>"
        for found in report.findings
    )
    evidence = "".join(
        f"<li><code>{_text(place(one.path, one.line))}</code> <span>{_prose(one.reason)}</span></li>"
        for one in report.risk_evidence
    )
    why = f'<details><summary>Why this risk</summary><ul class="why">{evidence}</ul></details>'
    body = [
        f'<h2>{count(len(report.findings), "finding")}</h2><ul class="index">{index}</ul>' * bool(index),
        elsewhere,
        f"<h2>{count(len(files), 'file')}</h2>" * bool(files),
        *sections,
    ]
    return Template(packaged("rdd.report").joinpath("page.html").read_text("utf-8")).substitute(
        review=_text(report.review),
        outcome=report.outcome,
        verdict=record.spoken(report.outcome).capitalize(),
        message=_text(report.message),
        facts=_facts(report.facts) + why * bool(evidence),
        receipt=_facts(report.receipt_facts),
        body="\n".join(body),
    )


def _file(file: FileChange, findings: list[Finding], room: int) -> str:
    placed: dict[tuple[str, int], str] = {}
    loose = ""
    for found in findings:
        source = file.lines(found.side)
        if 0 < found.line <= len(source) and digest(source[found.line - 1]) == found.digest:
            placed[found.side, found.line] = placed.get((found.side, found.line), "") + _card(found)
        else:  # its code has been rewritten since, or is no longer kept
            loose += _card(found, quoted=True)
    added, removed = (sum(len(getattr(hunk, side)) for hunk in file.hunks) for side in ("new", "old"))
    size = f"<ins>+{added:,}</ins> <del>−{removed:,}</del>" * bool(file.hunks)
    heading = f"<code>{_text(record.file_name(file))}</code><small>{record.file_status(file)}</small>"
    table = "".join(_table(file, placed, room)) if file.hunks or placed else ""
    return (
        f'<details class="file" open><summary>{heading}<span>{size}</span></summary>'
        f"{loose}{f'<table><col><col><col>{table}</table>' if table else ''}</details>"
    )


def _table(file: FileChange, placed: dict[tuple[str, int], str], room: int) -> Iterator[str]:
    rows = list(_rows(file))
    cards = [placed.get(("old", row.old), "") + placed.get(("new", row.new), "") for row in rows]
    changed = [at for at, row in enumerate(rows) if not (row.old and row.new)]
    centres = changed[: max(room, 0)] + [at for at, card in enumerate(cards) if card]
    near = {at + step for at in centres for step in range(-_CONTEXT, _CONTEXT + 1)}
    shown = sorted(at for at in near if 0 <= at < len(rows))
    old, new = (lines_of(redact(text)) if shown else [] for text in (file.old_text, file.new_text))
    for previous, at in zip([-1, *shown], shown, strict=False):
        if at > previous + 1:
            yield f'<tr class="gap"><td colspan="3">⋯ {count(at - previous - 1, "line")}</td></tr>\n'
        row = rows[at]
        line, others = (new[row.new - 1], old) if row.new else (old[row.old - 1], new)
        kind = "same" if row.old and row.new else "added" if row.new else "removed"
        numbers = f"<th>{row.old or ''}</th><th>{row.new or ''}</th>"
        code = _line(line, others[row.twin - 1] if row.twin else "")
        yield f'<tr class="{kind}">{numbers}<td>{code}</td></tr>\n'
        if cards[at]:
            yield f'<tr class="said"><td colspan="3">{cards[at]}</td></tr>\n'
    if left_out := sum(at not in near for at in changed):
        note = f"{count(left_out, 'changed line')} left out, to keep the page small"
        yield f'<tr class="gap"><td colspan="3">{note}</td></tr>\n'


def _rows(file: FileChange) -> Iterator[Row]:
    old_end, new_end = len(file.old_lines), len(file.new_lines)
    done = 0
    for gone, come in [*file.hunks, Hunk(range(old_end, old_end), range(new_end, new_end))]:
        yield from (Row(at + 1, at + 1 + come.start - gone.start) for at in range(done, gone.start))
        paired = len(gone) == len(come)
        yield from (Row(at + 1, 0, come[nth] + 1 if paired else 0) for nth, at in enumerate(gone))
        yield from (Row(0, at + 1, gone[nth] + 1 if paired else 0) for nth, at in enumerate(come))
        done = gone.stop


def _line(line: str, twin: str) -> str:
    """With the part that differs from its twin marked."""
    if len(line) > _MOST_COLUMNS:
        return f"{_text(line[:_MOST_COLUMNS])}<small> ⋯ {len(line) - _MOST_COLUMNS:,} more characters</small>"
    start = _alike(line, twin)
    end = len(line) - _alike(line[start:][::-1], twin[start:][::-1])
    if start == end or not (line[:start] + line[end:]).strip():
        return _text(line)
    return f"{_text(line[:start])}<mark>{_text(line[start:end])}</mark>{_text(line[end:])}"


def _alike(one: str, other: str) -> int:
    """How many characters they start with in common."""
    shorter = min(len(one), len(other))
    return next((at for at in range(shorter) if one[at] != other[at]), shorter)


def _card(found: Finding, quoted: bool = False) -> str:
    origin = f"{record.where(found)} · {found.rule or found.source} · {found.id}"
    code = f"<pre>{_lines(found.quote)}</pre>" if quoted and found.quote else ""
    return (
        f'<article id="f-{_text(found.id)}" class="{_tone(found)}"><header>{_badge(found)}'
        f"<small>{_text(origin)}</small></header>{code}{_facts(record.said(found))}</article>"
    )


def _badge(found: Finding) -> str:
    return f'<b class="badge {_tone(found)}">{record.label(found)}</b>'


def _tone(found: Finding) -> str:
    return found.severity if found.state == "open" else found.state


def _facts(facts: list[Fact]) -> str:
    return f"<dl>{''.join(f'<dt>{label}</dt><dd>{_prose(text)}</dd>' for label, text in facts)}</dl>"


def _prose(text: str) -> str:
    return re.sub(r"(?<!`)`([^`\n]+)`(?!`)", r"<code>\1</code>", _lines(text))


def _lines(text: str) -> str:
    return "\n".join(map(_text, lines_of(text)))


def _text(text: str) -> str:
    return html.escape(printable(text))
