"""One hook call: the agent's JSON in, its dialect out. Whatever goes wrong, the agent goes on."""

from __future__ import annotations

import json
import os
import sys

from rdd.git.repo import find_if_any
from rdd.hooks import dialects

_EVENTS = ("session-start", "stop", "pre-tool")
_MOST_INPUT_BYTES = 64 * 1024 * 1024


def run_hook(words: list[str]) -> int:
    """The exit code is 0 even for wrong usage, because agents take a 2 for a veto."""
    flags = [part for word in words[2:] for part in (word.split("=", 1) if word[:2] == "--" else [word])]
    given = dict(zip(flags[::2], flags[1::2], strict=False))
    if len(words) < 2 or words[1] not in _EVENTS or len(flags) % 2 or given.keys() - {"--agent", "--cwd"}:
        from rdd.cli.main import run

        run(words)
        return 0
    try:
        _, response, _ = respond(words[1], given.get("--agent", "claude").lower(), given.get("--cwd"))
        if response is not None:
            with open(1, "w", encoding="ascii", closefd=False) as stdout:
                stdout.write(json.dumps(response) + "\n")
    except (OSError, KeyboardInterrupt):
        pass
    return 0


def respond(event: str, agent: str, cwd: str | None) -> tuple[str | None, object, str | None]:
    """What there is to say, the same in the agent's dialect, and the failure that kept it quiet."""
    message = failure = None
    try:
        payload = _read_payload()
        agent = dialects.speaker(agent, payload)
        if not os.environ.get("RDD_INSIDE_REVIEWER"):
            message = _message(event, payload, cwd or dialects.folder(payload))
    except Exception as error:
        failure = f"{type(error).__name__}: {error}"
    return message, dialects.response(event, agent, message), failure


def _read_payload() -> dict[str, object]:
    data = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(_MOST_INPUT_BYTES)
    return {**json.loads(data.strip() or b"{}")}


def _message(event: str, payload: dict[str, object], cwd: str) -> str | None:
    if event == "stop":
        from rdd.hooks.stop import nudge

        repo = find_if_any(cwd)
        return nudge(repo, may_speak=dialects.may_continue(payload)) if repo else None
    if event == "session-start":
        from rdd.hooks.session import opening

        return opening(cwd)
    paths = dialects.written_paths(payload, cwd)
    if not paths or not (repo := find_if_any(cwd)):
        return None
    from rdd.tasks import is_active

    if not is_active(repo):
        return None
    from rdd.tasks.guard import denial

    return denial(repo, paths)
