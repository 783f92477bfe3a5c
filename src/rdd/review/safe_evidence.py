"""The evidence of risk quotes names from changed lines, and what looks like a name may be a password."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from rdd import secrets
from rdd.model.change import FileChange, lines_of
from rdd.model.risk import Evidence
from rdd.secrets.files import Format, format_of


def without_secrets(evidence: list[Evidence], files: Iterable[FileChange]) -> list[Evidence]:
    by_path = {file.path: file for file in files}
    return [_safe(one, by_path[one.path]) if _quotes_a_line(one, by_path) else one for one in evidence]


def _quotes_a_line(evidence: Evidence, files: dict[str, FileChange]) -> bool:
    if "`" not in evidence.reason or evidence.path not in files:
        return False
    return 0 < evidence.line <= len(files[evidence.path].lines(evidence.side))


def _safe(evidence: Evidence, file: FileChange) -> Evidence:
    line = file.lines(evidence.side)[evidence.line - 1]
    if all(format_of(path) is Format.SOURCE for path in file.paths):  # one line will do, and costs less
        shown = secrets.shown(line)
    else:
        shown = lines_of(file.shown(evidence.side))[evidence.line - 1]
    reason = evidence.reason
    for name in re.findall(r"`([^`]++)`", reason):
        if shown != line and name not in shown:
            reason = reason.replace(f"`{name}`", secrets.MARK)
    return replace(evidence, reason=reason)
