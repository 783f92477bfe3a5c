"""A report to paste into a pull request. Nothing in it becomes a link, a mention, an image or a tag."""

import re
from collections.abc import Container
from functools import lru_cache

from rdd.model.change import lines_of
from rdd.model.finding import Finding
from rdd.report import facts, patch, proofs
from rdd.report.facts import Fact
from rdd.report.labels import place
from rdd.report.outline import Outline
from rdd.review.replacements import Replacement
from rdd.support.text import printable

_MOST_LISTED, _MOST_BRIEF_CHARACTERS = 100, 300
# Hosts find mentions, references, emoji and addresses after parsing, so no backslash can stop them.
_LINKED = r"@|[#!]\d|:\S|www\.|gh-\d"


def render(outline: Outline) -> str:
    return "\n\n".join(blocks(outline, in_full={found.id for found in outline.findings})) + "\n"


def blocks(outline: Outline, in_full: Container[str]) -> list[str]:
    """Paragraphs, headings and lists. A finding whose id is not `in_full` gets one line."""
    evidence = [f"{_code(place(one.path, one.line))}: {_text(one.reason)}" for one in outline.evidence]
    files = [f"{_code(facts.file_name(file))}: {_text(outline.note_on(file))}" for file in outline.code.files]
    return [
        f"## {_text(outline.title)}: {facts.spoken(outline.outcome)}",
        _text(outline.message),
        *_list(_items(outline.facts)),
        *_section("Findings", _findings(outline, in_full)),
        *_section("Why this risk", _list(evidence)),
        *_section("Files", _list(files)),
        *_section(outline.receipt_title, _list(_items(outline.receipt_facts))),
    ]


def _findings(outline: Outline, in_full: Container[str]) -> list[str]:
    found_blocks = _list([_in_brief(found) for found in outline.findings if found.id not in in_full])
    for found in outline.findings:
        if found.id in in_full:
            found_blocks += _in_full(found, outline.code.replacements.get(found.id))
    return found_blocks


def _in_brief(found: Finding) -> str:
    line = f"**{facts.label(found).capitalize()}** in {_code(facts.where(found))}: {_shortened(found.claim)}"
    if found.state != "open" and found.reason:
        line += f" **{found.state.capitalize()}:** {_shortened(found.reason)}"
    return line


def _shortened(text: str) -> str:
    one_line = " ".join(text.split())
    is_long = len(one_line) > _MOST_BRIEF_CHARACTERS
    return _text(one_line[:_MOST_BRIEF_CHARACTERS] + "…" if is_long else one_line)


def _in_full(found: Finding, replacement: Replacement | None) -> list[str]:
    found_blocks = [f"#### {facts.label(found).capitalize()} in {_code(facts.where(found))}"]
    if found.quote and not replacement:  # the diff shows the quoted lines too
        found_blocks.append(_fenced(lines_of(found.quote)))
    found_blocks += map(paragraph, facts.said(found))
    if replacement:
        found_blocks.append(diff(replacement))
    return [*found_blocks, *folded_proof(found), origin(found)]


def folded_proof(found: Finding) -> list[str]:
    """One block, so that a comment which is cut short has all of it or none."""
    if not found.proof:
        return []
    parts = proofs.parts(found.proof, found.proof.output)
    body = "\n\n".join(f"{_text(title)}:\n\n{_fenced(lines_of(text))}" for title, text in parts)
    return [f"<details><summary>The proof</summary>\n\n{body}\n\n</details>"]


def origin(found: Finding) -> str:
    return f"Finding {_code(found.id)}, from {_code(found.rule or found.source)}."


def diff(replacement: Replacement) -> str:
    return _fenced(patch.diff_lines(replacement), "diff")


def paragraph(fact: Fact) -> str:
    label, text = fact
    if "\n" in text:
        return f"**{label}:**\n\n{_fenced(lines_of(text))}"
    return f"**{label}:** {_text(text)}"


def _section(title: str, content: list[str]) -> list[str]:
    return [f"### {title}", *content] if content else []


def _items(listed: list[Fact]) -> list[str]:
    return [f"**{label}:** {_text(' '.join(lines_of(text)))}" for label, text in listed]


def _list(items: list[str]) -> list[str]:
    """One block, or none."""
    if len(items) > _MOST_LISTED:
        items = [*items[:_MOST_LISTED], f"and {len(items) - _MOST_LISTED:,} more"]
    return ["\n".join(f"- {item}" for item in items)] if items else []


def _text(text: str) -> str:
    """For use after other text on its line, where only inline markup can start."""
    words = re.findall(r"`([^`]+)`([.,:;)]*+)(?!\S)|(\S+)", printable(text))
    return " ".join(_code(code) + stop if code else _word(word) for code, stop, word in words)


@lru_cache(maxsize=4096)
def _word(word: str) -> str:
    if re.search(_LINKED, word, re.IGNORECASE):
        return _code(word)
    return re.sub(r"[\\`*_~\[\]<>&|$]", r"\\\g<0>", word)


def _code(text: str) -> str:
    ticks = _ticks_around(text, 1)
    pad = " " if "`" in text or not text else ""
    return f"{ticks}{pad}{printable(text)}{pad}{ticks}"


def _fenced(lines: list[str], language: str = "text") -> str:
    ticks = _ticks_around("\n".join(lines), 3)
    return "\n".join([ticks + language, *map(printable, lines), ticks])


def _ticks_around(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
