"""Mend JSON that a model broke: single quotes, bare keys, comments, a lost comma, a raw quote or backslash.

The library always returns something, and drops what it cannot place. So its work counts only if every
finding and verdict of the broken text is still there, in its list.
"""

import json
import re
from collections import Counter
from typing import Any

import json_repair

_MOST_CHARACTERS = 50_000  # no model's answer is longer, and the library is slow
_TOP_KEYS = {"inspected", "summary", "findings", "verdicts", "security", "look", "marks"}
_DECIDING_KEYS = ("inspected", "findings", "verdicts", "severity", "claim", "verdict")
_KEY = re.compile(rf"\b({'|'.join(_DECIDING_KEYS)})[\"']?\s*+:", re.IGNORECASE)
_NO_FINDINGS = re.compile(r"""findings["']?\s*+:\s*+\[\s*+\]""")
_MORE_LEFT_OUT = re.compile(r"[,\[]\s*+(?:\.\.\.|…)\s*+\]\s*+[,}]")


def repaired(broken: str) -> str | None:
    """Valid JSON that says the same, or None."""
    if len(broken) > _MOST_CHARACTERS or _MORE_LEFT_OUT.search(broken):
        return None
    try:
        reply = json_repair.loads(broken, skip_json_loads=True)
    except (ValueError, RecursionError):
        return None
    if not isinstance(reply, dict) or not reply.keys() <= _TOP_KEYS:
        return None
    if "findings" in reply and not reply["findings"] and not _NO_FINDINGS.search(broken):
        return None
    written = Counter(key.lower() for key in _KEY.findall(broken))
    return json.dumps(reply) if written == _keys_in_place(reply) else None


def _keys_in_place(reply: dict[str, Any]) -> Counter[str]:
    keys = list(reply)
    for name in ("findings", "verdicts"):
        items = reply.get(name)
        for item in items if isinstance(items, list) else []:
            if isinstance(item, dict):
                keys += item
    return Counter(key for key in keys if key in _DECIDING_KEYS)
