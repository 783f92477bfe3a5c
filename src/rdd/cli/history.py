"""Past reviews: the log, and one review or a whole branch as a report. All only read."""

import argparse
import io
import json
import os
import sys
from importlib import import_module

from msgspec.structs import asdict

from rdd.app import history
from rdd.app.branch import report_on_branch
from rdd.cli.scope import SCOPE, scope_of
from rdd.cli.tree import Call, arg, command, flag, wrong_usage
from rdd.git.remotes import commit_named
from rdd.model.advice import Action, Again
from rdd.model.change import Scope
from rdd.model.cost import total
from rdd.model.outcome import Outcome
from rdd.model.reply import Line, Reply
from rdd.report import facts, output, patch, text
from rdd.report.invocation import Invocation
from rdd.report.labels import spent
from rdd.report.next_step import with_next_step
from rdd.report.outline import Outline, outline_of_branch, outline_of_review
from rdd.review.replacements import without_overlaps
from rdd.secrets import redact
from rdd.support.text import count, some

_DOCUMENTS = ("markdown", "sarif", "html")  # each has a module in rdd.report
_MOST_ROWS = 100_000


def rows(typed: str) -> int:
    if not typed.isdecimal() or not 0 < int(typed) <= _MOST_ROWS:
        raise argparse.ArgumentTypeError(f"must be a number from 1 to {_MOST_ROWS}")
    return int(typed)


@command(
    "review log", arg("--limit", "-n", type=rows, default=20, metavar="N", help="how many (default: 20)")
)
def log(call: Call) -> Reply:
    """List this clone's reviews, newest first. Read-only."""
    found = history.log(call.repo, call.limit)
    lines = text.log_lines(found.entries) or ["There has been no review in this clone."]
    if found.has_more:
        lines.append([("There are older ones; --limit shows more.", "dim")])
    if found.why_off:
        lines.append(f"{found.why_off} No receipt counts until it is on again.")
    usage = total(entry.usage for entry in found.entries)
    if usage.characters:
        lines.append([(f"These reviews in all: {spent(usage)}.", "dim")])
    outcome = Outcome.DISABLED if found.why_off else "listed"
    return Reply(outcome, lines, {"reviews": found.entries, "more": found.has_more, "usage": usage})


@command(
    "review show",
    arg(
        "review", nargs="?", metavar="REVIEW", help="its id, or the start of it (default: the last one here)"
    ),
    arg("--format", choices=("text", "json", *_DOCUMENTS, "patch"), default="text", help="default: text"),
    flag("--branch", "every review behind this branch's content; the flags below choose other content"),
    flag("--proofs", "in the text, also each proof and its output; the other formats always have them"),
    *SCOPE,
)
def show(call: Call) -> Reply:
    """Print a review with its findings and its receipt, or all the reviews of a branch. Read-only."""
    outline, reply = _branch(call) if call.branch else _one_review(call)
    reply.fields["model_runs"] = 0
    if call.format == "text":
        reply.lines = text.report_lines(outline, call.proofs)
    elif call.format == "json":
        reply.document = json.dumps(output.as_object(reply, Invocation([])), indent=2) + "\n"
    elif call.format == "patch":
        reply.document, reply.lines = _patch(outline, call)
        reply.fields["document"] = reply.document
    else:
        reply.document = import_module(f"rdd.report.{call.format}").render(outline)
        reply.fields["document"] = reply.document
    return reply


def _one_review(call: Call) -> tuple[Outline, Reply]:
    scope = scope_of(call)
    if scope != Scope():
        way_out = Action("review show", branch=True, format=call.format, **scope.options)
        raise wrong_usage(
            "A past review has its own content. Only --branch takes flags that choose it.", way_out
        )
    past = history.past_review(call.repo, call.review)
    files = [
        {"path": redact(file.path), "status": file.status, "unread": file.unread} for file in past.code.files
    ]
    return outline_of_review(past), Reply(past.report.outcome, fields=asdict(past.report) | {"files": files})


def _branch(call: Call) -> tuple[Outline, Reply]:
    if call.review:
        _refuse_named_branch(call)
    branch = report_on_branch(call.repo, scope_of(call))
    reply = Reply(branch.report.outcome, fields=asdict(branch.report))
    return outline_of_branch(branch), with_next_step(reply, branch.next_step)


def _refuse_named_branch(call: Call) -> None:
    if commit_named(call.repo, call.review):
        way_out = Action("review show", branch=True, tip=call.review, format=call.format)
        raise wrong_usage("--branch takes no name. --tip names another branch.", way_out)
    raise wrong_usage(
        "--branch shows many reviews, so it takes no review's id.", Again(without=("--branch",))
    )


def _patch(outline: Outline, call: Call) -> tuple[str, list[Line]]:
    """The patch, and for stderr what it leaves out."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(newline="")  # or Windows would turn each line feed into CRLF
    fitting = without_overlaps(outline.code.replacements)
    open_findings = [found for found in outline.findings if found.state == "open"]
    left = [facts.where(found) for found in open_findings if found.id not in fitting]
    notes: list[Line] = []
    if left:
        notes.append(f"No replacement fits {count(len(left), 'open finding')}, to fix by hand: {some(left)}.")
    elif not fitting:
        notes.append("No finding is open, so the patch is empty.")
    if fitting and not os.path.samefile(call.cwd or os.curdir, call.repo.root):
        notes.append(f"Apply it in {call.repo.root}: git apply silently skips files outside its own folder.")
    return patch.render(fitting.values()), notes
