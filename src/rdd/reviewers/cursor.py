"""Cursor's agent. It has no mode without tools, so a project file in its folder denies each kind."""

import json
import os
import shutil
from pathlib import Path

from rdd.model.advice import Choice, Command
from rdd.reviewers.interface import Answer, Request
from rdd.reviewers.program import Launch, NoAnswer, Program
from rdd.reviewers.wire import dig, events, total
from rdd.support.process import Finished

_DENIED = ["Shell(*)", "Read(**)", "Read(/**)", "Write(**)", "Write(/**)", "WebFetch(*)", "Mcp(*:*)"]


class Provider(Program):
    login = Choice("Log in to Cursor", Command("login", program="cursor-agent"))

    def prepare(self, folder: Path) -> None:
        (folder / ".cursor").mkdir()
        (folder / ".cursor" / "cli.json").write_text(
            json.dumps({"permissions": {"allow": [], "deny": _DENIED}})
        )

    def launch(self, request: Request, own: Path) -> Launch:
        argv = ["cursor-agent", "--print", "--trust", "--mode", "ask", "--output-format", "json"]
        return Launch([*argv, *self.model_flag], {"CURSOR_CONFIG_DIR": _own_config(own / "config")})

    def read(self, done: Finished, own: Path) -> Answer:
        result = dig(events(done.stdout, "result"), -1)
        text, usage = dig(result, "result"), dig(result, "usage")
        if done.exit_code or dig(result, "is_error") or not isinstance(text, str):
            raise NoAnswer(text)
        read = ("inputTokens", "cacheReadTokens", "cacheWriteTokens")
        return Answer(
            text,
            input_tokens=total(*(dig(usage, name) for name in read)),
            output_tokens=total(dig(usage, "outputTokens")),
            cached_tokens=total(dig(usage, "cacheReadTokens")),
        )


def _own_config(folder: Path) -> str:
    """Each run rewrites cli-config.json through one temporary name, so runs that share it crash."""
    folder.mkdir(mode=0o700)
    users = _users_config_folder()
    if (users / "cli-config.json").is_file():  # it names the account and the model
        shutil.copyfile(users / "cli-config.json", folder / "cli-config.json")
    if (users / "auth.json").is_file() and os.name != "nt":  # a link, so that no token is copied
        (folder / "auth.json").symlink_to(users.absolute() / "auth.json")
    return str(folder)


def _users_config_folder() -> Path:
    if os.environ.get("CURSOR_CONFIG_DIR"):
        return Path(os.environ["CURSOR_CONFIG_DIR"])
    if os.environ.get("XDG_CONFIG_HOME"):
        under_xdg = Path(os.environ["XDG_CONFIG_HOME"], "cursor")
        if (under_xdg / "cli-config.json").exists():
            return under_xdg
    return Path.home() / ".cursor"
