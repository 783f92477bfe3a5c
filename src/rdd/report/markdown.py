"""A report to paste into a pull request. Nothing in it becomes a link, a mention, an image or a tag."""

import re

from rdd.model.change import FileChange, lines_of
from rdd.report import record
from rdd.report.findings import place
from rdd.report.record import Fact, Report
from rdd.support.text import printable

_MOST_LISTED = 100
# Hosts find mentions, references, emoji and addresses after parsing, so no backslash can stop them.
_LINKED = r"@|#\d|:\S|www\.|gh-\d"


def render(report: Report, files: list[FileChange]) -> str:
    blocks = [f"## Review {report.review}: {record.spoken(report.outcome)}", _text(report.message)]
    blocks.append("\n".join(f"- **{label}:** {_text(text)}" for label, text in report.facts))
    blocks.append("### Receipt")
    blocks.append("\n".join(f"- **{label}:** {_text(text)}" for label, text in report.receipt_facts))
    blocks += ["### Findings"] * bool(report.findings)
    for found in report.findings:
        blocks.append(f"#### {record.label(found).capitalize()} in {_code(record.where(found))}")
        blocks += [_fenced(found.quote)] * bool(found.quote)
        blocks += map(_paragraph, record.said(found))
        blocks.append(f"Finding {_code(found.id)}, from {_code(found.rule or found.source)}.")
    evidence = [f"{_code(place(one.path, one.line))}: {_text(one.reason)}" for one in report.risk_evidence]
    blocks += _listed("Why this risk", evidence)
    blocks += _listed(
        "Files", [f"{_code(record.file_name(file))}: {record.file_status(file)}" for file in files]
    )
    return "\n\n".join(blocks) + "\n"


def _listed(title: str, items: list[str]) -> list[str]:
    more = [f"and {len(items) - _MOST_LISTED:,} more"] * (len(items) > _MOST_LISTED)
    return [f"### {title}", "\n".join(f"- {item}" for item in items[:_MOST_LISTED] + more)] if items else []


def _paragraph(fact: Fact) -> str:
    label, text = fact
    return f"**{label}:**\n\n{_fenced(text)}" if "\n" in text else f"**{label}:** {_text(text)}"


def _text(text: str) -> str:
    """For use after other text on its line, where only inline markup can start."""
    words = re.findall(r"`([^`]+)`([.,:;)]*+)(?!\S)|(\S+)", printable(text))
    return " ".join(_code(code) + stop if code else _word(word) for code, stop, word in words)


def _word(word: str) -> str:
    return _code(word) if re.search(_LINKED, word, re.I) else re.sub(r"[\\`*_~\[\]<>&|$]", r"\\\g<0>", word)


def _code(text: str) -> str:
    ticks = _ticks_around(text, 1)
    pad = " " * ("`" in text or not text)
    return f"{ticks}{pad}{printable(text)}{pad}{ticks}"


def _fenced(text: str) -> str:
    ticks = _ticks_around(text, 3)
    return "\n".join([f"{ticks}text", *map(printable, lines_of(text)), ticks])


def _ticks_around(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
