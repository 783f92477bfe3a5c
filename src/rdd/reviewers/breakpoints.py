"""Where a model's provider is asked to cache a prompt. A write costs more than plain input does.

Anthropic and GPT-5.6 charge 1.25 times the input price for one. So it is asked for in two places only: where
the shared text ends, if another lens will read it, and where a turn ends, if a look may follow. The second
pays once about three turns in ten ask for a look.
"""

from collections.abc import Mapping

Breakpoint = Mapping[str, object]  # the field that marks a part as the end of a prefix to cache
ANTHROPIC: Breakpoint = {"cache_control": {"type": "ephemeral"}}
OPENAI: Breakpoint = {"prompt_cache_breakpoint": {"mode": "explicit"}}


def text_parts(
    text: str, breakpoint: Breakpoint, shared_length: int = 0, at_end: bool = False
) -> list[dict[str, object]]:
    """The content of one user's message, so the change never gets the standing of a system prompt."""
    shared: dict[str, object] = {"type": "text", "text": text[:shared_length], **breakpoint}
    rest: dict[str, object] = {"type": "text", "text": text[shared_length:]}
    if at_end:
        rest |= breakpoint
    return [part for part in (shared, rest) if part["text"]]
