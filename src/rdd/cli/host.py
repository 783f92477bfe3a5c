"""A review step by step, for an agent that runs the lenses itself."""

import sys

from rdd.cli.reviewing import WHICH_REVIEW, wishes_of
from rdd.cli.standing import reply_for
from rdd.cli.tree import Call, arg, command, conflicting_flags
from rdd.model.advice import Command, Refusal
from rdd.model.records import Review
from rdd.model.reply import Reply
from rdd.model.risk import LENSES
from rdd.report.review import fields
from rdd.review import lifecycle, round_store, stored
from rdd.review.driver import ReviewStatus
from rdd.review.jobs import Jobs
from rdd.review.lifecycle import Job
from rdd.reviewers import replies
from rdd.store.reviews import Store
from rdd.store.switch import Switch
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
    Switch(call.repo).require_on()
    with Store(call.repo) as store:
        review = stored.live_round(store, call.review)
        job = _job(call, review, store)
        request = Jobs(review, stored.library_of(store), call.repo).request(job)
    asked = job._asdict() | {"finding_ids": request.finding_ids, "prompt": request.prompt}
    needs, next = (
        _onward(review)
        if job.name in review.results
        else ("results", lifecycle.job_command("submit", review, job))
    )
    return Reply(
        "awaiting_results", [], fields(review) | asked, needs=needs, next=next, document=request.prompt
    )


@command(
    "review submit", *WHICH_JOB, arg("--input", required=True, metavar="FILE", help="the reply; - for stdin")
)
def submit(call: Call) -> Reply:
    """Hand in the reply to one prompt."""
    Switch(call.repo).require_on()
    with Store(call.repo) as store:
        review = stored.live_round(store, call.review)
        job = _job(call, review, store)
        library = stored.library_of(store)
        try:
            result = Jobs(review, library, call.repo).admit(job, _read(call.input), "host", None)
        except replies.Unreadable as problem:
            message = (
                f"The reply cannot be used: {problem}. Send one in this form:\n{replies.schema(job.role)}"
            )
            raise Refusal("reply_unreadable", message, needs="results") from None
        if earlier := review.results.get(job.name):  # a second try can add findings, and never drop one
            result.findings = list(
                {found.id: found for found in (*result.findings, *earlier.findings)}.values()
            )
        review.results[job.name], review.reviewer, review.model = result, "host", None
        round_store.save(review, store, library)
    reply = reply_for(ReviewStatus("awaiting_results", review), wishes_of(call))
    placed = sum(found.state != "unanchored" for found in result.findings)
    said = f": {count(placed, 'finding')}, and {len(result.findings) - placed} unanchored" if job.lens else ""
    reply.lines = [f"Took the {job.lens or job.role} reply{said}.", reply.lines[-1]]
    return reply


@command("review finalize", WHICH_REVIEW)
def finalize(call: Call) -> Reply:
    """Give the verdict on the results that were handed in, and write the receipt."""
    Switch(call.repo).require_on()
    with Store(call.repo) as store:
        review = stored.live_round(store, call.review)
        missing = [job for job in lifecycle.pending(review) if job.lens]
        if missing and review.reviewer != "builtin":
            message = f"These lenses have no result yet: {lifecycle.named(missing)}."
            raise Refusal("results_missing", message, needs="results", next=_onward(review)[1])
        return reply_for(stored.settle(review, store), wishes_of(call))


def _job(call: Call, review: Review, store: Store) -> Job:
    if call.lens and call.role not in (None, "lens"):
        raise conflicting_flags(f"--role {call.role}", "--lens", "only a lens has a lens's name")
    waiting = lifecycle.pending(review)
    still_open = lifecycle.REFUTER.name not in review.results and not store.receipt(review.serial)
    again = [job for job in lifecycle.first_jobs(review) if job.lens and call.lens and still_open]
    begun = review.reviewer != "builtin"  # one planned for the built-in checks has no prompts
    for job in (*waiting, *again) if begun else ():
        if call.lens in (None, job.lens) and call.role in (None, job.role) and call.part in (None, job.part):
            return job
    if not begun:
        raise Refusal(
            "no_review",
            "No review by the calling agent is under way here.",
            next=Command("review", "start", *review.scope.flags),
        )
    needs, next = _onward(review)
    wanted = lifecycle.named(waiting) or "nothing more"
    raise Refusal(
        "not_requested", f"This review does not wait for that. It waits for {wanted}.", needs=needs, next=next
    )


def _onward(review: Review) -> tuple[str | None, Command | None]:
    return lifecycle.next_step(review, "awaiting_results", [], False)[:2]


def _read(name: str) -> str:
    most = 4 * replies.MOST_CHARACTERS + 4
    if name == "-":
        return sys.stdin.read(most)
    with open(name, encoding="utf-8", errors="replace") as file:
        return file.read(most)
