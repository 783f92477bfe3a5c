"""Why a reviewer gave no answer, and the way out."""

import os
import re

from rdd.config.settings import LONGEST_WAIT, Settings
from rdd.model.advice import Action, Again, Choice, Refusal
from rdd.secrets import MARK, redact
from rdd.support.process import MOST_OUTPUT

SMALLEST_PROMPT = 8_000  # the least that the setting prompt_size takes
_NUMBER = r"(?<!line )(?<![\w.:/-])"  # a status, not a place in a stack trace
_LOGIN = (
    rf"{_NUMBER}401\b|unauthori[sz]ed|unauthenticated|authenticat|not (?:logged|signed) in|/login"
    r"|api[ _-]?key|auth (?:method|type)|(?:log|sign) ?in again|token (?:has )?expired"
)
_RATE_LIMIT = rf"{_NUMBER}429\b|(?:rate|usage)[ _-]?limit|too many requests|quota|resource_exhausted|hit your"
_TOO_LARGE = (
    r"HTTP 413\b|(?:request|prompt|input|payload|entity)(?: is)?[ _]too[ _](?:large|long)"
    r"|context[ _](?:length|window|size)|exceeds the maximum number of tokens"
)
_QUOTA_SPENT = (
    r"HTTP 402\b|insufficient[ _](?:quota|credits?|balance|funds)|credit balance is too low"
    r"|exceeded your current quota(?![\s\S]*retry in)"  # Gemini says that of a limit per minute too
)
_STATED_LIMIT = (
    r"(?:limit|maximum|context[ _](?:length|window|size)|tokens allowed)\D{0,25}(\d[\d,]{3,12})"
    r"|> (\d[\d,]{3,12}) maximum"
)


def switch_to(name: str) -> Choice:
    label = "Use only the built-in checks, with no model" if name == "builtin" else f"Review with {name}"
    return Choice(label, Again("--reviewer", name, without=("--reviewer", "--model")))


def failed(name: str, said: str, login: Choice | None = None, hint: str = "", sent: int = 0) -> Refusal:
    """`said` is the reviewer's own account, in which the common causes are recognised.

    `sent` is the length of the prompt.
    """
    said = fit_to_show(said)
    details = "\n".join(filter(None, [said, hint]))
    reviewer = f"The reviewer {_short(name)}"
    if sent and is_too_large(said):
        cause = f"The prompt is too large for the reviewer {_short(name)}."
        return does_not_fit(f"{cause}\n{details}", _size_within_limit(said, sent))
    if is_quota_spent(said) or re.search(_RATE_LIMIT, said, re.IGNORECASE):
        return limited(name, details, is_spent=is_quota_spent(said))
    if is_about_login(said):
        cause = f"{reviewer} is not logged in, or its key was refused."
        return logged_out(f"{cause}\n{details}", *filter(None, [login]))
    return _failed(f"{reviewer} failed.\n{details}")


def is_too_large(said: str) -> bool:
    return bool(re.search(_TOO_LARGE, said, re.IGNORECASE))


def is_quota_spent(said: str) -> bool:
    return bool(re.search(_QUOTA_SPENT, said, re.IGNORECASE))


def is_about_login(said: str) -> bool:
    return bool(re.search(_LOGIN, said, re.IGNORECASE))


def states_a_limit(said: str) -> bool:
    return bool(re.search(_STATED_LIMIT, said, re.IGNORECASE))


def characters_in(context_tokens: int) -> int:
    """A prompt size that fits: a token holds 3 characters of code or more, and the answer needs room."""
    return context_tokens * 5 // 2


def context_for(characters: int) -> int:
    """The least of the usual sizes of context, in tokens, that holds a prompt so long."""
    tokens = 8_192
    while characters_in(tokens) < characters:
        tokens *= 2
    return tokens


