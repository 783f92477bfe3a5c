"""Versions of files, with their content and their risk, wherever the content is kept."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from rdd import risk
from rdd.config.policy import Policy, is_generated
from rdd.model.change import Content, Edit, FileChange, Version
from rdd.model.facts import RiskRaised
from rdd.model.receipt import Ground
from rdd.model.risk import Assessment, Evidence, Level
from rdd.review.carriers import Code
from rdd.support import linediff

MOST_RAISES = 200  # the newest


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
        self._raises: list[RiskRaised] = []
        self._object_format = object_format
        self._contents = dict(contents or {})
        self._files = {file.edit: file for file in files}
        self._levels: dict[Edit, Level] = {}
        self._assessments: dict[tuple[Edit, ...], Assessment] = {}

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

    def ground(self, edit: Edit) -> Ground:
        """What a prompt holds of it: its lines, or a summary under one of two rules."""
        if is_generated(self.policy, edit.path):
            return Ground.GENERATED
        return Ground.LOCK_FILE if risk.is_real_lock_file(self.file(edit)) else Ground.READ

    def heed(self, raises: list[RiskRaised]) -> None:
        """From now on, an edit of a line that one of these is about is high risk."""
        if raises != self._raises:
            self._raises, self._levels, self._assessments = raises, {}, {}

    def assess(self, edits: Iterable[Edit]) -> Assessment:
        """By the rules, and by what lenses have said of these lines before."""
        from rdd.review.safe_evidence import without_secrets

        edits = tuple(edits)
        if edits not in self._assessments:
            files = self.files(edits)
            assessment = risk.assess(files, self.policy).raised_by(self._raises_in(files))
            assessment = replace(assessment, evidence=without_secrets(assessment.evidence, files))
            self._levels |= {edit: assessment.levels[edit.path] for edit in edits}
            self._assessments[edits] = assessment
        return self._assessments[edits]

    def levels(self, edits: Iterable[Edit]) -> dict[str, Level]:
        """Those of `assess`. A gate shows no evidence, and is spared its cost."""
        files = self.files(edits)
        levels = risk.levels(files, self.policy)
        levels |= {one.path: "high" for one in self._raises_in(files) if one.path in levels}
        self._levels |= {file.edit: levels[file.path] for file in files}
        return levels

    def _raises_in(self, files: list[FileChange]) -> list[Evidence]:
        code = Code(files)
        places = [(one.evidence, code.find(one.carrier, one.evidence.line)) for one in self._raises]
        return [replace(evidence, path=place[0], line=place[1]) for evidence, place in places if place]

    def level(self, edit: Edit) -> Level:
        if edit.before == edit.after:
            return "low"
        return self._levels.get(edit) or self.levels([edit])[edit.path]

    def replay(self, edit: Edit, base: Version | None) -> Version | None:
        """What `base` becomes under `edit`, if the edit merges into it cleanly."""
        import hashlib  # only after a rebase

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
