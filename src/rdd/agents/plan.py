"""Compare the desired entries with the files and the record. Nothing is written here."""

import hashlib
import json
import os
import stat
from collections import defaultdict
from enum import Enum, StrEnum, auto
from pathlib import Path
from typing import Any

from msgspec import Struct

from rdd.agents import git_hooks
from rdd.agents.desired_entries import DesiredEntry, desired_entries
from rdd.agents.file_regions import ABSENT, Contents, RegionKind
from rdd.agents.install_target import InstallTarget
from rdd.agents.record import FileClaims, InstallChoices, InstallRecord, merged

_HOOKS_ARE_ELSEWHERE = "core.hooksPath keeps the hooks outside this clone's own git folder"


class WriteKind(StrEnum):
    CREATE = "create"
    UPDATE = "update"
    REMOVE = "remove"


class FileWrite(Struct):
    file: str  # as the record names it
    path: Path  # with links resolved
    before: str | None
    after: str | None
    executable: bool = False
    set_aside: bool = False  # a git hook that cannot take a block moves, and the new one calls it
    needs_backup: bool = True  # it holds something that rdd could not write again

    @property
    def kind(self) -> WriteKind:
        if self.before is None:
            return WriteKind.CREATE
        return WriteKind.REMOVE if self.after is None else WriteKind.UPDATE


class WhyLeft(Enum):
    UNUSABLE = auto()  # it cannot be read, parsed or written
    EDITED = auto()  # rdd's entry, changed by the user; --force overwrites it
    USERS_OWN = auto()  # never rdd's
    GIVEN_UP = auto()  # it was to be removed, but is kept, and is the user's from now on
    MAY_BE_TRACKED = auto()  # a git hook in the working tree; --force writes it


class LeftAlone(Struct):
    file: str
    reason: str
    why: WhyLeft


class _File(Struct):
    """One real file. Links can give it several names."""

    path: Path
    names: list[str] = []
    entries: dict[str, DesiredEntry] = {}  # by region

    @property
    def name(self) -> str:
        return self.names[0]


