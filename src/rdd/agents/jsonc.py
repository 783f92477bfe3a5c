"""Edit JSON with comments and trailing commas by splicing text. `remove` undoes `add` to the byte."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Step = str | int
_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"?'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/|\A\ufeff)|/\*.*", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*,|(,)(?=\s*[\]}}])", re.DOTALL)
_FILLER = re.compile(r"[\s,:]*")
_SPACE = " \t\r\n"


class Member(NamedTuple):
    step: Step
    start: int
    value_start: int
    end: int


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: " " * len(match[0]) if match[1] else match[0], text)


def is_blank(text: str) -> bool:
    return not _blank(_COMMENT, text).strip(_SPACE)


class Document:
    """Raises ValueError for what is not a JSON object. Every edit returns a newly parsed document."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.newline = "\r\n" if "\r\n" in text else "\n"
        # Comments and trailing commas become spaces, so offsets from Python's decoder fit the real text.
        self._uncommented = _blank(_COMMENT, text)
        self._strict = _blank(_TRAILING_COMMA, self._uncommented)
        try:
            self._value = json.loads(self._strict)
        except RecursionError:
            raise ValueError("it is nested too deeply") from None
        except json.JSONDecodeError as error:
            line = text.count("\n", 0, error.pos) + 1
            raise ValueError(f"it is not valid JSON ({error.msg.lower()}, line {line})") from None
        if not isinstance(self._value, dict):
            raise ValueError("it is not a JSON object")

    def get(self, path: Sequence[Step]) -> Any:
        """The value at `path`, or `...` if there is none."""
        value = self._value
        for step in path:
            try:
                value = value[step]
            except (LookupError, TypeError):
                return ...
        return value

    def add(self, path: Sequence[Step], key: str | None, value: Any) -> "Document":
        """Append to the object, or with no key to the array, at `path`."""
        text = self.text
        opening, members, closing = self._container(path)
        place = len(text[:closing].rstrip(_SPACE))
        last = members[-1] if members else None
        if last and "\n" not in text[opening:closing]:
            lead, spelled = " ", json.dumps(value)
        else:
            starts_line = last and "\n" in text[opening : last.start]
            indent = self._indent(last.start) if last and starts_line else self._indent(opening) + self._unit
            lead = self.newline + indent
            spelled = json.dumps(value, indent=self._unit).replace("\n", lead)
        new = lead + (spelled if key is None else f"{json.dumps(key)}: {spelled}")
        if not last:  # after the user's own spaces, so that `remove` can tell them from ours
            return Document(text[:closing] + new + self.newline + self._indent(opening) + text[closing:])
        if "," in self._uncommented[last.end : closing]:
            return Document(f"{text[:place]}{new},{text[place:]}")
        return Document(f"{text[: last.end]},{text[last.end : place]}{new}{text[place:]}")

    def replace(self, path: Sequence[Step], value: Any) -> "Document":
        member = _named(self._container(path[:-1])[1], path[-1])
        old = self.text[member.value_start : member.end]
        spelled = json.dumps(value, indent=self._unit if "\n" in old else None)
        spelled = spelled.replace("\n", self.newline + self._indent(member.start))
        return Document(self.text[: member.value_start] + spelled + self.text[member.end :])

    def remove(self, path: Sequence[Step]) -> "Document":
        _, members, closing = self._container(path[:-1])
        member = _named(members, path[-1])
        index = members.index(member)
        before, after = self.text[: member.start], self.text[member.end :]
        before = before.rstrip(_SPACE) if index else self._without_last_break(before)
        comma = self._uncommented.find(",", member.end, closing)
        if comma >= 0:
            after = self.text[member.end : comma] + self.text[comma + 1 :]
        elif index:
            comma = self._uncommented.index(",", members[index - 1].end)
            before = self.text[:comma] + before[comma + 1 :]
        if len(members) == 1:
            outside = self.text[closing:]
            after = self._joined(self._without_last_break(after.removesuffix(outside)), outside)
        return Document(self._joined(before, after))

    def _without_last_break(self, text: str) -> str:
        return text.rstrip(" \t").removesuffix(self.newline)

    def _joined(self, before: str, after: str) -> str:
        """With a line break, if a comment would swallow what follows."""
        in_comment = _blank(_COMMENT, before + "x").endswith(" ")
        swallowed = in_comment and not after.lstrip(" \t").startswith(("\r", "\n"))
        return before + self.newline + after if swallowed else before + after

    def _container(self, path: Sequence[Step]) -> tuple[int, list[Member], int]:
        """Where it opens, its members, and where it closes."""
        opening = self._skip(0)
        for step in path:
            opening = _named(self._members(opening), step).value_start
        members = self._members(opening)
        return opening, members, self._skip(members[-1].end if members else opening + 1)

    def _members(self, opening: int) -> list[Member]:
        members: list[Member] = []
        decode = json.JSONDecoder().raw_decode
        start = self._skip(opening + 1)
        while self._strict[start] not in "]}":
            step, value_start = len(members), start
            if self._strict[opening] == "{":
                step, key_end = decode(self._strict, start)
                value_start = self._skip(key_end)
            end = decode(self._strict, value_start)[1]
            members.append(Member(step, start, value_start, end))
            start = self._skip(end)
        return members

    def _skip(self, place: int) -> int:
        filler = _FILLER.match(self._strict, place)
        return filler.end() if filler else place

    def _indent(self, place: int) -> str:
        line = self.text[self.text.rfind("\n", 0, place) + 1 : place]
        return line[: len(line) - len(line.lstrip(" \t"))]

    @property
    def _unit(self) -> str:
        first = re.search(r'\n([ \t]+)"', self.text)
        return first[1] if first else "  "


def _named(members: list[Member], step: Step) -> Member:
    """The last one, which is the one that counts where a key is given twice."""
    return next(member for member in reversed(members) if member.step == step)
