"""The user's own defaults. A repository cannot set them."""

import os
from typing import Annotated

from msgspec import Meta, Struct

from rdd.advice import Refusal
from rdd.folders import config_folder
from rdd.store.database import newer_format

FORMAT = 1
Seconds = Annotated[float, Meta(gt=0, le=86_400)]


class Settings(Struct, frozen=True):
    format: int = FORMAT
    reviewer: str | None = None
    model: str | None = None
    timeout: Seconds = 300  # for one model run
    question_timeout: Seconds = 120
    max_model_runs: Annotated[int, Meta(ge=0)] = 12  # a review that takes more needs a yes
    prompt_size: Annotated[int, Meta(ge=8_000)] = 200_000  # characters; a longer change is split


def path() -> str:
    return os.path.join(config_folder(), "config.toml")


def load() -> Settings:
    if not os.path.exists(path()):
        return Settings()
    from rdd import typed_toml

    try:
        with open(path(), "rb") as file:
            settings = typed_toml.load(file.read(), Settings)
    except typed_toml.Mistake as mistake:
        raise Refusal("config_invalid", f"{path()} has a mistake: {mistake}.", needs="edit") from None
    if settings.format > FORMAT:
        raise newer_format(path())
    return settings
