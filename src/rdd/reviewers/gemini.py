"""Gemini CLI."""

import json
from pathlib import Path

from rdd.model.advice import Choice, Command
from rdd.reviewers.interface import SYSTEM, TIME_TO_READ, Answer, Request
from rdd.reviewers.program import Launch, NoAnswer, Program
from rdd.reviewers.wire import decoded, dig, total
from rdd.support.process import Finished

_NO_TOOLS = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'
# It has no flags for these, but a trusted folder's settings override the user's.
_SETTINGS = {
    "hooksConfig": {"enabled": False},
    "skills": {"enabled": False},
    # `@path` attaches files from context.includeDirectories. Any list is added to the user's; null drops it.
    "context": None,
    "ide": {"enabled": False},
    "general": {"maxAttempts": 2},  # 10 take over 3 minutes
}


class Provider(Program):
    login = Choice("Open Gemini CLI, and sign in there", Command(program="gemini"))
    head_start = TIME_TO_READ

    def prepare(self, folder: Path) -> None:
        (folder / ".gemini").mkdir()
        (folder / ".gemini" / "settings.json").write_text(json.dumps(_SETTINGS))

    def launch(self, request: Request, own: Path) -> Launch:
        policy, system = own / "policy.toml", own / "system.md"
        policy.write_text(_NO_TOOLS)
        system.write_text(SYSTEM)
        argv = [
            *("gemini", "--prompt", "", "--output-format", "json", "--policy", str(policy)),
            *("--extensions", "none", "--allowed-mcp-server-names", "rdd-allows-none", *self.model_flag),
        ]
        if request.conversation:
            argv += ["--resume", request.conversation.session]
        env = {
            "GEMINI_SYSTEM_MD": str(system),
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_IDE_WORKSPACE_PATH": "",  # more such folders, set in an editor's terminal
        }
        return Launch(argv, env)

    def session_of(self, done: Finished, own: Path) -> object:
        return dig(_last_object(done.stdout), "session_id")

    def read(self, done: Finished, own: Path) -> Answer:
        result = _last_object(done.stdout)
        text = dig(result, "response")
        if done.exit_code or dig(result, "error") or not isinstance(text, str):
            raise NoAnswer(dig(_last_object(done.stderr) or result, "error", "message"))
        used = [dig(model, "tokens") for model in (dig(result, "stats", "models") or {}).values()]
        written = (dig(tokens, name) for tokens in used for name in ("candidates", "thoughts"))
        return Answer(
            text,
            input_tokens=total(*(dig(tokens, "prompt") for tokens in used)),
            output_tokens=total(*written),
            cached_tokens=total(*(dig(tokens, "cached") for tokens in used)),
        )


def _last_object(output: str) -> object:
    """It prints indented JSON, after any notices."""
    return decoded(output[output.rfind("\n{") + 1 :])
