"""Where a forge's token comes from: a variable, or else the login of the forge's own program."""

import os
from typing import NamedTuple
from urllib.parse import urlsplit

from rdd.forges.interface import Kind, Project
from rdd.support import process

PROGRAMS = {Kind.GITHUB: "gh", Kind.GITLAB: "glab"}
LOOPBACK = ("localhost", "127.0.0.1", "::1")
_SECONDS = 30  # the system's key store may ask the person first
_NO_UPDATE_CHECK = {"GH_NO_UPDATE_NOTIFIER": "1", "GLAB_CHECK_UPDATE": "false"}
_NO_HOST = "nowhere.invalid"


class Token(NamedTuple):
    value: str
    source: str  # as a message names it: "in GH_TOKEN"


def of(project: Project) -> Token | None:
    variable = variable_of(project)
    if variable and not project.missing_setting:
        return Token(os.environ[variable].strip(), f"in {variable}")
    url = urlsplit(project.api_url)
    if url.scheme != "https" and url.hostname not in LOOPBACK:  # the user never chose to send it in the clear
        return None
    value = from_login(project.kind, login_host(project))
    return Token(value, f"from `{PROGRAMS[project.kind]} auth login`") if value else None


def variable_of(project: Project) -> str | None:
    """The variable that holds the project's token, if one does."""
    return next((name for name in project.token_variables if os.environ.get(name, "").strip()), None)


def login_host(project: Project) -> str:
    url = urlsplit(project.api_url)
    has_own_api_host = project.kind is Kind.GITHUB and not url.path
    return url.netloc.removeprefix("api.") if has_own_api_host else url.netloc


def from_login(kind: Kind, host: str) -> str:
    """Empty unless the user has logged in to that very host."""
    if kind is Kind.GITHUB:
        return _ask("gh", "auth", "token", f"--hostname={host}")
    if kind is Kind.GITLAB:
        question = ("glab", "config", "get", "token", "--global")
        token = _ask(*question, f"--host={host}")
        # glab gives a token that is set outside any host's section for whichever host is asked.
        if token and token != _ask(*question, f"--host={_NO_HOST}"):
            return token
    return ""


def _ask(*command: str) -> str:
    # Both programs would hand back a variable's token for any host.
    env = {name: value for name, value in os.environ.items() if not name.endswith("_TOKEN")}
    try:
        done = process.run(
            [*command], cwd=os.path.abspath(os.sep), env=env | _NO_UPDATE_CHECK, timeout=_SECONDS
        )
    except OSError:
        return ""
    return "" if done.exit_code else done.stdout.strip()
