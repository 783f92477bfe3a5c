"""Drive any build of rdd on a staged case, through its JSON."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from study import Study


class Failed(Exception):
    """A case cannot go on. The others do."""


def environment_with(home: Path) -> dict[str, str]:
    """None of the user's settings or keys reach the build."""
    return {"PATH": os.environ["PATH"], "HOME": str(home), "GIT_CONFIG_NOSYSTEM": "1"}


def reply_to(argv: list[str], folder: Path, environment: dict[str, str], stdin: str = "") -> dict:
    done = subprocess.run(
        [*argv, "--json"], cwd=folder, env=environment, input=stdin, capture_output=True, encoding="utf-8"
    )
    if not done.stdout:
        raise Failed(done.stderr.strip())
    reply = json.loads(done.stdout)
    if reply["error"]:
        raise Failed(reply["error"]["message"])
    return reply


class Rdd:
    def __init__(self, binary: str, study: Study, home: Path, repository: Path | None = None) -> None:
        """With no `repository`, it works in the one that was staged for the case."""
        self.binary, self.study = os.path.abspath(shutil.which(binary) or binary), study
        self.repository = repository
        if not os.path.isfile(self.binary):
            raise Failed(f"There is no build at {self.binary}.")
        home.mkdir(parents=True, exist_ok=True)
        self.environment = environment_with(home)

    def review(self, name: str, *words: str) -> dict:
        intent = ["--intent-file", str(self.study.message(name))]
        return self.run(name, [self.binary, "review", *words, "--projection", "staged", *intent])

    def run(self, name: str, argv: list[str], stdin: str = "") -> dict:
        return reply_to(argv, self.repository or self.study.repository(name), self.environment, stdin)

    def prompt(self, name: str, request: dict, only_new: bool = False) -> str:
        """Whole, and not in pages."""
        argv = list(request["context"]["argv"])
        if "--page" in argv:
            del argv[argv.index("--page") : argv.index("--page") + 2]
        return self.run(name, [*argv, *["--new"] * only_new])["prompt"]

    def knows(self, flag: str) -> bool:
        """Whether this build's `review context` has it."""
        words = [self.binary, "review", "context", "--help"]
        return flag in subprocess.run(words, env=self.environment, capture_output=True, text=True).stdout

    @contextmanager
    def store_kept_in(self, name: str, kept: Path) -> Iterator[None]:
        """Between steps the store is out of the repository, so that no run sees another's findings."""
        store = self.study.repository(name) / ".git" / "rdd"
        shutil.rmtree(store, ignore_errors=True)
        kept.parent.mkdir(parents=True, exist_ok=True)
        if kept.exists():
            shutil.move(kept, store)
        try:
            yield
        finally:
            if store.exists():
                shutil.move(store, kept)
