"""The user's own defaults. A repository cannot set them."""

import os
from contextlib import AbstractContextManager
from typing import Annotated

from msgspec import Meta, Struct

from rdd.model.advice import Again, Choice, Command, Refusal
from rdd.support.database import newer_format
from rdd.support.folders import config_folder, write_atomically
from rdd.support.lock import locked

FORMAT = 1
LONGEST_WAIT = 86_400
ROLES = ("risk", "reliability", "resilience", "readability", "refuter", "validator")
Seconds = Annotated[float, Meta(gt=0, le=LONGEST_WAIT, description="a number of seconds, up to a day")]
WholeNumber = Annotated[int, Meta(ge=0, description="a whole number")]
Characters = Annotated[int, Meta(ge=8_000, description="a whole number of characters, from 8000")]
Looks = Annotated[int, Meta(ge=0, le=10, description="a whole number, up to 10")]
AtOnce = Annotated[int, Meta(ge=1, le=64, description="a whole number from 1 to 64")]
Language = Annotated[str, Meta(pattern=r"^\S.{0,39}$", description="the name of a language, such as Spanish")]
RunByRdd = Annotated[
    str,
    Meta(pattern=r"(?i)^(?!\s*(builtin|host)\s*:?\s*$)", description="a reviewer, but not builtin or host"),
]
Address = Annotated[str, Meta(pattern="(?i)^https?://", description="an address with http:// or https://")]
YesOrNo = Annotated[bool, Meta(description="true or false")]
Variable = Annotated[str, Meta(pattern=r"^\w+$", description="the name of an environment variable")]


class Settings(Struct, frozen=True):
    format: int = FORMAT
    reviewer: str | None = None
    model: str | None = None
    timeout: Seconds = 300  # for one model run
    question_timeout: Seconds = 120
    token_budget: WholeNumber = 200_000  # a review that is estimated above it needs a yes
    max_model_runs: WholeNumber | None = None  # and so does one that takes more runs
    prompt_size: Characters = 200_000  # a longer change is split
    max_looks: Looks = 2  # how often a reviewer may ask to see more code before it answers
    parallel_runs: AtOnce = 5  # four lenses and a validator
    proofs: YesOrNo = True  # whether a reviewer's proof of a blocker is run, in a sandbox
    language: Language | None = None  # of findings
    openai_base_url: Address | None = None  # OPENAI_BASE_URL comes first
    openai_key_variable: Variable | None = None  # the key itself is never stored
    # Who answers one role, in place of `reviewer` and `model`.
    risk_reviewer: RunByRdd | None = None
    risk_model: str | None = None
    reliability_reviewer: RunByRdd | None = None
    reliability_model: str | None = None
    resilience_reviewer: RunByRdd | None = None
    resilience_model: str | None = None
    readability_reviewer: RunByRdd | None = None
    readability_model: str | None = None
    refuter_reviewer: RunByRdd | None = None
    refuter_model: str | None = None
    validator_reviewer: RunByRdd | None = None
    validator_model: str | None = None

    @property
    def named_reviewers(self) -> list[str]:
        names = [self.reviewer, *(getattr(self, f"{role}_reviewer") for role in ROLES)]
        return [name for name in names if name]


def path() -> str:
    return os.path.join(config_folder(), "config.toml")


def load() -> Settings:
    if not os.path.exists(path()):
        return Settings()
    from rdd.config import typed_toml

    data = _well_formed()
    try:
        return typed_toml.load(data, Settings)
    except typed_toml.Mistake as mistake:
        raise _invalid(mistake) from None


def save(key: str, value: str | float | None) -> bool:
    """Set one key, or with None remove it, and keep the rest as it was typed. True if that changed it."""
    import tomlkit

    with _locked():
        before = _well_formed().decode("utf-8-sig") if os.path.exists(path()) else f"format = {FORMAT}\n"
        ending = "\r\n" if "\r\n" in before else "\n"
        document = tomlkit.parse(before.replace(ending, "\n"))
        spellings = [typed for typed in document if typed.lower() == key]
        if value is not None:
            document[spellings.pop(0) if spellings else key] = value
        for typed in spellings:
            del document[typed]
        after = tomlkit.dumps(document).replace("\n", ending)
        if after != before:
            write_atomically(path(), after.encode())
        return after != before


def set_aside() -> str | None:
    """Move the file out of the way, and say where to."""
    if not os.path.lexists(path()):
        return None
    with _locked():
        try:
            _well_formed()
        except Refusal as refusal:
            if refusal.code != "config_invalid":
                raise
        kept = f"{path()}.{os.urandom(3).hex()}.old"
        os.rename(path(), kept)
        return kept


def _well_formed() -> bytes:
    """The file, if it is TOML and not from a newer rdd, whose keys would look like mistakes."""
    from rdd.config import typed_toml

    with open(path(), "rb") as file:
        data = file.read(typed_toml.MOST_BYTES + 1)
    try:
        table = typed_toml.load(data, dict)
    except typed_toml.Mistake as mistake:
        raise _invalid(mistake) from None
    if isinstance(table.get("format"), int) and table["format"] > FORMAT:
        raise newer_format(path())
    return data


def _invalid(mistake: ValueError) -> Refusal:
    reset = Choice("Or go back to the defaults; the file is kept beside them", Command("config", "reset"))
    message = f"{path()} has a mistake: {mistake}."
    return Refusal("config_invalid", message, needs="edit", next=Again(), choices=[reset])


def _locked() -> AbstractContextManager[None]:
    return locked(os.path.join(config_folder(), "config.lock"))
