"""One hook call: the agent's JSON in, its dialect out. Whatever goes wrong, the agent goes on."""

from __future__ import annotations

import json
import os

from rdd.agents.interface import Json, Moment
from rdd.git.repo import find_if_any
from rdd.hooks import dialects
from rdd.hooks.payload import read_payload


def run_hook(words: list[str]) -> int:
    """The exit code is 0 even for wrong usage, because agents take a 2 for a veto."""
    try:
        moment, flags = _parse(words)
    except ValueError:
        from rdd.cli.main import run

        run(words)  # the real parser explains the mistake, or prints the help
        return 0
    try:
        _, response, _ = respond(moment, flags.get("--agent", "claude").lower(), flags.get("--cwd"))
        if response is not None:
            with open(1, "w", encoding="ascii", closefd=False) as stdout:
                stdout.write(json.dumps(response) + "\n")
    except (OSError, KeyboardInterrupt):
        pass
    return 0


def respond(moment: Moment, agent_name: str, cwd: str | None) -> tuple[str | None, Json | None, str | None]:
    """What there is to say, the same in the agent's dialect, and the failure that kept it quiet."""
    message = failure = None
    payload: Json = {}
    try:
        payload = read_payload()
        if not os.environ.get("RDD_INSIDE_REVIEWER"):
            message = _message(moment, payload, cwd or dialects.folder(payload))
    except Exception as error:
        failure = f"{type(error).__name__}: {error}"
    return message, dialects.response(moment, dialects.caller(agent_name, payload), message), failure


def _parse(words: list[str]) -> tuple[Moment, dict[str, str]]:
    """`hook MOMENT [--agent NAME] [--cwd DIR]`, without argparse. Raises ValueError for anything else."""
    _, moment, *rest = words
    parts = []
    for word in rest:
        parts += word.split("=", 1) if word.startswith("--") else [word]
    flags = dict(zip(parts[::2], parts[1::2], strict=True))
    if flags.keys() - {"--agent", "--cwd"}:
        raise ValueError("unknown flag")
    return Moment(moment), flags


def _message(moment: Moment, payload: Json, cwd: str) -> str | None:
    """Each moment imports its own code, so that the others do not pay for it."""
    if moment is Moment.STOP:
        from rdd.hooks.stop import nudge

        repo = find_if_any(cwd)
        return nudge(repo, dialects.session_id(payload), dialects.may_continue(payload)) if repo else None
    if moment is Moment.SESSION_START:
        from rdd.hooks.session import opening, record_start

        if dialects.begins_a_session(payload):
            record_start(cwd, dialects.session_id(payload))
        return opening(cwd)
    return _denial(dialects.written_paths(payload, cwd), cwd)


def _denial(paths: list[str], cwd: str) -> str | None:
    repo = find_if_any(cwd) if paths else None
    if not repo:
        return None
    from rdd.app.write_guard import why_denied

    return why_denied(repo, paths)
