"""Why a reviewer gave no answer, and the way out."""

import os
import re

from rdd.config.settings import LONGEST_WAIT, Settings
from rdd.model.advice import Again, Choice, Refusal
from rdd.support.process import MOST_OUTPUT
from rdd.support.secrets import MARK, redact

_NUMBER = r"(?<!line )(?<![\w.:/-])"  # a status, not a place in a stack trace
_LOGIN = (
    rf"{_NUMBER}401\b|unauthori[sz]ed|unauthenticated|authenticat|not (?:logged|signed) in|/login"
    r"|api[ _-]?key|auth method|(?:log|sign) ?in again|token (?:has )?expired"
)
_RATE_LIMIT = rf"{_NUMBER}429\b|(?:rate|usage)[ _-]?limit|too many requests|quota|resource_exhausted|hit your"


def switch_to(name: str) -> Choice:
    label = "Use only the built-in checks, with no model" if name == "builtin" else f"Review with {name}"
    return Choice(label, Again("--reviewer", name, without=("--reviewer", "--model")))


def failed(name: str, said: str, login: Choice | None = None, hint: str = "") -> Refusal:
    """`said` is the reviewer's own account, in which a rate limit or a failed login is recognised."""
    said = _fit_to_show(said)
    words = "\n".join(filter(None, [said, hint]))
    choices = [switch_to("builtin")]
    if re.search(_RATE_LIMIT, said, re.IGNORECASE):
        message = f"The reviewer {_short(name)} has reached a rate limit. Wait until it lifts.\n{words}"
        return Refusal("reviewer_rate_limited", message, needs="world", next=Again(), choices=choices)
    if re.search(_LOGIN, said, re.IGNORECASE):
        message = f"The reviewer {_short(name)} is not logged in, or its key was refused.\n{words}"
        choices = [login, *choices] if login else choices
        return Refusal("reviewer_login", message, needs="world", next=Again(), choices=choices)
    message = f"The reviewer {_short(name)} failed.\n{words}"
    return Refusal("reviewer_failed", message, needs="world", next=Again(), choices=choices)


def flooded(name: str) -> Refusal:
    return failed(name, f"It was stopped after more than {MOST_OUTPUT // 2**20} MiB of output.")


def timed_out(name: str, seconds: float, said: str = "") -> Refusal:
    message = f"The reviewer {_short(name)} gave no answer within {seconds:g} s.\n{_fit_to_show(said)}"
    longer = min(max(2 * seconds, Settings().timeout), LONGEST_WAIT)
    wait = Again("--timeout", f"{longer:g}", without=("--timeout",))
    return Refusal("reviewer_timeout", message.strip(), next=wait, choices=[switch_to("builtin")])


def missing(program: str, why: str, others: list[str]) -> Refusal:
    message = f"The reviewer's program {redact(program)} cannot be started: {why}."
    choices = [switch_to(name) for name in (*others, "builtin")]
    return Refusal("reviewer_missing", message, needs="world", next=Again(), choices=choices)


def _short(name: str) -> str:
    return name.partition(":")[0]  # a command's arguments may be long, or hold a key


def _fit_to_show(said: str) -> str:
    """Its last lines, without colours, stack frames or keys. Servers repeat keys of any shape."""
    for variable, value in os.environ.items():
        if len(value) >= 8 and variable.upper().endswith(("KEY", "TOKEN", "SECRET", "PASSWORD")):
            said = said.replace(value.strip() or value, MARK)
    said = redact(re.sub(r"\x1b\[[0-9;]{0,20}[A-Za-z]", "", said[-20_000:]))
    lines = [line.strip() for line in said.splitlines() if line.strip() and not line.startswith("    at ")]
    return "\n".join(line[:400] + "…" * (len(line) > 400) for line in lines[-5:])
