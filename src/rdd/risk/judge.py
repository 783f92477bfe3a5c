"""Add up each file's signals, apply the policy, and pick the lenses."""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from rdd.config.policy import Policy
from rdd.model.change import FileChange
from rdd.model.risk import LENSES, LEVELS, Assessment, Evidence, Level
from rdd.risk import files, kinds
from rdd.risk.signal import HIGH, Signal
from rdd.risk.tuning import LOWERED, Tuning
from rdd.support import secrets

_MOST_EVIDENCE_PER_FILE, _FAINT = 5, 2
_GENERAL = ("code", "test", "code-replaced", "sensitive-import")  # whatever else there is says more
_signals: WeakKeyDictionary[FileChange, tuple[bool, list[Signal]]] = WeakKeyDictionary()


class _Verdict(NamedTuple):
    level: Level
    signals: list[Signal]  # strongest first; never empty


def assess(changed: Sequence[FileChange], policy: Policy) -> Assessment:
    tuning = Tuning(policy)
    verdicts = {file.path: _judge(file, tuning) for file in changed}
    ranked = [
        (verdict.level, signal, path)
        for path, verdict in verdicts.items()
        for signal in verdict.signals[:_MOST_EVIDENCE_PER_FILE]
    ]
    ranked.sort(key=lambda row: (-LEVELS.index(row[0]), *_weakness(row[1])))
    lens = ranked[0][1].lens if ranked else ""
    # What the policy lowered would puzzle a reader who did not see that first.
    ranked.sort(key=lambda row: (-LEVELS.index(row[0]), row[1].rule != LOWERED))
    evidence = [
        Evidence(signal.rule, path, signal.line, _told(signal), level, signal.side)
        for level, signal, path in ranked
    ]
    level = evidence[0].level if evidence else "low"
    lenses: Sequence[str] = LENSES if level == "high" else [lens] if level == "medium" else []
    return Assessment(level, list(lenses), evidence, {path: found.level for path, found in verdicts.items()})


def _judge(file: FileChange, tuning: Tuning) -> _Verdict:
    runs, found = _signals.get(file) or _signals.setdefault(file, files.signals(file))
    if extra := list(tuning.signals(file)):
        runs, found = True, [*extra, *found * runs]
    strongest: dict[str, Signal] = {}
    for signal in sorted(found, key=_weakness):
        strongest.setdefault(signal.rule, signal)
    signals = [signal for index, signal in enumerate(strongest.values()) if signal.points or index < 2]
    level: Level = "high" if sum(signal.points for signal in signals) >= HIGH else "medium" if runs else "low"
    if signals[0].points >= HIGH:  # beside a strong signal, the faint ones are noise
        signals = [signal for signal in signals if signal.points > _FAINT]
    if signals[0].rule != kinds.POLICY.name and (bound := tuning.bound(file, level, bool(extra))):
        return _Verdict(bound[0], [bound[1], *signals])
    return _Verdict(level, signals)


def _weakness(signal: Signal) -> tuple[bool, int]:
    return signal.rule in _GENERAL, -signal.points


def _told(signal: Signal) -> str:
    """Only what stands between backticks comes from the change."""
    return secrets.redact(signal.reason) if "`" in signal.reason else signal.reason
