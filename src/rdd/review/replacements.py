"""Fit a finding's replacement to the frozen file. One that does not fit beyond doubt stays prose."""

import codecs
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from rdd.model.change import SYMLINK, FileChange
from rdd.model.finding import Finding
from rdd.model.readable import Form
from rdd.secrets import has_mark
from rdd.support import linediff
from rdd.support.text import printable

_CONTEXT_LINES = 3
_OPENS_A_BLOCK = (
    r"^(?:- |(?:if|elif|else|unless|for|while|until|case|when|with|try|def|class|module|function)\b)"
    r"|(?:[:{(\[\\=>|]|\b(?:do|then))\s*(?:(?:#|//|--).*)?$"
)


class Replacement(NamedTuple):
    """Whole lines of one file, each with its line ending, exactly as git has or would have them."""

    path: str
    first: int  # the number of the first line that is replaced
    old: list[str]
    new: list[str]
    before: list[str]  # the unchanged lines around them, as far as they hold no secret
    after: list[str]

    @property
    def last(self) -> int:
        return self.first + len(self.old) - 1

    def overlaps(self, other: "Replacement") -> bool:
        return self.path == other.path and self.first <= other.last and other.first <= self.last


def of_open_findings(findings: Iterable[Finding], files: Mapping[str, FileChange]) -> dict[str, Replacement]:
    """By finding id, in the order of `findings`."""
    fitted = {}
    for found in findings:
        if found.state == "open" and found.path in files:
            replacement = _fit(found, files[found.path])
            if replacement:
                fitted[found.id] = replacement
    return fitted


def without_overlaps(replacements: Mapping[str, Replacement]) -> dict[str, Replacement]:
    """Of two that want the same line, the earlier one stays."""
    kept: dict[str, Replacement] = {}
    for id, replacement in replacements.items():
        if not any(replacement.overlaps(other) for other in kept.values()):
            kept[id] = replacement
    return kept


def _fit(found: Finding, file: FileChange) -> Replacement | None:
    if found.replacement is None or found.side != "new" or not _can_be_patched(file):
        return None
    written = found.replacement.replace("\r\n", "\n")
    if has_mark(found.path + found.quote + written) or not _is_all_visible(written):
        return None
    lines, _ = file.derived(_lines_and_redacted)
    quote = found.quote.strip()
    start = found.line - 1
    end = start + quote.count("\n") + 1
    if not quote or start < 0 or end > len(lines):
        return None
    old = lines[start:end]
    rewritten = _rewrite("".join(old).replace("\r\n", "\n"), quote, written)
    if rewritten is None or _may_mean_another_line(quote, lines, start):
        return None
    uses_crlf = lines[min(start, max(len(lines) - 2, 0))].endswith("\r\n")  # the last line may have no ending
    new = _split((rewritten.replace("\n", "\r\n") if uses_crlf else rewritten).encode())
    if new == old or _repeats_a_neighbour(new, lines, start, end) or _is_indented_otherwise(new, old, lines):
        return None
    return _with_context(file, start, end, new)


def _with_context(file: FileChange, start: int, end: int, new: list[str]) -> Replacement | None:
    lines, shown = file.derived(_lines_and_redacted)
    before = _without_secrets(lines, shown, range(start - 1, max(start - 1 - _CONTEXT_LINES, -1), -1))[::-1]
    after = _without_secrets(lines, shown, range(end, min(end + _CONTEXT_LINES, len(lines))))
    # git takes a hunk with no line after it to be at the end of the file.
    lacks_context = not after and end < len(lines)
    if shown[start:end] != lines[start:end] or lacks_context:
        return None
    return Replacement(file.path, start + 1, lines[start:end], new, before, after)


def _lines_and_redacted(file: FileChange) -> tuple[list[str], list[str]]:
    mark_of_order = codecs.BOM_UTF8 if file.new_bytes.startswith(codecs.BOM_UTF8) else b""
    return _split(file.new_bytes), _split(mark_of_order + file.shown("new").encode())


def _can_be_patched(file: FileChange) -> bool:
    version = file.edit.after
    return version is not None and version.mode != SYMLINK and not file.unread and file.form is Form.PLAIN


def _is_all_visible(text: str) -> bool:
    """A control character could hide some of it from whoever reads the diff."""
    return all(printable(line) == line for line in text.split("\n"))