class InstallPlan:
    """The writes that lead from the `old` record to the `new` one, and what is `left` as it is."""

    def __init__(
        self, target: InstallTarget, old: InstallRecord, choices: InstallChoices, force: bool = False
    ) -> None:
        self.target = target
        self.old = old
        self.new = InstallRecord(choices=choices, folders=old.folders)
        self.writes: list[FileWrite] = []
        self.left: list[LeftAlone] = []
        self._force = force
        for file in self._files(list(desired_entries(target, choices))):
            claims = merged(*map(old.claims_on, file.names))
            try:
                claims = self._revise(file, claims)
            except (ValueError, OSError, RecursionError) as error:
                self.leave_unusable(file.name, error)
            if claims.regions:
                self.new.files[file.name] = claims

    def leave_unusable(self, name: str, error: Exception) -> None:
        reason = getattr(error, "strerror", None) or str(error)
        if isinstance(error, RecursionError):
            reason = "it is nested too deeply"
        self.left.append(LeftAlone(name, reason, WhyLeft.UNUSABLE))

    def describe(self, left: LeftAlone) -> str:
        return f"{self.target.shown(left.file)} is left as it is: {left.reason}"

    def _files(self, entries: list[DesiredEntry]) -> list[_File]:
        """Those that should hold something of rdd's, and those that did."""
        desired: dict[str, dict[str, DesiredEntry]] = defaultdict(dict)
        for entry in entries:
            desired[entry.file][str(entry.region)] = entry
        files: dict[Path, _File] = {}
        for name in dict.fromkeys([*desired, *self.old.files]):
            try:
                path = self.target.real(name)
            except ValueError as error:
                if name in desired:
                    self.leave_unusable(name, error)
                continue
            file = files.setdefault(path, _File(path))
            file.names.append(name)
            file.entries |= desired.get(name, {})
        return list(files.values())

    def _revise(self, file: _File, claims: FileClaims) -> FileClaims:
        """Plan the write that one file needs, if any. Returns rdd's claims on it afterwards."""
        is_git_hook = self.target.is_git_hooks
        if is_git_hook and not self._may_touch_git_hook(file, claims):
            return claims
        set_aside = is_git_hook and git_hooks.cannot_take_block(self.target, file.path)
        before = None if set_aside else self.target.read(file.name)
        seed = next((entry.seed for entry in file.entries.values()), {})
        contents = Contents(before, claims.scaffold, seed)

        was_edited = False
        regions = {}
        for region in dict.fromkeys([*file.entries, *claims.regions]):
            known = claims.regions.get(region, [])
            was_edited |= _is_edited(contents.read(region), known)
            if region not in file.entries:
                self._empty(file, contents, region, known)
                continue
            digests = self._fill(file, contents, region, known)
            if digests:
                regions[region] = digests
        contents.tidy()

        after = contents.text
        if is_git_hook and after is not None and (set_aside or not file.entries):
            git_hooks.require_nothing_aside(file.path)
        executable = any(file.entries[region].executable for region in regions)
        if after != before or (executable and not os.access(file.path, os.X_OK)):
            if before is not None and not file.path.stat().st_mode & stat.S_IWUSR:
                raise ValueError("it is read-only")
            is_shared_with_user = after is not None and RegionKind.FILE not in regions
            needs_backup = was_edited or is_shared_with_user
            self.writes.append(
                FileWrite(file.name, file.path, before, after, executable, set_aside, needs_backup)
            )
        return FileClaims(regions, contents.scaffold)

    def _fill(self, file: _File, contents: Contents, region: str, known: list[str]) -> list[str]:
        """Bring one region up to date, unless it is the user's. Returns the digests that rdd then claims."""
        entry = file.entries[region]
        now = contents.read(region)
        is_rdds = bool(known) or entry.only_rdd_writes_it
        if now is not ABSENT and _digest(now) == _digest(entry.value):
            return [_digest(now)] if is_rdds else []
        if _may_change(region, now, known) or (is_rdds and self._force):
            contents.put(region, entry.value)
            return [_digest(entry.value)]
        if is_rdds:
            self._leave(file, f"{_title(region)} differs from what rdd writes", WhyLeft.EDITED)
        else:
            self._leave(file, f"{_title(region)} is your own", WhyLeft.USERS_OWN)
        return known

    def _empty(self, file: _File, contents: Contents, region: str, known: list[str]) -> None:
        now = contents.read(region)
        if not _may_change(region, now, known):
            self._leave(file, f"{_title(region)} has your edits", WhyLeft.GIVEN_UP)
        elif now is not ABSENT:
            contents.drop(region)

    def _may_touch_git_hook(self, file: _File, claims: FileClaims) -> bool:
        repo = self.target.repo
        assert repo
        if file.path.is_relative_to(repo.common_dir):
            return True
        if file.path.is_relative_to(repo.root):
            if claims.regions or self._force:
                return True
            self._leave(file, f"{_HOOKS_ARE_ELSEWHERE}, where git may track them", WhyLeft.MAY_BE_TRACKED)
            return False
        line = f"rdd review validate --gate {file.path.name}"
        if file.entries and line not in (self.target.read(file.name) or ""):
            self._leave(file, f"{_HOOKS_ARE_ELSEWHERE}, so add this line yourself: {line}", WhyLeft.USERS_OWN)
        return False

    def _leave(self, file: _File, reason: str, why: WhyLeft) -> None:
        self.left.append(LeftAlone(file.name, reason, why))


def _may_change(region: str, now: Any, known: list[str]) -> bool:
    """A block's own marks warn that rdd rewrites it. Anything else must be as rdd left it."""
    return region in (RegionKind.BLOCK, RegionKind.SCRIPT) or not _is_edited(now, known)


def _is_edited(now: Any, known: list[str]) -> bool:
    return now is not ABSENT and _digest(now) not in known


def _digest(value: Any) -> str:
    """The same however the value is laid out, and whichever line ends git checked out."""
    plain = value.replace("\r\n", "\n") if isinstance(value, str) else value
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()[:16]


def _title(region: str) -> str:
    kind, *keys = region.split()
    if kind == RegionKind.KEY:
        return f"the server {keys[1]}"
    if kind == RegionKind.HOOK:
        return f"the {keys[1]} hook"
    return "it"
