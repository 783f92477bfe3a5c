"""A repository's policy, as it bears on one file."""

from collections.abc import Iterator

from rdd.config.policy import Policy
from rdd.model.change import FileChange, Side
from rdd.model.risk import LEVELS, Level
from rdd.risk.signal import HIGH, Signal
from rdd.support import globs

LOWERED = "policy-lowered"
_SIDES: dict[str, tuple[Side, ...]] = {"added": ("new",), "removed": ("old",), "changed": ("new", "old")}


class Tuning:
    def __init__(self, policy: Policy) -> None:
        self._paths = [(setting, globs.matcher(setting.match)) for setting in policy.path]
        self._rules = [(rule, globs.matcher(rule.paths or ["*"])) for rule in policy.rule]

    def signals(self, file: FileChange) -> Iterator[Signal]:
        for rule, applies in self._rules:
            if not any(map(applies, _paths(file))):
                continue
            wanted = [text.lower().split("*") for text in rule.contains]
            lines = ((side, *line) for side in _SIDES[rule.lines] for line in file.changed(side))
            for side, number, line in lines:
                if parts := next((parts for parts in wanted if _holds(line.lower(), parts)), None):
                    reason = rule.reason or f"the policy watches for `{'*'.join(parts)}`"
                    points = HIGH if rule.level == "high" else HIGH // 2
                    yield Signal(f"policy:{rule.name}", points, reason, rule.lens, number, side)
                    break

    def bound(self, file: FileChange, level: Level, by_own_rule: bool) -> tuple[Level, Signal] | None:
        """The level that the policy's paths set instead of `level`. Raising wins over lowering."""
        lowered, why = level, None
        for setting, matches in self._paths:
            # A file that is moved into a lowered folder is not lowered yet.
            if setting.at_most and _above(lowered, setting.at_most) and all(map(matches, _paths(file))):
                lowered, why = (level, None) if by_own_rule else (setting.at_most, setting)
        result = lowered
        for setting, matches in self._paths:
            if setting.at_least and _above(setting.at_least, result) and any(map(matches, _paths(file))):
                result, why = setting.at_least, setting
        if result == level or not why:
            return None
        raised = _above(result, level)
        reason = f"the policy {'raises' if raised else 'lowers'} {', '.join(why.match[:3])} to {result}"
        return result, Signal("policy-raised" if raised else LOWERED, HIGH * (result == "high"), reason)


def _above(one: Level, other: Level) -> bool:
    return LEVELS.index(one) > LEVELS.index(other)


def _paths(file: FileChange) -> set[str]:
    return {version.path for version in (file.edit.before, file.edit.after) if version}


def _holds(line: str, parts: list[str]) -> bool:
    """Whether the parts stand in the line in this order."""
    at = 0
    for part in parts:
        if (at := line.find(part, at)) < 0:
            return False
        at += len(part)
    return True
