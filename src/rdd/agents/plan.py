"""Compare the desired entries with the files and the record. Nothing is written here."""

import os
import stat
from collections import defaultdict
from collections.abc import Hashable
from contextlib import suppress
from enum import Enum, StrEnum, auto
from pathlib import Path

from msgspec import Struct

from rdd.agents import blocks, digests, git_hooks, sources
from rdd.agents.desired_entries import DesiredEntry, desired_entries
from rdd.agents.file_regions import ABSENT, Contents, RegionKind
from rdd.agents.install_target import InstallTarget
from rdd.agents.record import FileClaims, InstallChoices, InstallRecord, merged

_HOOKS_ARE_ELSEWHERE = "core.hooksPath keeps the hooks outside this clone's own git folder"
# In a file's scaffold: the user's link was there first, and rdd made the file that it leads to.
_MADE_THROUGH_LINK = "linked"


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
    in_place: bool = False  # it has hard links, which replacing it would cut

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
    has_hard_links: bool = False

    @property
    def name(self) -> str:
        return self.names[0]


class WritePlan:
    """The `writes` to make, and what is `left` as it is."""

    def __init__(self, target: InstallTarget) -> None:
        self.target = target
        self.writes: list[FileWrite] = []
        self.left: list[LeftAlone] = []

    def leave_unusable(self, name: str, error: Exception) -> None:
        reason = getattr(error, "strerror", None) or str(error)
        if isinstance(error, RecursionError):
            reason = "it is nested too deeply"
        self.left.append(LeftAlone(name, reason, WhyLeft.UNUSABLE))

    def describe(self, left: LeftAlone) -> str:
        return f"{self.target.shown(left.file)} is left as it is: {left.reason}"


