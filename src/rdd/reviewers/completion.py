"""Read the body that a chat-completions endpoint sent: one JSON object, or a stream of them."""

from typing import Any

from msgspec import Struct

from rdd.reviewers.wire import decoded, dig, total


class Completion(Struct):
    text: str | None = None  # None if the body held no message
    refusal: str = ""
    finish_reason: str | None = None
    error: Any = None  # a table or a string. Gateways send one under HTTP 200 too.
    usage: Any = None
    broke_off: bool = False

    @property
    def input_tokens(self) -> int | None:
        """Some gateways leave what came from a cache out of `prompt_tokens`. Others include it."""
        counted = total(dig(self.usage, "prompt_tokens"))
        cache_counts = ("cache_read_input_tokens", "cache_creation_input_tokens")
        cached = total(*(dig(self.usage, name) for name in cache_counts))
        cached = cached or total(dig(self.usage, "prompt_tokens_details", "cached_tokens"))
        if counted is not None and cached and cached > counted:
            return counted + cached
        return counted

    @property
    def output_tokens(self) -> int | None:
        return total(dig(self.usage, "completion_tokens"))


def read(body: bytes) -> Completion:
    whole = decoded(body)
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
        completion.finish_reason = dig(choice, "finish_reason") or completion.finish_reason
        completion.error = dig(chunk, "error") or dig(choice, "error") or completion.error
        completion.usage = dig(chunk, "usage") or completion.usage
    completion.text = "".join(texts) if texts else None
    return completion


def _text_of(content: Any) -> str:
    if isinstance(content, list):
        return "".join(str(dig(part, "text") or "") for part in content)
    return str(content or "")
