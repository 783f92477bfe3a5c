"""Pi."""

import json
from pathlib import Path

from rdd.model.advice import Choice, Command
from rdd.reviewers.interface import SYSTEM, UNTIL_IT_RESPONDS, Answer, Request
from rdd.reviewers.program import Launch, NoAnswer, Program
from rdd.reviewers.wire import dig, dollars, events, total
from rdd.support.process import Finished

_SESSION = "session.jsonl"


class Provider(Program):
    login = Choice("Open Pi, and type /login there", Command(program="pi"))
    head_start = UNTIL_IT_RESPONDS
    response_event = b'"message_update"'

    def launch(self, request: Request, own: Path) -> Launch:
        argv = [
            *("pi", "--print", "--mode", "json", "--session", str(own / _SESSION), "--offline", "--no-tools"),
            *("--no-extensions", "--no-skills", "--no-context-files", "--no-prompt-templates"),
            *("--extension", str(Path(__file__).with_name("pi_cache.js"))),
            *("--system-prompt", SYSTEM, *self.model_flag),
        ]
        shared = request.prompt[: request.shared_length].encode("utf-16-le", errors="replace")
        plan = {"key": request.cache_key, "sharedLength": len(shared) // 2, "mayLook": request.may_look}
        return Launch(argv, {"RDD_CACHE": json.dumps(plan)})

    def session_of(self, done: Finished, own: Path) -> object:
        return _SESSION if (own / _SESSION).is_file() else None

    def read(self, done: Finished, own: Path) -> Answer:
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
