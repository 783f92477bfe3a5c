"""Any endpoint that speaks OpenAI's chat completions, local ones too."""

import os

import httpx

from rdd.model.advice import Refusal
from rdd.reviewers import completion, failures, tokens
from rdd.reviewers.completion import Completion
from rdd.reviewers.endpoint import Endpoint, Response
from rdd.reviewers.interface import SYSTEM, Answer, Request, Setup
from rdd.reviewers.wire import dig
from rdd.secrets import MARK

_OPENAI, _OPENAI_MODEL = "https://api.openai.com/v1", "gpt-5.5"
_TRY_ANOTHER = "The same prompt is likely to end the same way: name another model or reviewer."


class Provider:
    def __init__(self, setup: Setup) -> None:
        self.base = (os.environ.get("OPENAI_BASE_URL") or setup.settings.openai_base_url or _OPENAI).strip()
        self.key_variable = setup.settings.openai_key_variable
        self.key = os.environ.get(self.key_variable, "").strip()
        self.is_openai = self.base.rstrip("/") == _OPENAI
        self.model = setup.model or (_OPENAI_MODEL if self.is_openai else None)  # a local server may have one
        headers = {"Content-Type": "application/json"}
        if self.key:
            headers["Authorization"] = f"Bearer {self.key}"
        self.endpoint = Endpoint(self.base, headers, setup.timeout)

    def ask(self, request: Request) -> Answer:
        response = self._post(request.prompt)
        reply = completion.read(response.body)
        if reply.finish_reason == "error" and response.status == 200:
            said = self._hide_key(_reason(reply.error))
            hint = "The model's provider broke off with an error before the answer was whole. Try again."
            raise failures.failed("openai", said, hint=hint, sent=len(request.prompt))
        if response.status != 200 or reply.error or (reply.text is None and not reply.finish_reason):
            raise self._no_completion(response, reply, request.prompt)
        _require_whole_prompt(reply, request.prompt)
        _require_whole_answer(reply, request.prompt)
        return Answer(reply.text or "", reply.input_tokens, reply.output_tokens)

    def _post(self, prompt: str) -> Response:
        if (self.is_openai and not self.key) or not (self.key.isascii() and self.key.isprintable()):
            raise failures.failed("openai", f"{self.key_variable} holds no valid API key.")
        messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": prompt}]
        payload: dict[str, object] = {"messages": messages, "stream": False}
        if self.model:
            payload["model"] = self.model
        try:
            return self.endpoint.post(payload)
        except (httpx.HTTPError, httpx.InvalidURL, ValueError, ImportError) as error:  # the last: SOCKS
            said = self._hide_key(f"The endpoint cannot be reached: {error}")
            raise failures.failed("openai", said, hint=self._whereabouts()) from None

    def _no_completion(self, response: Response, reply: Completion, prompt: str) -> Refusal:
        reason = _reason(reply.error) or response.body[:2000].decode(errors="replace")
        hint = self._whereabouts()
        if response.retry_after:
            hint += f" It asks to be left alone for {response.retry_after:.0f} s."
        if response.status in (400, 404, 422) and not self.model and not failures.is_too_large(reason):
            hint += " No model was named: --model or the setting `model` names one."
        said = self._hide_key(f"HTTP {response.status}, and no completion: {reason}")
        return failures.failed("openai", said, hint=hint, sent=len(prompt))

    def _whereabouts(self) -> str:
        return f"The endpoint is {self.base.partition('?')[0]}, and the key comes from {self.key_variable}."

    def _hide_key(self, said: str) -> str:
        return said.replace(self.key, MARK) if self.key else said


def _reason(error: object) -> str:
    """The code comes first, because it is what tells a spent quota from a rate limit."""
    if not dig(error, "message"):
        return str(error or "")
    code = dig(error, "code") or dig(error, "type")
    return f"({code}) {dig(error, 'message')}" if code else str(dig(error, "message"))


def _require_whole_prompt(reply: Completion, prompt: str) -> None:
    """Some local servers drop what does not fit their context, and tell only by their count of tokens."""
    counted = reply.input_tokens
    if counted and tokens.was_cut(prompt, counted):
        cause = (
            f"The server cut the prompt short: it was sent {len(prompt):,} characters, and read only "
            f"{counted:,} tokens. Its answer does not count."
        )
        raise failures.does_not_fit(cause, tokens.characters_in(counted))


def _require_whole_answer(reply: Completion, prompt: str) -> None:
    if reply.refusal:
        said = failures.fit_to_show(reply.refusal)
        raise failures.stopped("openai", f"The model refused to answer. {_TRY_ANOTHER}\n{said}")
    if reply.finish_reason == "content_filter":
        raise failures.stopped("openai", f"The endpoint's content filter stopped the answer. {_TRY_ANOTHER}")
    if reply.finish_reason == "length":
        cause = (
            "The model ran out of room before it had finished its answer. "
            "If the server limits the length of answers, raise that limit."
        )
        raise failures.does_not_fit(cause, failures.halved(len(prompt)))
    if reply.broke_off:
        raise failures.stopped("openai", "Its streamed answer broke off before the end. Try again.")
