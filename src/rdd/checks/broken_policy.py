"""A policy that rdd cannot read. Once it is merged, every review in the repository is refused."""

import re

from rdd.checks.hit import Hit
from rdd.config import policy
from rdd.model.advice import Refusal
from rdd.model.change import FileChange
from rdd.model.readable import Form

_NOT_UTF_8 = b"\xff"


def hits(file: FileChange) -> list[Hit]:
    if file.path != policy.PATH or not file.edit.after:
        return []
    # A change shows UTF-16 as text, but the policy's reader takes only UTF-8.
    is_readable = not file.unread and file.form not in (Form.UTF_16, Form.UTF_32)
    try:
        policy.parse(file.new_bytes if is_readable else _NOT_UTF_8, "The policy")
    except Refusal as refusal:
        claim = "The policy is not a text file of at most 1 MiB." if file.unread else refusal.message
        fix = "Correct it. Once it is merged as it is, every review is refused."
        return [Hit("broken-policy", _line_of_mistake(file, claim), "blocker", claim, fix)]
    return []


def _line_of_mistake(file: FileChange, message: str) -> int:
    """The line that the message names, or else a changed line with the key that it names."""
    named = re.search(r"\(at line (\d+)", message)
    if named:
        return min(int(named[1]), len(file.new_lines))
    changed = file.changed("new")
    for key in re.findall(r"(\w+)(?:\[\d+\])?`", message):
        for number, line in changed:
            if re.match(rf"[\s\[]*+{key}\b", line, re.IGNORECASE):
                return number
    return changed[0][0] if changed else 1
