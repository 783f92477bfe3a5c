"""The places in a file that rdd can own, and how to read, fill and empty each.

A slot is named in words, which is also how the record stores it:
`file`, `block`, `script`, `key mcpServers NAME` or `hook hooks EVENT`.
"""

import json
import re
from typing import Any

from rdd.agents import blocks, jsonc

SLOT = r"^(file|block|script|(key|hook) [\w-]+ [\w-]+)\Z"
_MARKS = {"block": blocks.MARKDOWN, "script": blocks.SCRIPT}
_SHEBANG = "#!/bin/sh\n"
_OUR_HOOK = re.compile(r"rdd(\.exe)?['\"]? hook (session-start|stop|pre-tool) --agent ")


class Contents:
    """A file's text as it is being edited; None where there is no file. Raises ValueError if unreadable.

    `scaffold` lists what rdd made only to hold its parts, which goes again once it is empty:
    `file`, `root` (the braces of a blank JSON file), `seed KEY`, `key OUTER` and `key OUTER INNER`.
    """

    def __init__(self, text: str | None, scaffold: list[str], seed: dict[str, Any]) -> None:
        self.text, self.scaffold, self._seed = text, list(scaffold), seed
        self._parsed: jsonc.Document | None = None

    def read(self, slot: str) -> Any:
        """What is in the slot, or `...`."""
        kind, *keys = slot.split()
        if self.text is None:
            return ...
        if kind == "file":
            return self.text
        if "\0" in self.text:
            raise ValueError("it is not saved as UTF-8")
        if kind in _MARKS:
            content = _MARKS[kind].read(self.text)
            return ... if content is None else content
        if kind == "key":
            return self._json.get(keys)
        index = self._our_hook(keys)
        return ... if index is None else _only_ours(self._json.get([*keys, index]))

    def put(self, slot: str, value: Any) -> None:
        kind, *keys = slot.split()
        if self.text is None:
            self.text = _SHEBANG if kind == "script" else ""
            if kind != "file":
                self._made("file")
        if kind == "file":
            self.text = value
        elif kind in _MARKS:
            self.text = _MARKS[kind].put(self.text, value)
        elif kind == "key":
            self._make_room(keys[:1], {})
            there = self._json.get(keys) is not ...
            self._keep(self._json.replace(keys, value) if there else self._json.add(keys[:1], keys[1], value))
        elif (index := self._our_hook(keys)) is not None and self.read(slot) == self._json.get(
            [*keys, index]
        ):
            self._keep(self._json.replace([*keys, index], value))  # Codex ties its trust to a hook's place
        else:
            self.drop(slot)
            self._make_room(keys[:1], {})
            self._make_room(keys, [])
            self._keep(self._json.add(keys, None, value))

    def drop(self, slot: str) -> None:
        kind, *keys = slot.split()
        if kind == "file":
            self.text = None
        elif kind in _MARKS:
            self.text = _MARKS[kind].drop(self.text or "")
        elif kind == "key":
            self._keep(self._json.remove(keys))
        elif (index := self._our_hook(keys)) is not None:
            group = self._json.get([*keys, index])
            inner: list[jsonc.Step] = []
            if group != _only_ours(group):  # the user put a hook of their own into the group
                inner = ["hooks", [*map(_is_ours, group["hooks"])].index(True)]
            self._keep(self._json.remove([*keys, index, *inner]))

    def tidy(self) -> None:
        """Take away the scaffold that holds nothing any more."""
        for kind, *keys in (piece.split() for piece in reversed(self.scaffold[:])):
            if self.text is None:
                break
            if kind == "key" and keys and self._json.get(keys) in ({}, []):
                self._keep(self._json.remove(keys))
            elif kind == "seed" and list(self._json.get([])) == keys[:1] != []:
                self._keep(self._json.remove(keys[:1]))
            elif kind == "root" and self.text.endswith(("{}\n", "{}\r\n")) and not self._json.get([]):
                self.text = self.text[: self.text.rindex("{}")].removesuffix("\n")
            elif kind == "file" and self.text.strip() in ("", _SHEBANG.strip()):
                self.text = None
            else:
                continue
            self.scaffold.remove(" ".join([kind, *keys]))

    @property
    def _json(self) -> jsonc.Document:
        text = self.text or ""
        if not self._parsed or self._parsed.text != text:
            self._parsed = jsonc.Document("{}" if jsonc.is_blank(text) else text)
        return self._parsed

    def _keep(self, document: jsonc.Document) -> None:
        self._parsed, self.text = document, document.text

    def _made(self, piece: str) -> None:
        if piece not in self.scaffold:
            self.scaffold.append(piece)

    def _make_room(self, keys: list[str], empty: dict[str, Any] | list[Any]) -> None:
        if not self._json.get([]):
            if jsonc.is_blank(text := self.text or ""):
                self.text = text + "\n" * bool(text) + "{}\n"
                self._made("root")
            for key, value in self._seed.items():
                self._keep(self._json.add([], key, value))
                self._made(f"seed {key}")
        if self._json.get(keys) is ...:
            self._keep(self._json.add(keys[:-1], keys[-1], empty))
            self._made(" ".join(["key", *keys]))
        elif type(self._json.get(keys)) is not type(empty):
            raise ValueError(f"`{'.'.join(keys)}` is not {'an object' if empty == {} else 'an array'}")

    def _our_hook(self, keys: list[str]) -> int | None:
        entries = self._json.get(keys)
        for index, entry in enumerate(entries if isinstance(entries, list) else []):
            if _is_ours(entry) or any(map(_is_ours, _grouped(entry))):
                return index
        return None


def _is_ours(hook: Any) -> bool:
    return isinstance(hook, dict) and bool(
        _OUR_HOOK.search(json.dumps(hook.get("command")).replace("\\", ""))
    )


def _grouped(entry: Any) -> list[Any]:
    hooks = entry.get("hooks") if isinstance(entry, dict) else None
    return hooks if isinstance(hooks, list) else []


def _only_ours(entry: Any) -> Any:
    ours = list(filter(_is_ours, _grouped(entry)))
    return entry | {"hooks": ours} if ours else entry
