"""The user's own folders. Spelled out because importing platformdirs would use up a hook's time budget."""

import os
import sys


def config_folder() -> str:
    return _folder("XDG_CONFIG_HOME", ".config", "APPDATA")


def data_folder() -> str:
    return _folder("XDG_DATA_HOME", ".local/share", "LOCALAPPDATA")


def _folder(xdg_variable: str, xdg_default: str, windows_variable: str) -> str:
    home = os.path.expanduser("~")
    usual = {
        "win32": os.environ.get(windows_variable, home),
        "darwin": os.path.join(home, "Library", "Application Support"),
    }.get(sys.platform, os.path.join(home, xdg_default))
    chosen = os.environ.get(xdg_variable, "")
    return os.path.join(chosen if os.path.isabs(chosen) else usual, "rdd")


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """Replace a file whole or not at all. A symlink's target is replaced, and its permissions are kept."""
    target = os.path.realpath(path)
    os.makedirs(os.path.dirname(target), exist_ok=True)
    draft = f"{target}.rdd-{os.urandom(4).hex()}"
    try:
        with open(draft, "xb") as file:
            if os.path.exists(target):
                os.chmod(draft, os.stat(target).st_mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    finally:
        if os.path.exists(draft):
            os.unlink(draft)
