"""The built-in reviewer: what can be said of the changed lines with no model."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from rdd.checks import text
from rdd.checks.hit import Hit
from rdd.model.change import SYMLINK, FileChange, lines_of
from rdd.model.finding import Finding
from rdd.risk import kinds
from rdd.support import secrets

_MOST_PER_RULE_AND_FILE, _LONGEST_QUOTE = 10, 300
_NOT_CODE = (kinds.PROSE, kinds.MEDIA, kinds.INSTRUCTIONS, kinds.LOCK)


def run(
    files: Sequence[FileChange], used_elsewhere: Callable[[set[str]], set[str]] | None = None
) -> list[Finding]:
    """`used_elsewhere` gives those of some names that occur in files outside the change."""
    hits: dict[FileChange, list[Hit]] = {}
    code_files = []
    for file in filter(_has_new_text, files):
        kind = kinds.kind_of(file.path)
        hits[file] = list(text.hits(file, kind))
        if kind not in _NOT_CODE:
            from rdd.checks import code, parsing  # an edit of prose loads no parser

            hits[file] += code.hits(file, kind)
            if not any(hit.rule == "conflict-marker" for hit in hits[file]):
                hits[file] += parsing.hits(file, kind)
            code_files += [file] * (kind is kinds.CODE)
    if code_files and used_elsewhere:
        from rdd.checks import unused

        for file, hit in unused.hits(code_files, files, used_elsewhere):
            hits[file].append(hit)
    return [finding for file, found in hits.items() if found for finding in _findings(file, found)]


def _has_new_text(file: FileChange) -> bool:
    after = file.edit.after
    return bool(after and after.mode != SYMLINK and file.new_bytes and file.new_bytes != file.old_bytes)


def _findings(file: FileChange, hits: list[Hit]) -> Iterator[Finding]:
    shown = lines_of(secrets.redact(file.new_text))  # as a whole, since a key spans lines
    gravest = {(hit.rule, hit.line): hit for hit in sorted(hits, key=lambda hit: hit.severity == "blocker")}
    totals, seen = Counter(rule for rule, _ in gravest), Counter[str]()
    for hit in sorted(gravest.values(), key=lambda hit: (hit.severity != "blocker", hit.line)):
        seen[hit.rule] += 1
        if seen[hit.rule] > _MOST_PER_RULE_AND_FILE:
            continue
        more = totals[hit.rule] - seen[hit.rule] if seen[hit.rule] == _MOST_PER_RULE_AND_FILE else 0
        yield Finding(
            path=file.path,
            line=hit.line,
            quote=shown[hit.line - 1].strip()[:_LONGEST_QUOTE],
            severity=hit.severity,
            claim=secrets.redact(hit.claim) + f" This file has {more:,} more." * bool(more),
            fix=hit.fix,
            source="builtin",
            rule=hit.rule,
        )
