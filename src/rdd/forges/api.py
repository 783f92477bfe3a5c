"""JSON over HTTP to one forge. The token goes to that forge's origin and nowhere else."""

import time
from typing import Any, Self, TypeVar

import httpx
import msgspec

from rdd import __version__
from rdd.forges import tokens
from rdd.forges.interface import OnWait, Project
from rdd.model.advice import Refusal
from rdd.secrets import MARK, redact
from rdd.support.text import count

Shape = TypeVar("Shape")

_TIMEOUT_SECONDS = 30
_MOST_WAITED_SECONDS = 90
_UNSTATED_WAIT_SECONDS = 60  # what GitHub asks for when a rate limit names no time
_MOST_ATTEMPTS, _MOST_REDIRECTS, _MOST_PAGES = 3, 5, 200
# ValueError and ImportError come from a malformed proxy setting, and from a SOCKS one.
_UNREACHABLE = (httpx.HTTPError, httpx.InvalidURL, ValueError, ImportError)


class Rejected(Refusal):
    """The forge answered with an error. A caller that expects one can tell it by `status`."""

    def __init__(self, refusal: Refusal, status: int) -> None:
        super().__init__(refusal.code, refusal.message, needs=refusal.needs)
        self.status = status


def _client(url: httpx.URL) -> httpx.Client:
    return httpx.Client(
        headers={"User-Agent": f"rdd/{__version__}", "Accept": "application/json"},
        timeout=_TIMEOUT_SECONDS,
        trust_env=url.host not in tokens.LOOPBACK,  # a proxy cannot reach this machine's own ports
    )


def answers_at(api_url: str) -> bool:
    """Whether an API stands there: asked with no token who is calling, it refuses in JSON."""
    try:
        url = httpx.URL(f"{api_url}/user")
        with _client(url) as client:
            response = client.get(url)
    except _UNREACHABLE as error:
        raise _unreachable(api_url, str(error)) from None
    return response.status_code in (401, 403) and "json" in response.headers.get("content-type", "")


def _unreachable(api_url: str, why: str) -> Refusal:
    return Refusal("forge_failed", f"{api_url} cannot be reached: {why}", needs="world")


def _no_token(project: Project, permissions: str) -> Refusal:
    message = f"Publishing to {project.api_url} needs a token in {' or '.join(project.token_variables)}"
    if project.missing_setting:
        message += f" and {project.missing_setting}, which says that the token is for this server"
    program = tokens.PROGRAMS.get(project.kind)
    if program and project.api_url.startswith("https:"):
        message += f", or `{program} auth login --hostname {tokens.login_host(project)}`"
    return Refusal("forge_login", f"{message}. It needs {permissions}.", needs="world")


