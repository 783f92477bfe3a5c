"""Compare the parts that are wanted with the files and the record. Nothing is written here."""

import hashlib
import json
import os
import re
from collections import defaultdict
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from rdd.agents.parts import SET_ASIDE, Part, wanted
from rdd.agents.site import GIT_HOOKS, Choices, Held, Record, Site
from rdd.agents.slots import Contents

_SHELL = re.compile(r"#! ?\S*/(env )?(ba|da|k|z)?sh\b")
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
    def __init__(self, site: Site, old: Record, choices: Choices, force: bool = False) -> None:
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
        set_aside = False
        if self.site.scope == GIT_HOOKS:
            if parts and not held.slots and not self._may_write_hook(name, path):
                return held
            set_aside = _is_foreign_hook(self.site, path)
            if set_aside and parts and os.path.lexists(f"{path}{SET_ASIDE}"):
                raise ValueError(f"it cannot be set aside while {path.name}{SET_ASIDE} is there too")
        before = None if set_aside else self.site.read(name)
        contents = Contents(before, held.scaffold, next((part.seed for part in parts.values()), {}))
        slots: dict[str, list[str]] = {}
        theirs = "file" not in held.scaffold
        for slot in {**parts, **held.slots}:
            part, known = parts.get(slot), held.slots.get(slot, [])
            now = contents.read(slot)
            is_ours = now is ... or slot in ("block", "script") or _digest(now) in known
            if now is not ... and _digest(now) not in known:
                theirs = True
            elif slot == "file":
                theirs = False
            if not part:
                if not is_ours:
                    self.left.append(Left(name, f"{_title(slot)} has your edits", "released"))
                elif now is not ...:
                    contents.drop(slot)
            elif now is not ... and _digest(now) == _digest(part.value):
                slots |= {slot: [_digest(now)]} if known or part.ours else {}
            elif is_ours or (self._force and (known or part.ours)):
                contents.put(slot, part.value)
                slots[slot] = [_digest(part.value)]
            elif known or part.ours:
                self.left.append(Left(name, f"{_title(slot)} differs from what rdd writes", "edited"))
                slots |= {slot: known} if known else {}
            else:
                self.left.append(Left(name, f"{_title(slot)} is your own", "theirs"))
        contents.tidy()
        executable = any(part.executable for slot, part in parts.items() if slot in slots)
        if contents.text != before or (executable and not os.access(path, os.X_OK)):
            if before is not None and not path.stat().st_mode & 0o200:
                raise ValueError("it is read-only")
            self.edits.append(Edit(name, path, before, contents.text, executable, set_aside, theirs))
        return Held(slots, contents.scaffold)

    def _may_write_hook(self, name: str, path: Path) -> bool:
        repo = self.site.repo
        if not repo or path.is_relative_to(repo.common_dir):
            return True
        if not path.is_relative_to(repo.root):
            why = f"{_NOT_OUR_HOOKS}, so add this line yourself: rdd review validate --gate {path.name}"
            self.left.append(Left(name, why, "theirs"))
        elif not self._force:
            self.left.append(Left(name, f"{_NOT_OUR_HOOKS}, where git may track them", "shared"))
        return self._force and path.is_relative_to(repo.root)


def _is_foreign_hook(site: Site, path: Path) -> bool:
    """A link, a hook that is switched off, or one that is no shell script."""
    if path.is_symlink() or not path.exists():
        return path.is_symlink()
    text = site.read(path) or ""
    return "# rdd:begin" not in text and not (
        _SHELL.match(text) and "\n" in text and os.access(path, os.X_OK)
    )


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
