"""The regions of a file that rdd can own, and how to read, fill and empty each.

A region is named by its kind and its keys, which is also how the record stores it:
`file`, `block`, `script`, `key mcpServers NAME` or `hook hooks EVENT`.
"""

import json
import re
from enum import StrEnum
from typing import Any

from rdd.agents import blocks, jsonc


class RegionKind(StrEnum):
    FILE = "file"  # all of it
    BLOCK = "block"  # between rdd's marks, in Markdown
    SCRIPT = "script"  # between rdd's marks, in a shell script
    KEY = "key"  # a member of a JSON object
    HOOK = "hook"  # the item of a JSON array that runs `rdd hook`


REGION_PATTERN = r"^(file|block|script|(key|hook) [\w-]+ [\w-]+)\Z"
ABSENT = ...  # what an empty region reads as, because None is a JSON value
_MARKS: dict[str, blocks.Marks] = {RegionKind.BLOCK: blocks.MARKDOWN, RegionKind.SCRIPT: blocks.SCRIPT}
_SHEBANG = "#!/bin/sh\n"
_OUR_HOOK = re.compile(r"rdd(\.exe)?['\"]? hook (session-start|stop|pre-tool) --agent ")


class Contents:
    """A file's text as it is being edited; None where there is no file. Raises ValueError if unreadable.

    `scaffold` lists what rdd made only to hold its regions, which goes again once it is empty:
    `file`, `root` (the braces of a blank JSON file), `seed KEY`, `key OUTER` and `key OUTER INNER`.
    """

    def __init__(self, text: str | None, scaffold: list[str], seed: dict[str, Any]) -> None:
        self.text = text
        self.scaffold = list(scaffold)
        self._seed = seed
        self._parsed: jsonc.Document | None = None

    def read(self, region: str) -> Any:
        kind, *keys = region.split()
        if self.text is None:
            return ABSENT
        if kind == RegionKind.FILE:
            return self.text
        if "\0" in self.text:
            raise ValueError("it is not saved as UTF-8")
        if kind in _MARKS:
            content = _MARKS[kind].read(self.text)
            return ABSENT if content is None else content
        if kind == RegionKind.KEY:
            return self._json.get(keys)
        index = self._index_of_our_hook(keys)
        return ABSENT if index is None else _only_ours(self._json.get([*keys, index]))

    def put(self, region: str, value: Any) -> None:
        kind, *keys = region.split()
        if kind == RegionKind.FILE:
            self.text = value
            return
        if self.text is None:
            self.text = _SHEBANG if kind == RegionKind.SCRIPT else ""
            self._note_scaffold("file")
        if kind in _MARKS:
            self.text = _MARKS[kind].put(self.text, value)
        elif kind == RegionKind.KEY:
            self._put_key(keys, value)
        else:
            self._put_hook(keys, value)

    def drop(self, region: str) -> None:
        kind, *keys = region.split()
        if kind == RegionKind.FILE:
            self.text = None
        elif kind in _MARKS:
            self.text = _MARKS[kind].drop(self.text or "")
        elif kind == RegionKind.KEY:
            self._keep(self._json.remove(keys))
        else:
            self._drop_hook(keys)

    def tidy(self, keep_file: bool = False) -> None:
        """Take away the scaffold that holds nothing any more, innermost first."""
        kept = ("file", "root") if keep_file and "file" in self.scaffold else ()
        for piece in self.scaffold[::-1]:
            if piece not in kept and self._remove_if_empty(piece):
                self.scaffold.remove(piece)

    def _put_key(self, keys: list[str], value: Any) -> None:
        outer, name = keys
        self._make_room([outer], {})
        if self._json.get(keys) is ABSENT:
            self._keep(self._json.add([outer], name, value))
        else:
            self._keep(self._json.replace(keys, value))

    def _put_hook(self, keys: list[str], value: Any) -> None:
        index = self._index_of_our_hook(keys)
        if index is not None and not _has_users_hooks(self._json.get([*keys, index])):
            self._keep(self._json.replace([*keys, index], value))  # Codex ties its trust to a hook's place
            return
        self._drop_hook(keys)
        self._make_room(keys[:1], {})
        self._make_room(keys, [])
        self._keep(self._json.add(keys, None, value))

    def _drop_hook(self, keys: list[str]) -> None:
        index = self._index_of_our_hook(keys)
        if index is None:
            return
        path: list[jsonc.Step] = [*keys, index]
        group = self._json.get(path)
        if _has_users_hooks(group):
            path += ["hooks", [_is_ours(hook) for hook in group["hooks"]].index(True)]
        self._keep(self._json.remove(path))

    def _remove_if_empty(self, piece: str) -> bool:
        kind, *keys = piece.split()
        if self.text is None:
            return False
        if kind in ("key", "seed") and keys and self._is_spare(kind, keys):
            self._keep(self._json.remove(keys))
        elif kind == "root" and self.text.endswith(("{}\n", "{}\r\n")) and not self._json.get([]):
            self.text = self.text[: self.text.rindex("{}")].removesuffix("\n")
        elif kind == "file" and self.text.strip() in ("", _SHEBANG.strip()):
            self.text = None
        else:
            return False
        return True

    def _is_spare(self, kind: str, keys: list[str]) -> bool:
        if kind == "seed":  # the file needs it for as long as it holds anything else
            return list(self._json.get([])) == keys
        return self._json.get(keys) in ({}, [])

    @property
    def _json(self) -> jsonc.Document:
        text = self.text or ""
        if not self._parsed or self._parsed.text != text:
            self._parsed = jsonc.Document("{}" if jsonc.is_blank(text) else text)
        return self._parsed

    def _keep(self, document: jsonc.Document) -> None:
        self._parsed = document
        self.text = document.text

    def _note_scaffold(self, piece: str) -> None:
        if piece not in self.scaffold:
            self.scaffold.append(piece)

    def _make_room(self, keys: list[str], empty: dict[str, Any] | list[Any]) -> None:
        """See to it that there is an object or an array, like `empty`, at `keys`."""
        if not self._json.get([]):
            self._start_document()
        if self._json.get(keys) is ABSENT:
            self._keep(self._json.add(keys[:-1], keys[-1], empty))
            self._note_scaffold(" ".join(["key", *keys]))
        elif type(self._json.get(keys)) is not type(empty):
            expected = "an object" if empty == {} else "an array"
            raise ValueError(f"`{'.'.join(keys)}` is not {expected}")

    def _start_document(self) -> None:
        if jsonc.is_blank(self.text or ""):
            self.text = f"{self.text}\n{{}}\n" if self.text else "{}\n"
            self._note_scaffold("root")
        for key, value in self._seed.items():
            self._keep(self._json.add([], key, value))
            self._note_scaffold(f"seed {key}")

    def _index_of_our_hook(self, keys: list[str]) -> int | None:
        entries = self._json.get(keys)
        if not isinstance(entries, list):
            return None
        for index, entry in enumerate(entries):
            if _is_ours(entry) or any(map(_is_ours, _hooks_in_group(entry))):
                return index
        return None


def _is_ours(hook: Any) -> bool:
    if not isinstance(hook, dict):
        return False
    command = json.dumps(hook.get("command")).replace("\\", "")
    return bool(_OUR_HOOK.search(command))


def _hooks_in_group(entry: Any) -> list[Any]:
    hooks = entry.get("hooks") if isinstance(entry, dict) else None
    return hooks if isinstance(hooks, list) else []


def _only_ours(entry: Any) -> Any:
    ours = list(filter(_is_ours, _hooks_in_group(entry)))
    return entry | {"hooks": ours} if ours else entry


def _has_users_hooks(group: Any) -> bool:
    return bool(group != _only_ours(group))