class Api:
    def __init__(
        self, project: Project, on_wait: OnWait, permissions: str, seconds_between_writes: float
    ) -> None:
        """`permissions` says in words what the token must be allowed to do."""
        self._url = project.api_url
        self._on_wait = on_wait
        self._permissions = permissions
        self._seconds_between_writes = seconds_between_writes
        self._next_write = 0.0
        self._waited = 0.0
        token = tokens.of(project)
        if not token:
            raise _no_token(project, permissions)
        self._token, self._source = token
        if not (self._token.isascii() and self._token.isprintable()):
            message = f"The token {self._source} holds characters that no token has."
            raise Refusal("forge_login", message, needs="world")
        try:
            self._origin = httpx.URL(self._url)
            self._client = _client(self._origin)
        except _UNREACHABLE as error:
            raise _unreachable(self._url, str(error)) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._client.close()

    def get(self, path: str, shape: type[Shape]) -> Shape:
        return self._decode(self._request("GET", self._at(path)), shape)

    def get_if_any(self, path: str, shape: type[Shape]) -> Shape | None:
        try:
            return self.get(path, shape)
        except Rejected as rejected:
            if rejected.status == 404 and rejected.code == "forge_forbidden":
                return None
            raise

    def get_all(self, path: str, shape: type[list[Shape]], **query: str | int) -> list[Shape]:
        """Every page of a list."""
        url = self._at(path).copy_merge_params(query)
        items: list[Shape] = []
        for page in range(1, _MOST_PAGES + 1):
            response = self._request("GET", url)
            found = self._decode(response, shape)
            items += found
            link = response.links.get("next", {}).get("url")
            if link:
                url = self._next_page(response.url, link)
            elif found and len(items) < _number(response, "x-total-count"):  # Gitea links only some lists
                url = url.copy_set_param("page", page + 1)
            else:
                return items
        message = f"{self._url}{path} has more than {_MOST_PAGES} pages."
        raise Refusal("forge_failed", message, needs="world")

    def write(self, method: str, path: str, payload: dict[str, Any], shape: type[Shape]) -> Shape:
        time.sleep(max(0, self._next_write - time.monotonic()))
        try:
            return self._decode(self._request(method, self._at(path), payload), shape)
        finally:
            self._next_write = time.monotonic() + self._seconds_between_writes

    def query(self, path: str, graphql: str, shape: type[Shape]) -> Shape:
        return self._decode(self._request("POST", self._at(path), {"query": graphql}), shape)

    def _at(self, path: str) -> httpx.URL:
        return httpx.URL(self._url + path)

    def _is_ours(self, url: httpx.URL) -> bool:
        ours = self._origin
        return (url.scheme, url.host, url.port) == (ours.scheme, ours.host, ours.port)

    def _next_page(self, current: httpx.URL, link: str) -> httpx.URL:
        """A forge behind a proxy may link to another name of itself. Then only the link's query is used."""
        linked = current.join(link)
        return linked if self._is_ours(linked) else current.copy_with(query=linked.query)

    def _request(self, method: str, url: httpx.URL, payload: object = None) -> httpx.Response:
        response = self._follow_redirects(method, url, payload)
        for _ in range(_MOST_ATTEMPTS - 1):
            wait = _seconds_until_retry(response)
            if wait is None or self._waited + wait > _MOST_WAITED_SECONDS:
                break
            self._waited += wait
            self._on_wait(wait)
            time.sleep(wait)
            response = self._follow_redirects(method, url, payload)
        if not response.is_success:
            raise Rejected(self._refusal(response), response.status_code)
        return response

    def _follow_redirects(self, method: str, url: httpx.URL, payload: object) -> httpx.Response:
        """A renamed repository redirects. httpx would turn a redirected POST into a GET, and lose it."""
        headers = {"Authorization": f"Bearer {self._token}"}
        for _ in range(_MOST_REDIRECTS):
            try:
                response = self._client.request(method, url, json=payload, headers=headers)
            except _UNREACHABLE as error:
                raise _unreachable(self._url, self._without_token(str(error))) from None
            if not response.has_redirect_location:
                return response
            url = url.join(response.headers["location"])
            if not self._is_ours(url):
                elsewhere = self._without_token(f"{url.scheme}://{url.netloc.decode()}")
                message = (
                    f"{self._url} redirects to {elsewhere}, and the token is not sent there. "
                    "If the repository has moved, give git's remote its new address."
                )
                raise Refusal("forge_failed", message, needs="world")
        raise Refusal("forge_failed", f"{self._url} redirects without end.", needs="world")

    def _decode(self, response: httpx.Response, shape: type[Shape]) -> Shape:
        try:
            return msgspec.json.decode(response.content, type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            message = f"{self._url} did not answer as its API should: {self._without_token(str(error))}"
            raise Refusal("forge_failed", message, needs="world") from None

    def _refusal(self, response: httpx.Response) -> Refusal:
        status = response.status_code
        said = f"HTTP {status}: {' '.join(self._without_token(response.text[:5000]).split())[:300]}"
        if _is_rate_limit(response):
            minutes = count(int(_seconds_until_reset(response) // 60) + 1, "minute")
            message = f"{self._url} limits how often it is called. Wait {minutes}. Nothing is posted twice."
            return Refusal("forge_rate_limited", message, needs="world")
        if "html" in response.headers.get("content-type", "") or response.text.lstrip().startswith("<"):
            message = f"{self._url} answers with a web page (HTTP {status}), where its API should."
            return Refusal("forge_failed", message, needs="world")
        if status == 401:
            message = f"{self._url} does not accept the token {self._source}.\n{said}"
            return Refusal("forge_login", message, needs="world")
        if status in (403, 404):  # a forge answers 404 for what a token may not see
            message = (
                f"The token {self._source} may not do this, or cannot see the repository. "
                f"It needs {self._permissions}.\n{response.request.method} {response.url.path}: {said}"
            )
            return Refusal("forge_forbidden", message, needs="world")
        return Refusal("forge_failed", f"{self._url} could not do it.\n{said}", needs="world")

    def _without_token(self, text: str) -> str:
        return redact(text.replace(self._token, MARK))


def _number(response: httpx.Response, header: str) -> int:
    value: str = response.headers.get(header, "")
    return int(value) if value.isdecimal() else 0


def _is_rate_limit(response: httpx.Response) -> bool:
    if response.status_code != 403:
        return response.status_code == 429
    # GitHub answers 403 both for a rate limit and for a missing permission.
    return (
        "retry-after" in response.headers
        or response.headers.get("x-ratelimit-remaining") == "0"
        or "rate limit" in response.text
    )


def _seconds_until_reset(response: httpx.Response) -> float:
    if response.headers.get("retry-after", "").isdecimal():
        return _number(response, "retry-after")
    for prefix in ("x-ratelimit", "ratelimit"):  # GitHub's, and GitLab's
        if response.headers.get(f"{prefix}-remaining") == "0":
            return max(1, _number(response, f"{prefix}-reset") - time.time())
    return _UNSTATED_WAIT_SECONDS


def _seconds_until_retry(response: httpx.Response) -> float | None:
    if _is_rate_limit(response):
        return _seconds_until_reset(response)
    # A POST that timed out at a gateway may have been carried out, and a second would post a duplicate.
    if response.status_code in (502, 503, 504) and response.request.method != "POST":
        return _number(response, "retry-after") or 1
    return None
