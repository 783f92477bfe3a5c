"""Why an endpoint gave no answer that counts, with advice that works on that kind of server."""

import os

from rdd.model.advice import Action, Choice, Refusal
from rdd.reviewers import failures
from rdd.reviewers.address import OPENAI_KEY, Address
from rdd.reviewers.completion import WIDE_BOUND, Completion
from rdd.reviewers.endpoint import Response
from rdd.secrets import MARK

_OWN_KEY = "RDD_ENDPOINT_KEY"  # a name to offer; any other does as well
_TRY_ANOTHER = "The same prompt is likely to end the same way: name another model or reviewer."
_TRUST_IT = (
    "If a private authority signed its certificate, set SSL_CERT_FILE to the PEM file of that authority's "
    "certificate, or of the server's own if that is self-signed."
)


class Diagnosis:
    """Of failures that depend on where the request went, and with what."""

    def __init__(self, address: Address, key: str, model: str | None) -> None:
        self._address, self._key, self._model = address, key, model

    def require_usable_key(self) -> None:
        is_well_formed = self._key.isascii() and self._key.isprintable()
        if not is_well_formed or (self._address.is_openai and not self._key):
            raise failures.failed("openai", f"{self._address.key_variable} holds no valid API key.")

    def unreachable(self, error: Exception) -> Refusal:
        said = self._hide_key(f"The endpoint cannot be reached: {error}")
        hint = self._whereabouts()
        if "CERTIFICATE_VERIFY_FAILED" in said:
            hint += f"\n{_TRUST_IT}"
        return failures.failed("openai", said, hint=hint)

    def no_completion(self, response: Response, sent: int) -> Refusal:
        if response.status == 200 and response.completion.finish_reason == "error":
            hint = "The model's provider broke off with an error before the answer was whole. Try again."
            return failures.failed("openai", self._hide_key(response.reason), hint=hint, sent=sent)
        said = self._hide_key(f"HTTP {response.status}, and no completion: {response.reason}")
        if not self._key and (response.status in (401, 403) or failures.is_about_login(said)):
            return self._no_key_was_sent(said)
        hint = self._whereabouts()
        if response.retry_after and response.is_worth_retrying:
            hint += f" It asks to be left alone for {response.retry_after:.0f} s."
        if response.status == 429 and not failures.is_too_large(said):
            details = f"{failures.fit_to_show(said)}\n{hint}"
            return failures.limited("openai", details, is_spent=not response.is_worth_retrying)
        if response.status in (400, 404, 422) and not self._model and not failures.is_too_large(said):
            hint += " No model was named: --model or the setting `model` names one."
        return failures.failed("openai", said, hint=hint, sent=sent)

    def _no_key_was_sent(self, said: str) -> Refusal:
        host, variable = self._address.host, self._address.key_variable
        cause = f"{host} wants a key, and none was sent.\n{failures.fit_to_show(said)}"
        if variable:
            return failures.logged_out(f"{cause}\nSet {variable} to its key.")
        advice = "An endpoint from the settings gets a key only from the variable in openai_key_variable."
        offers = [_take_key_from(_OWN_KEY, f"Set {_OWN_KEY} to the key for {host}, and have it sent")]
        if os.environ.get(OPENAI_KEY):
            offers.append(_take_key_from(OPENAI_KEY, f"Or, if {OPENAI_KEY} is meant for {host}, send that"))
        return failures.logged_out(f"{cause}\n{advice}", *offers)

    def _whereabouts(self) -> str:
        if not self._key:
            return f"The endpoint is {self._address.shown}."
        return f"The endpoint is {self._address.shown}, and the key comes from {self._address.key_variable}."

    def _hide_key(self, said: str) -> str:
        return said.replace(self._key, MARK) if self._key else said


def _take_key_from(variable: str, label: str) -> Choice:
    return Choice(label, Action("config set", {"key": "openai_key_variable", "value": variable}))


def require_whole_answer(reply: Completion, sent: int) -> None:
    if reply.refusal:
        said = failures.fit_to_show(reply.refusal)
        raise failures.stopped("openai", f"The model refused to answer. {_TRY_ANOTHER}\n{said}")
    if reply.finish_reason == "content_filter":
        raise failures.stopped("openai", f"The endpoint's content filter stopped the answer. {_TRY_ANOTHER}")
    if reply.finish_reason == "length":
        raise _unfinished(reply, sent)
    if reply.broke_off:
        raise failures.stopped("openai", "Its streamed answer broke off before the end. Try again.")


def _unfinished(reply: Completion, sent: int) -> Refusal:
    if reply.repeats_itself:
        cause = "The model kept repeating itself and never finished, as small models do. Name a larger model."
        if reply.is_from_ollama:
            cause += f"\nA prompt that was cut to fit can cause that too. {_more_context(reply, sent)}"
        return failures.stopped("openai", cause)
    if reply.output_tokens == WIDE_BOUND:
        cause = f"The model wrote {WIDE_BOUND:,} tokens and never finished. Name another model."
        return failures.stopped("openai", cause)
    if reply.hit_a_bound:
        cause = (
            f"The server stops each answer at {reply.output_tokens:,} tokens, whatever it is asked for.\n"
            "Raise that limit in the server's or the gateway's settings, or name a model that writes less."
        )
        return failures.stopped("openai", cause)
    cause = (
        "The model ran out of room before it had finished its answer. "
        "If the server limits the length of answers, raise that limit."
    )
    return failures.does_not_fit(cause, failures.halved(sent), _more_context(reply, sent))


def cut_prompt(reply: Completion, sent: int, missing: int, marks: int) -> Refusal:
    cause = (
        f"The server seems to have cut the prompt short: asked twice, the model left out {missing} of the "
        f"{marks} marks that run through it. Its answer does not count.\n"
        "If its context does hold the prompt, the model is too weak to list them: name a larger one."
    )
    size = failures.halved(sent)
    if size and reply.input_tokens:  # a server that cuts counts only what it kept
        kept = min(failures.characters_in(reply.input_tokens), sent * 4 // 5)
        size = max(kept, failures.SMALLEST_PROMPT)
    return failures.does_not_fit(cause, size, _more_context(reply, sent))


def _more_context(reply: Completion, sent: int) -> str:
    """Ollama's context is small by default, and a request in OpenAI's form cannot ask for more."""
    if not reply.is_from_ollama:
        return ""
    tokens = 2 * failures.context_for(sent)  # the refuter's prompt, or one with looks, is longer
    return (
        f"For Ollama, restart it with OLLAMA_CONTEXT_LENGTH={tokens} in its environment, or set that context "
        "length in its app. A num_ctx in the model's Modelfile comes before both."
    )
