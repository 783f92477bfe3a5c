"""What a review is expected to cost, and what it did."""

from collections.abc import Iterable

from msgspec import Struct


class Estimate(Struct, frozen=True):
    model_runs: int = 0
    tokens: int = 0  # of the first prompts. Looks and the refuter come on top.


class Tokens(Struct, frozen=True):
    input: int
    output: int


class Usage(Struct, frozen=True):
    """All but `characters` is None unless the reviewer tells it."""

    characters: int = 0
    tokens: Tokens | None = None
    cached_tokens: int | None = None
    cost: float | None = None  # in US dollars


def total(usages: Iterable[Usage]) -> Usage:
    usages = list(usages)
    tokens = [one.tokens for one in usages if one.tokens]
    cached = [one.cached_tokens for one in usages if one.cached_tokens is not None]
    costs = [one.cost for one in usages if one.cost is not None]
    return Usage(
        sum(one.characters for one in usages),
        Tokens(sum(one.input for one in tokens), sum(one.output for one in tokens)) if tokens else None,
        sum(cached) if cached else None,
        round(sum(costs), 6) if costs else None,
    )
