"""The gates as git hooks. A hook that was there first keeps running.

A shell script gets a block. Any other hook is set aside, and rdd's calls it. Such a hook may go by its own
name, look for files beside it, or be a relative link. So it keeps its name, in a folder next to the hooks
folder where links stand in for its old neighbours:

    hooks/pre-commit              rdd's
    hooks/helper.py
    hooks.before-rdd/pre-commit   the user's
    hooks.before-rdd/helper.py -> ../hooks/helper.py
"""

import os
import re
import shlex
from contextlib import suppress
from pathlib import Path

from rdd.agents.install_target import InstallTarget

GATES = ("pre-commit", "pre-push")
_SET_ASIDE = ".before-rdd"
_SHELL = re.compile(r"#! ?\S*/(env )?(ba|da|k|z)?sh\b.*\n")
# A script in another language that only starts as a shell script, to hand itself to its interpreter.
_RUNS_ITSELF = re.compile(r"""exec\b.*\s"?\$\{?0\}?"?\s""")

# git sends the refs once, and the rest of the hook needs them too.
_REFS_AGAIN = 'if [ -n "$rdd_refs" ]; then exec <<RDD_REFS\n$rdd_refs\nRDD_REFS\nfi'
# It also links the neighbours that came since the last sync. MSYS: Git for Windows would copy them.
_CALL_EARLIER_HOOK = """\
rdd_hooks=@FOLDER@
rdd_aside="${0%/*}/../$rdd_hooks.before-rdd"
for rdd_file in "${0%/*}"/*; do
  rdd_name=${rdd_file##*/}
  if [ "$rdd_file" -ef "$0" ]; then rdd_to=@GATE@; else rdd_to="../$rdd_hooks/$rdd_name"; fi
  [ -e "$rdd_aside/$rdd_name" ] ||
    MSYS=winsymlinks:nativestrict ln -s "$rdd_to" "$rdd_aside/$rdd_name" 2>/dev/null || :
done
case $0 in *.before-rdd/*) exec "${0%/*}/@GATE@" "$@" ;; esac # a link led back here
if [ -x "$rdd_aside/${0##*/}" ]; then "$rdd_aside/${0##*/}" "$@" || exit; fi"""


def script(hook: Path, program: list[str], calls_earlier_hook: bool) -> str:
    gate = hook.name
    validate = shlex.join([*program, "review", "validate", "--gate", gate])
    run = f"if command -v {shlex.quote(program[0])} >/dev/null; then {validate} || :; fi"
    steps = [f"case ${{0##*/}} in {gate}*) {run} ;; esac"]  # other hooks may be links to this file
    if calls_earlier_hook:
        steps.append(
            _CALL_EARLIER_HOOK.replace("@GATE@", gate).replace("@FOLDER@", shlex.quote(hook.parent.name))
        )
    if gate != "pre-push":
        return "\n".join(steps)
    return f"\n{_REFS_AGAIN}\n".join(["rdd_refs=$(cat)", *steps]) + f"\n{_REFS_AGAIN}"


def cannot_take_block(target: InstallTarget, hook: Path) -> bool:
    """A link, a hook that is switched off, or one that is no shell script."""
    if not os.path.lexists(hook):
        return False
    if hook.is_symlink():
        return True
    text = target.read(hook) or ""
    if "# rdd:begin" in text:
        return False
    is_shell_script = _SHELL.match(text) and not _RUNS_ITSELF.search(text[:2000])
    return not (is_shell_script and os.access(hook, os.X_OK) and hook.stat().st_nlink == 1)


def earlier_hook(hook: Path) -> Path | None:
    """The one that was set aside for this hook."""
    if os.path.lexists(_renamed(hook)):
        return _renamed(hook)
    aside = _aside_folder(hook.parent) / hook.name
    if aside.parent.is_symlink():
        return None
    return aside if os.path.lexists(aside) and not _stands_in(aside, hook.parent) else None


def require_nothing_aside(target: InstallTarget, hook: Path) -> None:
    """There is room for one earlier hook: a second would overwrite it, or keep it from coming back."""
    earlier = earlier_hook(hook)
    if earlier:
        raise ValueError(f"join it with your earlier hook, {target.shown(earlier)}, and delete that")


def set_aside(hook: Path) -> None:
    _move_aside(hook, hook)


def settle(hook: Path) -> None:
    """Put back an earlier hook once rdd's is gone, and bring the stand-ins for its neighbours up to date."""
    earlier = earlier_hook(hook)
    if earlier and not os.path.lexists(hook):
        os.rename(earlier, hook)
    elif earlier == _renamed(hook) and "rdd_aside=" in hook.read_text(errors="replace"):
        _move_aside(_renamed(hook), hook)
    hooks = hook.parent
    if _aside_folder(hooks).is_symlink() or not _aside_folder(hooks).is_dir():
        return
    if any(earlier_hook(hooks / gate) for gate in GATES):
        _link_neighbours(hooks)
    else:
        _remove_aside_folder(hooks)


def _aside_folder(hooks: Path) -> Path:
    return hooks.with_name(hooks.name + _SET_ASIDE)


def _renamed(hook: Path) -> Path:
    """Where the first release of rdd keeps an earlier hook."""
    return hook.with_name(hook.name + _SET_ASIDE)


def _move_aside(file: Path, hook: Path) -> None:
    folder = _aside_folder(hook.parent)
    if folder.is_symlink():  # a repository could track one that leads anywhere
        raise ValueError(f"{folder.name} is a link")
    folder.mkdir(exist_ok=True)
    os.replace(file, folder / hook.name)


def _stands_in(path: Path, hooks: Path) -> bool:
    if not path.is_symlink():
        return False
    leads_to = path.readlink().as_posix()
    return leads_to == f"../{hooks.name}/{path.name}" or (leads_to in GATES and path.name not in GATES)


def _link_neighbours(hooks: Path) -> None:
    for neighbour in hooks.iterdir():
        if neighbour.name.endswith(_SET_ASIDE):
            continue
        real = Path(os.path.realpath(neighbour))
        was_link_to_earlier_hook = real.parent == hooks and real.name in GATES and earlier_hook(real)
        leads_to = real.name if was_link_to_earlier_hook else f"../{hooks.name}/{neighbour.name}"
        with suppress(OSError):  # it is there already, or this user may not make links on Windows
            (_aside_folder(hooks) / neighbour.name).symlink_to(leads_to, neighbour.is_dir())


def _remove_aside_folder(hooks: Path) -> None:
    folder = _aside_folder(hooks)
    for path in folder.iterdir():
        if _stands_in(path, hooks):
            path.unlink()
        elif not os.path.lexists(hooks / path.name):  # the hook made it, beside itself
            os.rename(path, hooks / path.name)
    with suppress(OSError):
        folder.rmdir()
