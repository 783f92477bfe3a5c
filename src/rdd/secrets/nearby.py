"""Generated values on a line that speaks of a secret. No list of forms covers every language and library."""

import re
from collections.abc import Iterator

from rdd.secrets import values
from rdd.secrets.secret import Secret

_HINT = r"passw|sshpass|secret|token|credential|api[_-]?key|login|auth(?!or)|jwt|cookie|getconnection|stripe"
# It stands alone, unlike a part of an address, or the commit in `login-action@0a1b…`.
_LONE_VALUE = r"(?<![^\s\"'`=])(?=[A-Za-z_+/-]{0,60}+\d)[A-Za-z0-9][\w+/-]{15,4000}+={0,2}+(?![^\s\"'`;,])"
_CHECKSUM = r"[0-9a-f]{40}|sha\d{1,3}-.++"
_OPENS_A_VALUE = ("{", "(", ":", "=", "|", ">", "|-", ">-", '"""', "\\")


def generated_values(text: str) -> Iterator[Secret]:
    for start, end in _hinting_lines(text):
        for match in re.compile(_LONE_VALUE).finditer(text, start, end):
            if values.is_random(match[0]) and not re.fullmatch(_CHECKSUM, match[0]):
                yield Secret(*match.span(), "a password or key", False)


def _hinting_lines(text: str) -> Iterator[tuple[int, int]]:
    """Each line with a hint, and the line below if it leaves a value open."""
    lowered = text.encode("ascii", "replace").lower().decode()  # str.lower() can change the length
    done = 0
    for hint in re.finditer(_HINT, lowered):
        if hint.start() < done:
            continue
        start, done = text.rfind("\n", 0, hint.start()) + 1, _line_end(text, hint.start())
        is_open = text[start:done].rstrip().endswith(_OPENS_A_VALUE)
        yield start, _line_end(text, done + 1) if is_open else done


def _line_end(text: str, at: int) -> int:
    end = text.find("\n", at)
    return len(text) if end < 0 else end
