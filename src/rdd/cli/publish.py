"""Post the branch's report to its pull request."""

import argparse

from rdd.app.publish import Deed, Post, Publication, PublishOptions, publish
from rdd.cli.tree import Call, arg, command, flag
from rdd.model.change import lines_of
from rdd.model.reply import Line, Reply
from rdd.report import comments, output
from rdd.report.facts import spoken
from rdd.report.next_step import with_next_step
from rdd.support.text import count


def pull_request_number(text: str) -> int:
    digits = text.strip().lstrip("#!")  # as GitHub and GitLab write it
    if not (digits.isascii() and digits.isdecimal() and 0 < len(digits.lstrip("0")) < 10):
        raise argparse.ArgumentTypeError("must be a pull request's number")
    return int(digits)


@command(
    "review publish",
    arg("--pr", type=pull_request_number, metavar="N", help="which pull request (default: this branch's)"),
    arg("--remote", metavar="NAME", help="the remote that has it, or the repository's web address"),
    flag("--dry-run", "print the comments, and post nothing"),
    flag("--strict", "exit 1 if this review missed an earlier comment's blocker, on code that is unchanged"),
)
def publish_report(call: Call) -> Reply:
    """Post the branch's report and its open findings to the pull request, on GitHub, GitLab or Gitea."""
    options = PublishOptions(call.pr, call.remote, call.dry_run)
    publication = publish(call.repo, options, comments, _say_waiting)
    report, pull = publication.branch.report, publication.pull
    fields = {
        "pull_request": pull.number if pull else None,
        "url": pull.url if pull else None,
        "commit": report.head,
        "verdict": report.outcome,
        "comments": publication.posts,
        "missed_blockers": publication.missed_blockers,
        "model_runs": 0,
    }
    lines = _dry_run_lines(publication) if call.dry_run else []
    reply = Reply(
        "dry_run" if call.dry_run else "published", [*lines, *_lines(publication, call.dry_run)], fields
    )
    if publication.missed_blockers:
        reply.lines += _missed_lines(publication.missed_blockers)
        reply.exit_code = int(call.strict)
    return with_next_step(reply, publication.branch.next_step)


def _missed_lines(missed: int) -> list[Line]:
    return [
        [("! ", "bold yellow"), f"This review missed {count(missed, 'earlier blocker')} on unchanged code."],
        "The pull request's comments say what to fix. If one is wrong, or was fixed elsewhere, delete it.",
    ]


def _say_waiting(seconds: float) -> None:
    output.notice([(f"The forge is busy, or limits its calls. Trying again in {seconds:.0f} s.", "dim")])


def _dry_run_lines(publication: Publication) -> list[Line]:
    lines: list[Line] = []
    for post in publication.posts:
        lines.append([(f"{_subject(post)} (would be {post.action})", "bold")])
        lines += [[("  │ ", "dim"), line] for line in lines_of(post.body)[1:]]
        lines.append("")
    return lines


def _subject(post: Post) -> str:
    if not post.finding:
        return "The summary"
    return f"The comment at {post.path}:{post.line}" if post.path else f"The comment on {post.finding}"


def _lines(publication: Publication, dry_run: bool) -> list[Line]:
    report, (summary, *inline) = publication.branch.report, publication.posts
    if not publication.pull:
        return ["Nothing was posted. No token is set, so no forge was asked what it already has."]
    if dry_run:
        return [f"Nothing was posted to {publication.pull.url}"]
    done = [f"Summary {summary.action}"]
    for deed in Deed:
        number = sum(post.action is deed for post in inline)
        if number:
            done.append(f"{count(number, 'inline comment')} {deed}")
    return [
        [("✓ published", "bold green"), f" to {publication.pull.url}"],
        f"{', '.join(done)}. It says: {spoken(report.outcome)}. {report.message}",
    ]
