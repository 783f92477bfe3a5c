"""Read the body that a chat-completions endpoint sent: one JSON object, or a stream of them."""

import zlib
from typing import Any

from msgspec import Struct

from rdd.reviewers.wire import decoded, dig, dollars, total

USUAL_BOUND, WIDE_BOUND = 2_048, 32_768  # the tokens that a request allows an answer


class Completion(Struct):
    text: str | None = None  # None if the body held no message
    refusal: str = ""
    finish_reason: str | None = None
    error: Any = None  # a table or a string. Gateways send one under HTTP 200 too.
    usage: Any = None
    broke_off: bool = False
    thoughts: str = ""  # where the server keeps them apart
    is_from_ollama: bool = False

    @property
    def input_tokens(self) -> int | None:
        """Some gateways leave what came from a cache out of `prompt_tokens`. Others include it."""
        counted = total(dig(self.usage, "prompt_tokens"))
        cached = total(self.cached_tokens, dig(self.usage, "cache_creation_input_tokens"))
        if counted is not None and cached and cached > counted:
            return counted + cached
        return counted

    @property
    def output_tokens(self) -> int | None:
        return total(dig(self.usage, "completion_tokens"))

    @property
    def cached_tokens(self) -> int | None:
        as_openai_has_it = total(dig(self.usage, "prompt_tokens_details", "cached_tokens"))
        return total(dig(self.usage, "cache_read_input_tokens")) or as_openai_has_it

    @property
    def cost(self) -> float | None:
        return dollars(dig(self.usage, "cost"))

    @property
    def hit_a_bound(self) -> bool:
        """Servers say "length" for a full context too. People set round limits, so the counts tell which."""
        written = self.output_tokens
        if self.finish_reason != "length" or not written:
            return False
        if written in (USUAL_BOUND, WIDE_BOUND):
            return True
        fills_a_context = ((self.input_tokens or 0) + written + 1) % 256 <= 2  # give or take a token
        return (written % 10 == 0 or written % 16 == 0) and not fills_a_context

    @property
    def repeats_itself(self) -> bool:
        """A real answer's end packs to a third of its size or so, and a loop's to far less."""
        end = (self.thoughts + (self.text or ""))[-4_000:].encode(errors="replace")
        return len(zlib.compress(end)) < len(end) / 8


def read(body: bytes) -> Completion:
    whole = decoded(body)
    if isinstance(whole, list):  # as Gemini sends an error
        return _joined(whole, "message")
    if whole is not None:
        return _joined([whole], "message")
    # Some gateways stream, whatever they are told.
    events = [line.removeprefix(b"data:").strip() for line in body.splitlines() if line.startswith(b"data:")]
    completion = _joined([decoded(event) for event in events], "delta")
    completion.broke_off = not completion.finish_reason and b"[DONE]" not in events
    return completion


def _joined(chunks: list[Any], key: str) -> Completion:
    completion = Completion()
    texts = []
    for chunk in chunks:
        choice = dig(chunk, "choices", 0)
        message = dig(choice, key)
        if message:
            texts.append(_text_of(dig(message, "content")))
            completion.refusal += str(dig(message, "refusal") or "")
            completion.thoughts += str(dig(message, "reasoning_content") or dig(message, "reasoning") or "")
        completion.finish_reason = dig(choice, "finish_reason") or completion.finish_reason
        completion.error = dig(chunk, "error") or dig(choice, "error") or completion.error
        completion.usage = dig(chunk, "usage") or completion.usage
        completion.is_from_ollama |= dig(chunk, "system_fingerprint") == "fp_ollama"
    completion.text = "".join(texts) if texts else None
    return completion


def _text_of(content: Any) -> str:
    if isinstance(content, list):
        return "".join(str(dig(part, "text") or "") for part in content)
    return str(content or "")
