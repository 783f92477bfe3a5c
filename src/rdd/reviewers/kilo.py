"""Kilo Code's CLI, which is a fork of opencode."""

from pathlib import Path

from rdd.model.advice import Choice, Command
from rdd.reviewers import opencode
from rdd.reviewers.interface import Request
from rdd.reviewers.program import Launch


class Provider(opencode.Provider):
    program = "kilo"
    login = Choice("Log in to Kilo Code", Command("auth", "login", program="kilo"))

    def launch(self, request: Request, own: Path) -> Launch:
        launch = super().launch(request, own)
        env = {
            "KILO_NO_DAEMON": "1",  # a server that is already running would not have these settings
            "KILO_DISABLE_SESSION_INGEST": "1",  # no copy of the session in the user's Kilo account
        }
        return Launch(launch.argv, launch.env | env)
