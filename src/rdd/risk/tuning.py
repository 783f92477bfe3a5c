"""A repository's policy, as it bears on one file."""

from collections.abc import Iterator

from msgspec import Struct

from rdd.config.policy import Policy, Rule
from rdd.model.change import FileChange, Side
from rdd.model.risk import LEVELS, Level
from rdd.risk.files import paths_of
from rdd.risk.signal import HALF, HIGH, Signal
from rdd.support import globs

LOWERED, RAISED = "policy-lowered", "policy-raised"
_SIDES: dict[str, tuple[Side, ...]] = {"added": ("new",), "removed": ("old",), "changed": ("new", "old")}


class Bound(Struct, frozen=True):
    level: Level
    signal: Signal


class Tuning:
    def __init__(self, policy: Policy) -> None:
        self._paths = [(setting, globs.matcher(setting.match)) for setting in policy.path]
        self._rules = [(rule, globs.matcher(rule.paths or ["*"])) for rule in policy.rule]

    def signals(self, file: FileChange) -> Iterator[Signal]:
        """One for each of the policy's own rules that the change meets."""
        for rule, applies in self._rules:
            signal = _first_match(rule, file) if any(map(applies, paths_of(file))) else None
            if signal:
                yield signal

    def bound(self, file: FileChange, level: Level, may_lower: bool) -> Bound | None:
        """The level that the policy's paths set instead of `level`. Raising wins over lowering."""
        result = level
        paths = paths_of(file)
        for setting, matches in self._paths:
            # Both of its paths must match, so moving a file into a lowered folder does not lower the move.
            if may_lower and setting.at_most and _above(result, setting.at_most) and all(map(matches, paths)):
                result = setting.at_most
        for setting, matches in self._paths:
            if setting.at_least and _above(setting.at_least, result) and any(map(matches, paths)):
                result = setting.at_least
        if result == level:
            return None
        return Bound(result, _signal_of_bound(level, result))


def _signal_of_bound(before: Level, after: Level) -> Signal:
    rule, verb = (RAISED, "raises") if _above(after, before) else (LOWERED, "lowers")
    reason = f"the policy {verb} this path to {after}"
    return Signal(rule, HIGH if after == "high" else 0, reason)


def _above(one: Level, other: Level) -> bool:
    return LEVELS.index(one) > LEVELS.index(other)


def _first_match(rule: Rule, file: FileChange) -> Signal | None:
    wanted = [text.lower().split("*") for text in rule.contains]
    for side in _SIDES[rule.lines]:
        for number, line in file.changed(side):
            for parts in wanted:
                if _holds_in_order(line.lower(), parts):
                    reason = rule.reason or f"the policy watches for `{'*'.join(parts)}`"
                    points = HIGH if rule.level == "high" else HALF
                    return Signal(f"policy:{rule.name}", points, reason, rule.lens, number, side)
    return None


def _holds_in_order(line: str, parts: list[str]) -> bool:
    at = 0
    for part in parts:
        at = line.find(part, at)
        if at < 0:
            return False
        at += len(part)
    return True
