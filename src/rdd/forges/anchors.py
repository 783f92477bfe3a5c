"""Where in a pull request's diff a finding can be commented on."""

from rdd.forges.interface import Anchor
from rdd.model.change import FileChange, Side
from rdd.model.finding import Finding
from rdd.model.readable import Form

_CONTEXT_LINES = 3  # what a forge's diff shows around a change


def anchor_of(found: Finding, file: FileChange | None, last: int = 0) -> Anchor | None:
    """None for a finding outside the diff. It reaches to the line `last`, if the diff shows that far."""
    # A forge has other line numbers for a notebook, and no diff at all of UTF-16.
    if not file or file.form not in (Form.PLAIN, Form.ESCAPED) or file.path != found.path:
        return None
    shown = _lines_shown(file, found.side)
    if found.line not in shown:
        return None
    if last <= found.line or not shown.issuperset(range(found.line, last + 1)):
        last = found.line
    old_path = file.edit.before.path if file.edit.before else file.path
    old_line = _old_number(file, last) if found.side == "new" else 0
    return Anchor(file.path, old_path, found.side, found.line, last, old_line)


def _lines_shown(file: FileChange, side: Side) -> set[int]:
    if side == "old":  # an unchanged line counts as the new side's
        return {number for number, _ in file.changed("old")}
    return {
        index + 1
        for hunk in file.hunks
        for index in range(hunk.new.start - _CONTEXT_LINES, hunk.new.stop + _CONTEXT_LINES)
        if 0 <= index < len(file.new_lines)
    }


def _old_number(file: FileChange, line: int) -> int:
    """0 for an added line."""
    shift = 0
    for hunk in file.hunks:
        if line - 1 in hunk.new:
            return 0
        if hunk.new.stop < line:
            shift = hunk.old.stop - hunk.new.stop
    return line + shift
