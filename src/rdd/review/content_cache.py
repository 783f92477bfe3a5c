"""Versions of files, with their content and their risk, wherever the content is kept."""

import hashlib
from collections.abc import Callable, Iterable

from rdd import risk
from rdd.config.policy import Policy
from rdd.model.change import Content, Edit, FileChange, Version
from rdd.model.risk import Assessment, Level
from rdd.support import linediff


class ContentCache:
    def __init__(
        self,
        fetch: Callable[[list[str]], dict[str, Content]],
        policy: Policy,
        object_format: str,
        files: Iterable[FileChange] = (),
        contents: dict[str, Content] | None = None,
    ) -> None:
        self.policy = policy
        self._fetch = fetch
        self._object_format = object_format
        self._contents = dict(contents or {})
        self._files = {file.edit: file for file in files}
        self._levels: dict[Edit, Level] = {}

    def contents(self, edits: Iterable[Edit]) -> dict[str, Content]:
        oids = {version.oid for edit in edits for version in (edit.before, edit.after) if version}
        if missing := [oid for oid in oids if oid not in self._contents]:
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

    def written_lines(self, edits: Iterable[Edit]) -> int:
        """How many lines changed, not counting those that a tool writes."""
        return sum(file.changed_lines for file in self.files(edits) if not risk.is_lock_file(file.path))

    def assess(self, edits: list[Edit]) -> Assessment:
        assessment = risk.assess(self.files(edits), self.policy)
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
