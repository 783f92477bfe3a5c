"""What to do next, as values, so that an audit can find the advice and a test can run it.

Hooks import this on every agent turn, so it imports nothing.
"""

from __future__ import annotations


class Command:
    """A command that a message names: words for rdd itself, or for another `program`."""

    def __init__(self, *words: str, program: str | None = None) -> None:
        self.words = words
        self.program = program


class Again(Command):
    """The command that is running now, with `words` added and the flags in `without` dropped."""

    def __init__(self, *words: str, without: tuple[str, ...] = ()) -> None:
        super().__init__(*words)
        self.without = without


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
        self.needs = "person" if choices and not (next or needs) else needs
        self.next = next or (None if choices else Again())
        self.choices = choices or []
        self.exit_code = exit_code
