"""What to do next, as values, so that an audit can find the advice and a test can run it.

Hooks import this on every agent turn, so it imports nothing.
"""

from __future__ import annotations


class Command:
    """A command that a message names: words for rdd itself, or for another `program`."""

    def __init__(self, *words: str, program: str | None = None) -> None:
        self.words = words
        self.program = program


class Action(Command):
    """An rdd command by name and values, so that it can be printed or offered as an MCP tool call.

    `Action("task start", {"name": "login"}, phase="core")` prints as `rdd task start login --phase core`.
    """

    def __init__(self, name: str, positional: dict[str, str] | None = None, /, **options: object) -> None:
        self.name = name
        given = {key: value for key, value in options.items() if value is not None and value is not False}
        self.arguments: dict[str, object] = {**(positional or {}), **given}
        words = [*name.split(), *(positional or {}).values()]
        for key, value in given.items():
            words += _flag_words("--" + key.replace("_", "-"), value)
        super().__init__(*words)


def _flag_words(flag: str, value: object) -> list[str]:
    if value is True:
        return [flag]
    if isinstance(value, list | tuple):
        return [word for item in value for word in _flag_words(flag, item)]
    text = str(value)
    looks_like_a_flag = text.startswith("-") and text != "-"
    return [f"{flag}={text}"] if looks_like_a_flag else [flag, text]


class Again(Command):
    """The command that is running now, with `words` added and the flags in `without` dropped."""

    def __init__(self, *words: str, without: tuple[str, ...] = ()) -> None:
        super().__init__(*words)
        self.without = without

    @property
    def arguments(self) -> dict[str, object] | None:
        """What it adds, named as in an `Action`. None if that is more than flags and their values."""
        added: dict[str, object] = {}
        name = None
        for word in self.words:
            if word.startswith("--"):
                name = word.removeprefix("--").replace("-", "_")
                added[name] = True
            elif name:
                added[name], name = word, None
            else:
                return None
        return added


class Choice:
    """Something that only a person may decide."""

    def __init__(self, label: str, command: Command) -> None:
        self.label = label
        self.command = command


class Refusal(Exception):
    """A stop that carries its way out.

    `needs` is what must happen before `next` helps: edit, results, person, world, or None.
    With neither `next` nor `choices`, the way out is to run the same command again.
    """

    def __init__(
        self,
        code: str,
        message: str,
        *,
        needs: str | None = None,
        next: Command | None = None,
        choices: list[Choice] | None = None,
        exit_code: int = 3,
    ) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.needs = needs
        self.next = next
        if next is None and choices:
            self.needs = needs or "person"
        elif next is None:
            self.next = Again()
        self.choices = choices or []
        self.exit_code = exit_code
