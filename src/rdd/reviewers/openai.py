"""Any endpoint that speaks OpenAI's chat completions, local ones too."""

import os
import re

import httpx

from rdd.model.job import Role
from rdd.reviewers import address, failures, marks
from rdd.reviewers.completion import USUAL_BOUND, WIDE_BOUND, Completion
from rdd.reviewers.endpoint import Endpoint, Response
from rdd.reviewers.endpoint_cache import Caching, caching_at
from rdd.reviewers.endpoint_failures import Diagnosis, cut_prompt, require_whole_answer
from rdd.reviewers.interface import TIME_TO_READ, Answer, Conversation, Request, Reviewer, Setup
from rdd.reviewers.reply_schema import json_schema
from rdd.reviewers.wire import dollars, total

_OPENAI_MODEL = "gpt-5.5"
_CACHING = "caching"  # stands for all its fields
# What a request can do without, and the words by which a server's complaint points at it.
_OPTIONAL_FIELDS = {
    "response_format": r"response_format|schema|grammar|structured",
    "max_tokens": r"max_(new_)?tokens|in the completion",
    "max_completion_tokens": r"max_completion_tokens|in the completion",
}


class Provider(Reviewer):
    """The threads of a review share one, so what one learns of the server holds for the others."""

    def __init__(self, setup: Setup) -> None:
        self._address = address.chosen(setup.settings)
        self._key = os.environ.get(self._address.key_variable or "", "").strip()
        self._model = setup.model or (_OPENAI_MODEL if self._address.is_openai else None)
        self._diagnosis = Diagnosis(self._address, self._key, self._model)
        headers = {"Content-Type": "application/json"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        self._endpoint = Endpoint(self._address, headers, setup.timeout)
        # Hosted services have a bound of their own, and some charge ours against a rate limit.
        self._bound = USUAL_BOUND if self._address.is_self_hosted else None
        self._refused_fields: set[str] = set()
        self._prompt_size = setup.settings.prompt_size
        self._caching = caching_at(self._address, self._model)
        # The answer is not streamed, so nothing tells when it begins. A server of one's own sends no bill.
        if self._caching.needs_telling or not self._address.is_self_hosted:
            self.head_start = TIME_TO_READ

    def ask(self, request: Request) -> Answer:
        self._diagnosis.require_usable_key()
        so_far = request.conversation or Conversation()
        if sum(map(len, so_far.messages)) + len(request.news) > self._prompt_size:
            request, so_far = request.afresh(), Conversation()  # one prompt is shorter, and is known to fit
        paid_for: list[Completion] = []
        sent = 0
        for is_second_try in (False, True):
            prompt = marks.marked(request.unsent, with_reminder=is_second_try, after=so_far.marks)
            texts = [*so_far.messages, prompt.text]
            completions = self._completions(request, texts)
            paid_for += completions
            sent += sum(map(len, texts)) * len(completions)
            reply = paid_for[-1]
            require_whole_answer(reply, len(request.prompt))
            missing = prompt.missing_from(reply.text or "")
            if not missing:
                messages = (*texts, marks.without_marks(reply.text or "", prompt.marks))
                return _answer(paid_for, sent, Conversation(messages=messages, marks=tuple(prompt.marks)))
            request, so_far = request.afresh(), Conversation()
        raise cut_prompt(reply, len(request.prompt), len(missing), len(prompt.marks))

    def _completions(self, request: Request, texts: list[str]) -> list[Completion]:
        """A second one, with more room, if a bound stopped a model that was still getting somewhere."""
        bound = self._bound
        reply = self._complete(request, texts, bound)
        if bound == WIDE_BOUND or not reply.hit_a_bound or reply.repeats_itself:
            return [reply]
        if bound and (reply.output_tokens or 0) < bound:  # the server's own, which ours did not lift
            return [reply]
        self._bound = WIDE_BOUND
        return [reply, self._complete(request, texts, WIDE_BOUND)]

    def _complete(self, request: Request, texts: list[str], bound: int | None) -> Completion:
        shared_length = request.shared_length and marks.marked_length(request.prompt[: request.shared_length])
        while True:  # each turn has fewer optional fields left
            optional, caching = self._optional_fields(request.role, bound), self._caching
            response = self._post(caching.fields(texts, shared_length, request) | optional)
            if response.has_completion:
                return response.completion
            refused = _refused_among(set(optional), response, caching)
            if not refused:
                raise self._diagnosis.no_completion(response, len(request.prompt))
            if _CACHING in refused:
                self._caching = Caching()
            self._refused_fields |= refused

    def _optional_fields(self, role: Role, bound: int | None) -> dict[str, object]:
        fields: dict[str, object] = {}
        if "response_format" not in self._refused_fields:
            form = {"name": f"{role}_reply", "schema": json_schema(role)}
            fields["response_format"] = {"type": "json_schema", "json_schema": form}
        # Local servers know the older name, and OpenAI's newer models only the newer one.
        names = [name for name in ("max_tokens", "max_completion_tokens") if name not in self._refused_fields]
        if bound and names:
            fields[names[0]] = bound
        return fields

    def _post(self, fields: dict[str, object]) -> Response:
        payload = {**fields, "stream": False}
        if self._model:
            payload["model"] = self._model
        try:
            return self._endpoint.post(payload)
        except (httpx.HTTPError, httpx.InvalidURL, ValueError, ImportError) as error:  # the last: SOCKS
            raise self._diagnosis.unreachable(error) from None


def _refused_among(sent: set[str], response: Response, caching: Caching) -> set[str]:
    """The optional fields to do without. Where a bad request has no known cause: caching, and then all."""
    named = {field for field in sent if re.search(_OPTIONAL_FIELDS[field], response.reason, re.IGNORECASE)}
    if named or response.status not in (400, 422):
        return named
    if failures.is_too_large(response.reason) or failures.is_about_login(response.reason):
        return set()
    if caching.needs_telling:
        return {_CACHING}
    return sent


def _answer(paid_for: list[Completion], characters: int, conversation: Conversation) -> Answer:
    return Answer(
        paid_for[-1].text or "",
        characters=characters,
        conversation=conversation,
        input_tokens=total(*(reply.input_tokens for reply in paid_for)),
        output_tokens=total(*(reply.output_tokens for reply in paid_for)),
        cached_tokens=total(*(reply.cached_tokens for reply in paid_for)),
        cost=dollars(*(reply.cost for reply in paid_for)),
    )
