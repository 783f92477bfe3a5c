"""Claude Code."""

import os
from pathlib import Path

from rdd.model.advice import Choice, Command
from rdd.reviewers.interface import SYSTEM, Answer, Request
from rdd.reviewers.program import Launch, NoAnswer, Program
from rdd.reviewers.wire import decoded, dig, dollars, total
from rdd.support.process import Finished


class Provider(Program):
    login = Choice("Log in to Claude Code", Command("auth", "login", program="claude"))

    def launch(self, request: Request, folder: Path) -> Launch:
        # The user's settings load, because they may say which account, gateway and model get the code.
        overrides = folder.with_name("settings.json")
        overrides.write_text('{"disableAllHooks": true}')
        argv = [
            *("claude", "--print", "--output-format", "json", "--no-session-persistence"),
            *("--tools", "", "--permission-mode", "dontAsk", "--strict-mcp-config"),
            *("--setting-sources", "user", "--settings", str(overrides)),
            *("--system-prompt", SYSTEM, *self.model_flag),
        ]
        env = {
            "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or `@path` in a diff sends that file
            "CLAUDE_CODE_SAFE_MODE": "1",  # no CLAUDE.md, skills or plugins
            "CLAUDE_CODE_MAX_RETRIES": os.environ.get("CLAUDE_CODE_MAX_RETRIES", "2"),  # 10 take 3 minutes
        }
        return Launch(argv, env)

    def read(self, done: Finished, folder: Path) -> Answer:
        result = decoded(done.stdout)
        if isinstance(result, list):  # with the `verbose` setting, every event
            result = dig(result, -1)
        text, usage = dig(result, "result"), dig(result, "usage")
        if done.exit_code or dig(result, "is_error") or not isinstance(text, str):
            raise NoAnswer(text)
        read = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
        return Answer(
            text,
            input_tokens=total(*(dig(usage, name) for name in read)),
            output_tokens=total(dig(usage, "output_tokens")),
            cached_tokens=total(dig(usage, "cache_read_input_tokens")),
            cost=dollars(dig(result, "total_cost_usd")),
        )
