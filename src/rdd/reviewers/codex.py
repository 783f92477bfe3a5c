"""Codex. It has no mode without tools: those that can read a file or reach the network are switched off."""

import json
import os
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from rdd.git.repo import outside_git
from rdd.model.advice import Choice, Command
from rdd.reviewers import failures
from rdd.reviewers.interface import Answer, Request, Setup
from rdd.reviewers.program import Launch, NoAnswer, Program
from rdd.reviewers.wire import dig, events, total
from rdd.support import process
from rdd.support.process import Finished

_DELETIONS_AT_ONCE, _SECONDS_TO_DELETE = 4, 20
_FEATURES_OFF = ("shell_tool", "view_image", "apps", "plugins", "hooks", "unbounded_connection_retries")
_OVERRIDES = {
    "agents.enabled": False,
    "web_search": "disabled",
    "project_doc_max_bytes": 0,
    "skills.include_instructions": False,
}
# The user's config.toml is ignored, but for what says which account, endpoint and model get the code.
_CARRIED = (
    "model",
    "model_provider",
    "model_reasoning_effort",
    "openai_base_url",
    "chatgpt_base_url",
    "cli_auth_credentials_store",
)


class Provider(Program):
    login = Choice("Log in to Codex", Command("login", program="codex"))
    running_totals = ("input_tokens", "output_tokens", "cached_tokens")

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._saved: dict[Path, str | None] = {}  # each conversation's thread, once Codex has named it

    def launch(self, request: Request, own: Path) -> Launch:
        config, env = _users_config(), {}
        overrides = {key: config[key] for key in _CARRIED if key in config} | _OVERRIDES
        chosen = str(config.get("model_provider"))
        provider = dig(config, "model_providers", chosen)
        if isinstance(provider, dict):
            env = _move_secrets(provider)
            overrides["model_providers"] = {chosen: provider}
        argv = [
            *("codex", "exec", "--json", "--skip-git-repo-check", "--ignore-user-config"),
            *("--sandbox", "read-only", *self.model_flag),
            *(word for feature in _FEATURES_OFF for word in ("--disable", feature)),
            *(word for key, value in overrides.items() for word in ("-c", f"{key}={_inline(value)}")),
        ]
        if request.conversation:
            argv += ["resume", request.conversation.session]
        elif request.may_look:  # each thread has a cache key of its own, so only its next turn can use it
            self._saved[own] = None
        else:
            argv.append("--ephemeral")
        return Launch([*argv, "-"], env)

    def session_of(self, done: Finished, own: Path) -> object:
        thread = dig(events(done.stdout, "thread.started"), 0, "thread_id")
        if own in self._saved and isinstance(thread, str):
            self._saved[own] = self._saved[own] or thread
        return self._saved.get(own)

    def forget_sessions(self) -> None:
        with ThreadPoolExecutor(_DELETIONS_AT_ONCE) as pool:
            for own, thread in list(self._saved.items()):
                if thread:  # the review's result does not depend on whether this works
                    argv = ["codex", "delete", "--force", thread]
                    pool.submit(
                        process.run, argv, cwd=str(own), env=outside_git(), timeout=_SECONDS_TO_DELETE
                    )

    def read(self, done: Finished, own: Path) -> Answer:
        usage = dig(events(done.stdout, "turn.completed"), -1, "usage")
        items = [event.get("item") for event in events(done.stdout, "item.completed")]
        said = [dig(item, "text") for item in items if dig(item, "type") == "agent_message"]
        if done.exit_code or usage is None:
            raise NoAnswer(dig(events(done.stdout, "turn.failed"), -1, "error", "message"))
        text = str(dig(said, -1) or "")
        return Answer(
            text,
            input_tokens=total(dig(usage, "input_tokens")),
            output_tokens=total(dig(usage, "output_tokens")),
            cached_tokens=total(dig(usage, "cached_input_tokens")),
        )


def _users_config() -> dict[str, Any]:
    path = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")
    try:
        config = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
    except ValueError as error:  # going on without it could send the code to another provider
        raise failures.failed("codex", f"{path} cannot be read: {error}.") from None
    return config | dict(dig(config, "profiles", str(config.get("profile"))) or {})


def _move_secrets(provider: dict[str, Any]) -> dict[str, str]:
    """Into the environment, because other users of a machine can read a command line."""
    env = {}
    token = provider.pop("experimental_bearer_token", None)
    if token:
        provider["env_key"] = "RDD_CODEX_TOKEN"
        env["RDD_CODEX_TOKEN"] = str(token)
    for number, (header, value) in enumerate(provider.pop("http_headers", {}).items()):
        variable = f"RDD_CODEX_HEADER_{number}"
        provider.setdefault("env_http_headers", {})[header] = variable
        env[variable] = str(value)
    return env


def _inline(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_inline(key)}={_inline(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False, default=str)
