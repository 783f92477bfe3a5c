"""A plan as a diff for a person to read."""

import difflib

from rdd.agents.plan import Plan
from rdd.support.secrets import redact
from rdd.support.text import printable


def diff(plan: Plan) -> str:
    """With one line of context, and redacted: these files hold other servers' keys."""
    lines = []
    for edit in plan.edits:
        name = plan.site.shown(edit.file)
        sides = [[] if text is None else text.splitlines() for text in (edit.before, edit.after)]
        names = ["/dev/null" if text is None else name for text in (edit.before, edit.after)]
        if "\0" in (edit.before or "") + (edit.after or ""):
            lines.append(f"Binary files {names[0]} and {names[1]} differ")
        else:
            lines += difflib.unified_diff(sides[0], sides[1], names[0], names[1], n=1, lineterm="")
    return redact("".join(f"{printable(line)}\n" for line in lines))
