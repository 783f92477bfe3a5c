"""The conditions on changed lines, each with the start of what it guards. Comments and strings are out."""

import re
from typing import NamedTuple

from rdd.risk.syntax import Source

_CONDITION = r"\b(?:if|elif|elsif|elseif|unless|guard|while|assert)\b"
_EXIT = (
    r"\b(?:throw|raise|return|continue|break|goto|abort|panic|bail|die|exit|next(?!\()|fail|assert|halt)\b"
)
_REJECTION = (
    r"(?i)throw|raise|abort|panic|bail|goto|reject|err|fail|invalid|exception|deny|forbid|\bdie\b|\bhalt\b"
    r"|not_?found|denied|unauthori"
    r"|return\W{1,3}(?:false|-1|-E)|\b4[012]\d\b|exit\W1"
)
_PASSES_ON_AN_ERROR = r"if ?\(?(?:err|error|result|ret|rc)(?: != (?:nil|0))?\)?(?: \{)?"
_MOST_LINES, _MOST_LINES_OF_A_CONDITION = 8, 4


class Branch(NamedTuple):
    at: int
    condition: str
    exits: bool  # it skips the code that follows
    rejects: bool  # and does so with an error
    body: list[int]


def branches(source: Source, changed: list[int]) -> list[Branch]:
    starts = {start for at in changed if (start := _start_of_condition(source.bare, at)) is not None}
    found = [_branch(source, start) for start in sorted(starts)]
    return [branch for branch in found if not re.fullmatch(_PASSES_ON_AN_ERROR, branch.condition)]


def _branch(source: Source, start: int) -> Branch:
    bare = source.bare[start : start + _MOST_LINES + 1]
    end = 1
    while end < len(bare) and _continues(bare[:end]):
        end += 1
    condition, opens = " ".join(" ".join(source.code[start : start + end]).split()), end
    while end < len(bare) and (bare[end].strip() in ("", "{") or _indent(bare[end]) > _indent(bare[0])):
        end += 1
    body = [at for at in range(opens, end) if bare[at].strip() not in ("", "{")]
    # What a nested block does is that block's business.
    own = [*range(opens), *(at for at in body if _indent(bare[at]) <= _indent(bare[body[0]]))]
    exits = any(re.search(_EXIT, bare[at]) for at in own)
    rejects = exits and bool(re.search(_REJECTION, " ".join(source.code[start + at] for at in own)))
    return Branch(start, condition, exits, rejects, [start + at for at in body])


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
