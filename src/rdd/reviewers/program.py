"""What all reviewers that are programs share: a scratch folder, the prompt on stdin, and limits."""

import threading
import uuid
from abc import abstractmethod
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from rdd import reviewers
from rdd.git.repo import outside_git
from rdd.model.advice import Choice
from rdd.reviewers import failures
from rdd.reviewers.interface import Answer, Conversation, Request, Reviewer, Setup
from rdd.support import process
from rdd.support.scratch import scratch_folder

_SECONDS_TO_STOP = 2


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


class Program(Reviewer):
    """All its runs start in one folder: agents name that folder to the model, ahead of the prompt.

    Each conversation has a folder of its `own` too, which is named by a UUID.
    """

    login: Choice | None = None
    response_event = b""  # what it prints once its model has begun
    running_totals: tuple[str, ...] = ()  # the figures of an `Answer` that it counts from a session's start

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.model_flag = ["--model", setup.model] if setup.model else []
        self._held, self._lock = ExitStack(), threading.Lock()
        self._folder: Path | None = None
        self._is_closed = False
        self._under_way: set[Future[None]] = set()

    def prepare(self, folder: Path) -> None:
        """Write the settings that it reads from the folder in which it starts."""

    @abstractmethod
    def launch(self, request: Request, own: Path) -> Launch: ...

    @abstractmethod
    def read(self, done: process.Finished, own: Path) -> Answer:
        """Its answer, or `raise NoAnswer(…)`."""

    def session_of(self, done: process.Finished, own: Path) -> object:
        """Its name for the conversation, if it can go on with one. It is asked after every run."""
        return None

    def forget_sessions(self) -> None:
        """Those that it saved outside the scratch folder."""

    def starts_in(self, own: Path) -> Path:
        return own.with_name("rdd-reviewer")

    def ask(self, request: Request) -> Answer:
        if request.conversation:
            with suppress(NoAnswer):  # its session may be lost, and the whole prompt needs none
                return self._turn(request, Path(request.conversation.folder))
        try:
            answer = self._turn(request.afresh(), self._new_folder())
        except NoAnswer as failure:
            sent = len(request.prompt)
            raise failures.failed(self.setup.name, str(failure.said), self.login, sent=sent) from None
        return replace(answer, characters=answer.characters + len(request.news))

    def close(self) -> None:
        with self._lock, self._held:
            self._is_closed = True
            process.stop_all()
            wait(self._under_way.copy(), _SECONDS_TO_STOP)  # a run that was cut off names its session too
            self.forget_sessions()

    def _new_folder(self) -> Path:
        with self._lock:
            if self._is_closed:
                raise NoAnswer("The review was stopped.")
            if not self._folder:
                folder = Path(self._held.enter_context(scratch_folder()), "rdd-reviewer")
                folder.mkdir()
                self.prepare(folder)
                self._folder = folder
            own = self._folder.with_name(str(uuid.uuid4()))
            own.mkdir()
        return own

    def _turn(self, request: Request, own: Path) -> Answer:
        running: Future[None] = Future()
        self._under_way.add(running)
        try:
            done = self._run(request, own)
            session = self.session_of(done, own)
        finally:
            running.set_result(None)
            self._under_way.remove(running)
        if done.flooded:
            raise failures.flooded(self.setup.name)
        if done.timed_out:
            raise failures.timed_out(self.setup.name, self.setup.timeout, done.stderr)
        try:
            reported = self.read(done, own)
        except NoAnswer as no_answer:
            raise NoAnswer(no_answer.account(done)) from None
        earlier = request.conversation.answers if request.conversation else ()
        answer = replace(self._of_this_turn(reported, earlier), characters=len(request.unsent))
        if earlier and (answer.input_tokens or 0) < (earlier[0].input_tokens or 0):
            raise NoAnswer("Its model read less than before, so the agent has dropped some of the prompt.")
        if not (session and isinstance(session, str)):
            return answer
        conversation = Conversation(folder=str(own), session=session, answers=(*earlier, reported))
        return replace(answer, conversation=conversation)

    def _of_this_turn(self, reported: Answer, earlier: tuple[Answer, ...]) -> Answer:
        for name in self.running_totals if earlier else ():
            total, before = getattr(reported, name), getattr(earlier[-1], name)
            if total and before and total >= before:
                reported = replace(reported, **{name: total - before})
        return reported

    def _run(self, request: Request, own: Path) -> process.Finished:
        argv, own_env, stdin = self.launch(request, own)
        folder = str(self.starts_in(own))
        env = outside_git() | {"RDD_INSIDE_REVIEWER": "1", "PWD": folder} | own_env
        prompt = (stdin or request.unsent).encode(errors="replace")
        timeout, watch = self.setup.timeout, self._watch_for_response(request)
        try:
            return process.run(argv, cwd=folder, env=env, stdin=prompt, timeout=timeout, on_stdout=watch)
        except OSError as error:
            raise reviewers.missing(self.setup.name, argv[0], error) from None

    def _watch_for_response(self, request: Request) -> Callable[[bytes], None]:
        def watch(printed: bytes) -> None:
            if request.on_response and self.response_event and self.response_event in printed:
                request.on_response()

        return watch
