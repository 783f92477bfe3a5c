"""Post to a model's server, and bear with one that is busy.

A review sends several requests at once, and a local server may take one at a time: it then keeps the
others waiting, or turns them away. Neither is held against it for as long as it answers some.
"""

import json
import threading
import time
from concurrent.futures import Future, wait
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import NamedTuple

import httpx
import tenacity

from rdd.reviewers import failures
from rdd.support.process import MOST_OUTPUT

_MOST_TRIES = 3
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504, 529)
_DROPPED_CONNECTION = (httpx.RemoteProtocolError, httpx.ReadError, httpx.WriteError)
_BACKOFF = tenacity.wait_exponential(multiplier=0.5, max=8) + tenacity.wait_random(0, 0.25)


class Response(NamedTuple):
    status: int
    body: bytes
    retry_after: float | None  # seconds

    @property
    def is_worth_retrying(self) -> bool:
        if self.status not in _PASSING_STATUSES:
            return False
        said = self.body[:2000].decode(errors="replace")
        return not failures.is_too_large(said) and not failures.is_quota_spent(said)


class Endpoint:
    """One for all the threads of a review, so that each knows how the others fare."""

    def __init__(self, base_url: str, headers: dict[str, str], timeout: float) -> None:
        self._base_url = base_url
        self._headers = headers
        self._timeout = timeout
        self._under_way: set[Future[Response]] = set()
        self._last_answer = 0.0  # by time.monotonic()

    @property
    def _url(self) -> httpx.URL:
        base = httpx.URL(self._base_url)
        path = base.path.rstrip("/").removesuffix("/chat/completions")
        return base.copy_with(path=f"{path}/chat/completions")

    def post(self, payload: object) -> Response:
        """The first response that is not worth retrying, or the last one that there was time for."""
        started = time.monotonic()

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

    def _post_once(self, content: str, started: float) -> Response:
        """In a thread, because httpx can neither limit a whole request nor move a limit later."""
        is_local = self._url.host in ("localhost", "127.0.0.1", "::1")  # no proxy for a local model
        future: Future[Response] = Future()
        with httpx.Client(
            timeout=httpx.Timeout(None, connect=self._timeout), trust_env=not is_local
        ) as client:
            self._under_way.add(future)
            threading.Thread(target=self._exchange, args=(client, content, future), daemon=True).start()
            try:
                while not future.done():
                    if self._seconds_left(started) <= 0:
                        raise failures.timed_out("openai", self._timeout)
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
        except Exception as error:
            future.set_exception(error)
            return
        if response.status_code == 200:
            self._last_answer = time.monotonic()
        future.set_result(Response(response.status_code, bytes(body), _retry_after(response.headers)))


def _pause(state: tenacity.RetryCallState) -> float:
    if state.outcome and not state.outcome.failed:
        return max(state.outcome.result().retry_after or 0, _BACKOFF(state))
    return _BACKOFF(state)


def _retry_after(headers: httpx.Headers) -> float | None:
    """The header holds seconds or a date."""
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0, float(value))
    with suppress(ValueError, OverflowError):
        return max(0, parsedate_to_datetime(value).timestamp() - time.time())
    return None
