"""What every reviewer is given, and gives back."""

from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from rdd.model.cost import Tokens, Usage
from rdd.model.job import Role

if TYPE_CHECKING:
    from rdd.config.settings import Settings

# Takes the place of an agent's own system prompt, which is about editing files with tools.
SYSTEM = "You review code changes. You have no tools. Reply only in the form that the request describes."


class Setup(Struct, frozen=True):
    name: str
    model: str | None
    timeout: float
    settings: "Settings"
    cwd: str | None  # the value of --cwd


class Request(Struct, frozen=True):
    role: Role
    lens: str
    finding_ids: list[str]
    prompt: str  # complete, and starting with fixed text, so that no agent takes it for a command


class Answer(Struct, frozen=True):
    text: str
    characters: int = 0  # of prompts that rdd sent for it, in all its tries
    # Each of these is None where the reviewer does not tell.
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None  # those of the input that were read from a cache
    cost: float | None = None  # in US dollars

    @property
    def usage(self) -> Usage:
        is_told = self.input_tokens is not None
        tokens = Tokens(self.input_tokens or 0, self.output_tokens or 0) if is_told else None
        return Usage(self.characters, tokens, self.cached_tokens, self.cost)


class Reviewer(Protocol):
    def ask(self, request: Request) -> Answer:
        """One model run. Several threads may ask at once. Any failure is a Refusal."""
