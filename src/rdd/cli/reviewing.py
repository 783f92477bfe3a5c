"""The flags that the review commands share."""

import argparse
import sys

from rdd import reviewers
from rdd.app.reviewing.options import ReviewOptions, usual_model, usual_reviewer
from rdd.cli import ask
from rdd.cli.tree import Call, TypedPath, arg, conflicting_flags, flag
from rdd.config import settings
from rdd.model.readable import MOST_FILE_BYTES, readable
from rdd.model.reviewer import BUILTIN
from rdd.support.caller import calling_agent, is_read_by_a_person, output_limit


def seconds(text: str) -> float:
    if not 0 < float(text) <= 86_400:
        raise argparse.ArgumentTypeError("must be more than 0 and at most 86400")
    return float(text)


REVIEWER = (
    arg("--reviewer", metavar="NAME", help=f"{', '.join(reviewers.NAMES)}, or command: and a program"),
    arg("--model", help="the reviewer's model"),
)
RUNNING = (
    arg("--timeout", type=seconds, metavar="SECONDS", help="for each model run"),
    arg(
        "--consent",
        choices=("granted", "declined", "relay"),
        help="answer ahead, or get the question to pass on",
    ),
    arg("--intent", metavar="TEXT", help="what the change is for; reviewers check it against the code"),
    arg("--intent-file", type=TypedPath, metavar="FILE", help="the same, from a file; - for stdin"),
    flag("--trust", "trust the policy's check commands, as they now read, in this clone"),
)
KEY = arg(
    "--key", type=TypedPath, metavar="FILE", help="your SSH key (default: git's user.signingkey, then ~/.ssh)"
)
WHICH_REVIEW = arg("--review", metavar="ID", help="which review (default: the last one in this worktree)")


def options_of(call: Call) -> ReviewOptions:
    """For any review command: a flag that it does not take counts as not given."""
    config = settings.load()
    given = vars(call)
    reviewer = reviewers.canonical(call.reviewer) if given.get("reviewer") else usual_reviewer(config)
    if given.get("model") and not reviewer and calling_agent():
        raise conflicting_flags("A review by the calling agent", "--model", "rdd starts no model for it")
    if given.get("model") and reviewer in (None, BUILTIN.name):
        raise conflicting_flags("The builtin reviewer", "--model", "it calls no model")
    return ReviewOptions(
        settings=config,
        reviewer=reviewer,
        model=given.get("model") or usual_model(config, reviewer),
        is_reviewer_flagged=bool(given.get("reviewer")),
        is_model_flagged=bool(given.get("model")),
        timeout=given.get("timeout"),
        consent=given.get("consent"),
        intent=_intent(given.get("intent"), given.get("intent_file")),
        trust=given.get("trust", False),
        at_terminal=ask.at_terminal(),
        for_person=is_read_by_a_person(),
        from_agent=bool(calling_agent()),
        output_limit=output_limit(),
        folder=call.cwd,
    )


def _intent(text: str | None, file_name: str | None) -> str | None:
    if text is not None and file_name:
        raise conflicting_flags("--intent", "--intent-file", "a change has one intent")
    if not file_name:
        return text and text.encode(errors="replace").decode()
    if file_name == "-":
        content = sys.stdin.buffer.read(MOST_FILE_BYTES)
    else:
        with open(file_name, "rb") as file:
            content = file.read(MOST_FILE_BYTES)
    return readable(content, "").text.replace("\r\n", "\n")
