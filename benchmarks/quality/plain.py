"""The plain agent's arm. It reads the repository, but only through a command that counts the output."""

import shlex
import subprocess
from pathlib import Path

import arms
from arms import PLAIN, Finding, Result
from binary import Failed
from msgspec import Struct, json
from study import Study, save

MOST_SECONDS = 120


class Reply(Struct):
    findings: list[Finding]


class Look(Struct):
    command: str
    characters: int


def task(study: Study, name: str) -> str:
    if not _meter(study, name).exists():
        study.copy_repository(name, _repository(study, name))
        _meter(study, name).parent.mkdir(parents=True, exist_ok=True)
        _meter(study, name).touch()
    message = study.message(name).read_text(encoding="utf-8").strip()
    request = arms.prompt_from("plain", message=message)
    if not _looks(study, name):
        _count(study, name, Look("", len(request)))
    return request + arms.prompt_from("plain-tools", look=arms.command(study, "look", name))


def look(study: Study, name: str, words: list[str], page: int) -> str:
    """One word is a line for the shell, so that a pipe is inside the meter."""
    _require_begun(study, name)
    line = words[0] if len(words) == 1 else shlex.join(words)
    try:
        done = subprocess.run(
            ["bash", "-c", line],
            cwd=_repository(study, name),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=MOST_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise Failed(f"The command was stopped after {MOST_SECONDS} seconds.") from None
    pages = arms.pages_of(done.stdout.decode(errors="replace"))
    shown = arms.page_of(pages, page)
    _count(study, name, Look(line, len(shown)))
    if page == len(pages):
        return shown
    onward = arms.command(study, "look", name, "--page", str(page + 1), line)
    return f"{shown}\n[Page {page} of {len(pages)}. For the next, run: {onward}]"


def hand_in(study: Study, name: str, reply: str) -> str:
    _require_begun(study, name)
    given = sum(look.characters for look in _looks(study, name))
    findings = arms.decoded(reply, Reply).findings
    save(arms.result_file(study, PLAIN, name), Result(findings, {PLAIN: given}))
    return "[The reply was taken. This case is done.]"


def _require_begun(study: Study, name: str) -> None:
    if arms.result_of(study, PLAIN, name):
        raise Failed("This case is done already.")
    if not _meter(study, name).exists():
        raise Failed(f"Read the task first. Run: {arms.command(study, 'look', name)}")


def _repository(study: Study, name: str) -> Path:
    return study.arm(PLAIN) / "reviews" / name


def _meter(study: Study, name: str) -> Path:
    return study.arm(PLAIN) / "progress" / f"{name}.jsonl"


def _count(study: Study, name: str, look: Look) -> None:
    """By appending, since an agent runs several commands at once."""
    with _meter(study, name).open("ab") as meter:
        meter.write(json.encode(look) + b"\n")


def _looks(study: Study, name: str) -> list[Look]:
    return json.Decoder(Look).decode_lines(_meter(study, name).read_bytes())
