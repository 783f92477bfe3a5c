"""Past reviews: the log, and one review as a report. Both only read."""

import argparse
import json
from importlib import import_module

from msgspec.structs import asdict

from rdd.app import history as app
from rdd.cli.tree import Call, arg, command
from rdd.model.change import FileChange, lines_of
from rdd.model.reply import Line, Reply
from rdd.report import output, record
from rdd.report.findings import place
from rdd.report.invocation import Invocation
from rdd.report.record import Entry, Fact, Report
from rdd.report.review import LEVEL_STYLES
from rdd.support.secrets import redact
from rdd.support.text import count

_DOCUMENTS = ("markdown", "sarif", "html")  # each has a module in rdd.report
_MOST_ROWS, _MOST_LISTED = 100_000, 20
_STYLES = {
    **dict.fromkeys(("approved", "passed"), "bold green"),
    **dict.fromkeys(("checked", "warning"), "bold yellow"),
    **dict.fromkeys(("changes_requested", "escalated", "blocker"), "bold red"),
}


def rows(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) <= _MOST_ROWS:
        raise argparse.ArgumentTypeError(f"must be a number from 1 to {_MOST_ROWS}")
    return int(text)


@command(
    "review log", arg("--limit", "-n", type=rows, default=20, metavar="N", help="how many (default: 20)")
)
def log(call: Call) -> Reply:
    """List this clone's reviews, newest first. Read-only."""
    past = app.log(call.repo, call.limit)
    entries = [record.entry_of(rounds, off=bool(past.why_off)) for rounds in past.reviews]
    lines = _table(entries) or ["There has been no review in this clone."]
    if past.has_more:
        lines.append([("There are older ones; --limit shows more.", "dim")])
    if past.why_off:
        lines.append(f"{past.why_off} No receipt counts until it is on again.")
    return Reply("disabled" if past.why_off else "listed", lines, {"reviews": entries, "more": past.has_more})


def _table(entries: list[Entry]) -> list[Line]:
    width = max((len(entry.outcome) for entry in entries), default=0)
    lines: list[Line] = []
    for entry in entries:
        notes = [
            count(entry.changed_files, "file") if entry.risk_level else "only its receipt is left",
            f"{count(entry.open_blockers, 'blocker')} open" * bool(entry.open_blockers),
            count(len(entry.rounds), "round") * (len(entry.rounds) > 1),
            ", ".join(record.marked(name.partition(":")[0]) for name in entry.reviewers),
            entry.branch,
        ]
        lines.append(
            [
                (entry.review, "bold"),
                (f"  {entry.created}  ", "dim"),
                (record.spoken(entry.outcome).ljust(width), _STYLES.get(entry.outcome, "cyan")),
                (f"  {entry.risk_level or '':6}  ", LEVEL_STYLES.get(entry.risk_level or "", "")),
                " · ".join(filter(None, notes)),
            ]
        )
    return lines


@command(
    "review show",
    arg(
        "review", nargs="?", metavar="REVIEW", help="its id, or the start of it (default: the last one here)"
    ),
    arg("--format", choices=("text", "json", *_DOCUMENTS), default="text", help="default: text"),
)
def show(call: Call) -> Reply:
    """Print a review as it was frozen, with its findings and its receipt. Read-only."""
    rounds, files, why_off = app.past_review(call.repo, call.review)
    report = record.report_of(rounds, why_off)
    listed = [{"path": redact(file.path), "status": file.status, "unread": file.unread} for file in files]
    reply = Reply(report.outcome, fields=asdict(report) | {"files": listed, "model_runs": 0})
    if call.format in _DOCUMENTS:
        reply.document = import_module(f"rdd.report.{call.format}").render(report, files)
        reply.fields["document"] = reply.document
    elif call.format == "json":
        reply.document = json.dumps(output.as_object(reply, Invocation([])), indent=2) + "\n"
    else:
        reply.lines = _lines(report, files)
    return reply


def _lines(report: Report, files: list[FileChange]) -> list[Line]:
    verdict = (record.spoken(report.outcome), _STYLES.get(report.outcome, "bold cyan"))
    lines: list[Line] = [[(f"Review {report.review}: ", "bold"), verdict, f". {report.message}"], ""]
    evidence = [("Evidence", f"{place(one.path, one.line)}  {one.reason}") for one in report.risk_evidence]
    changed = [("File", f"{record.file_name(file)}  ({record.file_status(file)})") for file in files]
    lines += _facts([*report.facts, *_first(evidence), *_first(changed)])
    lines += ["", *_facts(report.receipt_facts)]
    for found in report.findings:
        label, origin = record.label(found), f"  {found.id} · {found.rule or found.source}"
        lines += [
            "",
            [(label, _STYLES.get(label, "cyan")), " ", (record.where(found), "bold"), (origin, "dim")],
        ]
        lines += [[("  │ ", "dim"), line] for line in lines_of(found.quote)]
        lines += _facts(record.said(found))
    return lines


def _first(facts: list[Fact]) -> list[Fact]:
    rest = len(facts) - _MOST_LISTED
    return facts[:_MOST_LISTED] + [("", f"and {rest:,} more, which --json lists")] * (rest > 0)


def _facts(facts: list[Fact]) -> list[Line]:
    return [
        [(f"  {'' if number else label:10} ", "dim"), line]
        for label, text in facts
        for number, line in enumerate(lines_of(text))
    ]
