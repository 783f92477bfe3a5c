"""What all reviewers that are programs share: an empty folder, the prompt on stdin, and limits."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from rdd import reviewers
from rdd.git.repo import outside_git
from rdd.model.advice import Choice
from rdd.reviewers import failures
from rdd.reviewers.interface import Answer, Request, Setup
from rdd.support import process
from rdd.support.scratch import scratch_folder


class Launch(NamedTuple):
    argv: list[str]
    env: dict[str, str]
    stdin: str | None = None  # for a program that gets the prompt in another way


class NoAnswer(Exception):
    """`said` is the reason that the program gave, if its output has a place for one."""

    def __init__(self, said: object = None) -> None:
        self.said = said

    def account(self, done: process.Finished) -> str:
        words = self.said or done.stderr.strip() or done.stdout.strip()
        return str(words or f"It ended with exit code {done.exit_code}, and said nothing.")


class Program(ABC):
    login: Choice | None = None

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.model_flag = ["--model", setup.model] if setup.model else []

    @abstractmethod
    def launch(self, request: Request, folder: Path) -> Launch:
        """How to start it in `folder`. Files that it needs can go in the folder's parent."""

    @abstractmethod
    def read(self, done: process.Finished, folder: Path) -> Answer:
        """Its answer, or `raise NoAnswer(…)`."""

    def ask(self, request: Request) -> Answer:
        with scratch_folder() as scratch:
            folder = Path(scratch, "rdd-reviewer")
            folder.mkdir()
            done = self._run(request, folder)
            try:
                return replace(self.read(done, folder), characters=len(request.prompt))
            except NoAnswer as no_answer:
                account = no_answer.account(done)
                sent = len(request.prompt)
                raise failures.failed(self.setup.name, account, self.login, sent=sent) from None

    def _run(self, request: Request, folder: Path) -> process.Finished:
        argv, own_env, stdin = self.launch(request, folder)
        env = outside_git() | {"RDD_INSIDE_REVIEWER": "1", "PWD": str(folder)} | own_env
        prompt = (stdin or request.prompt).encode(errors="replace")
        try:
            done = process.run(argv, cwd=str(folder), env=env, stdin=prompt, timeout=self.setup.timeout)
        except OSError as error:
            raise reviewers.missing(self.setup.name, argv[0], error) from None
        if done.flooded:
            raise failures.flooded(self.setup.name)
        if done.timed_out:
            raise failures.timed_out(self.setup.name, self.setup.timeout, done.stderr)
        return done
