"""Judge a file that runs, from both sides of its change."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from rdd.model.change import FileChange, Side
from rdd.risk import guards, kinds, patterns, wording
from rdd.risk.kinds import Kind
from rdd.risk.reading import Reading, read
from rdd.risk.signal import HIGH, Signal

_SILENCES = (
    r"(?i)\b(?:nosec|nosemgrep|nosonar|lgtm ?\[|codeql ?\[|gosec|noqa: ?S\d|brakeman:|checkov:|tfsec:)"
)
_DIRECTIVE = (
    r"^#!|^//(?:go:|export |line |/ ?<reference)|\+build|#cgo|-\*-|coding[:=]|# ?(?:syntax|escape)=|/\*[!+]"
    r"|(?i:noqa|no ?lint|(?:type|pyright|ty): ?ignore|# type:|pragma\b|shellcheck |-disable|-enable|-ignore"
    r"|(?:pylint|ruff|mypy|rubocop|swiftlint|phpcs):|frozen_string_literal|[ac]8 ignore|istanbul ignore)"
    r"|@(?:ts-|jsx|flow|vite|phpstan-|psalm-|Route|Security|IsGranted|ORM|Assert|test\b|dataProvider)"
    r"|__PURE__|webpack[A-Z]|sourceMappingURL|\+kubebuilder|\+goose|migrate:|^# ///|\?>|\\u000[ad]"
    r"|\r|\u2028|\u2029"  # each ends a comment for some compilers, though not for git
)
_ASSERTION = r"(?i)\b(?:assert|expect\b|should\b|require\.|verify\(|t\.(?:error|fatal|is\b|ok\b|equal|same))"
_GUARDED_BY_TESTS = ("identity-", "permission-", "crypto-", "money-", "security-")


def signals(file: FileChange, kind: Kind) -> list[Signal] | None:
    """None where only comments and layout changed."""
    reading = read(file)
    found = list(_directives(reading))
    if reading.same_code:
        return found or None
    if reading.new.broken_at is not None and not reading.has_macros:
        reason = "the syntax cannot be read from here on"
        found.append(Signal("unparsed", 0, reason, "reliability", reading.new.broken_at + 1))
    if kind is kinds.TEST:
        found += _tests(file.path, reading)
    elif kind is kinds.DEPENDENCIES:
        found += _patterns(patterns.IN_MANIFESTS, file.path, reading)
    elif kind is not kinds.PRESENTATION:
        found += _patterns(
            (*patterns.IN_CODE, patterns.BUILT_SQL, patterns.FORMATTED_SQL), file.path, reading
        )
        found += [*guards.signals(reading), *wording.signals(file, reading), *_only_renames(reading)]
    return found


def _patterns(rules: Iterable[patterns.Pattern], path: str, reading: Reading) -> Iterator[Signal]:
    for rule in rules:
        for at, _ in reading.excerpts[rule.side].matches(rule, path):
            yield Signal(rule.name, rule.points, rule.reason, rule.lens, at + 1, rule.side)
            break


def _directives(reading: Reading) -> Iterator[Signal]:
    """Comments that a compiler, a shell or a scanner reads. Moving one to other code changes it too."""
    old, new = (
        {(source.lines[at].strip(), "!" in text[:2] and at): at for at, text in source.comments.items()}
        for source in (reading.old, reading.new)
    )
    sides: dict[Side, list[int]] = {
        "new": [at for key, at in new.items() if key not in old],
        "old": [at for key, at in old.items() if key not in new],
    }
    for side, changed in sides.items():
        source = reading.side(side)[0]
        for at in changed:
            if re.search(_SILENCES, source.comments[at]):
                points = HIGH // 2 if side == "new" else 0
                yield Signal(
                    "scanner-silenced", points, "a security scanner reads this", "risk", at + 1, side
                )
            elif (
                re.search(_DIRECTIVE, source.comments[at].strip())
                or 'import "C"' in source.code[at + 1 : at + 30]
            ):
                yield Signal("directive", 0, "a tool reads this comment", "reliability", at + 1, side)


def _tests(path: str, reading: Reading) -> Iterator[Signal]:
    weakened = list(_patterns(patterns.IN_TESTS, path, reading))
    removed = [at for at in reading.removed if re.search(_ASSERTION, reading.old.bare[at])]
    if removed and len(removed) > sum(
        bool(re.search(_ASSERTION, reading.new.bare[at])) for at in reading.added
    ):
        reason = "the test asserts less than before"
        weakened.append(Signal("assertion-removed", 4, reason, "reliability", removed[0] + 1, "old"))
    yield from weakened
    around = wording.around([path], reading).values() if weakened else ()
    for subject in (signal for signal in around if signal.rule.startswith(_GUARDED_BY_TESTS)):
        yield subject._replace(rule="security-test", points=HIGH - 4)
        break


def _only_renames(reading: Reading) -> Iterator[Signal]:
    """One name for another throughout, with the rest of each line as it was."""
    if not reading.added or len(reading.added) != len(reading.removed):
        return
    renames: Counter[tuple[str, str]] = Counter()
    for before, after in zip(reading.removed, reading.added, strict=True):
        old, new = (
            re.split(r"(\b[A-Za-z_]\w*+)", line)
            for line in (reading.old.code[before], reading.new.code[after])
        )
        if old[::2] != new[::2]:
            return
        renames.update(pair for pair in zip(old[1::2], new[1::2], strict=True) if pair[0] != pair[1])
    if len(renames) == 1 and renames.total() > 1:
        [(old_name, new_name)] = renames
        if not re.search(rf"\b{old_name}\b", "\n".join(reading.new.bare)) and old_name.lower() not in (
            "true",
            "false",
        ):
            reason = f"`{old_name[:80]}` is now `{new_name[:80]}`"
            yield Signal("name-changed", 0, reason, "readability", reading.added[0] + 1)
