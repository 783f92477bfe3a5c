"""Codex. It has no mode without tools: those that can read a file or reach the network are switched off."""

import json
import os
import tomllib
from pathlib import Path
from typing import Any

from rdd.model.advice import Choice, Command
from rdd.reviewers import failures
from rdd.reviewers.interface import Answer, Request
from rdd.reviewers.program import Launch, NoAnswer, Program
from rdd.reviewers.wire import dig, events, total
from rdd.support.process import Finished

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

    def launch(self, request: Request, folder: Path) -> Launch:
        config, env = _users_config(), {}
        overrides = {key: config[key] for key in _CARRIED if key in config} | _OVERRIDES
        chosen = str(config.get("model_provider"))
        provider = dig(config, "model_providers", chosen)
        if isinstance(provider, dict):
            env = _move_secrets(provider)
            overrides["model_providers"] = {chosen: provider}
        argv = [
            *("codex", "exec", "--json", "--ephemeral", "--skip-git-repo-check", "--ignore-user-config"),
            *("--sandbox", "read-only", *self.model_flag),
            *(word for feature in _FEATURES_OFF for word in ("--disable", feature)),
            *(word for key, value in overrides.items() for word in ("-c", f"{key}={_inline(value)}")),
            "-",
        ]
        return Launch(argv, env)

    def read(self, done: Finished, folder: Path) -> Answer:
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
