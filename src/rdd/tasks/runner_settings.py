"""A test runner's settings. They can put an old test out of the way without touching it."""

import configparser
import io
import json
import posixpath
import re
from typing import Any

_OWN_FILES = re.compile(
    r"(?:^|/)(?:\.?pytest\.(?:ini|toml)|tox\.ini|(?:site|user)customize\.py|\.rspec|\.mocharc\.\w+"
    r"|(?:jest|vitest|vite)\.(?:config|setup)\.\w+|phpunit\.xml(?:\.dist)?|junit-platform\.properties)$"
)
_SHARED_FILES = ("pyproject.toml", "setup.cfg", "package.json")  # they hold much else, which must stay new


def is_own_file(path: str) -> bool:
    return bool(_OWN_FILES.search(path))


def may_be_in(path: str) -> bool:
    return is_own_file(path) or posixpath.basename(path) in _SHARED_FILES


def put_back(path: str, old: bytes, new: bytes | None) -> bytes | None:
    """The new file with the old settings. None if they are the same, or the file does not parse."""
    if is_own_file(path) or new is None:
        return old
    try:
        before, now = old.decode("utf-8-sig"), new.decode("utf-8-sig")
        if path.endswith(".toml"):
            text = _in_pyproject(before, now)
        elif path.endswith(".json"):
            text = _in_package_json(before, now)
        else:
            text = _in_setup_cfg(before, now)
    except (ValueError, AttributeError, TypeError, configparser.Error):
        return None
    return None if text is None else text.encode()


def _in_pyproject(before: str, now: str) -> str | None:
    import tomlkit

    old, new = (tomlkit.parse(text).unwrap() for text in (before, now))
    differs = _copy(["pytest"], old.get("tool", {}), new.setdefault("tool", {}))
    return tomlkit.dumps(new) if differs else None


def _in_package_json(before: str, now: str) -> str | None:
    old, new = json.loads(before or "{}"), json.loads(now)
    old_scripts = old.get("scripts", {})
    test_scripts = [name for name in old_scripts if "test" in name]
    runner_differs = _copy(["jest", "mocha", "ava"], old, new)
    script_differs = _copy(test_scripts, old_scripts, new.setdefault("scripts", {}))
    return json.dumps(new, indent=2) + "\n" if runner_differs or script_differs else None


def _in_setup_cfg(before: str, now: str) -> str | None:
    old, new = configparser.RawConfigParser(), configparser.RawConfigParser()
    old.read_string(before)
    new.read_string(now)
    if not _copy(["tool:pytest"], old, new):
        return None
    text = io.StringIO()
    new.write(text)
    return text.getvalue()


def _copy(keys: list[str], old: Any, new: Any) -> bool:
    """Give `new` what `old` has under these keys. Returns whether that changed it."""
    differing = [key for key in keys if dict(old).get(key) != dict(new).get(key)]
    for key in differing:
        if key in old:
            new[key] = old[key]
        else:
            del new[key]
    return bool(differing)
