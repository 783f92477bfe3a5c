"""A plan as a diff for a person to read."""

import difflib

from rdd.agents.plan import InstallPlan
from rdd.support.secrets import redact
from rdd.support.text import printable


def diff(plan: InstallPlan) -> str:
    """With one line of context, and redacted: these files hold other servers' keys."""
    lines = []
    for write in plan.writes:
        name = plan.target.shown(write.file)
        sides = [[] if text is None else text.splitlines() for text in (write.before, write.after)]
        names = ["/dev/null" if text is None else name for text in (write.before, write.after)]
        if "\0" in (write.before or "") + (write.after or ""):
            lines.append(f"Binary files {names[0]} and {names[1]} differ")
        else:
            lines += difflib.unified_diff(sides[0], sides[1], names[0], names[1], n=1, lineterm="")
    return redact("".join(f"{printable(line)}\n" for line in lines))
