"""A team's settings for review, kept in the repository."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from rdd.model.advice import Refusal
from rdd.model.risk import LEVELS, Lens, Level
from rdd.support import globs

PATH = ".rdd/policy.toml"
FORMAT = 1

Text = Annotated[str, Meta(min_length=1)]
Pattern = Annotated[str, Meta(min_length=1, max_length=1000)]
_OR_ONE = Meta(extra={"or_one": True})  # `typed_toml` then takes "a" for ["a"]
Patterns = Annotated[list[Pattern], Meta(min_length=1), _OR_ONE]
Texts = Annotated[list[str], _OR_ONE]
Dismissal = Literal["terminal", "relayed", "signed"]
_KEY_LINE = r"(?:sk-)?(?:ssh|ecdsa)-[\w@.-]++ AAAA[A-Za-z0-9+/]{40,}+={0,2}(?: [^\r\n]*+)?"
_NOT_THE_POLICYS = ("reviewer", "model", "mode", "enabled", "disabled", "enable", "disable", "review")


class PathSetting(Struct, frozen=True):
    match: Patterns
    at_least: Level | None = None
    at_most: Level | None = None
    guidance: str = ""
    generated: bool = False

    def __post_init__(self) -> None:
        if not (self.at_least or self.at_most or self.guidance or self.generated):
            raise ValueError("a path needs `at_least`, `at_most`, `guidance` or `generated = true`")
        if LEVELS.index(self.at_least or "low") > LEVELS.index(self.at_most or "high"):
            raise ValueError("`at_least` is above `at_most`")


class Rule(Struct, frozen=True):
    name: Text
    contains: Patterns  # text in a changed line; `*` stands for any text
    level: Literal["medium", "high"] = "high"
    lines: Literal["added", "removed", "changed"] = "changed"
    paths: Annotated[list[Pattern], _OR_ONE] = []
    reason: str = ""
    lens: Lens = "risk"


class Check(Struct, frozen=True):
    name: Text
    run: Text
    timeout: Annotated[float, Meta(gt=0, le=86_400)] = 600


class Strict(Struct, frozen=True):
    reviewers: Texts | None = None  # None accepts any
    dismissals: Annotated[list[Dismissal], _OR_ONE] = field(
        default_factory=lambda: ["terminal", "relayed", "signed"]
    )
    checks: Literal["optional", "required"] = "optional"
    checked: Literal["refused", "accepted"] = "refused"

    @property
    def accepts_checked(self) -> bool:
        """Whether code may pass that only the built-in checks saw."""
        return self.checked == "accepted" or "builtin" in map(str.lower, self.reviewers or [])


class Policy(Struct, frozen=True, dict=True):
    format: Annotated[int, Meta(ge=1)] = FORMAT
    path: list[PathSetting] = []
    rule: list[Rule] = []
    check: list[Check] = []
    strict: Strict = field(default_factory=Strict)
    signers: Texts = []  # SSH public keys, for shared receipts
    maintainers: Texts = []  # SSH public keys, for authorizations

    def __post_init__(self) -> None:
        for key, lines in (("signers", self.signers), ("maintainers", self.maintainers)):
            for index, line in enumerate(lines):
                lines[index] = line.strip()
                if not re.fullmatch(_KEY_LINE, lines[index]):
                    raise ValueError(f"`{key}[{index}]` is not an SSH public key; paste a .pub file's line")
        if len({check.name for check in self.check}) < len(self.check):
            raise ValueError("two checks have the same `name`")

    @cached_property
    def generated_matchers(self) -> list[Callable[[str], bool]]:
        return [globs.matcher(setting.match) for setting in self.path if setting.generated]


def parse(data: bytes, origin: str) -> Policy:
    from rdd.config import typed_toml

    try:
        written = typed_toml.load(data, Policy)
        if written.format > FORMAT:
            raise typed_toml.Mistake(f"`format` is {written.format}, and this rdd reads only {FORMAT}")
    except typed_toml.Mistake as mistake:
        message = f"{origin} has a mistake: {mistake}."
        if str(mistake).lower().startswith(tuple(f"`{key}` is not" for key in _NOT_THE_POLICYS)):
            message += " A policy cannot switch review on or off, or choose the reviewer: each user does."
        raise Refusal("policy_invalid", message, needs="edit") from None
    return written


def is_generated(policy: Policy, path: str) -> bool:
    """Whether the team says that a tool writes this file, so that a summary of its change is enough."""
    return path.lower() != PATH and any(matches(path) for matches in policy.generated_matchers)


def guidance_for(policy: Policy, paths: Iterable[str]) -> list[str]:
    paths = list(paths)
    advised = [setting for setting in policy.path if setting.guidance]
    fitting = [setting for setting in advised if any(map(globs.matcher(setting.match), paths))]
    return [f"{', '.join(setting.match)}: {setting.guidance.strip()}" for setting in fitting]
