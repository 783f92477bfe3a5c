"""Qwen Code. It has no switch for all tools, so each is left out by name, and any call ends the run."""

import json
from pathlib import Path

from rdd.model.advice import Choice, Command
from rdd.reviewers.interface import SYSTEM, TIME_TO_READ, Answer, Request
from rdd.reviewers.program import Launch, NoAnswer, Program
from rdd.reviewers.wire import decoded, dig, total
from rdd.support.process import Finished

# Those that it offers with nobody there to approve a call.
_TOOLS = (
    "agent,cron_create,cron_delete,cron_list,enter_worktree,exit_worktree,get_goal,glob,grep_search,"
    "list_agents,list_directory,loop_wakeup,read_file,read_mcp_resource,record_artifact,report_findings,"
    "send_message,skill,task_stop,tool_call,tool_search,update_goal,web_fetch,web_search"
)
# It tries a rate limit for 80 s. By default it then starts over, for longer than our timeout.
_SETTINGS = {"model": {"generationConfig": {"maxRetries": 0}}}


class Provider(Program):
    login = Choice("Open Qwen Code, and type /auth there", Command(program="qwen"))
    head_start = TIME_TO_READ

    def prepare(self, folder: Path) -> None:
        (folder / ".qwen").mkdir()
        (folder / ".qwen" / "settings.json").write_text(json.dumps(_SETTINGS))

    def launch(self, request: Request, own: Path) -> Launch:
        argv = [
            *("qwen", "--output-format", "json", "--chat-recording=false"),
            "--safe-mode",  # no hooks, extensions, skills, MCP servers or QWEN.md
            *("--approval-mode", "default", "--exclude-tools", _TOOLS, "--max-tool-calls", "0"),
            *self.model_flag,
        ]
        # On stdin it would take each `@` for a file to attach, and put a space before it: `+ @decorator`.
        system = own / "system.md"
        system.write_bytes(f"{SYSTEM}\n\n{request.prompt}".encode(errors="replace"))
        return Launch(argv, {"QWEN_SYSTEM_MD": str(system)}, stdin="Answer the request above.")

    def read(self, done: Finished, own: Path) -> Answer:
        result = dig(decoded(done.stdout), -1)
        text, usage = dig(result, "result"), dig(result, "usage")
        if done.exit_code or dig(result, "is_error") or not isinstance(text, str):
            raise NoAnswer(dig(result, "error", "message"))
        return Answer(
            text,
            input_tokens=total(dig(usage, "input_tokens")),
            output_tokens=total(dig(usage, "output_tokens")),
            cached_tokens=total(dig(usage, "cache_read_input_tokens")),
        )
