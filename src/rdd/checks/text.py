"""Checks that need no parser, and so run on prose too."""

import re
from collections.abc import Iterator

from rdd import secrets
from rdd.checks.hit import Hit
from rdd.model.change import FileChange
from rdd.model.finding import Severity
from rdd.risk import kinds
from rdd.risk.kinds import FileKind
from rdd.risk.markup import unfenced

REMOVE_IT = "Remove it and read it from the environment. If it was ever pushed or shared, revoke it."
_MARKER = r"(?:<{7}|>{7})(?: |$)"
_REORDERING = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"


def hits(file: FileChange, kind: FileKind) -> Iterator[Hit]:
    yield from secrets_in(file)
    if "<<<<<<<" in file.new_text or ">>>>>>>" in file.new_text:
        yield from _conflict_markers(file, kind)
    if not file.new_text.isascii() and any(map(file.new_text.__contains__, _REORDERING)):
        yield from _reordering(file, kind)


def secrets_in(file: FileChange) -> Iterator[Hit]:
    last_line_of_key = -1
    for number, secret in secrets.added(file.old_text, file.new_text):
        if secret.certain and number != last_line_of_key + 1:
            value = file.new_text[secret.start : secret.end]
            severity: Severity = "blocker" if blocks(secret.kind, value, file.path) else "warning"
            yield Hit("secret", number, severity, f"This is {secret.kind}.", REMOVE_IT)
        if secret.kind == secrets.PRIVATE_KEY and (secret.certain or number == last_line_of_key + 1):
            last_line_of_key = number


def blocks(kind_of_secret: str, value: str, path: str) -> bool:
    """Tests need private keys that guard nothing, and tokens that a person typed to look like one."""
    if kinds.kind_of(path) is not kinds.TEST:
        return True
    from rdd.secrets.generated import is_generated

    return kind_of_secret != secrets.PRIVATE_KEY and is_generated(value)


def _conflict_markers(file: FileChange, kind: FileKind) -> Iterator[Hit]:
    is_prose = kind in (kinds.PROSE, kinds.INSTRUCTIONS)
    if file.path.endswith((".patch", ".diff", ".snap")):
        return
    lines = unfenced("\n".join(file.new_lines)).split("\n") if is_prose else file.new_lines
    markers = [number for number, _ in file.changed("new") if re.match(_MARKER, lines[number - 1])]
    if not markers:
        return
    if is_prose:  # it may be quoting one marker, but hardly all three
        certain = {lines[number - 1][0] for number in markers} == {"<", ">"} and "=======" in lines
    else:
        certain = not _in_a_string(file, markers[0])
    claim, fix = "A merge left its conflict markers here.", "Keep the right lines and delete the markers."
    yield Hit("conflict-marker", markers[0], "blocker" if certain else "warning", claim, fix)


def _in_a_string(file: FileChange, number: int) -> bool:
    from rdd.risk.reading import read

    source = read(file).new
    in_fixture = kinds.kind_of(file.path) is kinds.TEST and not source.parsed
    return in_fixture or (source.broken_at is None and not source.bare[number - 1].strip())


def _reordering(file: FileChange, kind: FileKind) -> Iterator[Hit]:
    is_text = kind in (kinds.PROSE, kinds.PRESENTATION, kinds.MEDIA)
    for number, line in file.changed("new"):
        control = next((character for character in _REORDERING if character in line), None)
        has_a_use = bool(control and re.search(_RIGHT_TO_LEFT, line))
        if not control or (is_text and has_a_use):
            continue
        severity: Severity = "warning" if is_text or has_a_use or kind is kinds.TEST else "blocker"
        claim = f"The hidden character U+{ord(control):04X} makes this line read out of order."
        fix = "Delete the character, or write it as an escape."
        yield Hit("bidirectional-text", number, severity, claim, fix)
