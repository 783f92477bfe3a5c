"""Compare the parts that are wanted with the files and the record. Nothing is written here."""

import hashlib
import json
import os
from collections import defaultdict
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from rdd.agents import git_hooks
from rdd.agents.desired_entries import Part, wanted
from rdd.agents.file_regions import Contents
from rdd.agents.install_target import GIT_HOOKS, Choices, Held, InstallTarget, Record

_NOT_OUR_HOOKS = "core.hooksPath keeps the hooks outside this clone's own git folder"


class Edit(Struct):
    file: str
    path: Path
    before: str | None
    after: str | None
    executable: bool = False
    set_aside: bool = False  # a git hook that cannot take a block moves, and the new one calls it
    theirs: bool = True  # it holds something that rdd could not write again

    @property
    def action(self) -> str:
        return "create" if self.before is None else "remove" if self.after is None else "update"


class Left(Struct):
    """Something that rdd leaves as it is."""

    file: str
    reason: str
    kind: Literal["unusable", "edited", "theirs", "released", "shared"]


class Plan:
    def __init__(self, site: InstallTarget, old: Record, choices: Choices, force: bool = False) -> None:
        self.site, self.old, self._force = site, old, force
        self.new = Record(choices=choices, folders=old.folders)
        self.edits: list[Edit] = []
        self.left: list[Left] = []
        parts: dict[str, list[Part]] = defaultdict(list)
        for part in wanted(site, choices):
            parts[part.file].append(part)
        names: dict[Path, list[str]] = defaultdict(list)  # links can give one file several
        for name in {**parts, **old.files}:
            try:
                names[site.real(name)].append(name)
            except ValueError as error:
                if name in parts:
                    self.left.append(Left(name, str(error), "unusable"))
        for path, (name, *aliases) in names.items():
            held = merged(*(old.files.get(alias, Held()) for alias in (name, *aliases)))
            slots = {part.slot: part for alias in (name, *aliases) for part in parts.get(alias, [])}
            try:
                held = self._revise(name, path, slots, held)
            except (ValueError, OSError, RecursionError) as error:
                why = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
                self.left.append(Left(name, getattr(error, "strerror", None) or why, "unusable"))
            if held.slots:
                self.new.files[name] = held

    def _revise(self, name: str, path: Path, parts: dict[str, Part], held: Held) -> Held:
        is_hook = self.site.scope == GIT_HOOKS
        if is_hook and not self._may_touch_hook(name, path, bool(parts), held):
            return held
        set_aside = is_hook and git_hooks.cannot_take_block(self.site, path)
        before = None if set_aside else self.site.read(name)
        contents = Contents(before, held.scaffold, next((part.seed for part in parts.values()), {}))
        edited = any(_is_edited(contents.read(slot), held.slots.get(slot, [])) for slot in parts | held.slots)
        slots = {
            slot: digests
            for slot in parts | held.slots
            if (digests := self._settle(name, contents, slot, parts.get(slot), held.slots.get(slot, [])))
        }
        contents.tidy()
        after = contents.text
        if (
            is_hook
            and after is not None
            and (set_aside or not parts)
            and os.path.lexists(git_hooks.aside(path))
        ):
            raise ValueError(f"join it with your earlier hook, {git_hooks.aside(path).name}, and delete that")
        executable = any(part.executable for slot, part in parts.items() if slot in slots)
        if after != before or (executable and not os.access(path, os.X_OK)):
            if before is not None and not path.stat().st_mode & 0o200:
                raise ValueError("it is read-only")
            theirs = edited or (after is not None and "file" not in slots)
            self.edits.append(Edit(name, path, before, after, executable, set_aside, theirs))
        return Held(slots, contents.scaffold)

    def _settle(
        self, name: str, contents: Contents, slot: str, part: Part | None, known: list[str]
    ) -> list[str]:
        """Fill, empty or leave one slot. Returns rdd's claim on it afterwards."""
        now = contents.read(slot)
        may_change = slot in ("block", "script") or not _is_edited(now, known)
        if not part:
            if not may_change:
                self.left.append(Left(name, f"{_title(slot)} has your edits", "released"))
            elif now is not ...:
                contents.drop(slot)
            return []
        is_rdds = bool(known) or part.ours
        if now is not ... and _digest(now) == _digest(part.value):
            return [_digest(now)] if is_rdds else []
        if may_change or (is_rdds and self._force):
            contents.put(slot, part.value)
            return [_digest(part.value)]
        if is_rdds:
            self.left.append(Left(name, f"{_title(slot)} differs from what rdd writes", "edited"))
        else:
            self.left.append(Left(name, f"{_title(slot)} is your own", "theirs"))
        return known

    def _may_touch_hook(self, name: str, path: Path, is_wanted: bool, held: Held) -> bool:
        repo = self.site.repo
        if not repo or path.is_relative_to(repo.common_dir):
            return True
        if path.is_relative_to(repo.root):
            if not (held.slots or self._force):
                self.left.append(Left(name, f"{_NOT_OUR_HOOKS}, where git may track them", "shared"))
            return bool(held.slots) or self._force
        line = f"rdd review validate --gate {path.name}"
        if is_wanted and line not in (self.site.read(name) or ""):
            self.left.append(Left(name, f"{_NOT_OUR_HOOKS}, so add this line yourself: {line}", "theirs"))
        return False


def _is_edited(now: Any, known: list[str]) -> bool:
    return now is not ... and _digest(now) not in known


def merged(*shares: Held) -> Held:
    whole = Held()
    for share in shares:
        for slot, digests in share.slots.items():
            whole.slots[slot] = sorted({*whole.slots.get(slot, []), *digests})
        whole.scaffold = list(dict.fromkeys(whole.scaffold + share.scaffold))
    return whole


def _digest(value: Any) -> str:
    """The same however the value is laid out, and whichever line ends git checked out."""
    plain = value.replace("\r\n", "\n") if isinstance(value, str) else value
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()[:16]


def _title(slot: str) -> str:
    kind, *keys = slot.split()
    return f"the server {keys[1]}" if kind == "key" else f"the {keys[1]} hook" if keys else "it"