class InstallPlan(WritePlan):
    """What leads from the `old` record to the `new` one."""

    def __init__(
        self, target: InstallTarget, old: InstallRecord, choices: InstallChoices, force: bool = False
    ) -> None:
        super().__init__(target)
        self.old = old
        self.new = InstallRecord(choices=choices, folders=old.folders)
        self._force = force
        self._originals = set() if target.is_git_hooks else sources.originals(target, old.choices, choices)
        for file in self._files(list(desired_entries(target, choices))):
            claims = merged(*map(old.claims_on, file.names))
            try:
                claims = self._revise(file, claims)
            except (ValueError, OSError, RecursionError) as error:
                self.leave_unusable(file.name, error)
            if claims.regions:
                self.new.files[file.name] = claims

    def _files(self, entries: list[DesiredEntry]) -> list[_File]:
        """Those that should hold something of rdd's, and those that did."""
        desired: dict[str, dict[str, DesiredEntry]] = defaultdict(dict)
        for entry in entries:
            desired[entry.file][str(entry.region)] = entry
        files: dict[Hashable, _File] = {}
        for name in dict.fromkeys([*desired, *self.old.files]):
            try:
                path = self.target.real(name)
            except ValueError as error:
                if name in desired:
                    self.leave_unusable(name, error)
                continue
            regions = [*desired.get(name, {}), *self.old.claims_on(name).regions]
            is_shared = RegionKind.FILE not in regions and not self.target.is_git_hooks
            inode = _hard_linked_inode(path) if is_shared else None
            file = files.setdefault(inode or path, _File(path, has_hard_links=bool(inode)))
            file.names.append(name)
            file.entries |= desired.get(name, {})
        for file in files.values():
            file.names.sort(key=self._is_linked)  # the record takes the first: its own name, if it has one
        return list(files.values())

    def _is_linked(self, name: str) -> bool:
        """Whether the user linked this file, or the skill that it is part of. A folder above is no matter."""
        within_skill = [folder for folder in Path(name).parents if "skills" in folder.parent.parts]
        return self.target.is_link(name) or any(map(self.target.is_link, within_skill))

    def _revise(self, file: _File, claims: FileClaims) -> FileClaims:
        """Plan the write that one file needs, if any. Returns rdd's claims on it afterwards."""
        if self.target.is_git_hooks and not self._may_touch_git_hook(file, claims):
            return claims
        if not self._originals.isdisjoint([file.path, *file.path.parents]):
            self._leave_original(file)
            return FileClaims()
        set_aside = self.target.is_git_hooks and git_hooks.cannot_take_block(self.target, file.path)
        before = None if set_aside else self.target.read(file.name)
        seed = next((entry.seed for entry in file.entries.values()), {})
        contents = Contents(before, claims.scaffold, seed)
        found = {region: contents.read(region) for region in [*file.entries, *claims.regions]}
        was_edited = any(  # if only in its layout
            now is not ABSENT and digests.exact(now) not in claims.regions.get(region, [])
            for region, now in found.items()
        )
        has_users_link = self._note_link(file, contents)
        regions = self._edit(file, contents, claims)
        contents.tidy(keep_file=has_users_link)  # or the link would lead nowhere

        after = contents.text
        if self.target.is_git_hooks:
            self._require_room_for_git_hook(file, before, after, set_aside)
        if after is None and before is not None and has_users_link and self._is_linked(file.name):
            self._leave(file, "it is reached through a link of yours", WhyLeft.GIVEN_UP)
            return FileClaims()
        executable = any(file.entries[region].executable for region in regions)
        if after != before or (executable and not os.access(file.path, os.X_OK)):
            if before is not None:
                require_writable(file.path)
            is_shared_with_user = after is not None and RegionKind.FILE not in regions
            write = FileWrite(file.name, file.path, before, after, executable, set_aside)
            write.needs_backup = was_edited or is_shared_with_user or has_users_link
            write.in_place = file.has_hard_links
            self.writes.append(write)
        return FileClaims(regions, contents.scaffold)

    def _leave_original(self, file: _File) -> None:
        now = Contents(self.target.read(file.name), [], {})
        if any(now.read(region) != entry.value for region, entry in file.entries.items()):
            self._leave(
                file, "it leads to your own skills or persona, which rdd only reads", WhyLeft.USERS_OWN
            )

    def _note_link(self, file: _File, contents: Contents) -> bool:
        """Returns whether the file is the user's to keep, because they have linked to it."""
        if self.target.is_git_hooks or _MADE_THROUGH_LINK in contents.scaffold:
            return False
        if not (file.has_hard_links or any(map(self._is_linked, file.names))):
            return False
        if contents.text is None:
            contents.scaffold.append(_MADE_THROUGH_LINK)
            return False
        return True

    def _edit(self, file: _File, contents: Contents, claims: FileClaims) -> dict[str, list[str]]:
        """Fill the desired regions and empty the others. Returns those that are rdd's, with their digests."""
        regions = {}
        for region in file.entries:
            claimed = self._fill(file, contents, region, claims.regions.get(region, []))
            if claimed:
                regions[region] = claimed
        for region, known in claims.regions.items():
            if region not in file.entries:
                self._empty(file, contents, region, known)
        return regions

    def _fill(self, file: _File, contents: Contents, region: str, known: list[str]) -> list[str]:
        """Bring one region up to date, unless it is the user's. Returns the digests that rdd then claims."""
        entry = file.entries[region]
        now = contents.read(region)
        is_rdds = bool(known) or entry.only_rdd_writes_it
        claimed = digests.of(file.name, region, entry.value)
        if digests.is_up_to_date(file.name, region, now, entry.value, known):
            return claimed if is_rdds else []
        if not digests.is_edited(file.name, region, now, known) or (is_rdds and self._force):
            contents.put(region, entry.value)
            return claimed
        if is_rdds:
            self._leave(file, f"{_title(region)} differs from what rdd writes", WhyLeft.EDITED)
        else:
            self._leave(file, f"{_title(region)} is your own", WhyLeft.USERS_OWN)
        return known

    def _empty(self, file: _File, contents: Contents, region: str, known: list[str]) -> None:
        now = contents.read(region)
        if digests.is_edited(file.name, region, now, known):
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

    def _require_room_for_git_hook(
        self, file: _File, before: str | None, after: str | None, set_aside: bool
    ) -> None:
        repo = self.target.repo
        assert repo
        if set_aside and file.path.parent in (Path(repo.root), Path(repo.common_dir)):
            raise ValueError("it cannot take a block, and the hooks have no folder of their own")
        if set_aside and not file.path.is_symlink() and self.target.is_link(file.path):
            raise ValueError("git tracks it as a link")
        is_new_script = before is not None and blocks.SCRIPT.read(before) is None
        if after is not None and (set_aside or is_new_script or not file.entries):
            git_hooks.require_nothing_aside(self.target, file.path)

    def _leave(self, file: _File, reason: str, why: WhyLeft) -> None:
        self.left.append(LeftAlone(file.name, reason, why))


def require_writable(path: Path) -> None:
    """By its mode: replacing a file would succeed even where the user has made it read-only."""
    if not path.stat().st_mode & stat.S_IWUSR:
        raise ValueError("it is read-only")


def _hard_linked_inode(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        facts = path.stat()
        if facts.st_nlink > 1 and stat.S_ISREG(facts.st_mode):
            return facts.st_dev, facts.st_ino
    return None


def _title(region: str) -> str:
    kind, *keys = region.split()
    if kind == RegionKind.KEY:
        return f"the server {keys[1]}"
    if kind == RegionKind.HOOK:
        return f"the {keys[1]} hook"
    return "it" if kind == RegionKind.FILE else "rdd's block in it"
