"""Versions of files, with their content and their risk, wherever the content is kept."""

import hashlib
from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from rdd import risk
from rdd.config.policy import Policy, is_generated
from rdd.model.blocker import TrackedBlocker
from rdd.model.change import Content, Edit, FileChange, Version
from rdd.model.receipt import Ground
from rdd.model.risk import Assessment, Level
from rdd.review.raised_risk import raised, raises_in
from rdd.review.safe_evidence import without_secrets
from rdd.support import linediff


class ContentCache:
    def __init__(
        self,
        fetch: Callable[[list[str]], dict[str, Content]],
        policy: Policy,
        object_format: str,
        files: Iterable[FileChange] = (),
        contents: dict[str, Content] | None = None,
        security_notes: Sequence[TrackedBlocker] = (),
    ) -> None:
        self.policy = policy
        self._fetch = fetch
        self._security_notes = list(security_notes)
        self._object_format = object_format
        self._contents = dict(contents or {})
        self._files = {file.edit: file for file in files}
        self._levels: dict[Edit, Level] = {}

    def contents(self, edits: Iterable[Edit]) -> dict[str, Content]:
        oids = {version.oid for edit in edits for version in (edit.before, edit.after) if version}
        missing = [oid for oid in oids if oid not in self._contents]
        if missing:
            self._contents |= dict.fromkeys(missing, "dropped")
            self._contents |= self._fetch(missing)
        return {oid: self._contents[oid] for oid in oids}

    def has(self, edit: Edit) -> bool:
        """False once the store has dropped the content of either side."""
        return "dropped" not in self.contents([edit]).values()

    def files(self, edits: Iterable[Edit]) -> list[FileChange]:
        edits = list(edits)
        new = [edit for edit in edits if edit not in self._files]
        contents = self.contents(new)
        self._files |= {edit: FileChange(edit, contents) for edit in new}
        return [self._files[edit] for edit in edits]

    def file(self, edit: Edit) -> FileChange:
        return self.files([edit])[0]

    def add(self, contents: dict[str, Content]) -> None:
        self._contents |= contents

    def written_lines(self, edits: Iterable[Edit], count_added_tests: bool = True) -> int:
        """How many lines changed, not counting those that a tool writes."""
        from rdd.risk.kinds import is_test

        total = 0
        for file in self.files(edits):
            if risk.is_real_lock_file(file) or is_generated(self.policy, file.path):
                continue
            additions_are_free = not count_added_tests and is_test(file.path)
            total += sum(
                len(hunk.old) + len(hunk.new) for hunk in file.hunks if hunk.old or not additions_are_free
            )
        return total

    def ground_still_holds(self, ground: Ground, edit: Edit) -> bool:
        """A summary vouches for a file only while the rule that allowed it applies to that file."""
        if ground is Ground.GENERATED:
            return is_generated(self.policy, edit.path)
        if ground is Ground.LOCK_FILE:
            return risk.is_real_lock_file(self.file(edit))
        return True

    def assess(self, edits: list[Edit]) -> Assessment:
        """By the rules, and by what lenses have said of these lines before."""
        files = self.files(edits)
        assessment = raised(risk.assess(files, self.policy), raises_in(files, self._security_notes))
        assessment = replace(assessment, evidence=without_secrets(assessment.evidence, files))
        self._levels |= {edit: assessment.levels[edit.path] for edit in edits}
        return assessment

    def level(self, edit: Edit) -> Level:
        if edit.before == edit.after:
            return "low"
        return self._levels.get(edit) or self.assess([edit]).level

    def replay(self, edit: Edit, base: Version | None) -> Version | None:
        """What `base` becomes under `edit`, if the edit merges into it cleanly."""
        before, after = edit.before, edit.after
        if not (before and after and base) or base.path != before.path:
            return None
        contents = self.contents([edit, Edit(base, None)])
        old, new, onto = (contents[version.oid] for version in (before, after, base))
        if not (isinstance(old, bytes) and isinstance(new, bytes) and isinstance(onto, bytes)):
            return None
        merged = linediff.replay(old, new, onto)
        if merged is None:
            return None
        oid = hashlib.new(self._object_format, b"blob %d\0%b" % (len(merged), merged)).hexdigest()
        self._contents[oid] = merged
        moved = Version(after.path, after.mode if after.mode != before.mode else base.mode, oid)
        return moved if self.file(edit).reads_like(self.file(Edit(base, moved))) else None
