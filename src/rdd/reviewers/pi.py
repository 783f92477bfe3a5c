"""Pi."""

from pathlib import Path

from rdd.model.advice import Choice, Command
from rdd.reviewers.interface import SYSTEM, Answer, Request
from rdd.reviewers.program import Launch, NoAnswer, Program
from rdd.reviewers.wire import dig, dollars, events, total
from rdd.support.process import Finished


class Provider(Program):
    login = Choice("Open Pi, and type /login there", Command(program="pi"))

    def launch(self, request: Request, folder: Path) -> Launch:
        argv = [
            *("pi", "--print", "--mode", "json", "--no-session", "--offline", "--no-tools"),
            *("--no-extensions", "--no-skills", "--no-context-files", "--no-prompt-templates"),
            *("--system-prompt", SYSTEM, *self.model_flag),
        ]
        return Launch(argv, {})

    def read(self, done: Finished, folder: Path) -> Answer:
        last = dig(events(done.stdout, "message_end"), -1, "message")
        stopped = dig(last, "stopReason") in ("error", "aborted")  # the exit code is 0 even then
        if done.exit_code or stopped or dig(last, "role") != "assistant":
            raise NoAnswer(dig(last, "errorMessage"))
        return Answer(
            "".join(str(dig(part, "text") or "") for part in dig(last, "content") or []),
            input_tokens=total(*(dig(last, "usage", name) for name in ("input", "cacheRead", "cacheWrite"))),
            output_tokens=total(dig(last, "usage", "output")),
            cached_tokens=total(dig(last, "usage", "cacheRead")),
            cost=dollars(dig(last, "usage", "cost", "total")),
        )
