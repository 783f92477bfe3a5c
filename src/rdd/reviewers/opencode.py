"""opencode."""

import json
import os
from pathlib import Path

from rdd.model.advice import Choice, Command
from rdd.reviewers import failures
from rdd.reviewers.interface import SYSTEM, UNTIL_IT_RESPONDS, Answer, Request
from rdd.reviewers.program import Launch, NoAnswer, Program
from rdd.reviewers.wire import decoded, dig, dollars, events, total
from rdd.support.process import Finished

_AGENT = "rdd-reviewer"


class Provider(Program):
    program = "opencode"
    login = Choice("Log in to opencode", Command("auth", "login", program="opencode"))
    head_start = UNTIL_IT_RESPONDS
    response_event = b'"step_start"'

    def launch(self, request: Request, own: Path) -> Launch:
        prefix = self.program.upper()
        config = decoded(os.environ.get(f"{prefix}_CONFIG_CONTENT") or "{}")  # may name the user's provider
        if not isinstance(config, dict):
            raise failures.failed(self.program, f"{prefix}_CONFIG_CONTENT is not a plain JSON object.")
        agent: dict[str, object] = {"mode": "primary", "prompt": SYSTEM, "permission": {"*": "deny"}}
        # Its own key differs for each session. Other providers would be sent this as an unknown field.
        if request.cache_key and (self.setup.model or "").startswith(("openai/", "azure/")):
            agent["options"] = {"promptCacheKey": request.cache_key}
        config |= {"agent": {_AGENT: agent}, "share": "disabled"}
        argv = [self.program, "run", "--pure", "--format", "json", "--title", "rdd", "--agent", _AGENT]
        if request.conversation:
            argv += ["--session", request.conversation.session]
        env = {
            f"{prefix}_CONFIG_CONTENT": json.dumps(config),
            f"{prefix}_DB": str(own / "sessions.db"),
            f"{prefix}_DISABLE_AUTOCOMPACT": "1",  # a summary of the prompt is not the prompt
            f"{prefix}_DISABLE_PROJECT_CONFIG": "1",
        }
        return Launch([*argv, *self.model_flag], env)

    def session_of(self, done: Finished, own: Path) -> object:
        return dig(events(done.stdout, "step_finish"), -1, "sessionID")

    def read(self, done: Finished, own: Path) -> Answer:
        error = dig(events(done.stdout, "error"), -1, "error", "data")
        steps = [dig(step, "part") for step in events(done.stdout, "step_finish")]
        if done.exit_code or error or not steps:
            said = f"{dig(error, 'statusCode') or ''} {dig(error, 'message') or ''}".strip()
            if "Unexpected server error" in said or "Model not found" in said:
                said += f"\n{self.program} says this when it is not logged in, or does not know the model."
            raise NoAnswer(said)
        read = (("input",), ("cache", "read"), ("cache", "write"))
        written = ("output", "reasoning")
        return Answer(
            "\n".join(str(dig(part, "part", "text")) for part in events(done.stdout, "text")),
            input_tokens=total(*(dig(step, "tokens", *path) for step in steps for path in read)),
            output_tokens=total(*(dig(step, "tokens", name) for step in steps for name in written)),
            cached_tokens=total(*(dig(step, "tokens", "cache", "read") for step in steps)),
            cost=dollars(*(dig(step, "cost") for step in steps)),
        )
