"""A frozen change, with the policy and the store that bear on it. It only reads."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import msgspec

from rdd.app.known_secrets import known_secrets
from rdd.app.reviewing.rules import load_policy
from rdd.git.bases import Base
from rdd.git.freeze import Frozen, freeze
from rdd.git.repo import Repo
from rdd.git.snapshot import Snapshot
from rdd.model.change import Edit, FileChange, Scope
from rdd.model.finding import Finding
from rdd.model.round import FrozenFiles
from rdd.review.admission import Code
from rdd.review.content_cache import ContentCache
from rdd.secrets.known import KnownSecrets
from rdd.store.reviews import Store
from rdd.store.switch import Switch


class FrozenChange:
    def __init__(
        self, snapshot: Snapshot, frozen: Frozen, scope: Scope, store: Store, trial_policy: str | None = None
    ) -> None:
        self.snapshot = snapshot
        self.frozen = frozen
        self.scope = scope
        self.store = store
        self.repo = snapshot.repo
        self.era = Switch(self.repo).era
        self.policy = load_policy(snapshot, frozen, trial_policy)

    @cached_property
    def edits(self) -> list[Edit]:
        return [file.edit for file in self.frozen.files]

    @cached_property
    def record(self) -> FrozenFiles:
        """What a round keeps of it."""
        return FrozenFiles(
            key=hashlib.sha256(msgspec.json.encode(self.edits)).hexdigest(),
            edits=self.edits,
            scope=self.scope,
            base=self.frozen.base.commit,
            head=self.frozen.head,
            compared=self.frozen.compared,
            created=time.time(),
            # Other work is filed under no worktree, so it never becomes the last review of this one.
            worktree=self.repo.worktree_key if self.frozen.is_own_work else "",
            branch=self.frozen.line_of_work,
            era=self.era,
        )

    @cached_property
    def cache(self) -> ContentCache:
        return ContentCache(
            self.store.contents,
            self.policy,
            self.repo.object_format,
            self.frozen.files,
            self.snapshot.contents,
            self.store.security_notes(),
        )

    @cached_property
    def secrets(self) -> KnownSecrets:
        return known_secrets(self.repo, self.frozen.base.commit, self.frozen.head, self.frozen.files)

    def load(self, edits: list[Edit]) -> list[FileChange]:
        """Read more from git than the change itself."""
        self.snapshot.load(edits)
        self.cache.add(self.snapshot.contents)
        return self.cache.files(edits)

    def compare_with(self, base: Base, edits: list[Edit]) -> None:
        """Move the base. `edits` lead from there to the change's own side."""
        self.frozen.base, self.frozen.files = base, self.load(edits)
        for derived in ("edits", "record", "secrets"):
            vars(self).pop(derived, None)

    def run_builtin_checks(self, edits: list[Edit]) -> list[Finding]:
        from rdd import checks  # a gate does not pay for loading them
        from rdd.git.search import used_outside

        files = self.cache.files(edits)
        paths = {edit.path for edit in edits}
        found = checks.run(files, lambda names: used_outside(self.repo, names, paths))
        return Code(files).identify(found) if found else []


@contextmanager
def frozen_change(repo: Repo, scope: Scope, trial_policy: str | None = None) -> Iterator[FrozenChange]:
    with Snapshot(repo) as snapshot, Store(repo) as store:
        yield FrozenChange(snapshot, freeze(snapshot, scope), scope, store, trial_policy)
