"""A frozen change, with the policy and the ledger that bear on it. It only reads."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property

import msgspec

from rdd.app.known_secrets import known_secrets, redact_output, with_local_secrets
from rdd.app.reviewing.rules import load_policy
from rdd.git.bases import Base
from rdd.git.freeze import Frozen, freeze
from rdd.git.names import for_git
from rdd.git.repo import Repo
from rdd.git.snapshot import Snapshot
from rdd.model.change import Edit, FileChange, Scope, Version
from rdd.model.facts import Change, RiskRaised
from rdd.review.carriers import Code
from rdd.review.content_cache import MOST_RAISES, ContentCache
from rdd.review.subject import Subject
from rdd.secrets.known import KnownSecrets
from rdd.store.ledger import Ledger
from rdd.store.switch import Switch
from rdd.support.hashes import sha256


class FrozenChange:
    def __init__(
        self,
        snapshot: Snapshot,
        frozen: Frozen,
        scope: Scope,
        ledger: Ledger,
        trial_policy: str | None = None,
    ) -> None:
        self.snapshot = snapshot
        self.frozen = frozen
        self.scope = scope
        self.ledger = ledger
        self.repo = snapshot.repo
        self.policy = load_policy(snapshot, frozen, trial_policy)
        self.cache = ContentCache(
            ledger.contents, self.policy, self.repo.object_format, frozen.files, snapshot.contents
        )
        self.cache.heed(ledger.find(RiskRaised, MOST_RAISES))

    @property
    def edits(self) -> list[Edit]:
        return self.record.edits

    @cached_property
    def record(self) -> Change:
        frozen = self.frozen
        edits = [file.edit for file in frozen.files]
        return Change(
            edits,
            key=sha256(msgspec.json.encode(edits)).hexdigest(),
            scope=self.scope,
            base=frozen.base.commit,
            head=frozen.head,
            tree=self.snapshot.tree(frozen.tip) if self.policy.check else "",
            policy_from=frozen.policy_from,
            compared=frozen.compared,
            created=time.time(),
            # Other work is filed under no worktree, so it never becomes the last review of this one.
            worktree=self.repo.worktree_name if frozen.is_own_work else "",
            branch=frozen.line_of_work,
            last_switch=Switch(self.repo).last_flip,
        )

    @cached_property
    def code(self) -> Code:
        return code_on(self.frozen.base.commit, self.frozen.files, self.snapshot, self.cache)

    @property
    def subject(self) -> Subject:
        return Subject(self.record, self.code, self.ledger, self.cache)

    @cached_property
    def secrets(self) -> KnownSecrets:
        return known_secrets(self.repo, self.frozen.base.commit, self.frozen.head, self.frozen.files)

    @cached_property
    def local_secrets(self) -> KnownSecrets:
        return with_local_secrets(self.secrets, self.repo)

    def redact(self, words: str) -> str:
        """What a person wrote or a program printed, which may hold what no prompt does."""
        return redact_output(words, self.local_secrets)

    def compare_with(self, base: Base, edits: list[Edit]) -> None:
        """Move the base. `edits` lead from there to the change's own side."""
        self.frozen.base, self.frozen.files = base, load(edits, self.snapshot, self.cache)
        for derived in ("record", "code", "secrets", "local_secrets"):
            vars(self).pop(derived, None)


def load(edits: list[Edit], snapshot: Snapshot, content: ContentCache) -> list[FileChange]:
    """Read more from git than the change itself."""
    snapshot.load(edits)
    content.add(snapshot.contents)
    return content.files(edits)


def code_on(base: str, files: list[FileChange], snapshot: Snapshot, content: ContentCache) -> Code:
    @cache
    def read_unchanged(path: str) -> FileChange | None:
        for info in snapshot.objects.info([f"{base}:{for_git(path)}"]).values():
            version = Version(path, "100644", info.oid)
            return load([Edit(version, version)], snapshot, content)[0]
        return None

    return Code(files, read_unchanged)


@contextmanager
def frozen_change(repo: Repo, scope: Scope, trial_policy: str | None = None) -> Iterator[FrozenChange]:
    with Snapshot(repo) as snapshot, Ledger(repo) as ledger:
        yield FrozenChange(snapshot, freeze(snapshot, scope), scope, ledger, trial_policy)
