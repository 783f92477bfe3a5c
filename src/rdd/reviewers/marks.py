"""Marks through a prompt, which the reply lists. A server that cuts a prompt in silence loses some of them.

Each mark and its place follow from the text before it alone, so prompts that begin alike still do.
"""

import hashlib
import re
from collections.abc import Sequence
from typing import NamedTuple

SPACING = 4_000
_PIECE = re.compile(r"[^\n]{0,2000}\n|[^\n]{1,2000}")  # a line, or a part of a very long one
_WORD = re.compile(r"(?<![0-9a-z])[0-9a-f]{4}(?![0-9a-z])")
_LISTED = re.compile(r""",\s*"marks"\s*:\s*\[[^\[\]]*\]|"marks"\s*:\s*\[[^\[\]]*\]\s*,?""")
_LINE_LENGTH = len("MARK 3f9a\n")
_REQUEST = (
    "This message has lines that hold only the word MARK and a code of four characters, from its first line "
    "to its last. They are no part of the text around them. To show that all of it reached you, add the key "
    '"marks" to your JSON object, whatever else it holds, with a list of every such code.\n'
)
_EARLIER_TOO = "List those of all my earlier messages too.\n"
_REMINDER = 'Your last reply left some of those codes out of "marks". Go through this message for them.\n'


class Marked(NamedTuple):
    text: str
    marks: list[str]

    def missing_from(self, reply: str) -> list[str]:
        """A model cannot know a mark that it was not shown, so any mention counts, however it is spelled."""
        mentioned = set(_WORD.findall(reply.lower()))
        return [mark for mark in self.marks if mark not in mentioned]


def marked(prompt: str, with_reminder: bool = False, after: Sequence[str] = ()) -> Marked:
    """`after` are the marks of the conversation so far. A server may drop its early messages."""
    text = prompt + "\n" + _REQUEST
    if after:
        text += _EARLIER_TOO
    if with_reminder:
        text += _REMINDER
    so_far = hashlib.sha256("".join(after).encode())
    lines, marks = [], list(after)
    for section in ["", *_sections(text)]:
        so_far.update(section.encode(errors="replace"))
        marks.append(so_far.hexdigest()[:4])
        if section and not section.endswith("\n"):
            section += "\n"
        lines.append(f"{section}MARK {marks[-1]}\n")
    return Marked("".join(lines), marks)


def marked_length(start: str) -> int:
    """Of the first lines of a prompt, once that is marked."""
    length = _LINE_LENGTH + len(start)
    for section in _sections(start):
        if len(section) >= SPACING:
            length += _LINE_LENGTH + (not section.endswith("\n"))
    return length


def without_marks(reply: str, marks: Sequence[str]) -> str:
    """For the next turn, in which the model could copy them from its own reply, and hide a cut."""
    reply = _LISTED.sub("", reply.rpartition("</think>")[2])
    return re.sub(rf"(?i)(?<![0-9a-z])({'|'.join(marks)})(?![0-9a-z])", "…", reply)


def _sections(text: str) -> list[str]:
    sections, start = [], 0
    for piece in _PIECE.finditer(text):
        if piece.end() - start >= SPACING or piece.end() == len(text):
            sections.append(text[start : piece.end()])
            start = piece.end()
    return sections
