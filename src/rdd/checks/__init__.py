"""The built-in reviewer: what can be said of the changed lines with no model."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from rdd import secrets
from rdd.checks import broken_policy, text
from rdd.checks.hit import FileHits, Hit
from rdd.model.change import SYMLINK, FileChange, lines_of
from rdd.model.finding import Finding
from rdd.risk import kinds
from rdd.risk.kinds import FileKind
from rdd.risk.memory_bound import in_turn

_MOST_PER_RULE_AND_FILE, _LONGEST_QUOTE = 10, 300
_NOT_CODE = (kinds.PROSE, kinds.MEDIA, kinds.INSTRUCTIONS, kinds.LOCK)


def run(
    files: Sequence[FileChange], used_elsewhere: Callable[[set[str]], set[str]] | None = None
) -> list[Finding]:
    """`used_elsewhere` gives those of some names that occur in files outside the change."""
    alone = {file: file.derived(of_file) for file in in_turn(files)}
    hits = {file: list(found.hits) for file, found in alone.items()}
    new_functions = {file: found.new_functions for file, found in alone.items()}
    if used_elsewhere and any(new_functions.values()):
        from rdd.checks import unused

        for file, hit in unused.hits(new_functions, used_elsewhere):
            hits[file].append(hit)
    return [finding for file, found in hits.items() if found for finding in _findings(file, found)]


def added_secrets(files: Sequence[FileChange]) -> list[Finding]:
    """Of what `run` finds, the keys and tokens that block."""
    hits = {file: list(text.secrets_in(file)) for file in files if _has_new_text(file)}
    found = (finding for file in hits if hits[file] for finding in _findings(file, hits[file]))
    return [finding for finding in found if finding.blocks]


def of_file(file: FileChange) -> FileHits:
    kind = kinds.kind_of(file.path)
    if kind is not kinds.CODE or not _has_new_text(file):
        return FileHits(_hits(file, kind))
    from rdd.checks import unused

    return FileHits(_hits(file, kind), list(unused.new_functions(file)))


def _hits(file: FileChange, kind: FileKind) -> list[Hit]:
    found = broken_policy.hits(file)
    is_broken_policy = bool(found)
    if not _has_new_text(file):
        return found
    found += text.hits(file, kind)
    if kind in _NOT_CODE:
        return found
    from rdd.checks import code, parsing  # an edit of prose loads no parser

    found += code.hits(file, kind)
    if not is_broken_policy and not any(hit.rule == "conflict-marker" for hit in found):
        found += parsing.hits(file, kind)
    return found


def _has_new_text(file: FileChange) -> bool:
    after = file.edit.after
    return bool(after and after.mode != SYMLINK and file.new_bytes and file.new_bytes != file.old_bytes)


def _findings(file: FileChange, hits: list[Hit]) -> Iterator[Finding]:
    shown = lines_of(secrets.without_marks(file.shown("new")))
    for hit in _most_telling(hits):
        line = shown[hit.line - 1] if shown else ""
        yield Finding(
            path=file.path,
            line=hit.line,
            quote=line.strip()[:_LONGEST_QUOTE],
            severity=hit.severity,
            claim=secrets.redact(hit.claim),
            fix=hit.fix,
            source="builtin",
            rule=hit.rule,
        )


def _most_telling(hits: list[Hit]) -> Iterator[Hit]:
    """One for each rule and line, blockers first. Of a rule with many, the last says how many are left."""
    blockers_last = sorted(hits, key=lambda hit: hit.severity == "blocker")
    gravest = {(hit.rule, hit.line): hit for hit in blockers_last}
    totals = Counter(rule for rule, _ in gravest)
    seen: Counter[str] = Counter()
    for hit in sorted(gravest.values(), key=lambda hit: (hit.severity != "blocker", hit.line)):
        seen[hit.rule] += 1
        more = totals[hit.rule] - seen[hit.rule]
        if seen[hit.rule] == _MOST_PER_RULE_AND_FILE and more:
            yield replace(hit, claim=f"{hit.claim} This file has {more:,} more.")
        elif seen[hit.rule] <= _MOST_PER_RULE_AND_FILE:
            yield hit
