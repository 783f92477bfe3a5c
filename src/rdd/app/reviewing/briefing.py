"""What reviewers are told besides the code. It is frozen with the round, so every prompt says the same."""

from functools import partial

from msgspec.structs import replace

from rdd import tasks
from rdd.app.known_secrets import redact_output, with_local_secrets
from rdd.app.reviewing.frozen_change import FrozenChange
from rdd.app.reviewing.rules import load_guidance
from rdd.git.frozen_tree import unlike_head
from rdd.memory import notes_on
from rdd.model.receipt import Dismissal
from rdd.model.round import Briefing, Round
from rdd.review.admission import digest
from rdd.support.text import clipped

_MOST_INTENT = 8_000
_MOST_MESSAGES = 20
_MOST_MESSAGE_CHARACTERS = 6_000
_MOST_PATHS_TO_NAME = 100  # a command line is limited
_MOST_DISMISSALS = 10
_MOST_DISMISSAL_CHARACTERS = 500


def brief(round: Round, change: FrozenChange, intent: str | None) -> None:
    """A round that a model has begun to answer keeps its briefing."""
    if round.serial and round.results.by_job:
        return
    paths = [edit.path for edit in (*round.plan.reading.edits, *round.plan.correction.edits)]
    dismissals = change.store.dismissals_in(paths, _MOST_DISMISSALS)
    redact = partial(redact_output, known=with_local_secrets(change.secrets, change.repo))
    briefing = Briefing(
        guidance=load_guidance(change.snapshot, change.frozen, change.policy),
        task=_task(change),
        intent=clipped(redact(intent.strip()), _MOST_INTENT) if intent else _earlier_intent(round, change),
        messages=clipped(redact(_commit_messages(change, paths)), _MOST_MESSAGE_CHARACTERS),
        notes=[redact(note) for note in notes_on(change.repo, paths)],
        dismissed=[_described(dismissal, change) for dismissal in dismissals],
        unlike_head=_unlike_head(change),
        has_context=True,
    )
    round.plan = replace(round.plan, briefing=briefing)


def _task(change: FrozenChange) -> str | None:
    if not tasks.is_active(change.repo):
        return None
    from rdd.tasks import guard

    return guard.brief(change.repo)


def _earlier_intent(round: Round, change: FrozenChange) -> str:
    """It is given once for a review, and not again with each command that resumes it."""
    earlier = change.store.round_named(round.id)
    return earlier.plan.briefing.intent if earlier else ""


def _commit_messages(change: FrozenChange, paths: list[str]) -> str:
    """Of the commits that touch what is to be read, the newest first."""
    base, head = change.frozen.base.commit, change.frozen.head
    if not head or base == head:
        return ""
    commits = head if base == change.repo.empty_tree else f"{base}..{head}"
    # A path with an escaped byte is not spelled as git has it.
    can_name_paths = len(paths) <= _MOST_PATHS_TO_NAME and not any("\\" in path for path in paths)
    pathspecs = [f":(top,literal){path}" for path in paths] if can_name_paths else []
    form = ("--no-commit-header", "--format=%B%x00", "--encoding=UTF-8")
    listed = change.snapshot.git(
        "rev-list", "--no-merges", f"--max-count={_MOST_MESSAGES}", *form, commits, "--", *pathspecs
    )
    messages = [message.strip() for message in listed.decode(errors="replace").split("\0")]
    return "\n\n".join(f"Commit: {message}" for message in messages if message)


def _described(dismissal: Dismissal, change: FrozenChange) -> str:
    files = [file for file in change.frozen.files if file.path == dismissal.path]
    lines = [line for file in files for line in file.lines(dismissal.side)]
    numbers = [number for number, line in enumerate(lines, 1) if digest(line) == dismissal.digest]
    place = f"{dismissal.path}:{numbers[0]}" if numbers else f"{dismissal.path} (the line has changed since)"
    return f"{place}: {' '.join(dismissal.reason.split())}"[:_MOST_DISMISSAL_CHARACTERS]


def _unlike_head(change: FrozenChange) -> list[str] | None:
    base = change.frozen.base.commit
    if change.repo.attempt("cat-file", "-e", base).returncode == 0:
        return None
    return unlike_head(change.snapshot, base, change.frozen.head)
