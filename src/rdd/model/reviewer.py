"""Who reads a change."""

from msgspec import Struct


class ChosenReviewer(Struct, frozen=True):
    name: str = "builtin"
    model: str | None = None

    @property
    def is_builtin(self) -> bool:
        """Only the built-in checks run. No model reads the change."""
        return self.name == BUILTIN.name

    @property
    def is_host(self) -> bool:
        """The agent that called rdd fetches each prompt, and hands in the reply."""
        return self.name == HOST.name

    @property
    def is_run_by_rdd(self) -> bool:
        return not (self.is_builtin or self.is_host)


BUILTIN = ChosenReviewer("builtin")
HOST = ChosenReviewer("host")
