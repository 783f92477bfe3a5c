"""One marked block in someone else's text. `drop` undoes `put` to the byte."""

import re
from typing import NamedTuple

_NOTICE = "(rdd keeps this block up to date, unless you edit it)"


class Marks(NamedTuple):
    opening: str
    closing: str
    at_top: bool = False  # a script may end early, so the block goes after its first line

    def find(self, text: str) -> tuple[int, int] | None:
        """Raises ValueError unless there is no mark, or one of each in order."""
        pattern = rf"^\ufeff?[ \t]*({re.escape(self.opening)} rdd:(begin|end)\b[^\r\n]*)"
        marks = list(re.finditer(pattern, text, re.MULTILINE))
        if marks and [mark[2] for mark in marks] != ["begin", "end"]:
            raise ValueError("its rdd:begin and rdd:end marks are not one pair")
        if not marks:
            return None
        return marks[0].start(1), marks[1].end()

    def read(self, text: str) -> str | None:
        span = self.find(text)
        return span and "\n".join(re.split(r"\r?\n", text[span[0] : span[1]])[1:-1])

    def put(self, text: str, content: str) -> str:
        span = self.find(text)
        newline = _newline(text[span[0] :] if span else text)
        begin, end = f"{self.opening} rdd:begin {_NOTICE}", f"{self.opening} rdd:end"
        block = f"{begin}{self.closing}\n{content}\n{end}{self.closing}".replace("\n", newline)
        if span:
            return text[: span[0]] + block + text[span[1] :]
        if self.at_top and newline in text:
            first_line, rest = text.split(newline, 1)
            return newline.join([first_line, block, rest])
        if not text:
            return block + newline
        return text + newline + block + newline

    def drop(self, text: str) -> str:
        span = self.find(text)
        if not span:
            return text
        before, after = text[: span[0]], _after_newline(text[span[1] :])
        if self.at_top and before:
            return before + after
        # Take back the line break that `put` added, unless two of the user's lines would then be joined.
        if not after or before.endswith(("\n\n", "\n\r\n")):
            before = before.removesuffix(_newline(text[span[0] :]))
        return before + after


def _newline(text: str) -> str:
    return "\r\n" if text.partition("\n")[0].endswith("\r") and "\n" in text else "\n"


def _after_newline(text: str) -> str:
    return text[2:] if text.startswith("\r\n") else text.removeprefix("\n")


MARKDOWN = Marks("<!--", " -->")
SCRIPT = Marks("#", "", at_top=True)
