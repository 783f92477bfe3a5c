"""A report as SARIF 2.1.0, for code scanning and editors."""

import json
from typing import Any
from urllib.parse import quote

import msgspec

from rdd import __version__
from rdd.model.change import FileChange, lines_of
from rdd.model.finding import Finding
from rdd.model.outcome import Outcome
from rdd.report import record
from rdd.report.record import Report
from rdd.support.secrets import MARK, redact
from rdd.support.text import printable

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"blocker": "error", "warning": "warning", "suggestion": "note"}


def render(report: Report, files: list[FileChange]) -> str:
    outcome = Outcome(report.outcome)
    by_path = {redact(file.path): file for file in files}
    # Viewers raise an alert for every result, and need a file for it. The rest stay in the properties.
    raised = [
        found
        for found in report.findings
        if found.state in ("open", "dismissed") or (found.state == "unanchored" and found.path in by_path)
    ]
    rules = dict(map(_rule, raised))
    notices = [report.message, *(f"{label}: {text}" for label, text in report.receipt_facts)]
    run = {
        "tool": {
            "driver": {
                "name": "rdd",
                "version": __version__,
                "rules": [{"id": id, "shortDescription": _message(text)} for id, text in rules.items()],
            }
        },
        "invocations": [
            {
                # Or an unfinished review with no results would read as a clean one.
                "executionSuccessful": outcome.earns_receipt or outcome.is_blocked,
                "toolExecutionNotifications": [
                    {"level": "note", "message": _message(one)} for one in notices
                ],
            }
        ],
        "redactionTokens": [MARK],
        "results": [_result(found, by_path.get(found.path)) for found in raised],
        "properties": msgspec.to_builtins(report),
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(found: Finding) -> tuple[str, str]:
    if found.from_model:
        return f"model/{found.source}", f"Found by the {found.source} reviewer"
    owner = "built-in" if found.source == "builtin" else "policy's"
    return f"{found.source}/{quote(found.rule, safe='')}", f"The {owner} check {found.rule}"


def _result(found: Finding, file: FileChange | None) -> dict[str, Any]:
    location: dict[str, Any] = {"artifactLocation": {"uri": quote(found.path), "uriBaseId": "%SRCROOT%"}}
    if line := _present_line(found, file):
        location["region"] = {"startLine": line}
    facts = record.said(found) + [("Removed code", found.quote)] * (found.side == "old")
    result: dict[str, Any] = {
        "ruleId": _rule(found)[0],
        "level": "note" if found.state == "unanchored" else _LEVELS[found.severity],
        "message": _message("\n".join(f"{label}: {text}" for label, text in facts).removeprefix("Claim: ")),
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"rddFinding/v1": found.id},
        "properties": {"id": found.id, "state": found.state, "severity": found.severity},
        "suppressions": [],
    }
    if found.state == "dismissed":
        reason = printable(found.reason)
        result["suppressions"] = [{"kind": "external", "status": "accepted", "justification": reason}]
    return result


def _present_line(found: Finding, file: FileChange | None) -> int:
    """SARIF knows only the new file, so removed code is placed where it stood. 0: the whole file."""
    if found.side == "new" or found.state == "unanchored":
        return 0 if found.state == "unanchored" else found.line
    if not file:
        return 0
    line = found.line
    for hunk in file.hunks:
        if hunk.old.start < found.line:
            line = (
                hunk.new.start + 1
                if found.line <= hunk.old.stop
                else found.line + hunk.new.stop - hunk.old.stop
            )
    return min(line, len(file.new_lines))


def _message(text: str) -> dict[str, str]:
    """Even in plain text, SARIF reads {0} as a placeholder and [a](b) as a link."""
    text = "\n".join(map(printable, lines_of(text))).replace("{", "{{").replace("}", "}}")
    if "](" in text:
        text = text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return {"text": text}
