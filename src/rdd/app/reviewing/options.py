"""What one caller asked of a review, by flag, variable or setting. It is never stored."""

import os
from typing import Literal, NamedTuple

from msgspec import Struct

from rdd import reviewers
from rdd.config import settings
from rdd.config.settings import Settings
from rdd.model.reviewer import BUILTIN, HOST, ChosenReviewer
from rdd.support.caller import calling_agent, is_read_by_a_person


class ReviewOptions(Struct, frozen=True, kw_only=True):
    settings: Settings
    reviewer: str | None = None  # None if the user has named none
    model: str | None = None
    is_reviewer_flagged: bool = False  # a flag comes before what is set for each role
    is_model_flagged: bool = False
    timeout: float | None = None
    consent: Literal["granted", "declined", "relay"] | None = None
    intent: str | None = None  # what the change is for, in its author's words
    trust: bool = False  # the policy's check commands
    at_terminal: bool = False  # a person can be asked
    for_person: bool = False  # a person reads the reply, at a terminal or not
    from_agent: bool = False  # by its shell or by MCP
    output_limit: int | None = None  # where that agent cuts even a page short
    folder: str | None = None  # where a relative `command:` is looked for

    @property
    def unnamed_reviewer(self) -> str:
        """Who reads when none is named. An agent has the code already, so it goes nowhere new."""
        return HOST.name if self.from_agent else BUILTIN.name


def usual_options() -> ReviewOptions:
    """For a caller who gives no flag."""
    config = settings.load()
    usual = usual_reviewer(config)
    return ReviewOptions(
        settings=config,
        reviewer=usual,
        model=usual_model(config, usual),
        for_person=is_read_by_a_person(),
        from_agent=bool(calling_agent()),
    )


def usual_reviewer(config: Settings) -> str | None:
    named = os.environ.get("RDD_REVIEWER", "").strip() or config.reviewer
    return reviewers.canonical(named) if named else None


def usual_model(config: Settings, reviewer: str | None) -> str | None:
    """A model's name means something only to the reviewer that it was set for."""
    if config.reviewer and reviewer != reviewers.canonical(config.reviewer):
        return None
    return config.model


def chosen_reviewer(name: str | None, options: ReviewOptions) -> ChosenReviewer:
    if name:
        return ChosenReviewer(name, options.model)
    return ChosenReviewer(options.unnamed_reviewer)


class RoleSetting(NamedTuple):
    reviewer: str | None
    model: str | None


def reviewers_by_role(config: Settings) -> dict[str, RoleSetting]:
    """The roles that have a reviewer or a model of their own."""
    every = {
        role: RoleSetting(getattr(config, f"{role}_reviewer"), getattr(config, f"{role}_model"))
        for role in settings.ROLES
    }
    return {role: setting for role, setting in every.items() if any(setting)}


def reviewer_for(role: str, main: ChosenReviewer, options: ReviewOptions) -> ChosenReviewer:
    """`role` is a job's title. What overrules the `reviewer` setting overrules those of the roles too."""
    config = options.settings
    is_overruled = config.reviewer and main.name != reviewers.canonical(config.reviewer)
    own = reviewers_by_role(config).get(role)
    if not own or options.is_reviewer_flagged or is_overruled or not main.is_run_by_rdd:
        return main
    name = reviewers.canonical(own.reviewer) if own.reviewer else main.name
    if name != main.name:
        return ChosenReviewer(name, own.model)
    return main if options.is_model_flagged else ChosenReviewer(name, own.model or main.model)
