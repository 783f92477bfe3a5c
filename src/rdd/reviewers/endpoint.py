"""Post to a model's server, and bear with one that is busy.

A review sends several requests at once, and a local server may take one at a time: it then keeps the
others waiting, or turns them away. Neither is held against it for as long as it answers some. Or it takes
them all into one context, and fails them all when that is full: they are then sent one at a time.
"""

import json
import ssl
import threading
import time
from concurrent.futures import Future, wait
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import NamedTuple

import httpx
import tenacity

from rdd.reviewers import completion, failures
from rdd.reviewers.address import Address
from rdd.reviewers.completion import Completion
from rdd.reviewers.wire import dig
from rdd.support.process import MOST_OUTPUT

_IF_SMALL = "The server may be slow, or a small model may be repeating itself. A longer wait shows which."
_MOST_TRIES = 3
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504, 529)
_DROPPED_CONNECTION = (httpx.RemoteProtocolError, httpx.ReadError, httpx.WriteError)
_BACKOFF = tenacity.wait_exponential(multiplier=0.5, max=8) + tenacity.wait_random(0, 0.25)


class Response(NamedTuple):
    status: int
    completion: Completion
    reason: str  # the server's account of a failure, on one line
    retry_after: float | None  # seconds

    @property
    def has_completion(self) -> bool:
        reply = self.completion
        if self.status != 200 or reply.error or reply.finish_reason == "error":
            return False
        return reply.text is not None or bool(reply.finish_reason)

    @property
    def is_worth_retrying(self) -> bool:
        if self.status not in _PASSING_STATUSES or failures.is_too_large(self.reason):
            return False
        # Gemini speaks of a quota for every limit, and names a short wait even for that of a day.
        if "PerDay" in str(dig(self.completion.error, "details")):
            return False
        return bool(self.retry_after) or not failures.is_quota_spent(self.reason)

    @property
    def may_fit_alone(self) -> bool:
        """Of one prompt that is too long, a server names the limit. Of a full shared context, it does not."""
        is_overflow = not self.has_completion and failures.is_too_large(self.reason)
        return is_overflow and self.status not in (413, 429) and not failures.states_a_limit(self.reason)


class Endpoint:
    """One for all the threads of a review, so that each knows how the others fare."""

    def __init__(self, address: Address, headers: dict[str, str], timeout: float) -> None:
        self._address = address
        self._headers = headers
        self._timeout = timeout
        self._under_way: set[Future[Response]] = set()
        self._last_answer = 0.0  # by time.monotonic()
        self._takes_turns = False
        self._turn = threading.Lock()

    @property
    def _url(self) -> httpx.URL:
        base = httpx.URL(self._address.url)
        path = base.path.rstrip("/").removesuffix("/chat/completions")
        return base.copy_with(path=f"{path}/chat/completions")

    def post(self, payload: object) -> Response:
        if not self._takes_turns:
            response = self._post_patiently(payload, time.monotonic())
            if not response.may_fit_alone:
                return response
            self._takes_turns = True
        started = time.monotonic()
        with self._turn:
            wait(self._under_way.copy(), timeout=self._timeout)  # those that left before turns were taken
            return self._post_patiently(payload, started)

    def _post_patiently(self, payload: object, started: float) -> Response:
        """The first response that is not worth retrying, or the last one that there was time for."""

        def gives_up(state: tenacity.RetryCallState) -> bool:
            if state.upcoming_sleep >= self._seconds_left(started):
                return True
            is_busy_with_ours = self._under_way or time.monotonic() - self._last_answer < 1
            return state.attempt_number >= _MOST_TRIES and not is_busy_with_ours

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_result(lambda response: response.is_worth_retrying)
            | tenacity.retry_if_exception_type(_DROPPED_CONNECTION),
            wait=_pause,
            stop=gives_up,
            retry_error_callback=lambda state: state.outcome and state.outcome.result(),
        )
        return retrying(self._post_once, json.dumps(payload), started)

    def _seconds_left(self, started: float) -> float:
        """The timeout starts anew at each answer, because until then this request may have been queued."""
        return max(started, self._last_answer) + self._timeout - time.monotonic()

    def _require_time(self, started: float) -> None:
        if self._seconds_left(started) <= 0:
            raise failures.timed_out(
                "openai", self._timeout, _IF_SMALL if self._address.is_self_hosted else ""
            )

    def _post_once(self, content: str, started: float) -> Response:
        """In a thread, because httpx can neither limit a whole request nor move a limit later."""
        self._require_time(started)  # it may have waited for its turn
        is_local = self._url.host in ("localhost", "127.0.0.1", "::1")  # no proxy for a local model
        future: Future[Response] = Future()
        timeout = httpx.Timeout(None, connect=self._timeout)
        verify = self._url.scheme == "https" and _trusted_authorities()
        with httpx.Client(timeout=timeout, verify=verify, trust_env=not is_local) as client:
            self._under_way.add(future)
            threading.Thread(target=self._exchange, args=(client, content, future), daemon=True).start()
            try:
                while not future.done():
                    self._require_time(started)
                    wait([future], timeout=self._seconds_left(started))
            finally:
                self._under_way.remove(future)
        return future.result()

    def _exchange(self, client: httpx.Client, content: str, future: Future[Response]) -> None:
        body = bytearray()
        try:
            with client.stream("POST", self._url, content=content, headers=self._headers) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > MOST_OUTPUT:
                        raise failures.flooded("openai")
            result = _response(response, bytes(body))
        except Exception as error:
            future.set_exception(error)
            return
        if response.status_code == 200:
            self._last_answer = time.monotonic()
        future.set_result(result)


def _trusted_authorities() -> ssl.SSLContext:
    """The usual public ones or those in SSL_CERT_FILE, and the system's."""
    try:
        context = httpx.create_ssl_context()
    except OSError as error:
        cause = f"SSL_CERT_FILE must name a file of certificates in PEM form: {error.strerror}."
        raise failures.stopped("openai", cause) from None
    context.load_default_certs()
    return context


def _response(received: httpx.Response, body: bytes) -> Response:
    reply = completion.read(body)
    reason = _reason(reply.error)
    if not reason and reply.text is None:
        reason = body[:2000].decode(errors="replace")
    retry_after = _retry_after(received.headers) or _retry_delay(reply.error)
    return Response(received.status_code, reply, " ".join(reason[:2000].split()), retry_after)


def _reason(error: object) -> str:
    """The code comes first, because it is what tells a spent quota from a rate limit."""
    if not dig(error, "message"):
        return str(error or "")
    code = dig(error, "code") or dig(error, "type")
    return f"({code}) {dig(error, 'message')}" if code else str(dig(error, "message"))


def _pause(state: tenacity.RetryCallState) -> float:
    if state.outcome and not state.outcome.failed:
        return max(state.outcome.result().retry_after or 0, _BACKOFF(state))
    return _BACKOFF(state)


def _retry_delay(error: object) -> float | None:
    """Gemini sends no header, and has a wait such as "34s" among the error's details."""
    details = dig(error, "details")
    for detail in details if isinstance(details, list) else []:
        with suppress(ValueError):
            return max(0, float(str(dig(detail, "retryDelay")).removesuffix("s")))
    return None


def _retry_after(headers: httpx.Headers) -> float | None:
    """The header holds seconds or a date."""
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0, float(value))
    with suppress(ValueError, OverflowError):
        return max(0, parsedate_to_datetime(value).timestamp() - time.time())
    return None