def _size_within_limit(said: str, sent: int) -> int:
    """From the limit in tokens that the reviewer states. If it states none, half of what was too much."""
    stated = re.search(_STATED_LIMIT, said, re.IGNORECASE)
    if stated is None:
        return halved(sent)
    tokens = int((stated[1] or stated[2]).replace(",", ""))
    return min(characters_in(tokens), sent * 4 // 5)


def halved(sent: int) -> int:
    """A prompt size to try after `sent` characters were too many. 0 if the setting allows none smaller."""
    return max(sent // 2, SMALLEST_PROMPT) if sent > SMALLEST_PROMPT else 0


def does_not_fit(cause: str, prompt_size: int, how_to_enlarge: str = "") -> Refusal:
    """`prompt_size` is the most characters that the model is thought to take."""
    prompt_size -= prompt_size % 1000
    if prompt_size < SMALLEST_PROMPT:
        advice = (
            f"Give the model 8,192 tokens of context or more: the least prompt_size is {SMALLEST_PROMPT}."
        )
        return _failed(f"{cause}\n{advice}\n{how_to_enlarge}".strip())
    advice = (
        f"Set prompt_size to {prompt_size}, so that the change is split, or give the model a larger context."
    )
    setting = Action("config set", {"key": "prompt_size", "value": str(prompt_size)})
    return _failed(f"{cause}\n{advice}\n{how_to_enlarge}".strip(), Choice("Send smaller prompts", setting))


def stopped(name: str, cause: str) -> Refusal:
    """For a cause that is already known, and must not be guessed from its words."""
    return _failed(f"The reviewer {_short(name)} gave no review. {cause}")


def _failed(message: str, *offers: Choice) -> Refusal:
    choices = [*offers, switch_to("builtin")]
    return Refusal("reviewer_failed", message, needs="world", next=Again(), choices=choices)


def limited(name: str, details: str, is_spent: bool) -> Refusal:
    cause = "has reached a rate limit. Wait until it lifts."
    if is_spent:
        cause = "has used up its quota or credit. Waiting does not help: add more, or use another."
    message = f"The reviewer {_short(name)} {cause}\n{details}"
    choices = [switch_to("builtin")]
    return Refusal("reviewer_rate_limited", message, needs="world", next=Again(), choices=choices)


def logged_out(message: str, *offers: Choice) -> Refusal:
    choices = [*offers, switch_to("builtin")]
    return Refusal("reviewer_login", message, needs="world", next=Again(), choices=choices)


def flooded(name: str) -> Refusal:
    return failed(name, f"It was stopped after more than {MOST_OUTPUT // 2**20} MiB of output.")


def timed_out(name: str, seconds: float, said: str = "") -> Refusal:
    message = f"The reviewer {_short(name)} gave no answer within {seconds:g} s.\n{fit_to_show(said)}"
    longer = min(max(2 * seconds, Settings().timeout), LONGEST_WAIT)
    wait = Again("--timeout", f"{longer:g}", without=("--timeout",))
    return Refusal("reviewer_timeout", message.strip(), next=wait, choices=[switch_to("builtin")])


def missing(program: str, why: str, others: list[str]) -> Refusal:
    message = f"The reviewer's program {redact(program)} cannot be started: {why}. Install or mend it."
    choices = [switch_to(name) for name in (*others, "builtin")]
    return Refusal("reviewer_missing", message, needs="world", next=Again(), choices=choices)


def _short(name: str) -> str:
    return name.partition(":")[0]  # a command's arguments may be long, or hold a key


def fit_to_show(said: str) -> str:
    """Its last lines, without colours, stack frames or keys. Servers repeat keys of any shape."""
    for variable, value in os.environ.items():
        if len(value) >= 8 and variable.upper().endswith(("KEY", "TOKEN", "SECRET", "PASSWORD")):
            said = said.replace(value.strip() or value, MARK)
    said = redact(re.sub(r"\x1b\[[0-9;]{0,20}[A-Za-z]", "", said[-20_000:]))
    lines = [line.strip() for line in said.splitlines() if line.strip() and not line.startswith("    at ")]
    return "\n".join(f"{line[:400]}…" if len(line) > 400 else line for line in lines[-5:])
