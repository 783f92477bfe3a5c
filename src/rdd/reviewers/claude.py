"""Claude Code. Its own cache breakpoints land behind all of the prompt, so ours take their place."""

import json
import os
from contextlib import suppress
from pathlib import Path

from rdd.model.advice import Choice, Command
from rdd.reviewers.breakpoints import ANTHROPIC, text_parts
from rdd.reviewers.interface import SYSTEM, UNTIL_IT_RESPONDS, Answer, Request, Setup
from rdd.reviewers.program import Launch, NoAnswer, Program
from rdd.reviewers.wire import decoded, dig, dollars, events, total
from rdd.support.process import Finished

_NO_CACHING = "DISABLE_PROMPT_CACHING"
_MOST_CACHED_TURNS = (
    3  # a session keeps its breakpoints, a request may have four, and one ends the shared text
)


class Provider(Program):
    login = Choice("Log in to Claude Code", Command("auth", "login", program="claude"))
    response_event = b'"stream_event"'
    running_totals = ("cost",)

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._may_cache = not _has_caching_off()
        self.head_start = UNTIL_IT_RESPONDS if self._may_cache else 0
        self._saved_sessions: list[str] = []

    def launch(self, request: Request, own: Path) -> Launch:
        # The user's settings load, because they may say which account, gateway and model get the code.
        overrides = own / "settings.json"
        overrides.write_text('{"disableAllHooks": true}')
        argv = [
            *("claude", "--print", "--input-format", "stream-json", "--output-format", "stream-json"),
            *("--verbose", "--tools", "", "--permission-mode", "dontAsk", "--strict-mcp-config"),
            *("--setting-sources", "user", "--settings", str(overrides)),
            *("--system-prompt", SYSTEM, *self.model_flag, *self._session_flags(request, own)),
        ]
        if request.on_response:
            argv.append("--include-partial-messages")
        env = {
            "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or `@path` in a diff sends that file
            "CLAUDE_CODE_SAFE_MODE": "1",  # no CLAUDE.md, skills or plugins
            "CLAUDE_CODE_MAX_RETRIES": os.environ.get("CLAUDE_CODE_MAX_RETRIES", "2"),  # 10 take 3 minutes
            _NO_CACHING: "1",
        }
        message = {"type": "user", "message": {"role": "user", "content": self._content(request)}}
        return Launch(argv, env, stdin=json.dumps(message, ensure_ascii=False) + "\n")

    def _session_flags(self, request: Request, own: Path) -> list[str]:
        if request.conversation:
            return ["--resume", request.conversation.session]
        if not request.may_look:
            return ["--no-session-persistence"]
        self._saved_sessions.append(own.name)
        return ["--session-id", own.name]

    def _content(self, request: Request) -> list[dict[str, object]]:
        if not self._may_cache:
            return text_parts(request.unsent, ANTHROPIC)
        if not request.conversation:
            return text_parts(request.prompt, ANTHROPIC, request.shared_length, request.may_look)
        has_a_breakpoint_left = len(request.conversation.answers) < _MOST_CACHED_TURNS
        return text_parts(request.news, ANTHROPIC, at_end=request.may_look and has_a_breakpoint_left)

    def read(self, done: Finished, own: Path) -> Answer:
        result = dig(events(done.stdout, "result"), -1) or decoded(done.stdout)
        text, usage = dig(result, "result"), dig(result, "usage")
        if done.exit_code or dig(result, "is_error") or not isinstance(text, str):
            raise NoAnswer(text or dig(result, "errors", 0))
        read = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
        return Answer(
            text,
            input_tokens=total(*(dig(usage, name) for name in read)),
            output_tokens=total(dig(usage, "output_tokens")),
            cached_tokens=total(dig(usage, "cache_read_input_tokens")),
            cost=dollars(dig(result, "total_cost_usd")),
        )

    def session_of(self, done: Finished, own: Path) -> object:
        return own.name if own.name in self._saved_sessions else None

    def forget_sessions(self) -> None:
        for session in self._saved_sessions:
            for transcript in list(_users_folder().glob(f"projects/*/{session}.jsonl")):
                with suppress(OSError):
                    transcript.unlink()
                    transcript.parent.rmdir()  # once it is empty


def _users_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def _has_caching_off() -> bool:
    """As the user of a gateway that refuses breakpoints has, for all models or for one."""
    variables = dict(os.environ)
    with suppress(OSError, TypeError, ValueError):
        variables |= dig(decoded((_users_folder() / "settings.json").read_bytes()), "env")
    values = [str(value).lower() for name, value in variables.items() if name.startswith(_NO_CACHING)]
    return any(value in ("1", "true", "yes", "on") for value in values)
