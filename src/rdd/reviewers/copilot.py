"""GitHub Copilot CLI. It resumes no session with --trust-folder, so it always gets a whole prompt."""

import os
from pathlib import Path

from rdd.model.advice import Choice, Command
from rdd.reviewers.interface import Answer, Request
from rdd.reviewers.program import Launch, NoAnswer, Program
from rdd.reviewers.wire import decoded, dig, events, total
from rdd.support.process import Finished

_USAGE = "usage.json"


class Provider(Program):
    login = Choice("Log in to Copilot CLI", Command("login", program="copilot"))

    def prepare(self, folder: Path) -> None:
        # It has no flag against hooks, but a trusted folder's settings can switch the user's off.
        settings = folder / ".github" / "copilot" / "settings.json"
        settings.parent.mkdir(parents=True)
        settings.write_text('{"disableAllHooks": true}')

    def launch(self, request: Request, own: Path) -> Launch:
        argv = [
            *("copilot", "--output-format", "json", "--stream", "off", "--trust-folder"),
            *("--available-tools=rdd-allows-none", "--disable-builtin-mcps", "--no-ask-user"),
            *("--no-custom-instructions", "--no-remote-export"),
            *("--usage-output-file", str(own / _USAGE), *self.model_flag),
            *(f"--disable-mcp-server={name}" for name in _users_servers()),
        ]
        return Launch(argv, {})

    def read(self, done: Finished, own: Path) -> Answer:
        text = dig(events(done.stdout, "assistant.message"), -1, "data", "content")
        if done.exit_code or not isinstance(text, str):
            raise NoAnswer(dig(events(done.stdout, "session.error"), -1, "data", "message"))
        models = dig(_json_in(own / _USAGE), "modelMetrics") or {}
        used = [dig(model, "usage") for model in models.values()]
        return Answer(
            text,
            input_tokens=total(*(dig(usage, "inputTokens") for usage in used)),
            output_tokens=total(*(dig(usage, "outputTokens") for usage in used)),
            cached_tokens=total(*(dig(usage, "cacheReadTokens") for usage in used)),
        )


def _users_servers() -> list[str]:
    """Their tools are not offered in any case. Naming them also keeps them from starting."""
    home = Path(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot")
    servers = dig(_json_in(home / "mcp-config.json"), "mcpServers")
    return list(servers) if isinstance(servers, dict) else []


def _json_in(path: Path) -> object:
    return decoded(path.read_bytes()) if path.is_file() else None
