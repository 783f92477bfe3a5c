"""What can be said about a prompt's tokens without the model's tokenizer."""

import re

# Tokenizers cut text into such pieces first, and no token spans two: letters, up to three digits, and
# punctuation. One mark before a word is left out, because it may join that word's token.
_PIECE = re.compile(r"[^\W\d_]{1,16}|\d{1,3}|[^\w\s]{1,16}+(?![^\W\d_])")
_SMALLEST_CONTEXT = 1_500
_CONTEXT_SIZES = {2**power for power in range(9, 21)}


def characters_in(context_tokens: int) -> int:
    """A prompt size that fits: a token holds 3 characters of code or more, and the answer needs room."""
    return context_tokens * 5 // 2


def was_cut(prompt: str, counted: int) -> bool:
    """Whether a server that `counted` so many tokens in the prompt has read only a part of it."""
    fills_a_context = counted in _CONTEXT_SIZES or counted + 1 in _CONTEXT_SIZES
    if fills_a_context:
        return len(prompt) > counted * 9 // 2
    if counted < _SMALLEST_CONTEXT:
        return False  # no model has so little: this server does not really count
    fewest = min(len(_PIECE.findall(prompt)) * 4 // 5, len(prompt) // 6)
    return counted < fewest
