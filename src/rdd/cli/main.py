"""Run one command line, and turn whatever happens into a reply and an exit code."""

import io
import os
import signal
import sys
from typing import Any

from rdd import __version__
from rdd.cli import tree
from rdd.model.advice import Again, Choice, Refusal
from rdd.model.reply import Reply, refused
from rdd.report import output
from rdd.report.invocation import Invocation
from rdd.report.step import MCP_CALL, STEP_FIELD, step_of


class _Unheard(io.FileIO):
    """Nobody reading the progress is no reason to stop, or to change the exit code."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)


def run(words: list[str]) -> int:
    for_mcp_server = os.environ.pop(MCP_CALL, None)  # taken out, so that no command that rdd runs has it
    _prepare_process()
    invocation = Invocation(words)
    reply = answer(invocation)
    if for_mcp_server:
        reply.fields = reply.fields | {STEP_FIELD: step_of(reply.next)}
    try:
        output.emit(reply, invocation, as_json=invocation.wants_json)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python fails again when it flushes at exit
        if not isinstance(error, BrokenPipeError):
            print(f"rdd could not write its output: {error.strerror}.", file=sys.stderr)
            return reply.exit_code or 3
    return reply.exit_code


def _prepare_process() -> None:
    if sys.stderr and not os.isatty(2):
        sys.stderr = io.TextIOWrapper(io.BufferedWriter(_Unheard(2, "w", closefd=False)), line_buffering=True)
    for name in ("SIGTERM", "SIGHUP"):  # unwind as for Ctrl-C, so that no child is left behind
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:  # nohup
            signal.signal(getattr(signal, name), signal.default_int_handler)
    output.prepare_streams()


def answer(invocation: Invocation) -> Reply:
    """The reply to a command line. It never raises."""
    reply = _reply_or_refusal(invocation)
    # An agent may run any next action by itself, and only a person or their CI may post.
    if invocation.words[:2] == ["review", "publish"] and isinstance(reply.next, Again):
        reply.choices = [*reply.choices, Choice("Then publish", reply.next)]
        reply.next = None
    return reply


def _reply_or_refusal(invocation: Invocation) -> Reply:
    try:
        return _dispatch(invocation)
    except Refusal as refusal:
        return refused(refusal)
    except KeyboardInterrupt:
        return refused(Refusal("interrupted", "Interrupted. What was finished is kept."))
    except OSError as error:
        from rdd.cli.io_failure import io_failed

        return refused(io_failed(error))
    except Exception as error:
        return refused(_bug(error))


def _dispatch(invocation: Invocation) -> Reply:
    words = invocation.words
    wants_help = bool({"-h", "--help"} & {*invocation.flags})
    if words[:1] == ["--version"]:
        return _version()
    if words[:1] == ["help"]:
        words, wants_help = words[1:], True
    if not words or words[0] in ("-h", "--help") or words == ["--json"]:
        rows = [(name, summary) for name, (_, summary) in tree.GROUPS.items()]
        return _help(f"usage: rdd COMMAND [--json] [--cwd DIR]\n       rdd --version\n{_table(rows)}")
    name, definition = tree.resolve(words)
    if definition and not wants_help:
        return definition.handler(tree.parse(definition, words))
    usage = tree.parser_for(definition).format_help() if definition else f"usage: rdd {name} COMMAND\n"
    below = [(known.name, known.summary) for known in tree.definitions(name) if known.name != name]
    return _help(usage + _table(below))


def _table(rows: list[tuple[str, str]]) -> str:
    width = max((len(name) for name, _ in rows), default=0)
    listed = "".join(f"  {name:{width}}  {summary}\n" for name, summary in rows)
    return f"\ncommands:\n{listed}" if rows else ""


def _help(text: str) -> Reply:
    return Reply("help", fields={"help": text}, document=text)


def _version() -> Reply:
    import hashlib
    from pathlib import Path

    package = Path(__file__).parents[1]
    digest = hashlib.sha256()
    names = (path.relative_to(package).as_posix() for path in package.rglob("*") if path.is_file())
    for name in sorted(name for name in names if "__pycache__" not in name):
        digest.update(name.encode() + hashlib.sha256((package / name).read_bytes()).digest())
    build = digest.hexdigest()
    return Reply("version", [f"rdd {__version__} ({build[:12]})"], {"version": __version__, "hash": build})


def _bug(error: Exception) -> Refusal:
    import tempfile
    import traceback

    from rdd.secrets import redact

    details = f"rdd {__version__} on {sys.platform}\n{''.join(traceback.format_exception(error))}"
    with tempfile.NamedTemporaryFile(prefix="rdd-", suffix=".log", delete=False) as log:
        log.write(redact(details).encode(errors="backslashreplace"))
    message = f"This is a bug in rdd ({type(error).__name__}). The details are in {log.name}"
    return Refusal("internal_error", message, needs="world", exit_code=70)
