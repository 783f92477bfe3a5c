"""What an endpoint must be told to cache a prompt. That follows from the model, behind any gateway."""

import re
from typing import NamedTuple

from rdd.reviewers import breakpoints
from rdd.reviewers.address import Address
from rdd.reviewers.breakpoints import Breakpoint, text_parts
from rdd.reviewers.interface import SYSTEM, Request

_GPT = re.compile(r"(?:^|/)gpt-(\d)(?:\.(\d+))?(?!\d)")
_FIRST_GPT_WITH_BREAKPOINTS = (5, 6)


class Caching(NamedTuple):
    """With neither, the endpoint caches by itself or not at all, and may refuse a field that it lacks."""

    takes_key: bool = False
    breakpoint: Breakpoint | None = None

    @property
    def needs_telling(self) -> bool:
        return self.takes_key or bool(self.breakpoint)

    def fields(self, texts: list[str], shared_length: int, request: Request) -> dict[str, object]:
        """`texts` are ours and the model's, in turn. The first begins with what other runs share."""
        messages: list[dict[str, object]] = [{"role": "system", "content": SYSTEM}]
        # The turn before this one was cached to its end, and is read from there.
        cached_to_the_end = {len(texts) - 3, len(texts) - 1} if request.may_look else {len(texts) - 3}
        for place, text in enumerate(texts):
            is_ours = place % 2 == 0
            content: object = text
            if is_ours and self.breakpoint:
                shared = shared_length if place == 0 else 0
                content = text_parts(text, self.breakpoint, shared, place in cached_to_the_end)
            messages.append({"role": "user" if is_ours else "assistant", "content": content})
        fields: dict[str, object] = {"messages": messages}
        if self.takes_key and request.cache_key:
            fields["prompt_cache_key"] = request.cache_key
        if self.breakpoint is breakpoints.OPENAI:  # or it writes each prompt to its end, at a price
            fields["prompt_cache_options"] = {"mode": "explicit"}
        return fields


def caching_at(address: Address, model: str | None) -> Caching:
    name = (model or "").lower()
    gpt = _GPT.search(name)
    if gpt and (int(gpt[1]), int(gpt[2] or 0)) >= _FIRST_GPT_WITH_BREAKPOINTS:
        return Caching(takes_key=True, breakpoint=breakpoints.OPENAI)
    if gpt or address.is_openai:
        return Caching(takes_key=True)
    if "claude" in name and address.host != "api.anthropic.com":  # its own compatible endpoint has no cache
        return Caching(breakpoint=breakpoints.ANTHROPIC)
    if name.startswith("qwen/") and address.host == "openrouter.ai":
        return Caching(breakpoint=breakpoints.ANTHROPIC)
    return Caching()
