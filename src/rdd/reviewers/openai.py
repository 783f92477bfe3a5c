"""Any endpoint that speaks OpenAI's chat completions, local ones too."""

import json
import os
import time

import httpx

from rdd.model.advice import Refusal
from rdd.reviewers import failures
from rdd.reviewers.interface import SYSTEM, Answer, Request, Setup
from rdd.reviewers.wire import decoded, dig, total
from rdd.support.process import MOST_OUTPUT
from rdd.support.secrets import MARK

_OPENAI, _OPENAI_MODEL = "https://api.openai.com/v1", "gpt-5.5"


class Provider:
    def __init__(self, setup: Setup) -> None:
        self.timeout = setup.timeout
        self.base = (os.environ.get("OPENAI_BASE_URL") or setup.settings.openai_base_url or _OPENAI).strip()
        self.key_variable = setup.settings.openai_key_variable
        self.key = os.environ.get(self.key_variable, "").strip()
        self.is_openai = self.base.rstrip("/") == _OPENAI
        self.model = setup.model or (_OPENAI_MODEL if self.is_openai else None)  # a local server may have one

    def ask(self, request: Request) -> Answer:
        if (self.is_openai and not self.key) or not (self.key.isascii() and self.key.isprintable()):
            raise failures.failed("openai", f"{self.key_variable} holds no valid API key.")
        messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": request.prompt}]
        status, body = self._post({"messages": messages} | ({"model": self.model} if self.model else {}))
        reply = decoded(body)
        choice = dig(reply, "choices", 0)
        if status != 200 or not dig(choice, "message"):
            said = (
                dig(reply, "error", "message") or dig(reply, "error") or body[:2000].decode(errors="replace")
            )
            raise self._failure(f"HTTP {status}, and no completion: {said}", status)
        if dig(choice, "finish_reason") == "length":
            hint = "Give the model a larger context, or lower the setting prompt_size."
            raise failures.failed("openai", "The model ran out of room before it had finished.", hint=hint)
        content = dig(choice, "message", "content") or ""
        parts = [dig(part, "text") or "" for part in content] if isinstance(content, list) else [content]
        counts = (total(dig(reply, "usage", name)) for name in ("prompt_tokens", "completion_tokens"))
        return Answer("".join(map(str, parts)), *counts)

    def _post(self, payload: object) -> tuple[int, bytes]:
        headers = {"Content-Type": "application/json"}
        headers |= {"Authorization": f"Bearer {self.key}"} if self.key else {}
        deadline, body = time.monotonic() + self.timeout, bytearray()
        try:
            url = httpx.URL(self.base)
            path = url.path.rstrip("/").removesuffix("/chat/completions")
            with httpx.stream(
                "POST",
                url.copy_with(path=f"{path}/chat/completions"),
                content=json.dumps(payload),
                headers=headers,
                timeout=self.timeout,
                trust_env=url.host not in ("localhost", "127.0.0.1", "::1"),  # no proxy for a local model
            ) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > MOST_OUTPUT:
                        raise failures.flooded("openai")
                    if time.monotonic() > deadline:
                        raise failures.timed_out("openai", self.timeout)
        except httpx.ReadTimeout:
            raise failures.timed_out("openai", self.timeout) from None
        except (httpx.HTTPError, httpx.InvalidURL, ValueError, ImportError) as error:  # the last: SOCKS
            raise self._failure(f"The endpoint cannot be reached: {error}") from None
        return response.status_code, bytes(body)

    def _failure(self, said: str, status: int = 0) -> Refusal:
        hint = f"The endpoint is {self.base.partition('?')[0]}, and the key comes from {self.key_variable}."
        if status in (400, 404, 422) and not self.model:
            hint += " No model was named: --model or the setting `model` names one."
        return failures.failed("openai", said.replace(self.key, MARK) if self.key else said, hint=hint)
