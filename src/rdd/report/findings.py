"""Findings as the terminal shows them: the code, the claim and the fix."""

from rdd.app.reported import reported_code
from rdd.model.change import FileChange, lines_of
from rdd.model.finding import Finding
from rdd.model.reply import Line
from rdd.report import patch, proofs
from rdd.report.labels import place
from rdd.review.lines import digest
from rdd.secrets.known import KnownSecrets

_SEVERITY_STYLES = {"blocker": "bold red", "warning": "yellow", "suggestion": "blue"}
_MOST_FINDINGS, _MOST_CODE = 30, 200


def finding_lines(findings: list[Finding], files: list[FileChange], secrets: KnownSecrets) -> list[Line]:
    by_path = {file.path: file for file in files}
    fitted = reported_code(files, [], findings[:_MOST_FINDINGS], secrets).replacements
    shown: list[Line] = []
    for found in findings[:_MOST_FINDINGS]:
        where = place(found.path, found.line) + (" (removed)" if found.side == "old" else "")
        origin = (f"  {found.id} · {found.rule or found.source}", "dim")
        if found.state in ("open", "unanchored"):
            kind = found.severity if found.state == "open" else "unanchored"
            shown += ["", [(kind, _SEVERITY_STYLES.get(kind, "magenta")), " ", (where, "bold"), origin]]
            shown += [*_code(found, by_path.get(found.path), secrets), *_words(found), *_fix(found)]
            if found.id in fitted:
                shown += patch.coloured_lines(fitted[found.id])
        else:
            turned = "Its proof says right now. " if found.proof and found.proof.on_the_fix == "right" else ""
            reason = (f"  {turned}{found.reason}"[:_MOST_CODE], "dim")
            shown.append([(f"{found.state} ", "green"), where, origin, reason])
    if len(findings) > _MOST_FINDINGS:
        shown.append(f"And {len(findings) - _MOST_FINDINGS:,} more, which --json lists.")
    if fitted:
        shown += ["", [("`rdd review show --format patch` gives the diffs above for `git apply`.", "dim")]]
    return shown


def _code(found: Finding, file: FileChange | None, secrets: KnownSecrets) -> list[Line]:
    """With a line above and below, if the code is still where it was found. Otherwise the quote alone."""
    source = file.lines(found.side) if file else []
    is_in_place = 0 < found.line <= len(source) and digest(source[found.line - 1]) == found.digest
    if not (file and is_in_place):
        return [[("      │ ", "dim"), line[:_MOST_CODE]] for line in found.quote.split("\n")[-30:]]
    redacted = lines_of(secrets.redact(file.shown(found.side)))
    last = found.line + min(found.quote.count("\n"), 5)
    rows: list[Line] = []
    for number in range(max(found.line - 1, 1), min(last + 1, len(redacted)) + 1):
        style = "" if found.line <= number <= last else "dim"
        rows.append([(f"{number:5} │ ", "dim"), (redacted[number - 1][:_MOST_CODE], style)])
    return rows


def _words(found: Finding) -> list[Line]:
    words = [found.claim, *(f"Also: {claim}" for claim in found.also[:3])]
    if found.proof:
        words.append(f"Proof: {proofs.state_in_words(found.proof)} `rdd review prove {found.id}` shows it.")
    if found.reason:
        words.append(f"Judged: {found.reason}")
    if found.state == "unanchored":
        words.append("Its quote is not in the code, so it does not block.")
    return [f"  {line}" for text in words for line in text.split("\n")]


def _fix(found: Finding) -> list[Line]:
    if not found.fix:
        return []
    first, *rest = found.fix.split("\n")
    return [[("  Fix: ", "green"), first], *(f"       {line}" for line in rest)]
