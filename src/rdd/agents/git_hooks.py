"""The gates as git hooks. A hook that was there first keeps running."""

import os
import re
import shlex
from pathlib import Path

from rdd.agents.install_target import InstallTarget

GATES = ("pre-commit", "pre-push")
SET_ASIDE = ".before-rdd"
_SHELL = re.compile(r"#! ?\S*/(env )?(ba|da|k|z)?sh\b.*\n")


def script(gate: str, program: list[str]) -> str:
    run = f"{shlex.join([*program, 'review', 'validate', '--gate', gate])} || :"
    lines = [f"if command -v {shlex.quote(program[0])} >/dev/null; then {run}; fi"]
    if gate == "pre-push":  # git sends the refs once, and the rest of the hook needs them too
        again = 'if [ -n "$rdd_refs" ]; then exec <<RDD_REFS\n$rdd_refs\nRDD_REFS\nfi'
        lines = ["rdd_refs=$(cat)", again, *lines, again]
    return "\n".join([*lines, f'if [ -x "$0{SET_ASIDE}" ]; then exec "$0{SET_ASIDE}" "$@"; fi'])


def aside(hook: Path) -> Path:
    return hook.with_name(hook.name + SET_ASIDE)


def cannot_take_block(target: InstallTarget, hook: Path) -> bool:
    """A link, a hook that is switched off, or one that is no shell script."""
    if hook.is_symlink() or not hook.exists():
        return hook.is_symlink()
    text = target.read(hook) or ""
    return "# rdd:begin" not in text and not (_SHELL.match(text) and os.access(hook, os.X_OK))


def require_nothing_aside(hook: Path) -> None:
    """There is room for one earlier hook: a second would overwrite it, or keep it from coming back."""
    if os.path.lexists(aside(hook)):
        raise ValueError(f"join it with your earlier hook, {aside(hook).name}, and delete that")


def put_back(hook: Path) -> None:
    """Once rdd's own hook is gone, the one that was set aside returns."""
    if os.path.lexists(aside(hook)) and not os.path.lexists(hook):
        os.rename(aside(hook), hook)
