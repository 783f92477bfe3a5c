"""`rdd config`: the user's own defaults."""

import os

import msgspec

from rdd import reviewers
from rdd.cli.tree import Call, arg, command, wrong_usage
from rdd.config import settings
from rdd.model.advice import Command, Refusal
from rdd.model.reply import Line, Reply
from rdd.support.text import nearest

_FIELDS = {field.name: field for field in msgspec.structs.fields(settings.Settings) if field.name != "format"}
_KEY_HELP = f"one of {', '.join(_FIELDS)}"


def _spelling(typed: str) -> str:
    return typed.strip().lower().replace("-", "_")


@command("config get", arg("key", nargs="?", type=_spelling, metavar="KEY", help=_KEY_HELP))
def get(call: Call) -> Reply:
    """Show your settings, or print the value of one."""
    current = settings.load()
    values = {key: _plain(getattr(current, key)) for key in _FIELDS}
    if call.key is not None:
        value = values[_known(call.key)]
        printed = "" if value is None else f"{value}\n"
        return Reply("config", fields={"key": call.key, "value": value}, document=printed)
    lines: list[Line] = [[(settings.path(), "dim")]]
    for key, value in values.items():
        note = "(not set)" if value is None else " (default)" * (value == _FIELDS[key].default)
        lines.append([(f"{key:21}", "bold"), "" if value is None else str(value), (note, "dim")])
    return Reply("config", lines + _notes(), {"path": settings.path(), "settings": values})


@command(
    "config set",
    arg("key", type=_spelling, metavar="KEY", help=_KEY_HELP),
    arg("value", metavar="VALUE", help="its new value; times are in seconds"),
)
def set_(call: Call) -> Reply:
    """Change one setting, for all your repositories."""
    key, typed = _known(call.key), call.value.strip()
    if not typed or not typed.isprintable():
        raise wrong_usage(f"{key} must be one line of text.", Command("config", "set", "--help"))
    try:
        value = _plain(msgspec.convert(typed, _FIELDS[key].type, strict=False))
    except msgspec.ValidationError:
        form = msgspec.json.schema(_FIELDS[key].type)
        message = f"{key} must be {form.get('anyOf', [form])[0]['description']}."
        raise wrong_usage(message, Command("config", "set", "--help")) from None
    if key == "reviewer":
        value = _reviewer(typed, call.cwd or ".")
    settings.save(key, value)
    return Reply("saved", [f"{key} is now {value}.", *_notes()], {"key": key, "value": value})


@command("config unset", arg("key", metavar="KEY", help=f"{_KEY_HELP}, or a mistaken key in the file"))
def unset(call: Call) -> Reply:
    """Take one setting back to its default."""
    key = _spelling(call.key)
    spellings = (call.key.lower(), key) if os.path.exists(settings.path()) else ()
    removed = any(settings.save(spelling, None) for spelling in spellings)
    said = f"{key} is no longer set." if removed else f"{_known(key)} was not set."
    return Reply("saved", [said, *_notes()], {"key": key, "value": None})


@command("config reset")
def reset(call: Call) -> Reply:
    """Go back to the defaults, even from a broken file. The old file is kept beside it."""
    kept = settings.set_aside()
    said = f"All settings are back at their defaults. The old file is {kept}" if kept else "Nothing was set."
    return Reply("saved", [said], {"kept": kept})


def _known(key: str) -> str:
    if key not in _FIELDS:
        message = f"{key!r} is not a setting; the nearest is {nearest(key, _FIELDS)!r}."
        raise wrong_usage(message, Command("config", "set", "--help"))
    return key


def _reviewer(typed: str, place: str) -> str:
    from rdd.reviewers.command import anchored

    name = reviewers.canonical(typed, instead=lambda close: Command("config", "set", "reviewer", close))
    return anchored(name, place) if name.startswith("command:") else name


def _plain(value: str | float | None) -> str | float | None:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _notes() -> list[Line]:
    """What keeps the settings from taking effect."""
    try:
        current = settings.load()
    except Refusal as refusal:
        return [[("! ", "yellow"), refusal.message]]
    overrides = {"RDD_REVIEWER": current.reviewer, "OPENAI_BASE_URL": current.openai_base_url}
    return [
        f"{variable} is set in this shell, and comes first."
        for variable, value in overrides.items()
        if value and os.environ.get(variable)
    ]
