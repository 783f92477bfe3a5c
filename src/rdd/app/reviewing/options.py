"""What one caller asked of a review, by flag, variable or setting. It is never stored."""

import os
from typing import Literal

from msgspec import Struct

from rdd import reviewers
from rdd.config import settings
from rdd.config.settings import Settings
from rdd.model.reviewer import ChosenReviewer


class ReviewOptions(Struct, frozen=True, kw_only=True):
    settings: Settings
    reviewer: str | None = None  # None if the user has named none
    model: str | None = None
    timeout: float | None = None
    consent: Literal["granted", "declined", "relay"] | None = None
    intent: str | None = None  # what the change is for, in its author's words
    trust: bool = False  # the policy's check commands
    at_terminal: bool = False  # a person can be asked
    folder: str | None = None  # where a relative `command:` is looked for


def usual_options() -> ReviewOptions:
    """For a caller who gives no flag."""
    config = settings.load()
    usual = usual_reviewer(config)
    return ReviewOptions(settings=config, reviewer=usual, model=usual_model(config, usual))


def usual_reviewer(config: Settings) -> str | None:
    named = os.environ.get("RDD_REVIEWER", "").strip() or config.reviewer
    return reviewers.canonical(named) if named else None


def usual_model(config: Settings, reviewer: str | None) -> str | None:
    """A model's name means something only to the reviewer that it was set for."""
    if config.reviewer and reviewer != reviewers.canonical(config.reviewer):
        return None
    return config.model


def chosen_reviewer(name: str | None, options: ReviewOptions) -> ChosenReviewer:
    return ChosenReviewer(name, options.model) if name else ChosenReviewer(model=options.model)
