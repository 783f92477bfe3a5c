"""Checks of what added code does. A comment, or a string that only mentions a call, is not code."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from rdd.checks.hit import Hit
from rdd.model.change import FileChange
from rdd.risk import kinds, patterns
from rdd.risk.kinds import Kind
from rdd.risk.patterns import Pattern
from rdd.risk.reading import Reading, read
from rdd.support import secrets


class _Check(NamedTuple):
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
    _Check(patterns.VERIFICATION_OFF, "unless optional", "Verification is off, so any impostor is accepted.",
           "Leave verification on, and name the certificate or key to trust."),
    _Check(patterns.BUILT_COMMAND, "with outside input", *_SHELL),
    _Check(patterns.BUILT_PHP_COMMAND, "with outside input", *_SHELL),
    _Check(patterns.BUILT_SQL, "with outside input", *_SQL),
    _Check(patterns.FORMATTED_SQL, "with outside input", *_SQL),
    _Check(patterns.DESERIALIZATION, "with outside input", *_OBJECTS),
    _Check(patterns.PYTHON_YAML, "with outside input", *_OBJECTS),
)
_IN_TESTS = (
    _Check(patterns.FOCUSED_TEST, "always", "This test is focused, so the others no longer run.",
           "Remove the focus."),
    _Check(patterns.SKIPPED_TEST, "never", "This test is now skipped.",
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


def hits(file: FileChange, kind: Kind) -> Iterator[Hit]:
    reading = read(file)
    if kind is kinds.PRESENTATION or not reading.added:
        return
    moved = {reading.old.code[at].strip() for at in reading.removed}
    for check in _IN_TESTS if kind is kinds.TEST else _IN_CODE:
        for at, match in reading.excerpts["new"].matches(check.pattern, file.path):
            if reading.new.code[at].strip() in moved:
                continue
            if check.blocks == "with outside input" and re.search(_MADE_SAFE, reading.new.lines[at]):
                continue
            severity: Literal["blocker", "warning"] = (
                "blocker" if _is_certain(check, reading, at, match) else "warning"
            )
            yield Hit(check.pattern.name, at + 1, severity, check.claim, check.fix)
    if kind is kinds.CI and "github." in reading.excerpts["new"].code:
        yield from _workflow_injection(reading, moved)
    if kind is not kinds.TEST:
        yield from _passwords(reading, moved)


def _is_certain(check: _Check, reading: Reading, at: int, match: re.Match[str]) -> bool:
    source, start = reading.new, max(at - _LINES_ABOVE, 0)
    if check.blocks == "unless optional":
        return not re.search(
            _OPTIONAL, "\n".join([*source.code[start:at], source.lines[at]]).replace("--insecure", "")
        )
    if check.blocks != "with outside input":
        return check.blocks == "always"
    statement = source.code[at]
    for line in source.code[at + 1 : at + 1 + _LINES_BELOW]:
        statement += line * (statement.count("(") > statement.count(")"))
    # Input reaches the statement directly, or through a variable set just above.
    above = [line.partition("=") for line in source.code[start:at] if re.search(_OUTSIDE_INPUT, line)]
    carriers = {
        name
        for left, _, right in above
        if not re.search(_MADE_SAFE, right)
        for name in re.findall(r"\w+", left)[-1:]
    }
    # A value between SQL's own quotes is text, and one quote in it ends the string.
    if match.groupdict().get("quoted"):
        return True
    return bool(re.search(_OUTSIDE_INPUT, statement) or carriers.intersection(re.findall(r"\w+", statement)))


def _workflow_injection(reading: Reading, moved: set[str]) -> Iterator[Hit]:
    added, script_column = set(reading.added), None
    for at, line in enumerate(reading.new.code):
        text = line.lstrip(" -")
        if script_column is not None and line.strip() and len(line) - len(line.lstrip()) <= script_column:
            script_column = None
        if script_column is None and text.startswith(("run:", "script:")):
            script_column = len(line) - len(text)
        is_new = script_column is not None and at in added and line.strip() not in moved
        if is_new and (match := re.search(_ATTACKERS_TEXT, line)):
            claim = f"Whoever writes `{match[1]}` can make this script run their own commands."
            fix = "Put the expression in `env:`, and use the variable in quotes."
            yield Hit("workflow-injection", at + 1, "blocker", claim, fix)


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