def _rewrite(text: str, quote: str, replacement: str) -> str | None:
    """`text` is the quote's whole lines. A quote has lost the whitespace around it; a replacement has not."""
    pattern = r"[ \t]*\n".join(re.escape(line.rstrip()) for line in quote.split("\n"))
    matches = list(re.finditer(pattern, text))
    if len(matches) != 1:
        return None
    lead, trail = text[: matches[0].start()], text[matches[0].end() :]
    if _cuts_a_word(lead, quote) or _cuts_a_word(quote, trail):
        return None
    if _holds_rest_of_line(replacement.strip(), quote, lead.strip(), trail.strip()):
        return None
    starts_its_line, ends_its_line = not lead.strip(), not trail.strip()
    if starts_its_line and ends_its_line and not replacement.strip():
        return ""
    if ends_its_line:
        replacement = replacement.removesuffix("\n")
    if starts_its_line and replacement.startswith((" ", "\t", "\n")):  # it brings its own indentation
        is_sound = _indentation(replacement.lstrip("\n")) == lead or replacement.split() == quote.split()
        return replacement + trail if is_sound else None
    if _was_written_from_column_zero(replacement, text):
        return None
    return lead + replacement + trail


def _cuts_a_word(left: str, right: str) -> bool:
    return bool(re.fullmatch(r"\w\w", left[-1:] + right[:1]))


def _holds_rest_of_line(replacement: str, quote: str, lead: str, trail: str) -> bool:
    """Then it was meant for the whole line, though only a part was quoted."""
    if re.search(r"\w", lead) and replacement.startswith(lead) and not quote.startswith(lead):
        return True
    return bool(re.search(r"\w", trail)) and replacement.endswith(trail) and not quote.endswith(trail)


def _was_written_from_column_zero(replacement: str, text: str) -> bool:
    """Whether its later lines are indented as if the quote were not."""
    first, _, later = replacement.partition("\n")
    if _least_indentation(later) < _least_indentation(text):
        return True
    depth = len(_indentation(text))
    lacks_a_body = depth and later.strip() and len(_indentation(later.lstrip("\n"))) <= depth
    return bool(lacks_a_body and re.search(_OPENS_A_BLOCK, first))


def _may_mean_another_line(quote: str, lines: list[str], start: int) -> bool:
    """A citation is often a line off. The quote may be a part of this line, and all of the next."""
    nearby = [line.strip() for line in lines[max(start - _CONTEXT_LINES, 0) : start + _CONTEXT_LINES + 1]]
    return quote != lines[start].strip() and quote in nearby


def _repeats_a_neighbour(new: list[str], lines: list[str], start: int, end: int) -> bool:
    """Then it was meant for more lines than were quoted."""
    old = {line.strip() for line in lines[start:end]}
    seams = [(new[:1], lines[max(start - 1, 0) : start]), (new[-1:], lines[end : end + 1])]
    repeated = [ours[0].strip() for ours, theirs in seams if ours and ours == theirs]
    return any(re.search(r"\w", line) and line not in old for line in repeated)


def _is_indented_otherwise(new: list[str], old: list[str], lines: list[str]) -> bool:
    """Spaces where the file has tabs, or the reverse. That is meant only if nothing else changes."""
    usual = _indenting_characters(old) or _indenting_characters(lines)
    return bool(usual and _indenting_characters(new) - usual) and "".join(new).split() != "".join(old).split()


def _indenting_characters(lines: list[str]) -> set[str]:
    return {line[0] for line in lines if line.strip() and line[0] in " \t"}


def _indentation(text: str) -> str:
    return text[: len(text) - len(text.lstrip(" \t"))]


def _least_indentation(text: str) -> float:
    widths = (len(line) - len(line.lstrip()) for line in text.split("\n") if line.strip())
    return min(widths, default=float("inf"))


def _without_secrets(lines: list[str], shown: list[str], indexes: range) -> list[str]:
    """The lines at `indexes`, up to the first that redaction changes."""
    kept = []
    for index in indexes:
        if shown[index : index + 1] != [lines[index]]:
            break
        kept.append(lines[index])
    return kept


def _split(data: bytes) -> list[str]:
    return [line.decode() for line in linediff.split(data)]
