"""The conditions on changed lines, each with the start of what it guards. Comments and strings are out."""

import re

from msgspec import Struct

from rdd.syntax.parse import Source

_CONDITION = r"\b(?:if|elif|elsif|elseif|unless|guard|while|assert)\b"
_EXIT = (
    r"\b(?:throw|raise|return|continue|break|goto|abort|panic|bail|die|exit|next(?!\()|fail|assert|halt)\b"
)
_REJECTION = (
    r"(?i)throw|raise|abort|panic|bail|goto|reject|err|fail|invalid|exception|deny|forbid|\bdie\b|\bhalt\b"
    r"|not_?found|denied|unauthori"
    r"|return\W{1,3}(?:false|-1|-E)|\b4[012]\d\b|exit\W1"
)
_PASSES_ON_AN_ERROR = (
    r"if ?\(?(?:err|error|result|ret|rc)(?: != (?:nil|0))?\)?(?: \{| throw err\w{0,2};?)?"
    r"|if err != nil && !(?:errors|os)\.Is.*+"
    r"|if (?:\w++, )?err :?= (?![\w.]{0,80}?(?i:valid|verif|check|ensure|compare|limit|auth|allow)).{1,300}?"
    r"; err != nil \{"
)
_MOST_LINES, _MOST_LINES_OF_A_CONDITION = 8, 4


class Conditional(Struct, frozen=True):
    at: int
    condition: str
    exits: bool  # it skips the code that follows
    rejects: bool  # and does so with an error
    body: list[int]


def branches(source: Source, changed: list[int]) -> list[Conditional]:
    starts = {_start_of_condition(source.bare, at) for at in changed}
    found = [_branch(source, start) for start in sorted(at for at in starts if at is not None)]
    return [branch for branch in found if not re.fullmatch(_PASSES_ON_AN_ERROR, branch.condition)]


def _branch(source: Source, start: int) -> Conditional:
    bare = source.bare[start : start + _MOST_LINES + 1]
    code = source.code[start : start + _MOST_LINES + 1]
    head = _lines_of_condition(bare)
    body = _body(bare, head)
    # An exit in a nested block depends on that block's condition, so only the body's own level counts.
    own = [*range(head), *(at for at in body if _indent(bare[at]) <= _indent(bare[body[0]]))]
    exits = any(re.search(_EXIT, bare[at]) for at in own)
    rejects = exits and bool(re.search(_REJECTION, " ".join(code[at] for at in own)))
    condition = " ".join(" ".join(code[:head]).split())
    return Conditional(start, condition, exits, rejects, [start + at for at in body])


def _lines_of_condition(bare: list[str]) -> int:
    count = 1
    while count < len(bare) and _continues(bare[:count]):
        count += 1
    return count


def _body(bare: list[str], start: int) -> list[int]:
    """The lines from `start` on that are indented under the first."""
    body = []
    for at in range(start, len(bare)):
        if bare[at].strip() in ("", "{"):
            continue
        if _indent(bare[at]) <= _indent(bare[0]):
            break
        body.append(at)
    return body


def _start_of_condition(bare: list[str], at: int) -> int | None:
    has_condition = re.compile(_CONDITION).search
    for start in range(at, max(at - _MOST_LINES_OF_A_CONDITION, -1), -1):
        if has_condition(bare[start]):
            return start if start == at or _continues(bare[start:at]) else None
    return None


def _continues(lines: list[str]) -> bool:
    text = "".join(lines).rstrip()
    return (text.count("(") > text.count(")") and not text.endswith("{")) or text.endswith(("&&", "||", "\\"))


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs())
