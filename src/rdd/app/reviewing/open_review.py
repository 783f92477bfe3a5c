"""A change under review: ask where it stands, and add to the ledger what happens to it."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property

from msgspec.structs import replace

from rdd.app.judged_files import recall
from rdd.app.known_secrets import with_local_secrets
from rdd.app.reviewing.frozen_change import code_on
from rdd.app.reviewing.options import ReviewOptions, reviewer_for
from rdd.app.reviewing.rules import policy_at
from rdd.config.settings import ROLES
from rdd.git.frozen_tree import FrozenTree
from rdd.git.snapshot import Snapshot
from rdd.model.change import Edit
from rdd.model.facts import Approval, Change, Ending, Fact, Run, Status
from rdd.model.finding import Finding
from rdd.review import earlier_work
from rdd.review.admission import identified
from rdd.review.carriers import Code
from rdd.review.content_cache import ContentCache
from rdd.review.coverage import Standard
from rdd.review.status import Review, review_of
from rdd.review.steps import accepts
from rdd.review.subject import Subject
from rdd.review.unreadable import unreadable_findings
from rdd.secrets.known import KnownSecrets
from rdd.store.ledger import Ledger, Writer


class OpenReview(Subject):
    def __init__(
        self, change: Change, code: Code, ledger: Ledger, content: ContentCache, options: ReviewOptions
    ) -> None:
        super().__init__(change, code, ledger, content)
        self.ledger, self.repo, self.options = ledger, ledger.repo, options
        self._builtin_findings = cache(self._run_builtin_checks)

    @property
    def has_its_content(self) -> bool:
        """False once the ledger has dropped that, for newer changes."""
        return all(map(self.cache.has, self.change.edits))

    @cached_property
    def tree(self) -> FrozenTree:
        change = self.change
        return FrozenTree(self.repo, change.base, change.head, self.code.files, change.briefing.unlike_head)

    @cached_property
    def secrets(self) -> KnownSecrets:
        """To hide in what a model or a proof says, who may have seen more than a prompt."""
        return with_local_secrets(self.tree.secrets, self.repo)

    def evaluate(self) -> Review:
        """Nothing is written."""
        return review_of(self, self._standard(), self._builtin_findings)

    def add(self, make_facts: Callable[[], Iterable[Fact]]) -> None:
        """They are made inside the transaction, so that they can rest on all that came before them."""
        with self.ledger.write() as writer:
            self._add(writer, make_facts())

    def record(self, make_facts: Callable[[], Iterable[Fact]] = list, *, with_receipt: bool = True) -> Review:
        """In one transaction: the change, those facts, the receipt that it has earned, and its status."""
        change = self.change
        with self.ledger.write() as writer:
            change.review = change.review or os.urandom(4).hex()
            last = self.ledger.find(Change, 1, worktree=change.worktree) or self.ledger.find(Change, 1)
            if last and last[0] == replace(change, created=last[0].created, serial=last[0].serial):
                change.serial = last[0].serial
            else:
                writer.add(change)
                writer.hold(change.key, self.cache.contents(change.edits))
            self._add(writer, make_facts())
            review = self.evaluate()
            if with_receipt and review.earned.earns_receipt:
                self._add(writer, review.due)
                review.status.outcome = review.earned
            told = self.ledger.find(Status, 1, review=change.review)
            is_news = [replace(one, serial=0) for one in told] != [review.status]
            # A store that takes no write must fail now, and not after a model was paid.
            will_pay = bool(review.jobs.edits) and change.reviewer.is_run_by_rdd
            if is_news or will_pay or review.status.awaits_correction:
                self._add(writer, [review.status])
            self._end_outlived_work(writer, review.status)
        return review

    def end_outlived_work(self, status: Status) -> None:
        """For a change that needs no record of its own."""
        if earlier_work.outlived(self, status):
            with self.ledger.write() as writer:
                self._end_outlived_work(writer, status)

    def _end_outlived_work(self, writer: Writer, status: Status) -> None:
        for review in earlier_work.outlived(self, status):
            writer.add(Ending(review=review))

    def _add(self, writer: Writer, facts: Iterable[Fact]) -> None:
        for fact in facts:
            writer.add(replace(fact, review=self.change.review, key=self.change.key))
            # A step may start at a version that only an earlier change had, or that a rebase made.
            edits = fact.prompt.edits if isinstance(fact, Run) else []
            edits = [link.edit for link in fact.links] if isinstance(fact, Approval) else edits
            if others := set(edits).difference(self.change.edits):
                writer.hold(self.change.key, self.cache.contents(others))

    def _standard(self) -> Standard:
        """Naming a reviewer upgrades what a lesser one left: `checked`, or what --strict would not accept."""
        reviewer, accepted = self.change.reviewer, self.cache.policy.strict.reviewers
        can_satisfy_strict = all(
            accepts(accepted, reviewer_for(role, reviewer, self.options).name) for role in ROLES
        )
        return Standard(
            needs_model=not reviewer.is_builtin, reviewers=accepted if can_satisfy_strict else None
        )

    def _run_builtin_checks(self, edits: tuple[Edit, ...]) -> list[Finding]:
        from rdd import checks  # a change that receipts cover does not pay for loading them
        from rdd.git.search import used_outside

        files = self.cache.files(edits)
        paths = {edit.path for edit in edits}
        found = checks.run(files, lambda names: used_outside(self.repo, names, paths))
        return [*identified(found, files), *unreadable_findings(list(edits), self.cache)]


@contextmanager
def as_it_was_frozen(change: Change, ledger: Ledger, options: ReviewOptions) -> Iterator[OpenReview]:
    """Go on with a change from the ledger, whatever has happened to the working tree since."""
    with Snapshot(ledger.repo) as snapshot:
        policy = policy_at(snapshot, change.policy_from)
        content = ContentCache(ledger.contents, policy, ledger.repo.object_format)
        code = code_on(change.base, content.files(change.edits), snapshot, content)
        recall(ledger.repo, code.files)
        yield OpenReview(replace(change), code, ledger, content, options)


def last_change(ledger: Ledger, review_id: str | None) -> Change | None:
    """Of that review; with no id, the last one in this worktree."""
    if review_id:
        changes = ledger.find(Change, 1, review=ledger.labels([Change], "review", review_id.lower(), 1))
    else:
        changes = ledger.find(Change, 1, worktree=ledger.repo.worktree_name)
    return changes[0] if changes else None
