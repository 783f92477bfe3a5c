"""The commands of a review by the calling agent."""

import sys

from rdd.app import host as app
from rdd.cli.reviewing import WHICH_REVIEW, options_of
from rdd.cli.tree import Call, TypedPath, arg, command, conflicting_flags
from rdd.model.job import ALL_LENSES
from rdd.model.outcome import Outcome
from rdd.model.reply import Line, Reply
from rdd.model.risk import LENSES
from rdd.prompts.pages import PAGE_SIZE
from rdd.report.next_step import with_next_step
from rdd.report.review import review_fields, status_reply
from rdd.reviewers import replies
from rdd.support.text import count

WHICH_JOB = (
    arg("--lens", choices=(*LENSES, ALL_LENSES), help="which lens; all: one reader answers them together"),
    arg(
        "--role",
        choices=("lens", "refuter", "validator"),
        help="the refuter or the validator, in place of a lens",
    ),
    arg("--part", type=int, metavar="N", help="of a change that is split (default: the next one)"),
    WHICH_REVIEW,
)


@command(
    "review context",
    *WHICH_JOB,
    arg("--page", type=int, metavar="N", help=f"one page of it, from 1; at most {PAGE_SIZE:,} characters"),
    arg("--new", action="store_true", help="after a look or a raise of the risk: only what you lack"),
)
def context(call: Call) -> Reply:
    """Print the prompt for one lens, for all at once, or for the refuter or the validator."""
    found = app.context(call.repo, _which_job(call), call.page, call.new, options_of(call))
    review, job = found.review, found.prompt.job
    # A page must stay short, and the lists of files and findings can be long.
    about_review = (
        {"review": review.change.review}
        if found.pages > 1 and call.page
        else review_fields(review.change, review.status)
    )
    paging = {"page": call.page, "pages": found.pages, "only_new": found.only_new}
    asked = job._asdict() | paging | {"finding_ids": found.prompt.finding_ids, "prompt": found.text}
    lines = _about_pages(call.page, found.pages)
    if found.only_new:
        lines.append("This is only what is new. A reader who lacks the rest gets it without --new.")
    reply = Reply(Outcome.AWAITING_RESULTS, lines, about_review | asked, document=found.text)
    return with_next_step(reply, found.next_step)


def _about_pages(page: int | None, pages: int) -> list[Line]:
    if page is None:
        return [f"If this reached you cut short, add --page 1: it has {pages} pages."] if pages > 1 else []
    if page < pages:
        return [f"Page {page} of {pages}. Read them all before you answer."]
    return [f"Page {page} of {pages}, the last."]


@command(
    "review submit",
    *WHICH_JOB,
    arg("--change", metavar="HASH", help="the frozen change that the prompt was about, or the start of it"),
    arg("--input", required=True, type=TypedPath, metavar="FILE", help="the reply; - for stdin"),
)
def submit(call: Call) -> Reply:
    """Hand in the reply to one prompt."""
    options = options_of(call)
    which = _which_job(call)._replace(change=call.change)
    taken, result = app.submit(call.repo, which, lambda: _read(call.input), options)
    job, reply = taken.prompt.job, status_reply(result, options)
    whose = "lenses'" if job.lens == ALL_LENSES else job.title
    if taken.looks:
        reply.lines = [f"Took the {whose} look. The next prompt has that code at its end."]
        return reply
    placed = sum(found.state != "unanchored" for found, _ in taken.findings)
    said = f": {count(placed, 'finding')}, and {len(taken.findings) - placed} unanchored" if job.lens else ""
    reply.lines = [f"Took the {whose} reply{said}.", reply.lines[-1]]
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
