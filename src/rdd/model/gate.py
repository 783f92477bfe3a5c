"""The moments at which work is delivered."""

from enum import StrEnum


class Gate(StrEnum):
    POST_APPLY = "post-apply"
    PRE_COMMIT = "pre-commit"
    PRE_PUSH = "pre-push"
    PRE_PR = "pre-pr"
    RELEASE = "release"
