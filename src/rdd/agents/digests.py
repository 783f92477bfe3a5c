"""How rdd knows its own writing again, also after a project's formatter has been over it."""

import hashlib
import json
import re
from typing import Any

from rdd.agents.file_regions import ABSENT, RegionKind

# What formatters change: spacing, quotes, and the marks of lists, emphasis and tables, or of statements.
_MARKDOWN_LAYOUT = r"(?m)^[ \t]*+\d++[.)](?= )|[\s*_+\\|:'\"-]"
_JAVASCRIPT_LAYOUT = r"[\s'\",;()]"


def exact(value: Any) -> str:
    """The same however a JSON value is laid out, and whichever line ends git checked out."""
    plain = value.replace("\r\n", "\n") if isinstance(value, str) else value
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()[:16]


def without_layout(file: str, region: str, value: Any) -> str:
    if region == RegionKind.BLOCK or (region == RegionKind.FILE and file.endswith((".md", ".mdc"))):
        return exact(re.sub(_MARKDOWN_LAYOUT, "", value))
    if region == RegionKind.FILE and file.endswith(".js"):
        return exact(re.sub(_JAVASCRIPT_LAYOUT, "", value))
    return exact(value)


def of(file: str, region: str, value: Any) -> list[str]:
    """What the record keeps of a value that rdd wrote."""
    return sorted({exact(value), without_layout(file, region, value)})


def is_edited(file: str, region: str, now: Any, known: list[str]) -> bool:
    return now is not ABSENT and set(known).isdisjoint(of(file, region, now))


def is_up_to_date(file: str, region: str, now: Any, wanted: Any, known: list[str]) -> bool:
    """A new layout of the source is still passed on: in a skill's code block it may matter."""
    if now is ABSENT:
        return False
    if exact(now) == exact(wanted):
        return True
    is_same_source = not known or exact(wanted) in known
    return is_same_source and without_layout(file, region, now) == without_layout(file, region, wanted)
