"""What reviewers are told besides the code. It is kept with the change, so every prompt says the same."""

import re

from rdd import tasks
from rdd.app.reviewing.frozen_change import FrozenChange
from rdd.app.reviewing.rules import load_guidance
from rdd.config.settings import Settings
from rdd.git.frozen_tree import unlike_head
from rdd.memory import notes_on
from rdd.model.facts import Briefing, Dismissed, Run
from rdd.model.receipt import Dismissal
from rdd.review import lines
from rdd.review.status import Review
from rdd.support.text import clipped

_MOST_MESSAGES = 20
_MOST_MESSAGE_CHARACTERS = 2_500
_TRAILER = r"(?im)^(?:[\w-]+-by|change-id): .*\n?"
_MOST_PATHS_TO_NAME = 100  # a command line is limited
_MOST_DISMISSALS = 10
_MOST_DISMISSAL_CHARACTERS = 500


def briefing_for(review: Review, change: FrozenChange, settings: Settings) -> Briefing:
    """A change that a model has begun to answer keeps its briefing."""
    if any(run.review == review.change.review for run in change.ledger.find(Run, 1, key=review.change.key)):
        return review.change.briefing
    paths = list(dict.fromkeys(edit.path for edits in review.jobs.edits.values() for edit in edits))
    dismissals = [
        one.dismissal for one in reversed(change.ledger.find(Dismissed, _MOST_DISMISSALS, path=paths))
    ]
    redact = change.redact
    return Briefing(
        guidance=load_guidance(change.snapshot, change.frozen, change.policy),
        task=_task(change),
        messages=_shortened([redact(message) for message in _commit_messages(change, paths)]),
        notes=[redact(note) for note in notes_on(change.repo, paths)],
        dismissed=list(dict.fromkeys(_described(dismissal, change) for dismissal in dismissals)),
        toolchain=_toolchain(change) if settings.proofs and review.jobs.parts else "",
        unlike_head=_unlike_head(change),
    )


def _toolchain(change: FrozenChange) -> str:
    from rdd.proofs import toolchain

    return toolchain.describe(change.repo, change.frozen.base.commit, change.frozen.files)


def _task(change: FrozenChange) -> str | None:
    if not tasks.is_active(change.repo):
        return None
    from rdd.tasks import guard

    return guard.brief(change.repo)


def _commit_messages(change: FrozenChange, paths: list[str]) -> list[str]:
    """Of the commits that touch what is to be read, the newest first."""
    base, head = change.frozen.base.commit, change.frozen.head
    if not head or base == head:
        return []
    commits = head if base == change.repo.empty_tree else f"{base}..{head}"
    # A path with an escaped byte is not spelled as git has it.
    can_name_paths = len(paths) <= _MOST_PATHS_TO_NAME and not any("\\" in path for path in paths)
    pathspecs = [f":(top,literal){path}" for path in paths] if can_name_paths else []
    form = ("--no-commit-header", "--format=%B%x00", "--encoding=UTF-8")
    listed = change.snapshot.git(
        "rev-list", "--no-merges", f"--max-count={_MOST_MESSAGES}", *form, commits, "--", *pathspecs
    )
    messages = [re.sub(_TRAILER, "", one).strip() for one in listed.decode(errors="replace").split("\0")]
    return [message for message in messages if message]


def _shortened(messages: list[str]) -> str:
    """Every prompt of the review has them. Where they are many, each keeps its subject."""
    whole = "\n\n".join(f"Commit: {message}" for message in messages)
    if len(whole) > _MOST_MESSAGE_CHARACTERS and len(messages) > 1:
        share = _MOST_MESSAGE_CHARACTERS // len(messages)
        kept = [one if len(one) <= share else one.partition("\n")[0] for one in messages]
        whole = "\n".join(f"Commit: {message}" for message in kept)
    return clipped(whole, _MOST_MESSAGE_CHARACTERS)


def _described(dismissal: Dismissal, change: FrozenChange) -> str:
    file = change.code.changed_file(dismissal.path)
    numbers = lines.numbers_of(file, dismissal.side, dismissal.digest) if file else []
    place = f"{dismissal.path}:{numbers[0]}" if numbers else f"{dismissal.path} (the line has changed since)"
    return f"{place}: {' '.join(dismissal.reason.split())}"[:_MOST_DISMISSAL_CHARACTERS]


def _unlike_head(change: FrozenChange) -> list[str] | None:
    base = change.frozen.base.commit
    if change.repo.attempt("cat-file", "-e", base).returncode == 0:
        return None
    return unlike_head(change.snapshot, base, change.frozen.head)
