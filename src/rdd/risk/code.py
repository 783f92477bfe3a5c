"""Judge a file that runs, from both sides of its change."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from rdd.model.change import FileChange
from rdd.risk import comments, guards, kinds, patterns, versions, wording
from rdd.risk.kinds import FileKind
from rdd.risk.patterns import Pattern
from rdd.risk.reading import Reading, read
from rdd.risk.signal import HALF, HIGH, Basis, Signal

_ASSERTION = r"(?i)\b(?:assert|expect\b|should\b|require\.|verify\(|t\.(?:error|fatal|is\b|ok\b|equal|same))"
_WEAKENED_TEST = 4
_TOPICS_OF_SECURITY_TESTS = ("identity", "permission", "crypto", "money", "security")
# Bringing one of these in is high risk. Editing one that was there needs other evidence too.
_ROUTINE_ONCE_THERE = ("process", "unsafe-memory", "weak-crypto")
_LONGEST_NAME_SHOWN = 80


def signals(file: FileChange, kind: FileKind) -> list[Signal] | None:
    """None where only comments and layout changed."""
    reading = read(file)
    found = tool_comments(file)
    if reading.same_code:
        if reading.line_ends_matter:
            found.append(Signal("line-ends", 0, "its line ends or its first bytes changed", "reliability"))
        return found or None
    if reading.new.broken_at is not None and not reading.has_macros:
        reason = "the syntax cannot be read from here on"
        found.append(Signal("unparsed", 0, reason, "reliability", reading.new.broken_at + 1))
    if kind is kinds.TEST:
        found += _weakened_tests(file.path, reading)
    elif kind is kinds.DEPENDENCIES:
        found += _manifest(file.path, reading)
    elif kind is not kinds.PRESENTATION:
        found += _patterns(patterns.IN_CODE, file.path, reading)
        found += guards.signals(reading)
        if kind.points < HIGH:  # what such a file is says more than its words
            found += wording.signals(file, reading)
        found += _only_a_name_changed(reading)
    return found


def tool_comments(file: FileChange) -> list[Signal]:
    return list(comments.signals(file.path, read(file)))


def _patterns(rules: Iterable[Pattern], path: str, reading: Reading) -> Iterator[Signal]:
    for rule in rules:
        lines = [at for at, _ in reading.excerpts[rule.side].matches(rule, path)]
        if not lines:
            continue
        signal = rule.signal_at(lines[0])
        if rule.name in _ROUTINE_ONCE_THERE and len(list(reading.excerpts["old"].matches(rule, path))) >= len(
            lines
        ):
            signal = replace(signal, points=HALF, reason=f"{rule.reason}, as before")
        yield signal


def _manifest(path: str, reading: Reading) -> Iterator[Signal]:
    """A line whose source or script was there before, at another version, brings in nothing new."""
    known = {versions.without_version(reading.old.code[at]) for at in reading.removed}
    for rule in patterns.IN_MANIFESTS:
        for at, _ in reading.excerpts["new"].matches(rule, path):
            if versions.without_version(reading.new.code[at]) not in known:
                yield rule.signal_at(at)
                break


def _weakened_tests(path: str, reading: Reading) -> list[Signal]:
    weakened = list(_patterns(patterns.IN_TESTS, path, reading))
    removed = [at for at in reading.removed if re.search(_ASSERTION, reading.old.bare[at])]
    added = [at for at in reading.added if re.search(_ASSERTION, reading.new.bare[at])]
    if len(removed) > len(added):
        reason = "the test asserts less than before"
        weakened.append(
            Signal("assertion-removed", _WEAKENED_TEST, reason, "reliability", removed[0] + 1, "old")
        )
    if not weakened:
        return []
    for topic, subject in wording.around([path], reading).items():
        if topic.name in _TOPICS_OF_SECURITY_TESTS:
            points = HIGH - _WEAKENED_TEST  # so that the two together are high
            return [*weakened, replace(subject, rule="security-test", points=points, basis=Basis.CODE)]
    return weakened


def _only_a_name_changed(reading: Reading) -> list[Signal]:
    """One name for another throughout, with the rest of each line as it was."""
    renames = _replaced_names(reading)
    if len(renames) != 1 or renames.total() < 2:
        return []
    [(old_name, new_name)] = renames
    is_still_used = re.search(rf"\b{old_name}\b", "\n".join(reading.new.bare))
    if is_still_used or old_name.lower() in ("true", "false"):
        return []
    reason = f"`{old_name[:_LONGEST_NAME_SHOWN]}` is now `{new_name[:_LONGEST_NAME_SHOWN]}`"
    return [Signal("name-changed", 0, reason, "readability", reading.added[0] + 1)]


def _replaced_names(reading: Reading) -> Counter[tuple[str, str]]:
    """Empty where the changed lines differ in more than names."""
    renames: Counter[tuple[str, str]] = Counter()
    if len(reading.added) != len(reading.removed):
        return renames
    split_at_names = re.compile(r"(\b[A-Za-z_]\w*+)").split  # names land at the odd indexes
    for before, after in zip(reading.removed, reading.added, strict=True):
        old, new = split_at_names(reading.old.code[before]), split_at_names(reading.new.code[after])
        if old[::2] != new[::2]:
            return Counter()
        renames.update(pair for pair in zip(old[1::2], new[1::2], strict=True) if pair[0] != pair[1])
    return renames
