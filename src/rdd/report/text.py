"""The log and a report, for the terminal."""

from rdd.app.history import Entry
from rdd.model.change import lines_of
from rdd.model.finding import Finding
from rdd.model.reply import Line
from rdd.report import facts, patch, proofs
from rdd.report.facts import Fact
from rdd.report.labels import LEVEL_STYLES, place
from rdd.report.outline import Outline
from rdd.review.replacements import Replacement
from rdd.support.text import count

_MOST_LISTED = 20
_STYLES = {
    **dict.fromkeys(("approved", "passed"), "bold green"),
    **dict.fromkeys(("checked", "warning"), "bold yellow"),
    **dict.fromkeys(("changes_requested", "escalated", "blocker"), "bold red"),
}


def log_lines(entries: list[Entry]) -> list[Line]:
    width = max((len(entry.outcome) for entry in entries), default=0)
    return [
        [
            (entry.review, "bold"),
            (f"  {entry.created}  ", "dim"),
            (facts.spoken(entry.outcome).ljust(width), _STYLES.get(entry.outcome, "cyan")),
            (f"  {entry.risk_level or '':6}  ", LEVEL_STYLES.get(entry.risk_level or "", "")),
            " · ".join(_notes(entry)),
        ]
        for entry in entries
    ]


def _notes(entry: Entry) -> list[str]:
    notes = [count(entry.changed_files, "file") if entry.risk_level else "only its receipt is left"]
    if entry.open_blockers:
        notes.append(f"{count(entry.open_blockers, 'blocker')} open")
    if len(entry.rounds) > 1:
        notes.append(count(len(entry.rounds), "round"))
    if entry.reviewers:
        notes.append(", ".join(facts.marked(name.partition(":")[0]) for name in entry.reviewers))
    if entry.branch:
        notes.append(entry.branch)
    return notes


def report_lines(outline: Outline, with_proofs: bool) -> list[Line]:
    verdict = (facts.spoken(outline.outcome), _STYLES.get(outline.outcome, "bold cyan"))
    lines: list[Line] = [[(f"{outline.title}: ", "bold"), verdict, f". {outline.message}"], ""]
    lines += _table(outline.facts)
    for found in outline.findings:
        lines += ["", *_finding(found, outline.code.replacements.get(found.id))]
        if with_proofs and found.proof:
            for title, text in proofs.parts(found.proof, found.proof.output):
                lines += [[(f"  {title}", "dim")], *(f"    {line}" for line in lines_of(text))]
    evidence = [("Evidence", f"{place(one.path, one.line)}  {one.reason}") for one in outline.evidence]
    files = [("File", f"{facts.file_name(file)}  {outline.note_on(file)}") for file in outline.code.files]
    return [*lines, "", *_table([*_first(evidence), *_first(files), *outline.receipt_facts])]


def _finding(found: Finding, replacement: Replacement | None) -> list[Line]:
    label, origin = facts.label(found), f"  {found.id} · {found.rule or found.source}"
    lines: list[Line] = [
        [(label, _STYLES.get(label, "cyan")), " ", (facts.where(found), "bold"), (origin, "dim")]
    ]
    lines += [[("  │ ", "dim"), line] for line in lines_of(found.quote)]
    lines += _table(facts.said(found))
    if replacement:
        lines += patch.coloured_lines(replacement)
    return lines


def _first(listed: list[Fact]) -> list[Fact]:
    if len(listed) <= _MOST_LISTED:
        return listed
    return [*listed[:_MOST_LISTED], ("", f"and {len(listed) - _MOST_LISTED:,} more, which --json lists")]


def _table(listed: list[Fact]) -> list[Line]:
    lines: list[Line] = []
    for label, text in listed:
        for number, line in enumerate(lines_of(text)):
            lines.append([(f"  {'' if number else label:10} ", "dim"), line])
    return lines
