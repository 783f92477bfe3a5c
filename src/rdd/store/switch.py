"""The kill switch: one small file for the user, one for each clone. Any off wins.

Each is replaced whole and holds nothing else, so concurrent switches lose no update, and the switch
works when the store or the settings are damaged. Hooks import this on every turn.
"""

from __future__ import annotations

import os

from rdd.git.repo import Repo
from rdd.model.advice import Choice, Command, Refusal
from rdd.support.folders import config_folder, write_atomically


class Switch:
    def __init__(self, repo: Repo | None) -> None:
        self._files = {"global": os.path.join(config_folder(), "review-mode")}
        if repo:
            self._files["clone"] = os.path.join(repo.store_dir, "review-mode")
        self._said = {scope: _read(path) for scope, path in self._files.items()}
        self.off_in = [scope for scope, words in self._said.items() if words and words[0] != "on"]
        self.source = self.off_in[0] if self.off_in else "global" if self._said["global"] else "default"
        # Changes with every flip, so a review can tell that the switch was off in between.
        self.last_flip = " ".join(word for words in self._said.values() for word in words[1:])

    def set(self, scope: str, on: bool) -> None:
        if on and scope not in self.off_in and (scope == "clone" or self._said[scope]):
            return
        flip = os.urandom(4).hex() if scope in self.off_in or not on else ""
        write_atomically(self._files[scope], f"{'on' if on else 'off'} {flip}\n".encode())

    @property
    def reason(self) -> str:
        places = {"global": "for all your repositories", "clone": "for this clone"}
        return f"Review is switched off {' and '.join(places[scope] for scope in self.off_in)}."

    @property
    def ways_on(self) -> list[Choice]:
        labels = {"global": "Switch review on again", "clone": "Switch review on in this clone"}
        return [
            Choice(labels[scope], Command("review", "mode", "enable", "--scope", scope))
            for scope in self.off_in
        ]

    def require_on(self) -> None:
        if self.off_in:
            raise Refusal("review_disabled", self.reason, choices=self.ways_on)


def _read(path: str) -> list[str]:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(100).lower().split()
    except (FileNotFoundError, NotADirectoryError):
        return []
