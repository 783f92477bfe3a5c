"""A frozen change, with the rules and the stored knowledge that bear on it. It only reads."""

import hashlib
from functools import cached_property

import msgspec

from rdd import checks
from rdd.git.freeze import Base, Frozen
from rdd.git.search import used_outside
from rdd.git.snapshot import Snapshot
from rdd.model.change import Edit, Scope, lines_of
from rdd.model.finding import Finding
from rdd.model.records import Tracked
from rdd.review.admission import Code, digest
from rdd.review.content_cache import ContentCache
from rdd.review.coverage import Coverage, Standard, accepts, cover
from rdd.review.rules import load_policy
from rdd.store.reviews import Store
from rdd.store.switch import Switch


def key_of(edits: list[Edit]) -> str:
    return hashlib.sha256(msgspec.json.encode(edits)).hexdigest()


class FrozenChange:
    def __init__(
        self, snapshot: Snapshot, frozen: Frozen, scope: Scope, store: Store, trial_policy: str | None = None
    ) -> None:
        self.snapshot, self.frozen, self.scope, self.store = snapshot, frozen, scope, store
        self.repo = snapshot.repo
        self.era = Switch(self.repo).era
        self.policy = load_policy(snapshot, frozen, trial_policy)

    @cached_property
    def edits(self) -> list[Edit]:
        return [file.edit for file in self.frozen.files]

    @cached_property
    def key(self) -> str:
        return key_of(self.edits)

    @cached_property
    def library(self) -> ContentCache:
        known = self.frozen.files, self.snapshot.contents
        return ContentCache(self.store.contents, self.policy, self.repo.object_format, *known)

    def reach_back(self) -> None:
        """Committing does not close a finding: keep its unpublished code in the change. Call this first."""
        frozen = self.frozen
        if frozen.base.published or self.scope.base_ref or not frozen.head:
            return
        tracked = [
            row for row in self.store.tracked_open() if row.era == self.era and row.base != frozen.base.commit
        ]
        for row in reversed(tracked):
            if not self._is_in_base(row):
                continue
            fork = (
                self.repo.ask("merge-base", row.base, frozen.head)
                if row.base != self.repo.empty_tree
                else row.base
            )
            edits = self.snapshot.edits(fork, frozen.tip) if fork and fork != frozen.base.commit else []
            if any(edit.path == row.finding.path for edit in edits):
                frozen.base = Base(fork, f"{fork[:7]}, from before the open finding {row.finding.id}")
                frozen.files = self.snapshot.load(edits)
                return

    def _is_in_base(self, row: Tracked) -> bool:
        name = f"{self.frozen.base.commit}:{row.finding.path}"
        if self._base_oid(row.finding.path) == (row.version.oid if row.version else None):
            return True
        content = (
            self.snapshot.objects.read(name) if row.on_changed_line and row.finding.side == "new" else None
        )
        lines = (
            lines_of(content.decode("utf-8-sig", "backslashreplace")) if isinstance(content, bytes) else []
        )
        return row.finding.digest in map(digest, lines)

    def _base_oid(self, path: str) -> str | None:
        found = self.snapshot.objects.info([f"{self.frozen.base.commit}:{path}"])
        return next((info.oid for info in found.values()), None)

    def standing_blockers(self) -> list[Tracked]:
        """The models' blockers, from any review, whose code is in this change."""
        present = {edit.path: edit for edit in self.edits}
        rows = [row for row in self.store.tracked_in(list(present)) if row.finding.from_model]
        code = Code(self.library.files({present[row.finding.path] for row in rows}))

        def is_undone(fix: Edit) -> bool:
            after = present[fix.path].after if fix.path in present else None
            oid = (after and after.oid) if fix.path in present else self._base_oid(fix.path)
            return oid == (fix.before and fix.before.oid)

        standing = []
        for row in rows:
            if row.finding.blocks or (row.fix and all(map(is_undone, row.fix))):
                same = present[row.finding.path].after == row.version
                if found := code.follow(row.finding, changed_only=not same):
                    reopened = msgspec.structs.replace(found, state="open", reason="")
                    standing.append(msgspec.structs.replace(row, finding=reopened))
        dismissed = self.store.dismissals([row.finding.id for row in standing])
        return [row for row in standing if row.finding.id not in dismissed]

    def builtin_findings(self, edits: list[Edit], suggest: bool = True) -> list[Finding]:
        files = self.library.files(edits)
        paths = {edit.path for edit in edits}
        found = checks.run(files, (lambda names: used_outside(self.repo, names, paths)) if suggest else None)
        return Code(files).identify(found) if found else []

    def coverage(self, reviewer: str) -> Coverage:
        """Naming a reviewer upgrades what a lesser one left: `checked`, or what --strict would not accept."""
        strict = self.policy.strict.reviewers
        standard = Standard(reviewer != "builtin", strict if accepts(strict, reviewer) else None)
        return cover(self.edits, [self.store], self.library, standard)
