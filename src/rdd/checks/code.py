"""Checks of what added code does. A comment, or a string that only mentions a call, is not code."""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from rdd import secrets
from rdd.checks.hit import Hit
from rdd.model.change import FileChange
from rdd.model.finding import Severity
from rdd.risk import kinds, patterns
from rdd.risk.kinds import FileKind
from rdd.risk.patterns import Pattern
from rdd.risk.reading import Reading, read
from rdd.syntax.parse import Source


class _Danger(Struct, frozen=True):
    pattern: Pattern
    blocks: Literal["always", "unless optional", "with outside input", "never"]
    claim: str
    fix: str


_SQL = ("A value is spliced into SQL, so it can change the query.", "Pass the value as a parameter.")
_SHELL = (
    "A value is spliced into a shell command, so it can add commands.",
    "Pass a list of arguments instead.",
)
_OBJECTS = ("Loading this format runs code that the data chooses.", "Use JSON, or the format's safe loader.")
# fmt: off
_IN_CODE = (
    _Danger(patterns.VERIFICATION_OFF, "unless optional", "Verification is off, so any impostor is accepted.",
           "Leave verification on, and name the certificate or key to trust."),
    _Danger(patterns.BUILT_COMMAND, "with outside input", *_SHELL),
    _Danger(patterns.BUILT_PHP_COMMAND, "with outside input", *_SHELL),
    _Danger(patterns.BUILT_SQL, "with outside input", *_SQL),
    _Danger(patterns.FORMATTED_SQL, "with outside input", *_SQL),
    _Danger(patterns.DESERIALIZATION, "with outside input", *_OBJECTS),
    _Danger(patterns.PYTHON_YAML, "with outside input", *_OBJECTS),
)
_IN_TESTS = (
    _Danger(patterns.FOCUSED_TEST, "always", "This test is focused, so the others no longer run.",
           "Remove the focus."),
    _Danger(patterns.SKIPPED_TEST, "never", "This test is now skipped.",
            "Fix the test, or say why it cannot run."),
)
# fmt: on
_OUTSIDE_INPUT = rf"{patterns.REQUEST_INPUT}|\bparams\["  # at a dangerous call, any key counts
_MADE_SAFE = r"(?i)escap|quote|saniti|\bint(?:val)?\(|\(int\)|to_i\b|placeholder|\bsql`|\bnosec\b|noqa: ?S"
_OPTIONAL = (
    r"(?i)\b(?:if|else|elif|unless|case|when)\b|insecure(?!SkipVerify|Ignore)|unverified_(?!context)"
    r"|nosec|nolint|noqa|localhost|127\.0\.0\.1"
)
_ATTACKERS_TEXT = (
    r"\$\{\{ ?(github\.(?:head_ref|event\.(?:(?:issue|pull_request|discussion)\.(?:title|body)"
    r"|(?:comment|review|review_comment)\.body|pull_request\.head\.(?:ref|label|repo\.default_branch)"
    r"|(?:workflow_run\.)?(?:head_commit|commits[^ }]{0,9})\.(?:message|author\.(?:name|email))"
    r"|workflow_run\.(?:head_branch|display_title)|pages[^ }]{0,9}\.page_name))) ?(?:\}\}|\|\|)"
)
_LINES_ABOVE, _LINES_BELOW = 6, 3


def hits(file: FileChange, kind: FileKind) -> Iterator[Hit]:
    reading = read(file)
    if kind is kinds.PRESENTATION or not reading.added:
        return
    moved = {reading.old.code[at].strip() for at in reading.removed}
    for danger in _IN_TESTS if kind is kinds.TEST else _IN_CODE:
        for at, match in reading.excerpts["new"].matches(danger.pattern, file.path):
            if reading.new.code[at].strip() in moved:
                continue
            if danger.blocks == "with outside input" and re.search(_MADE_SAFE, reading.new.lines[at]):
                continue
            severity: Severity = "blocker" if _is_certain(danger, reading.new, at, match) else "warning"
            yield Hit(danger.pattern.name, at + 1, severity, danger.claim, danger.fix)
    if kind is kinds.CI and "github." in reading.excerpts["new"].code:
        yield from _workflow_injection(reading, moved)
    if kind is not kinds.TEST:
        yield from _passwords(reading, moved)


def _is_certain(danger: _Danger, source: Source, at: int, match: re.Match[str]) -> bool:
    above = source.code[max(at - _LINES_ABOVE, 0) : at]
    if danger.blocks == "unless optional":
        nearby = "\n".join([*above, source.lines[at]]).replace("--insecure", "")
        return not re.search(_OPTIONAL, nearby)
    if danger.blocks == "with outside input":
        # A value between SQL's own quotes is text, and one quote in it ends the string.
        return bool(match.groupdict().get("quoted")) or _has_outside_input(_statement(source, at), above)
    return danger.blocks == "always"


def _statement(source: Source, at: int) -> str:
    statement = source.code[at]
    for line in source.code[at + 1 : at + 1 + _LINES_BELOW]:
        if statement.count("(") > statement.count(")"):
            statement += line
    return statement


def _has_outside_input(statement: str, above: list[str]) -> bool:
    """Directly, or through a variable that was set from it just above."""
    carriers = set()
    for line in above:
        target, _, value = line.partition("=")
        if re.search(_OUTSIDE_INPUT, line) and not re.search(_MADE_SAFE, value):
            carriers.update(re.findall(r"\w+", target)[-1:])
    return bool(re.search(_OUTSIDE_INPUT, statement) or carriers.intersection(re.findall(r"\w+", statement)))


def _workflow_injection(reading: Reading, moved: set[str]) -> Iterator[Hit]:
    added = set(reading.added)
    for at in _script_lines(reading.new.code):
        line = reading.new.code[at]
        match = re.search(_ATTACKERS_TEXT, line)
        if match and at in added and line.strip() not in moved:
            claim = f"Whoever writes `{match[1]}` can make this script run their own commands."
            fix = "Put the expression in `env:`, and use the variable in quotes."
            yield Hit("workflow-injection", at + 1, "blocker", claim, fix)


def _script_lines(code: list[str]) -> Iterator[int]:
    """Each `run:` or `script:` line of a workflow, and the lines that are indented under it."""
    key_column = None
    for at, line in enumerate(code):
        if key_column is not None and line.strip() and len(line) - len(line.lstrip()) <= key_column:
            key_column = None
        key = line.lstrip(" -")
        if key_column is None and key.startswith(("run:", "script:")):
            key_column = len(line) - len(key)
        if key_column is not None:
            yield at


def _passwords(reading: Reading, moved: set[str]) -> Iterator[Hit]:
    if not any(secrets.passwords(reading.excerpts["new"].code)):
        return
    for at in reading.added:
        line = reading.new.code[at]
        values = (line[secret.start : secret.end] for secret in secrets.passwords(line))
        if line.strip() not in moved and any(map(_looks_chosen, values)):
            claim = "This looks like a password or key written into the file."
            yield Hit("secret", at + 1, "warning", claim, "Read it from the environment instead.")


def _looks_chosen(value: str) -> bool:
    """Unlike the name of a header, a setting or a file, it mixes digits into its letters."""
    is_name = re.fullmatch(r"[A-Za-z]++(?:[-_./:]++[A-Za-z0-9]++)++|[\d.:-]++", value) and len(value) < 32
    return (
        not is_name and any(map(str.isdigit, value)) and secrets.looks_random(value) and "/" not in value[:8]
    )
