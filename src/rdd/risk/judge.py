"""Add up each file's signals, apply the policy, and pick the lenses."""

from collections.abc import Sequence

from msgspec import Struct

from rdd import secrets
from rdd.config import policy as policies
from rdd.config.policy import Policy
from rdd.model.change import FileChange
from rdd.model.risk import LENSES, LEVELS, Assessment, Evidence, Level
from rdd.risk import files, kinds
from rdd.risk.memory_bound import in_turn
from rdd.risk.signal import HALF, HIGH, Basis, FileSignals, Signal
from rdd.risk.tuning import LOWERED, Tuning

_MOST_EVIDENCE_PER_FILE = 5
_MOST_POINTS_OF_MERE_WORDS = 4  # they pick the lens, and can only tip what is nearly high already
_FAINT = 2
_GENERAL_RULES = ("code", "test", "code-replaced", "sensitive-import")  # any other rule says more


class _JudgedFile(Struct, frozen=True):
    path: str
    level: Level
    signals: list[Signal]  # strongest first; never empty
    telling: list[Signal]  # those of them that are worth showing; never empty


def assess(changed: Sequence[FileChange], policy: Policy) -> Assessment:
    tuning = Tuning(policy)
    judged = [_judge(file, policy, tuning) for file in in_turn(changed)]
    ranked = [(file, signal) for file in judged for signal in file.signals]
    if not ranked:
        return Assessment("low", [], [], {})
    ranked.sort(key=lambda pair: (-LEVELS.index(pair[0].level), *_weakness(pair[1])))
    riskiest, strongest = ranked[0]
    lenses: dict[Level, list[str]] = {"low": [], "medium": [strongest.lens], "high": list(LENSES)}
    # That the policy lowered a file comes first, or its strong evidence would contradict its level.
    ranked.sort(key=lambda pair: (-LEVELS.index(pair[0].level), pair[1].rule != LOWERED))
    evidence = [_evidence(file, signal) for file, signal in ranked]
    by_path = {file.path: file.level for file in judged}
    return Assessment(riskiest.level, lenses[riskiest.level], evidence, by_path)


def levels(changed: Sequence[FileChange], policy: Policy) -> dict[str, Level]:
    tuning = Tuning(policy)
    return {file.path: _judge(file, policy, tuning).level for file in in_turn(changed)}


def _judge(file: FileChange, policy: Policy, tuning: Tuning) -> _JudgedFile:
    runs, found = _by_default_rules(file, policy)
    by_policy_rules = list(tuning.signals(file))
    if by_policy_rules:
        found = [*by_policy_rules, *found] if runs else by_policy_rules
        runs = True
    signals = _strongest_of_each_rule(found)
    level = _level(runs, signals)
    telling = _telling(signals, level)[:_MOST_EVIDENCE_PER_FILE]
    signals = _kept_as_evidence(signals, telling)
    is_policy = any(signal.rule == kinds.POLICY.name for signal in signals)
    bound = None if is_policy else tuning.bound(file, level, may_lower=not by_policy_rules)
    if bound:
        return _JudgedFile(file.path, bound.level, [bound.signal, *signals], [bound.signal, *telling])
    return _JudgedFile(file.path, level, signals, telling)


def _by_default_rules(file: FileChange, policy: Policy) -> FileSignals:
    if all(policies.is_generated(policy, path) for path in files.paths_of(file)):
        return file.derived(files.signals_of_generated)
    return file.derived(files.signals)


def _strongest_of_each_rule(signals: list[Signal]) -> list[Signal]:
    strongest: dict[str, Signal] = {}
    for signal in sorted(signals, key=_weakness):
        strongest.setdefault(signal.rule, signal)
    return list(strongest.values())


def _weakness(signal: Signal) -> tuple[bool, int, bool]:
    return signal.rule in _GENERAL_RULES, -signal.points, signal.is_hint


def _points(signals: list[Signal]) -> int:
    of_words = sum(signal.points for signal in signals if signal.basis is Basis.WORD)
    of_the_rest = sum(signal.points for signal in signals if signal.basis is not Basis.WORD)
    return of_the_rest + min(of_words, _MOST_POINTS_OF_MERE_WORDS)


def _level(runs: bool, signals: list[Signal]) -> Level:
    if _points(signals) >= HIGH:
        return "high"
    return "medium" if runs else "low"


def _telling(signals: list[Signal], level: Level) -> list[Signal]:
    """What the code does, and a hint only if it is a weighty one or the level needs it."""
    if signals[0].points >= HIGH:
        return [one for one in signals if one.points >= (HALF if one.is_hint else _FAINT + 1)]
    specific = [one for one in signals if one.rule not in _GENERAL_RULES]
    telling = [one for one in specific if not one.is_hint or one.points >= HALF]
    for hint in signals:
        if level == "high" and hint not in telling and _points(telling) < HIGH:
            telling.append(hint)
    return sorted(telling, key=_weakness) or [one for one in signals if not one.is_hint][:1]


def _kept_as_evidence(signals: list[Signal], telling: list[Signal]) -> list[Signal]:
    """The telling signals, and the strongest of the others as far as there is room."""
    least_points = _FAINT + 1 if signals[0].points >= HIGH else 1
    strongest = signals[:_MOST_EVIDENCE_PER_FILE]
    others = [one for one in strongest if one.points >= least_points or one is signals[0]]
    return [one for one in signals if one in telling or one in others]


def _evidence(file: _JudgedFile, signal: Signal) -> Evidence:
    quotes_the_change = "`" in signal.reason
    reason = secrets.redact(signal.reason) if quotes_the_change else signal.reason
    minor = signal not in file.telling
    return Evidence(signal.rule, file.path, signal.line, reason, file.level, signal.side, minor)
