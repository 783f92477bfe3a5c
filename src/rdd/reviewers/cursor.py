"""Cursor's agent. It has no mode without tools, so a project file in its folder denies each kind."""

import json
from pathlib import Path

from rdd.model.advice import Choice, Command
from rdd.reviewers.interface import Answer, Request
from rdd.reviewers.program import Launch, NoAnswer, Program
from rdd.reviewers.wire import dig, events, total
from rdd.support.process import Finished

_DENIED = ["Shell(*)", "Read(**)", "Read(/**)", "Write(**)", "Write(/**)", "WebFetch(*)", "Mcp(*:*)"]


class Provider(Program):
    login = Choice("Log in to Cursor", Command("login", program="cursor-agent"))

    def launch(self, request: Request, folder: Path) -> Launch:
        (folder / ".cursor").mkdir()
        (folder / ".cursor" / "cli.json").write_text(
            json.dumps({"permissions": {"allow": [], "deny": _DENIED}})
        )
        argv = ["cursor-agent", "--print", "--trust", "--mode", "ask", "--output-format", "json"]
        return Launch([*argv, *self.model_flag], {})

    def read(self, done: Finished) -> Answer:
        result = dig(events(done.stdout, "result"), -1)
        text, usage = dig(result, "result"), dig(result, "usage")
        if done.exit_code or dig(result, "is_error") or not isinstance(text, str):
            raise NoAnswer(text)
        read = ("inputTokens", "cacheReadTokens", "cacheWriteTokens")
        return Answer(text, total(*(dig(usage, name) for name in read)), total(dig(usage, "outputTokens")))
