"""A report as SARIF 2.1.0, for code scanning and editors."""

import json
from typing import Any, NamedTuple
from urllib.parse import quote

import msgspec

from rdd import __version__
from rdd.model.change import FileChange, lines_of
from rdd.model.finding import Finding
from rdd.model.readable import Form
from rdd.report import facts
from rdd.report.outline import Outline
from rdd.review.replacements import Replacement
from rdd.secrets import MARK
from rdd.support.text import printable

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"blocker": "error", "warning": "warning", "suggestion": "note"}
_HELP = "Change the code, and run `rdd review` again. If the finding is wrong, a person can dismiss it."


class _Rule(NamedTuple):
    id: str
    title: str
    description: str


def render(outline: Outline) -> str:
    files = outline.code.files_by_path
    # Viewers raise an alert for every result, and need a file for it. The rest stay in the properties.
    raised = [
        found
        for found in outline.findings
        if found.state in ("open", "dismissed") or (found.state == "unanchored" and found.path in files)
    ]
    rules = [_descriptor(rule) for rule in dict.fromkeys(map(_rule, raised))]
    notices = [
        outline.message,
        *(f"{label}: {text}" for label, text in outline.facts + outline.receipt_facts),
    ]
    invocation = {
        # Or an unfinished review with no results would read as a clean one.
        "executionSuccessful": outline.outcome.earns_receipt or outline.outcome.is_blocked,
        "toolExecutionNotifications": [{"level": "note", "message": _message(text)} for text in notices],
    }
    replacements = outline.code.replacements
    run = {
        "tool": {"driver": {"name": "rdd", "version": __version__, "rules": rules}},
        "invocations": [invocation],
        "redactionTokens": [MARK],
        "results": [_result(found, files.get(found.path), replacements.get(found.id)) for found in raised],
        "properties": msgspec.to_builtins(outline.record),
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(found: Finding) -> _Rule:
    if found.from_model:
        title = f"Found by the {found.source} reviewer"
        return _Rule(f"model/{found.source}", title, "A model read the change, and quoted the code at fault.")
    id = f"{found.source}/{quote(found.rule, safe='')}"
    if found.source == "builtin":
        return _Rule(
            id, f"The built-in check {found.rule}", "A check of rdd's own fired. No model took part."
        )
    return _Rule(id, f"The policy's check {found.rule}", "A command that the policy names has failed.")


def _descriptor(rule: _Rule) -> dict[str, Any]:
    """GitHub's code scanning requires all three texts."""
    return {
        "id": rule.id,
        "shortDescription": _message(rule.title),
        "fullDescription": _message(rule.description),
        "help": _message(_HELP),
    }


def _result(found: Finding, file: FileChange | None, replacement: Replacement | None) -> dict[str, Any]:
    artifact = {"uri": quote(found.path), "uriBaseId": "%SRCROOT%"}
    # GitHub requires a line, also for what is about a whole file.
    location = {"artifactLocation": artifact, "region": {"startLine": _present_line(found, file) or 1}}
    said = facts.said(found)
    if found.side == "old":
        said.append(("Removed code", found.quote))
    text = "\n".join(f"{label}: {text}" for label, text in said).removeprefix("Claim: ")
    result: dict[str, Any] = {
        "ruleId": _rule(found).id,
        # GitHub ignores suppressions, and would fail a pull request for a dismissed blocker.
        "level": _LEVELS[found.severity] if found.state == "open" else "note",
        "message": _message(text),
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"rddFinding/v1": found.id},
        "properties": {"id": found.id, "state": found.state, "severity": found.severity},
        "suppressions": [],
    }
    if found.proof:
        result["properties"]["proof"] = found.proof.state
    if found.state == "dismissed":
        reason = printable(found.reason)
        result["suppressions"] = [{"kind": "external", "status": "accepted", "justification": reason}]
    if replacement:
        change = {"artifactLocation": artifact, "replacements": [_replacement(replacement)]}
        result["fixes"] = [{"artifactChanges": [change]}]
    return result


def _replacement(replacement: Replacement) -> dict[str, Any]:
    region = {"startLine": replacement.first, "startColumn": 1, "endLine": replacement.last}
    if replacement.old[-1].endswith("\n"):  # a region leaves out its last line's ending
        region |= {"endLine": replacement.last + 1, "endColumn": 1}
    return {"deletedRegion": region, "insertedContent": {"text": "".join(replacement.new).lstrip("\ufeff")}}


def _present_line(found: Finding, file: FileChange | None) -> int:
    """SARIF knows only the new file, so removed code is placed where it stood. 0: no line is known."""
    if found.state == "unanchored" or (file and file.form is Form.NOTEBOOK):
        return 0
    if found.side == "new":
        return found.line
    if not file:
        return 0
    line = found.line
    for hunk in file.hunks:
        if found.line - 1 in hunk.old:
            line = hunk.new.start + 1
        elif hunk.old.stop < found.line:
            line = found.line + hunk.new.stop - hunk.old.stop
    return min(line, len(file.new_lines))


def _message(text: str) -> dict[str, str]:
    """Even in plain text, SARIF reads {0} as a placeholder and [a](b) as a link."""
    text = "\n".join(map(printable, lines_of(text))).replace("{", "{{").replace("}", "}}")
    if "](" in text:
        text = text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return {"text": text}
