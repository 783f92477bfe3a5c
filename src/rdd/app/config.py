"""Read and change the user's own defaults."""

import os
from typing import NamedTuple

import msgspec

from rdd import reviewers
from rdd.app.reviewing.options import reviewers_by_role
from rdd.config import settings
from rdd.model.advice import Command, Refusal
from rdd.model.reviewer import BUILTIN, ChosenReviewer
from rdd.reviewers.address import Address
from rdd.secrets import redact
from rdd.support.text import nearest

Value = str | float | None
_FIELDS = {field.name: field for field in msgspec.structs.fields(settings.Settings) if field.name != "format"}
KEYS = list(_FIELDS)
_VARIABLES = {"reviewer": "RDD_REVIEWER", "openai_base_url": "OPENAI_BASE_URL"}  # each comes before its key


class Setting(NamedTuple):
    key: str
    value: Value

    @property
    def is_default(self) -> bool:
        return bool(self.value == _FIELDS[self.key].default)


class Override(NamedTuple):
    """A variable of the environment that holds in place of a setting."""

    variable: str
    value: str  # fit to show


class Hindrances(NamedTuple):
    """What keeps the settings from taking effect."""

    mistake: str | None  # in the file
    has_idle_roles: bool = False  # a role has a reviewer, but no review runs models


def current() -> dict[str, Setting]:
    loaded = settings.load()
    return {key: Setting(key, _whole_if_possible(getattr(loaded, key))) for key in KEYS}


def change(typed_key: str, typed_value: str, cwd: str) -> Setting:
    """`cwd` is where the relative path of a reviewer's program starts."""
    key = known_key(typed_key)
    value = _converted(key, typed_value.strip())
    if key.endswith("reviewer"):
        value = _reviewer(key, str(value), cwd)
    settings.save(key, value)
    return Setting(key, value)


def unset(typed_key: str) -> tuple[str, bool]:
    """The key, and whether it was set. A mistaken key that is in the file can be removed too."""
    key = _spelling(typed_key)
    if os.path.exists(settings.path()):
        for spelling in (typed_key.lower(), key):
            if settings.save(spelling, None):
                return key, True
    return known_key(key), False


def reset() -> str | None:
    """Where the old file is kept, if there was one."""
    return settings.set_aside()


def overrides() -> dict[str, Override]:
    """By the key of the setting."""
    found = {}
    for key, variable in _VARIABLES.items():
        value = os.environ.get(variable, "").strip()
        if key == "openai_base_url":
            value = Address(value).shown
        if value:
            found[key] = Override(variable, redact(value))
    return found


def hindrances() -> Hindrances:
    try:
        loaded = settings.load()
    except Refusal as refusal:
        return Hindrances(refusal.message)
    main = ChosenReviewer((os.environ.get("RDD_REVIEWER") or loaded.reviewer or BUILTIN.name).lower())
    return Hindrances(None, bool(reviewers_by_role(loaded)) and not main.is_run_by_rdd)


def known_key(typed: str) -> str:
    key = _spelling(typed)
    if key not in KEYS:
        raise _wrong_usage(f"{key!r} is not a setting; the nearest is {nearest(key, KEYS)!r}.")
    return key


def _spelling(typed: str) -> str:
    return typed.strip().lower().replace("-", "_")


def _converted(key: str, typed: str) -> Value:
    if not typed or not typed.isprintable():
        raise _wrong_usage(f"{key} must be one line of text.")
    try:
        return _whole_if_possible(msgspec.convert(typed, _FIELDS[key].type, strict=False))
    except msgspec.ValidationError:
        form = msgspec.json.schema(_FIELDS[key].type)
        raise _wrong_usage(f"{key} must be {form.get('anyOf', [form])[0]['description']}.") from None


def _reviewer(key: str, typed: str, cwd: str) -> str:
    from rdd.reviewers.command import anchored

    name = reviewers.canonical(typed, instead=lambda close: Command("config", "set", key, close))
    return anchored(name, cwd) if name.startswith("command:") else name


def _whole_if_possible(value: Value) -> Value:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _wrong_usage(message: str) -> Refusal:
    return Refusal("usage", message, next=Command("config", "set", "--help"), exit_code=2)
