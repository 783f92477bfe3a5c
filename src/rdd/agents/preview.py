"""A plan as a diff for a person to read."""

import difflib

from rdd.agents.plan import FileWrite, WritePlan
from rdd.secrets import redact
from rdd.support.text import printable


def diff(plan: WritePlan) -> str:
    """With one line of context, and redacted: these files hold other servers' keys."""
    lines = [line for write in plan.writes for line in _diff_lines(write, plan.target.shown(write.file))]
    return redact("".join(f"{printable(line)}\n" for line in lines))


def _diff_lines(write: FileWrite, name: str) -> list[str]:
    old_name = "/dev/null" if write.before is None else name
    new_name = "/dev/null" if write.after is None else name
    before, after = write.before or "", write.after or ""
    if "\0" in before or "\0" in after:
        return [f"Binary files {old_name} and {new_name} differ"]
    return list(
        difflib.unified_diff(before.splitlines(), after.splitlines(), old_name, new_name, n=1, lineterm="")
    )
