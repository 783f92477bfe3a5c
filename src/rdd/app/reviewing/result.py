"""What the review commands return. Text, JSON, MCP and the stop hook all render it."""

from msgspec import Struct

from rdd.app.reviewing.next_step import NextStep, next_step
from rdd.app.reviewing.open_review import OpenReview
from rdd.model.advice import Action, Command
from rdd.model.change import FileChange
from rdd.model.cost import Estimate, Usage, total
from rdd.model.facts import Spent
from rdd.model.outcome import Outcome
from rdd.review.estimate import estimate
from rdd.review.status import Review
from rdd.secrets.known import KnownSecrets


class ReviewResult(Struct, kw_only=True):
    review: Review
    next_step: NextStep
    files: list[FileChange]
    unchanged_files: list[FileChange]  # those outside the change that findings quote
    secrets: KnownSecrets  # to hide in the code that is shown
    estimate: Estimate  # of the jobs that are left
    fetched: Usage  # by the calling agent, for this review
    untracked: dict[str, str] = {}  # the files that are no part of the change, each with the reason
    edited_submodules: dict[str, Action] = {}  # each with the review that sees inside it
    question: str = ""  # where consent is awaited, or was declined
    has_unreviewed_pushed_work: bool = False  # then the next step is its review
    has_moved_on: bool = False  # the working tree is no longer the frozen change

    @property
    def outcome(self) -> Outcome:
        return self.review.status.outcome


def result_of(work: OpenReview, review: Review, undo_secrets: Command | None = None) -> ReviewResult:
    # An unanchored finding's path is only a model's word.
    quoted = {found.path for found in review.status.findings if found.line and found.state != "unanchored"}
    unchanged = [work.code.file(path) for path in sorted(quoted) if not work.code.changed_file(path)]
    return ReviewResult(
        review=review,
        next_step=next_step(review, work.options, undo_secrets),
        files=work.code.files,
        unchanged_files=list(filter(None, unchanged)),
        estimate=estimate(review.jobs, work.cache),
        fetched=total(one.usage for one in work.ledger.find(Spent, review=review.change.review)),
        secrets=work.tree.secrets,
    )
