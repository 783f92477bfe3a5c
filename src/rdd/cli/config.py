"""`rdd config`: the user's own defaults."""

from rdd.app import config
from rdd.cli.tree import Call, arg, command
from rdd.config import settings
from rdd.model.reply import Line, Reply

_KEY_HELP = f"one of {', '.join(config.KEYS)}"


@command("config get", arg("key", nargs="?", metavar="KEY", help=_KEY_HELP))
def get(call: Call) -> Reply:
    """Show your settings, or print the value of one."""
    current, overrides = config.current(), config.overrides()
    if call.key is not None:
        setting = current[config.known_key(call.key)]
        printed = "" if setting.value is None else f"{setting.value}\n"
        override = overrides.get(setting.key)
        about = {"key": setting.key, "value": setting.value, "override": override and override._asdict()}
        return Reply("config", _overridden(setting.key), about, document=printed)
    width = max(map(len, current)) + 2
    rows = [_row(setting, overrides.get(setting.key), width) for setting in current.values()]
    fields = {
        "path": settings.path(),
        "settings": {key: setting.value for key, setting in current.items()},
        "overrides": {key: override._asdict() for key, override in overrides.items()},
    }
    return Reply("config", [[(settings.path(), "dim")], *rows, *_hindrances()], fields)


@command(
    "config set",
    arg("key", metavar="KEY", help=_KEY_HELP),
    arg("value", metavar="VALUE", help="its new value; times are in seconds"),
)
def set_(call: Call) -> Reply:
    """Change one setting, for all your repositories."""
    saved = config.change(call.key, call.value, call.cwd or ".")
    lines = [f"{saved.key} is now {saved.value}.", *_overridden(saved.key), *_hindrances()]
    return Reply("saved", lines, {"key": saved.key, "value": saved.value})


@command("config unset", arg("key", metavar="KEY", help=f"{_KEY_HELP}, or a mistaken key in the file"))
def unset(call: Call) -> Reply:
    """Take one setting back to its default."""
    key, was_set = config.unset(call.key)
    said = f"{key} is no longer set." if was_set else f"{key} was not set."
    return Reply("saved", [said, *_overridden(key), *_hindrances()], {"key": key, "value": None})


@command("config reset")
def reset(call: Call) -> Reply:
    """Go back to the defaults, even from a broken file. The old file is kept beside it."""
    kept = config.reset()
    said = f"All settings are back at their defaults. The old file is {kept}" if kept else "Nothing was set."
    return Reply("saved", [said], {"kept": kept})


def _row(setting: config.Setting, override: config.Override | None, width: int) -> Line:
    name = (setting.key.ljust(width), "bold")
    if override:
        instead = "" if setting.value is None else f", which comes before the setting's {setting.value}"
        return [name, override.value, (f" (from {override.variable}{instead})", "dim")]
    if setting.value is None:
        return [name, ("(not set)", "dim")]
    if setting.is_default:
        return [name, str(setting.value), (" (default)", "dim")]
    return [name, str(setting.value)]


def _overridden(key: str) -> list[Line]:
    override = config.overrides().get(key)
    if not override:
        return []
    return [f"{override.variable} is set in this shell, and comes first: {override.value} holds here."]


def _hindrances() -> list[Line]:
    hindrances = config.hindrances()
    if hindrances.mistake:
        return [[("! ", "yellow"), hindrances.mistake]]
    if hindrances.has_idle_roles:
        return ["What is set for one role counts only once `reviewer` names one that runs a model."]
    return []
