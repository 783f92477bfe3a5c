"""What every reviewer is given, and gives back."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from rdd.model.cost import Tokens, Usage
from rdd.model.job import Role

if TYPE_CHECKING:
    from rdd.config.settings import Settings

# Takes the place of an agent's own system prompt, which is about editing files with tools.
SYSTEM = "You review code changes. You have no tools. Reply only in the form that the request describes."

# A head start, in seconds, for a reviewer that tells when its model begins, and for one that cannot.
UNTIL_IT_RESPONDS, TIME_TO_READ = 30, 5


class Setup(Struct, frozen=True):
    name: str
    model: str | None
    timeout: float
    settings: "Settings"
    cwd: str | None  # the value of --cwd


class Conversation(Struct, frozen=True, kw_only=True):
    """What a reviewer needs to go on after a look. Only the one that made it reads it."""

    folder: str = ""  # an agent's files for it
    session: str = ""  # that agent's name for it
    answers: tuple["Answer", ...] = ()  # as that agent reported them
    messages: tuple[str, ...] = ()  # an endpoint keeps nothing: ours and its own, in turn
    marks: tuple[str, ...] = ()  # of those messages


class Request(Struct, frozen=True):
    role: Role
    lens: str
    finding_ids: list[str]
    prompt: str  # complete, and starting with fixed text, so that no agent takes it for a command
    shared_length: int = 0  # so much of its start is sent by other runs too, so a cache of it will be read
    cache_key: str = ""  # the same for all those runs
    may_look: bool = False  # then another turn may follow, and read this one from a cache
    conversation: Conversation | None = None  # of the answer that was a look
    news: str = ""  # the next turn of that conversation, which can be sent in place of the prompt
    on_response: Callable[[], None] | None = None  # for when the model begins, if other runs wait for that

    @property
    def unsent(self) -> str:
        return self.news if self.conversation else self.prompt

    def afresh(self) -> "Request":
        return replace(self, conversation=None, news="")


class Answer(Struct, frozen=True):
    text: str
    characters: int = 0  # of prompts that rdd sent for it, in all its tries
    conversation: Conversation | None = None  # None if this reviewer cannot go on from here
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


class Reviewer(ABC):
    # A cache entry can be read only once the response that writes it has begun. So runs that share a prefix
    # wait for the first of them: until it responds, or for so many seconds.
    head_start: float = 0

    @abstractmethod
    def ask(self, request: Request) -> Answer:
        """One model run. Several threads may ask at once. Any failure is a Refusal."""

    def close(self) -> None:
        """Leave nothing behind."""
        return
