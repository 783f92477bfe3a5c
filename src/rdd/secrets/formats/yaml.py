"""YAML, by its indentation."""

import re

from rdd.secrets.files import Format
from rdd.secrets.formats import brackets
from rdd.secrets.formats.setting import Setting, lines_in, unquoted

_KEY = (
    r"(\"[^\"\n]{0,200}+\"|'[^'\n]{0,200}+'|(?![\"'{\[#])(?:[^\s:]|:(?=\S)| (?![ #])){1,200}+)"
    r"[ \t]{0,80}+:(?:[ \t]++|$)"
)
_TEMPLATE = ("{{", "{%", "{#", "<%")
_DASH = r"-(?:[ \t]++|$)"
_ANCHOR = r"&([\w.-]{1,80}+)(?:[ \t]++|$)"
_TYPE_TAG = r"!(?:!\w{1,12}+|unsafe|vault)[ \t]++"
_BLOCK_SCALAR = r"[|>][+\d-]{0,2}+(?:[ \t]++#[^\n]*+)?"
_QUOTED = r"\"(?:\\.|[^\"\\])*+\"|'(?:''|[^'])*+'"


def read(text: str, root: Setting) -> None:
    _Reader(text, root).read()


class _Reader:
    def __init__(self, text: str, root: Setting) -> None:
        self._text, self._root = text, root
        self._lines = list(lines_in(text, 0, len(text)))[::-1]  # those still to read, the next one last
        self._open: list[tuple[float, Setting]] = [(-1, Setting("", root))]  # each with its indentation

    def read(self) -> None:
        while self._lines:
            start, end = self._lines.pop()
            if self._text.startswith("#", start):
                self._root.comments.append((start, end))
            elif self._text.startswith("---", start) and self._text[start + 3 : start + 4] != "-":
                self._open = [(-1, Setting("", self._root))]
                self._root.comments.append((start + 3, end))
            else:
                self._line(start, end)

    def _indentation(self, at: int) -> int:
        """YAML forbids tabs here, but a file that has them must not give its secrets away."""
        line_start = self._text.rfind("\n", 0, at) + 1
        return len(self._text[line_start:at].expandtabs())

    def _line(self, start: int, end: int) -> None:
        line_start = start - self._indentation(start)
        is_new = False
        while dash := re.compile(_DASH).match(self._text, start, end):
            self._begin("", start - line_start + 0.5)  # a list may stand flush with its name
            start, is_new = dash.end(), True
        if key := re.compile(_KEY).match(self._text, start, end):
            self._begin(key[1].strip("\"' "), start - line_start)
            start, is_new = key.end(), True
        if not is_new and not self._text.startswith(_TEMPLATE, start):
            self._close(start - line_start)
        if start < end:
            self._value(start, end, is_new)

    def _close(self, indentation: float) -> None:
        while self._open[-1][0] >= indentation:
            self._open.pop()

    def _begin(self, name: str, indentation: float) -> None:
        self._close(indentation)
        self._open.append((indentation, Setting(name, self._open[-1][1])))

    def _value(self, start: int, end: int, is_new: bool) -> None:
        indentation, setting = self._open[-1]
        anchor = re.compile(_ANCHOR).match(self._text, start, end)
        if anchor and (anchor.end() < end or self._has_more_than(indentation)):
            setting.anchor, start = anchor[1], anchor.end()
        if tag := re.compile(_TYPE_TAG).match(self._text, start, end):
            start = tag.end()
        if self._text.startswith("#", start) and is_new:
            setting.comments.append((start, end))
        elif re.compile(_BLOCK_SCALAR).fullmatch(self._text, start, end):
            setting.values.append((end, self._take_lines_under(indentation, end)))
        elif self._text.startswith(("{", "["), start) and not self._text.startswith(_TEMPLATE, start):
            brackets.read(self._text, start, self._take_lines_under(indentation, end), setting, Format.YAML)
        elif start < end:
            # A template's line, such as `{{- if .Values.tls }}`, has settings under it.
            self._scalar(setting, start, self._take_lines_under(indentation, end) if is_new else end)

    def _has_more_than(self, indentation: float) -> bool:
        if not self._lines:
            return False
        start = self._lines[-1][0]
        return self._indentation(start) + self._text.startswith("- ", start) / 2 > indentation

    def _take_lines_under(self, indentation: float, end: int) -> int:
        while self._lines and self._indentation(self._lines[-1][0]) > indentation:
            end = self._lines.pop()[1]
        return end

    def _scalar(self, setting: Setting, start: int, end: int) -> None:
        quoted = re.compile(_QUOTED).match(self._text, start, end)
        comment = re.compile(r"\s#[^\n]*+\Z").search(self._text, quoted.end() if quoted else start, end)
        if comment:
            setting.comments.append((comment.start() + 1, end))
            end = start + len(self._text[start : comment.start()].rstrip())
        setting.values.append(unquoted(self._text, start, end))
