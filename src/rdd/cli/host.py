"""The commands of a review by the calling agent."""

import sys

from rdd.app import host as app
from rdd.cli.reviewing import WHICH_REVIEW, options_of
from rdd.cli.tree import Call, TypedPath, arg, command, conflicting_flags
from rdd.model.outcome import Outcome
from rdd.model.reply import Reply
from rdd.model.risk import LENSES
from rdd.report.review import round_fields, status_reply, with_way_on
from rdd.reviewers import replies
from rdd.support.text import count

WHICH_JOB = (
    arg("--lens", choices=LENSES, help="which lens"),
    arg(
        "--role",
        choices=("lens", "refuter", "validator"),
        help="the refuter or the validator, in place of a lens",
    ),
    arg("--part", type=int, metavar="N", help="of a change that is split (default: the next one)"),
    WHICH_REVIEW,
)


@command("review context", *WHICH_JOB)
def context(call: Call) -> Reply:
    """Print the prompt for one lens, the refuter or the validator."""
    round, question, way_on = app.context(call.repo, _which_job(call), options_of(call))
    request = question.request
    asked = question.job._asdict() | {"finding_ids": request.finding_ids, "prompt": request.prompt}
    reply = Reply(Outcome.AWAITING_RESULTS, fields=round_fields(round) | asked, document=request.prompt)
    return with_way_on(reply, way_on)


@command(
    "review submit",
    *WHICH_JOB,
    arg("--input", required=True, type=TypedPath, metavar="FILE", help="the reply; - for stdin"),
)
def submit(call: Call) -> Reply:
    """Hand in the reply to one prompt."""
    options = options_of(call)
    job, result, status = app.submit(call.repo, _which_job(call), lambda: _read(call.input), options)
    reply = status_reply(status, options)
    if isinstance(result, replies.LookReply):
        reply.lines = [f"Took the {job.title} reviewer's look. Its next prompt holds that code."]
        return reply
    placed = sum(found.state != "unanchored" for found in result.findings)
    said = f": {count(placed, 'finding')}, and {len(result.findings) - placed} unanchored" if job.lens else ""
    reply.lines = [f"Took the {job.title} reply{said}.", reply.lines[-1]]
    return reply


@command("review finalize", WHICH_REVIEW)
def finalize(call: Call) -> Reply:
    """Give the verdict on the results that were handed in, and write the receipt."""
    options = options_of(call)
    return status_reply(app.finalize(call.repo, call.review, options), options)


def _which_job(call: Call) -> app.WhichJob:
    if call.lens and call.role not in (None, "lens"):
        raise conflicting_flags(f"--role {call.role}", "--lens", "only a lens has a lens's name")
    return app.WhichJob(call.review, call.role, call.lens, call.part)


def _read(name: str) -> str:
    most = 4 * replies.MOST_CHARACTERS + 4  # more than enough to tell that it is too long
    if name == "-":
        return sys.stdin.read(most)
    with open(name, encoding="utf-8", errors="replace") as file:
        return file.read(most)
